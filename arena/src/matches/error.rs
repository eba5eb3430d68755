use crate::{Fault, FileError, FileProblem};

#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    #[error("{name} does not start: {fault}")]
    Start { name: String, fault: Fault },
    #[error("{0}")]
    Broken(Fault),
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
