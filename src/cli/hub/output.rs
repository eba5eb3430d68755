//! The engine's lines.

use std::fmt::Display;
use std::thread::sleep;
use std::time::Duration;

use damzero::Result;
use damzero::arena::hub::Line;

pub(super) fn send(line: &Line) -> Result<()> {
    say!("{line}")
}

pub(super) fn error(problem: &impl Display) -> Result<()> {
    send(&Line::new("error").with("message", problem))
}

/// Sends a line that the client waits for, once it has taken the earlier ones.
///
/// py-draughts watches the pipe but reads through a buffer. If this line arrived together with another, it would stay
/// in that buffer while the client waited on an empty pipe.
pub(super) fn conclude(line: &Line) -> Result<()> {
    wait_for_reader();
    send(line)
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
