//! The generalised sequential probability ratio test over pair counts (Van den Bergh).

use std::array;

use serde::{Deserialize, Serialize};

use super::bisect::bisect;
use super::pairs::{NORMALISED_SCALE, SCORES};
use super::{ELO_PER_LOGIT, PairCounts, expected_score};

/// The scale of a test's bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EloModel {
    /// Ordinary Elo.
    Logistic,
    /// Normalised Elo, on which a test's length hardly depends on the draw rate.
    Normalised,
}

/// What a finished test accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hypothesis {
    /// The first player's lead is the lower bound, or less.
    H0,
    /// The lead is the upper bound, or more.
    H1,
}

/// Why there is no such test.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SprtError {
    /// The bounds are not in rising order, or out of range.
    #[error("SPRT bounds {0},{1} must rise and lie within ±{2} Elo, as 0,20 do")]
    Bounds(f64, f64, f64),
    /// An error rate is out of range.
    #[error("SPRT error rates {0} and {1} must each be above 0 and below 0.5")]
    Rates(f64, f64),
}

/// A test that stops a match as soon as it can tell two Elo differences apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sprt {
    model: EloModel,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
}

impl Sprt {
    /// A test of `elo0` against `elo1`, with both error rates at 5%.
    ///
    /// # Errors
    /// Unless the bounds rise and lie within ±1000 logistic or ±200 normalised Elo.
    pub fn new(model: EloModel, elo0: f64, elo1: f64) -> Result<Self, SprtError> {
        // Far beyond 200, the iteration for a normalised bound has no solution to start from.
        let limit = if model == EloModel::Logistic { 1000.0 } else { 200.0 };
        let is_valid = -limit <= elo0 && elo0 < elo1 && elo1 <= limit;
        is_valid
            .then_some(Self { model, elo0, elo1, alpha: 0.05, beta: 0.05 })
            .ok_or(SprtError::Bounds(elo0, elo1, limit))
    }

    /// The same test with other chances to accept H1 when H0 holds (`alpha`), and H0 when H1 holds (`beta`).
    ///
    /// # Errors
    /// Unless both are above 0 and below 0.5.
    pub fn error_rates(self, alpha: f64, beta: f64) -> Result<Self, SprtError> {
        let is_valid = [alpha, beta].iter().all(|&rate| rate > 0.0 && rate < 0.5);
        is_valid.then_some(Self { alpha, beta, ..self }).ok_or(SprtError::Rates(alpha, beta))
    }

    /// The values of [`llr`](Self::llr) at which H0 and H1 are accepted.
    pub fn thresholds(&self) -> (f64, f64) {
        (libm::log(self.beta / (1.0 - self.alpha)), libm::log((1.0 - self.beta) / self.alpha))
    }

    /// The log-likelihood ratio of H1 to H0.
    pub fn llr(&self, pairs: &PairCounts) -> f64 {
        if pairs.total() == 0 {
            return 0.0;
        }
        // An empty class must keep some weight, or no distribution might satisfy a hypothesis.
        let counts = pairs.0.map(|count| (count as f64).max(0.001));
        let total: f64 = counts.iter().sum();
        let observed = counts.map(|count| count / total);
        let [under_h0, under_h1] = [self.elo0, self.elo1].map(|elo| self.likeliest(&observed, elo));
        (0..5).map(|class| counts[class] * libm::log(under_h1[class] / under_h0[class])).sum()
    }

    /// The hypothesis that these results accept, if they are enough.
    pub fn verdict(&self, pairs: &PairCounts) -> Option<Hypothesis> {
        let llr = self.llr(pairs);
        let (lower, upper) = self.thresholds();
        (llr >= upper).then_some(Hypothesis::H1).or((llr <= lower).then_some(Hypothesis::H0))
    }

    /// The distribution with a lead of `elo` that best explains the observed one.
    fn likeliest(&self, observed: &[f64; 5], elo: f64) -> [f64; 5] {
        if self.model == EloModel::Logistic {
            let target = expected_score(elo / ELO_PER_LOGIT);
            return tilt(observed, SCORES.map(|score| score - target));
        }
        let lead = elo / NORMALISED_SCALE;
        (0..10).fold([0.2; 5], |shares, _| {
            let mean = expectation(&shares, SCORES);
            let variance = expectation(&shares, SCORES.map(|score| (score - mean).powi(2)));
            let spread = |score: f64| variance.sqrt() * (1.0 + (score - mean).powi(2) / variance) / 2.0;
            tilt(observed, SCORES.map(|score| score - 0.5 - lead * spread(score)))
        })
    }
}

fn expectation(shares: &[f64; 5], values: [f64; 5]) -> f64 {
    shares.iter().zip(values).map(|(share, value)| share * value).sum()
}

/// The likeliest distribution under which `values` average zero.
fn tilt(observed: &[f64; 5], values: [f64; 5]) -> [f64; 5] {
    let (least, most) = (values.into_iter().fold(0.0, f64::min), values.into_iter().fold(0.0, f64::max));
    if least == 0.0 || most == 0.0 {
        // No distribution gives these values a mean of zero, so the next round starts again from equal shares.
        return [0.2; 5];
    }
    let tilted = |slope: f64| array::from_fn(|class| observed[class] / (1.0 + slope * values[class]));
    tilted(bisect(-1.0 / most, -1.0 / least, |slope| expectation(&tilted(slope), values) > 0.0))
}
