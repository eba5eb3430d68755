//! Statistics of one match, and of one figure measured several times.

mod distributions;
mod pairs;
mod sprt;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::distributions::{Z_95, student_95};
pub use self::pairs::PairCounts;
pub use self::sprt::{EloModel, Hypothesis, Sprt, SprtError};

/// Elo points in one unit of log-odds.
pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// The expected score at an advantage given in log-odds.
pub(crate) fn expected_score(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// Narrows down the point in `low..high` at which `is_below` turns false.
fn bisect(mut low: f64, mut high: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..64 {
        let middle = low.midpoint(high);
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    low.midpoint(high)
}

/// A figure and its 95% interval. Each part is finite, or `None` where the data set no limit.
///
/// It prints as `+27.9 (+3.8 to +52.1)`, or `at least +571.0` after a perfect score. The default is one decimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The best guess.
    pub value: Option<f64>,
    /// The lower end of the interval.
    pub low: Option<f64>,
    /// The upper end of the interval.
    pub high: Option<f64>,
}

impl Estimate {
    fn around(value: f64, margin: f64) -> Self {
        Self { value: Some(value), low: Some(value - margin), high: Some(value + margin) }
    }

    /// Whether `figure` lies in the interval.
    pub fn contains(&self, figure: f64) -> bool {
        self.low.is_none_or(|low| low <= figure) && self.high.is_none_or(|high| figure <= high)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = out.precision().unwrap_or(1);
        let interval = match (self.low, self.high) {
            (Some(low), Some(high)) => format!("{low:+.digits$} to {high:+.digits$}"),
            (Some(low), None) => format!("at least {low:+.digits$}"),
            (None, Some(high)) => format!("at most {high:+.digits$}"),
            (None, None) => "too few samples for an interval".into(),
        };
        match self.value {
            Some(value) => write!(out, "{value:+.digits$} ({interval})"),
            None => out.write_str(&interval),
        }
    }
}

/// The mean of independent samples, such as one rating for each training seed, with Student's t interval. Fewer than
/// two different values give no interval.
pub fn mean_interval(samples: &[f64]) -> Estimate {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    if !mean.is_finite() || samples.iter().all(|&sample| sample == samples[0]) {
        return Estimate { value: mean.is_finite().then_some(mean), ..Estimate::default() };
    }
    let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
    Estimate::around(mean, student_95(samples.len() as u64 - 1) * (variance / count).sqrt())
}
