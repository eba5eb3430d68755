//! House rules, as a user writes them in a file.

use super::{RuleSpec, Rules, RulesError, check};
use crate::input;

impl Rules {
    /// Reads house rules: TOML that names a `base` rule set and changes any of its switches. They are called
    /// `default_name` unless they set `name`.
    ///
    /// # Errors
    /// If the text is not such a file, or [`new`](Self::new) refuses the result.
    pub fn from_toml(text: &str, default_name: &str) -> Result<Self, RulesError> {
        let mut changes = input::parse_toml(text)?;
        let base = match changes.remove("base") {
            Some(toml::Value::String(base)) => Self::named(&base)?,
            other => {
                let missing = || match changes.keys().find(|key| key.eq_ignore_ascii_case("base")) {
                    Some(key) => format!("is written `{key}`, and keys are in lower case"),
                    None => "is missing".into(),
                };
                let problem = other.map_or_else(missing, |value| {
                    format!("is {}, not a name in quotes", input::excerpt(&value.to_string()))
                });
                let remedy = "name the rule set to start from, with a line such as: base = \"international\"";
                return Err(RulesError::Invalid(format!("`base` {problem}: {remedy}")));
            }
        };
        let words = default_name
            .split(|letter| !check::is_in_word(letter))
            .filter(|word| word.starts_with(char::is_alphanumeric));
        let name: String = words.collect::<Vec<_>>().join("-").chars().take(60).collect();
        let name = if name.is_empty() { "house-rules".to_owned() } else { name };
        Self::with_changes(&RuleSpec { name, ..base.spec().clone() }, changes)
    }

    pub(crate) fn with_changes(base: &RuleSpec, changes: toml::Table) -> Result<Self, RulesError> {
        let mut switches = toml::Table::try_from(base).map_err(|error| RulesError::Invalid(error.to_string()))?;
        // The stored form leaves these out while they are off.
        switches.insert("straight_captures".into(), base.straight_captures.into());
        switches.insert("halt_behind_king".into(), base.halt_behind_king.into());
        switches.insert("king_step_limit".into(), base.king_step_limit.into());
        Self::new(input::overlay::overlay_table(switches, changes)?)
    }
}
