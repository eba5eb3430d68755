use std::io;
use std::path::{Path, PathBuf};

use damzero_models::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// The request cannot be carried out as it stands. Nothing on disk has changed.
    #[error("{0}")]
    BadInput(String),
    /// A stored file is damaged, missing or from a later release.
    #[error("{} {problem}", path.display())]
    BadFile {
        path: PathBuf,
        /// Reads on from the file's name.
        problem: String,
    },
    #[error(
        "training diverged in generation {generation}: {problem}. Earlier checkpoints are kept. \
         Start a new run with a lower learner.learning_rate"
    )]
    Diverged { generation: u32, problem: String },
    #[error("{0}")]
    Failed(String),
}

impl From<ModelError> for TrainError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::DeviceLost(problem) => Self::Failed(problem),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl TrainError {
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::BadInput(_) | Self::BadFile { .. })
    }

    /// `action` is a verb, such as `write`.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Failed(format!("cannot {action} {}: {cause}", path.display()))
    }

    pub(crate) fn bad_input(problem: impl ToString) -> Self {
        Self::BadInput(problem.to_string())
    }

    pub fn bad_file(path: &Path, problem: impl ToString) -> Self {
        Self::BadFile { path: path.to_owned(), problem: problem.to_string() }
    }
}
