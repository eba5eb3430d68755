//! The client's lines. A thread reads them, so that they arrive during a search.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Instant;

use damzero::arena::hub::Line;
use damzero::{Error, Result};

/// The rest of a longer line is dropped. This is room for a game of 100,000 moves.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// A client that is further ahead than this many lines waits.
pub(super) const MAX_WAITING: usize = 32;

pub(super) struct Message {
    pub(super) line: Line,
    /// Whether the line was too long, so that this is only its start.
    pub(super) is_cut: bool,
}

pub(super) struct Input {
    put_back: VecDeque<Message>,
    arriving: Receiver<Message>,
    ended: Option<Instant>,
}

impl Input {
    pub(super) fn from_stdin() -> Result<Self> {
        let (sender, arriving) = mpsc::sync_channel(MAX_WAITING);
        let read = move || {
            let mut stdin = io::stdin().lock();
            std::iter::from_fn(|| read_message(&mut stdin)).try_for_each(|message| sender.send(message))
        };
        thread::Builder::new().spawn(read).map_err(|error| Error::Failed(format!("cannot start a thread: {error}")))?;
        Ok(Self { put_back: VecDeque::new(), arriving, ended: None })
    }

    /// The next line, or `None` at the end of input.
    pub(super) fn wait(&mut self) -> Option<Message> {
        self.put_back.pop_front().or_else(|| self.arriving.recv().ok())
    }

    /// The next line, if it is already there.
    pub(super) fn poll(&mut self) -> Option<Message> {
        match self.put_back.pop_front().map_or_else(|| self.arriving.try_recv(), Ok) {
            Ok(message) => return Some(message),
            Err(TryRecvError::Disconnected) => _ = self.ended.get_or_insert_with(Instant::now),
            Err(TryRecvError::Empty) => {}
        }
        None
    }

    /// When [`poll`](Self::poll) first met the end of input.
    pub(super) fn ended(&self) -> Option<Instant> {
        self.ended
    }

    /// Makes these the next lines again.
    pub(super) fn put_back(&mut self, messages: Vec<Message>) {
        messages.into_iter().rev().for_each(|message| self.put_back.push_front(message));
    }
}

fn read_message(input: &mut impl BufRead) -> Option<Message> {
    let mut bytes = Vec::new();
    let length = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok().filter(|&length| length > 0)?;
    let is_cut = length as u64 == MAX_LINE_BYTES && bytes.last() != Some(&b'\n');
    if is_cut {
        input.skip_until(b'\n').ok()?;
    }
    Some(Message { line: Line::parse(&String::from_utf8_lossy(&bytes)), is_cut })
}
