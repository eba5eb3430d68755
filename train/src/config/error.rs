//! What can be wrong with a config.

use damzero_env::input::SettingsError;

/// Why some settings make no config.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// A key is unknown, or its value has the wrong type.
    #[error(transparent)]
    Setting(#[from] SettingsError),
    /// A value is out of its range. The message starts with its dotted key.
    #[error("{0}")]
    OutOfRange(String),
    /// An override or a bot's record of its settings is not a table of keys and values.
    #[error("{0}")]
    Malformed(String),
}
