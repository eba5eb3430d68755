//! Why a name, a file or a mix of switches gives no rule set.

use super::named::{ALIASES, RULE_SETS};
use crate::input::{self, SettingsError};

#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain them")]
pub enum RulesError {
    #[error(
        "unknown rule set {name:?}.{} Use a rules file or one of: {}",
        input::suggestion(name, RULE_SETS.iter().copied().chain(ALIASES.iter().map(|alias| alias.0))),
        RULE_SETS.join(", ")
    )]
    Unknown { name: String },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{0}")]
    Invalid(String),
}
