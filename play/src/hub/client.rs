use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use damzero_arena::hub::Line;

use crate::Result;

/// The program at the other end of a [`Session`](super::Session). Its own lines arrive through a channel.
pub trait Client {
    /// Sends it a line, which comes without a line end.
    ///
    /// # Errors
    /// If the line cannot be delivered, which ends the session.
    fn send(&mut self, line: &str) -> Result<()>;

    /// Sends a line that it waits for, such as `ready`.
    fn conclude(&mut self, line: &str) -> Result<()>;
}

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

/// A client, with the lines that a search has read from it and put back.
pub(super) struct Connection<'a> {
    input: Receiver<Message>,
    client: &'a mut dyn Client,
    put_back: VecDeque<Message>,
    ended: Option<Instant>,
}

impl<'a> Connection<'a> {
    pub(super) fn new(input: Receiver<Message>, client: &'a mut dyn Client) -> Self {
        Self { input, client, put_back: VecDeque::new(), ended: None }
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

    /// When [`poll`](Self::poll) first met the end of input.
    pub(super) fn ended(&self) -> Option<Instant> {
        self.ended
    }

    pub(super) fn put_back(&mut self, messages: Vec<Message>) {
        messages.into_iter().rev().for_each(|message| self.put_back.push_front(message));
    }

    pub(super) fn send(&mut self, line: &Line) -> Result<()> {
        self.client.send(&line.to_string())
    }

    pub(super) fn conclude(&mut self, line: &Line) -> Result<()> {
        self.client.conclude(&line.to_string())
    }

    pub(super) fn error(&mut self, problem: &impl Display) -> Result<()> {
        self.send(&Line::new("error").with("message", problem))
    }
}
