use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const UNITS: [(&[&str], f64); 5] = [
    (&["d", "day", "days"], 86_400.0),
    (&["h", "hr", "hour", "hours"], 3600.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["s", "sec", "secs", "second", "seconds", ""], 1.0),
    (&["ms"], 0.001),
];
/// Ten years, which any clock can add to now.
const MOST: f64 = 3650.0 * 86_400.0;

/// A duration that reads `90s`, `10m`, `2h`, `1h30m` or `50ms`. A bare number is seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seconds(pub Duration);

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let total = || {
            let (lower, mut total) = (text.to_lowercase(), None);
            let mut rest = lower.trim();
            while !rest.is_empty() {
                let (number, tail) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
                let (unit, tail) =
                    tail.split_at(tail.find(|letter: char| !letter.is_alphabetic()).unwrap_or(tail.len()));
                // `1h30` could mean minutes or seconds.
                let unit =
                    UNITS.iter().find(|known| known.0.contains(&unit) && (total.is_none() || !unit.is_empty()))?.1;
                let number: f64 = number.trim().parse().ok().filter(|number| *number >= 0.0)?;
                (total, rest) = (Some(total.unwrap_or(0.0) + number * unit), tail);
            }
            total.filter(|total| *total <= MOST)
        };
        let problem = || format!("{text:?} is not a duration: write it as 90s, 10m, 2h or 0.5s, up to ten years");
        total().map(|total| Self(Duration::from_secs_f64(total))).ok_or_else(problem)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs_f64();
        let whole = UNITS[1..3].iter().find(|unit| seconds > 0.0 && seconds % unit.1 == 0.0).unwrap_or(&UNITS[3]);
        write!(out, "{}{}", seconds / whole.1, whole.0[0])
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_durations() {
        let cases =
            [("90s", "90s"), ("120", "2m"), (" 10 Min", "10m"), ("1h30m", "90m"), ("50ms", "0.05s"), ("1d", "24h")];
        for (text, shown) in cases {
            assert_eq!(text.parse::<Seconds>().unwrap().to_string(), shown);
        }
        for text in ["", "m", "-5s", "5x", "1e9", "nan", "inf", "1h30", "1,5m", "99999999999h"] {
            assert!(text.parse::<Seconds>().is_err(), "{text}");
        }
    }
}
