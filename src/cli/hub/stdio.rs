//! The client on stdin and stdout. A thread reads its lines, so that they arrive during a search.

use std::io::{self, BufRead, Read};
use std::sync::mpsc;
use std::thread::{self, sleep};
use std::time::Duration;

use damzero::{Error, Result};
use damzero_play::hub::{Client, Message};

/// A client that is further ahead than this many lines waits.
const MAX_WAITING: usize = 32;

pub(super) fn client() -> Result<Client> {
    let (sender, arriving) = mpsc::sync_channel(MAX_WAITING);
    let read = move || {
        let mut stdin = io::stdin().lock();
        std::iter::from_fn(|| read_message(&mut stdin)).try_for_each(|message| sender.send(message))
    };
    thread::Builder::new().spawn(read).map_err(|error| Error::Failed(format!("cannot start a thread: {error}")))?;
    Ok(Client::new(arriving, |line| Ok(say!("{line}")?), wait_for_reader))
}

fn read_message(input: &mut impl BufRead) -> Option<Message> {
    let mut bytes = Vec::new();
    let length = input.take(Message::MAX_BYTES).read_until(b'\n', &mut bytes).ok().filter(|&length| length > 0)?;
    let is_cut = length as u64 == Message::MAX_BYTES && bytes.last() != Some(&b'\n');
    if is_cut {
        input.skip_until(b'\n').ok()?;
    }
    Some(Message::new(&String::from_utf8_lossy(&bytes), is_cut))
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn wait_for_reader() {
    const PATIENCE: Duration = Duration::from_secs(1);
    let has_unread_bytes = || {
        let mut count: libc::c_int = 0;
        // SAFETY: FIONREAD writes one int to the address that it is given. The standard library has no such call.
        unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::FIONREAD, &raw mut count) == 0 && count > 0 }
    };
    let start = std::time::Instant::now();
    while has_unread_bytes() && start.elapsed() < PATIENCE {
        sleep(Duration::from_micros(50).max(start.elapsed() / 8));
    }
}

/// Other systems do not tell a pipe's writer what is unread. On Windows py-draughts does not watch the pipe.
#[cfg(not(target_os = "linux"))]
fn wait_for_reader() {
    if cfg!(unix) {
        sleep(Duration::from_millis(5));
    }
}
