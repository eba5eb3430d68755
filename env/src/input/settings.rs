use std::fmt::Display;
use std::ops::RangeInclusive;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(super) String);

/// Checks that a setting is in its range, which NaN never is.
///
/// # Errors
/// With a message that starts with the key.
pub fn check_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{key} = {value} is out of range: use {} to {}", range.start(), range.end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_out_of_range_names_its_key() {
        assert!(check_range("share", 1.0, 0.0..=1.0).is_ok() && check_range("share", f32::NAN, 0.0..=1.0).is_err());
        assert_eq!(check_range("games", 7, 1..=5).unwrap_err(), "games = 7 is out of range: use 1 to 5");
    }
}
