use damzero_env::input::{ReadError, SettingsError};
use damzero_env::{FenError, MoveError};
use damzero_models::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// What the user asked for or handed over cannot be used.
    #[error("{0}")]
    BadInput(String),
    #[error("{0}")]
    Failed(String),
}

pub type Result<T, E = PlayError> = std::result::Result<T, E>;

impl PlayError {
    pub(crate) fn bad_input(message: impl ToString) -> Self {
        Self::BadInput(message.to_string())
    }
}

macro_rules! from_bad_input {
    ($($source:ty),*) => {
        $(impl From<$source> for PlayError {
            fn from(error: $source) -> Self {
                Self::bad_input(error)
            }
        })*
    };
}

from_bad_input!(FenError, ModelError, MoveError, SettingsError, ReadError);
