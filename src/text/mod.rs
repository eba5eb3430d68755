//! Formatting that the library and the command line share. It is not part of the API.

pub mod table;

/// Three digits and a suffix, as in `1.25M`.
pub fn short(number: f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|unit| number >= unit.0).unwrap_or((1.0, ""));
    let decimals = if unit == 1.0 { 0 } else { 2usize.saturating_sub((number / unit).log10() as usize) };
    format!("{:.decimals$}{suffix}", number / unit)
}
