use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use damzero_arena::hub::Line;

use crate::Result;

pub struct Message {
    pub(super) line: Line,
    /// Whether the line was too long, so that this is only its start.
    pub(super) is_cut: bool,
}

impl Message {
    /// A reader drops the rest of a longer line. This is room for a game of 100,000 moves.
    pub const MAX_BYTES: u64 = 1 << 20;

    /// A line or, if it `is_cut`, the start of one that is longer than [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn new(text: &str, is_cut: bool) -> Self {
        Self { line: Line::parse(text), is_cut }
    }
}

/// The program at the other end of a [`Session`](super::Session).
pub struct Client {
    input: Receiver<Message>,
    output: fn(&str) -> Result<()>,
    await_reading: fn(),
    /// The lines that a search has read and left for later.
    put_back: VecDeque<Message>,
    /// When [`poll`](Self::poll) first met the end of input.
    pub(super) ended: Option<Instant>,
}

impl Client {
    /// `output` delivers a line, and `await_reading` returns once the client has taken all that were delivered.
    pub fn new(input: Receiver<Message>, output: fn(&str) -> Result<()>, await_reading: fn()) -> Self {
        Self { input, output, await_reading, put_back: VecDeque::new(), ended: None }
    }

    pub(super) fn wait(&mut self) -> Option<Message> {
        self.put_back.pop_front().or_else(|| self.input.recv().ok())
    }

    /// The next line, if it is already there.
    pub(super) fn poll(&mut self) -> Option<Message> {
        self.put_back.pop_front().or_else(|| {
            let next = self.input.try_recv();
            if matches!(next, Err(TryRecvError::Disconnected)) {
                self.ended.get_or_insert_with(Instant::now);
            }
            next.ok()
        })
    }

    pub(super) fn put_back(&mut self, messages: Vec<Message>) {
        messages.into_iter().rev().for_each(|message| self.put_back.push_front(message));
    }

    pub(super) fn send(&mut self, line: &Line) -> Result<()> {
        (self.output)(&line.to_string())
    }

    /// Sends a line that it waits for, such as `ready`. py-draughts watches the pipe but reads through a buffer. If this
    /// line arrived together with another, it would stay in that buffer while the client waited on an empty pipe.
    pub(super) fn conclude(&mut self, line: &Line) -> Result<()> {
        (self.await_reading)();
        self.send(line)
    }

    pub(super) fn error(&mut self, problem: &impl Display) -> Result<()> {
        self.send(&Line::new("error").with("message", problem))
    }
}
