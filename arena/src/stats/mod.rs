//! Statistics of one match, and of one figure measured several times.

mod bisect;
mod distributions;
mod pairs;
mod sprt;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::distributions::{Z_95, student_95};
pub use self::pairs::PairCounts;
pub use self::sprt::{Hypothesis, Sprt};

/// Elo points in one unit of log-odds.
pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// The expected score at an advantage given in log-odds.
pub(crate) fn expected_score(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// A figure and its 95% interval. Each part is finite, or `None` where the data set no limit.
///
/// It prints as `+27.9 (+3.8 to +52.1)`, or `at least +571.0` after a perfect score. The default is one decimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    fn around(value: f64, margin: f64) -> Self {
        Self { value: Some(value), low: Some(value - margin), high: Some(value + margin) }
    }

    /// How far the interval reaches to each side on average, if it has both ends.
    pub fn margin(&self) -> Option<f64> {
        Some((self.high? - self.low?) / 2.0)
    }

    /// The estimate with a further, independent error of this `margin`.
    #[must_use]
    pub fn widened(self, margin: f64) -> Self {
        self.value.zip(self.margin()).map_or(self, |(value, own)| Self::around(value, libm::hypot(own, margin)))
    }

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
    let (mean, variance) = mean_and_its_variance(samples);
    if !mean.is_finite() || samples.iter().all(|&sample| sample == samples[0]) {
        return Estimate { value: mean.is_finite().then_some(mean), ..Estimate::default() };
    }
    Estimate::around(mean, student_95(samples.len() as u64 - 1) * variance.sqrt())
}

/// The mean of `samples` less that of `baseline`, with Welch's interval, which lets their spreads differ. It takes two
/// of each, and not all alike, to give an interval.
pub fn difference_interval(samples: &[f64], baseline: &[f64]) -> Estimate {
    let [(first, first_variance), (second, second_variance)] = [samples, baseline].map(mean_and_its_variance);
    let difference = first - second;
    let variance = first_variance + second_variance;
    if !(variance.is_finite() && variance > 0.0) {
        return Estimate { value: difference.is_finite().then_some(difference), ..Estimate::default() };
    }
    let share = |part: f64, group: &[f64]| (part / variance).powi(2) / (group.len() - 1) as f64;
    let freedom = (share(first_variance, samples) + share(second_variance, baseline)).recip().max(1.0);
    // Between whole degrees of freedom, the logarithm of t is nearly linear in their reciprocal.
    let below = student_95(freedom as u64);
    let above = student_95(freedom as u64 + 1);
    let student = below * libm::pow(above / below, freedom.fract() * (freedom.floor() + 1.0) / freedom);
    Estimate::around(difference, student * variance.sqrt())
}

/// The share of `hits` in independent `trials`, from 0 to 1, with Wilson's interval.
pub fn share_interval(hits: u64, trials: u64) -> Estimate {
    if trials == 0 {
        return Estimate::default();
    }
    let share = hits as f64 / trials as f64;
    let prior = Z_95 * Z_95 / trials as f64;
    let centre = (share + prior / 2.0) / (1.0 + prior);
    let margin = (prior * (share * (1.0 - share) + prior / 4.0)).sqrt() / (1.0 + prior);
    let (low, high) = ((centre - margin).max(0.0).min(share), (centre + margin).min(1.0).max(share));
    Estimate { value: Some(share), low: Some(low), high: Some(high) }
}

fn mean_and_its_variance(samples: &[f64]) -> (f64, f64) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    (mean, samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
}
