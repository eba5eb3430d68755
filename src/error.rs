use damzero_arena::{MatchError, TournamentError};
use damzero_env::position_list::ListError;
use damzero_env::{FenError, MoveError, input};
use damzero_models::ModelError;
use damzero_play::PlayError;
use damzero_train::TrainError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What the user asked for or handed over cannot be used. The program exits with 2.
    #[error("{0}")]
    BadInput(String),
    /// Anything else. The program exits with 1.
    #[error("{0}")]
    Failed(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn bad_input(message: impl ToString) -> Self {
        Self::BadInput(message.to_string())
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }
}

impl From<Error> for PlayError {
    fn from(error: Error) -> Self {
        match error {
            Error::BadInput(message) => Self::BadInput(message),
            Error::Failed(message) => Self::Failed(message),
        }
    }
}

macro_rules! from_errors {
    ($($source:ty: $is_bad_input:expr;)*) => {
        $(impl From<$source> for Error {
            fn from(error: $source) -> Self {
                let is_bad_input: fn(&$source) -> bool = $is_bad_input;
                if is_bad_input(&error) { Self::bad_input(error) } else { Self::failed(error) }
            }
        })*
    };
}

from_errors! {
    FenError: |_| true;
    MoveError: |_| true;
    ListError: |_| true;
    input::ReadError: |_| true;
    ModelError: |error| !matches!(error, ModelError::DeviceLost(_));
    PlayError: |error| matches!(error, PlayError::BadInput(_));
    TrainError: TrainError::is_bad_input;
    MatchError: MatchError::is_bad_input;
    TournamentError: TournamentError::is_bad_input;
}
