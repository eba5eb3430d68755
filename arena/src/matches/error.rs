//! Why a match has no result.

use crate::{Fault, FileError, FileProblem};

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum MatchError {
    /// An entrant made no player.
    #[error("{name} does not start: {fault}")]
    Start { name: String, fault: Fault },
    /// An entrant can no longer play as it should.
    #[error("{0}")]
    Broken(Fault),
    /// A journal or a results store cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
}

impl MatchError {
    /// Whether the cause is an entrant or a file that the caller named, rather than the system.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Start { .. } => true,
            Self::File(error) => !matches!(error.problem, FileProblem::Io(_)),
            Self::Broken(_) => false,
        }
    }
}
