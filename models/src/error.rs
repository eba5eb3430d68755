//! What can be wrong with a network.

/// Why a network cannot be made, run or stored. Each message names the value and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A setting is out of its range. The message starts with its key.
    #[error("{0}")]
    Setting(String),
    /// The weights do not fit the architecture, or are not finite.
    #[error("{0}")]
    Weights(String),
    /// This build or this machine has no such device, or cannot run the network.
    #[error("{0}")]
    Unavailable(String),
    /// A GPU or a model in Python has stopped working.
    #[error("{0}")]
    DeviceLost(String),
}
