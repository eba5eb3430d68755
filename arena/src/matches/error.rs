//! Why a match has no result.

use std::io;

use crate::{Fault, FileError, FileProblem};

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    /// An entrant made no player.
    #[error("{name} does not start: {fault}")]
    Start {
        /// The entrant's name.
        name: String,
        /// What went wrong.
        fault: Fault,
    },
    /// An entrant can no longer play as it should.
    #[error("{0}")]
    Broken(Fault),
    /// A journal or a results store cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The function that watches the match failed.
    #[error(transparent)]
    Watcher(io::Error),
}

impl MatchError {
    /// Whether the cause is an entrant or a file that the caller named, rather than the system.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Start { .. } => true,
            Self::File(error) => !matches!(error.problem, FileProblem::Io(_)),
            Self::Broken(_) | Self::Watcher(_) => false,
        }
    }
}
