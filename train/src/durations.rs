/// The unit that suits a time, in seconds and by name.
pub fn time_unit(seconds: f64) -> (f64, &'static str) {
    [(3600.0, "hours"), (60.0, "minutes")].into_iter().find(|unit| seconds >= 3.0 * unit.0).unwrap_or((1.0, "seconds"))
}

/// As in `4.5 minutes`.
pub fn duration(seconds: f64) -> String {
    let (unit, name) = time_unit(seconds);
    format!("{:.1} {name}", seconds / unit)
}
