use damzero_env::input::SettingsError;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Setting(#[from] SettingsError),
    #[error("{0}")]
    OutOfRange(String),
    #[error("{0}")]
    Malformed(String),
}
