//! Which GPU is asked for, and what has passed to and from it.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Best,
    Discrete(usize),
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Half,
    Full,
}

/// Running totals of what has passed between this process and a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes copied to it.
    pub bytes_sent: u64,
    /// Bytes copied back.
    pub bytes_received: u64,
    /// The times that a thread waited for it.
    pub waits: u64,
    /// The positions that the batches of searches had room for.
    pub room: u64,
}
