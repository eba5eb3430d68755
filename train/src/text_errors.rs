//! The forms of the config's functions that give a [`ConfigError`](crate::ConfigError) as text.

use toml::Table;

use crate::{Config, try_parse_override};

impl Config {
    /// [`try_changed`](Self::try_changed), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn changed(&self, changes: Table) -> Result<Self, String> {
        self.try_changed(changes).map_err(|error| error.to_string())
    }

    /// [`validate`](Self::validate), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn check(&self) -> Result<(), String> {
        self.validate().map_err(|error| error.to_string())
    }

    /// [`try_from_recipe`](Self::try_from_recipe), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn from_recipe(recipe: &serde_json::Value) -> Result<Self, String> {
        Self::try_from_recipe(recipe).map_err(|error| error.to_string())
    }
}

/// [`try_parse_override`], with its error as text.
///
/// # Errors
/// Where that fails.
pub fn parse_override(text: &str, into: &mut Table) -> Result<(), String> {
    try_parse_override(text, into).map_err(|error| error.to_string())
}
