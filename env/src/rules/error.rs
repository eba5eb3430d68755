//! Why a name, a file or a mix of switches gives no rule set.

use super::named::{ALIASES, RULE_SETS};
use crate::input::{self, SettingsError};

/// Why there is no such rule set.
#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    /// No named rule set has this name.
    #[error(
        "unknown rule set {name:?}.{} Use a rules file or one of: {}",
        input::suggestion(name, RULE_SETS.iter().copied().chain(ALIASES.iter().map(|alias| alias.0))),
        RULE_SETS.join(", ")
    )]
    Unknown {
        /// The name that was asked for.
        name: String,
    },
    /// A rules file has bad syntax, an unknown key or a value of the wrong type.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A value is out of range, or two switches contradict each other.
    #[error("{0}")]
    Invalid(String),
}
