//! The ways in which a setting can be wrong.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// What is wrong with a setting, or with the TOML that holds it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum SettingsError {
    /// The text is not TOML.
    #[error("{0}")]
    Syntax(String),
    /// No setting has this key.
    #[error("unknown key `{key}`.{advice}")]
    UnknownKey { key: String, advice: String },
    /// The value has the wrong type, or is not one of the choices.
    #[error("bad value for `{key}`: {problem}")]
    BadValue { key: String, problem: String },
    /// A number is outside its range.
    #[error("{key} = {value} is out of range: use {least} to {most}")]
    OutOfRange { key: String, value: String, least: String, most: String },
}

/// Checks that a setting is in its range, which NaN never is.
///
/// # Errors
/// With [`SettingsError::OutOfRange`], whose message starts with the key.
pub fn in_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), SettingsError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(SettingsError::OutOfRange {
        key: key.to_owned(),
        value: value.to_string(),
        least: range.start().to_string(),
        most: range.end().to_string(),
    })
}

/// As [`in_range`], with the error as text.
///
/// # Errors
/// With a message that starts with the key.
pub fn check_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), String> {
    in_range(key, value, range).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_out_of_range_names_its_key_in_both_forms() {
        assert!(in_range("share", 1.0, 0.0..=1.0).is_ok());
        let refused = in_range("share", f32::NAN, 0.0..=1.0);
        assert!(matches!(refused, Err(SettingsError::OutOfRange { key, .. }) if key == "share"));
        assert_eq!(check_range("games", 7, 1..=5).unwrap_err(), "games = 7 is out of range: use 1 to 5");
    }
}
