//! The generalised sequential probability ratio test over pair counts (Van den Bergh).

use std::array;

use super::bisect::bisect;
use super::pairs::SCORES;
use super::{ELO_PER_LOGIT, PairCounts, expected_score};

const MAX_ELO: f64 = 1000.0;

/// What a finished test accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypothesis {
    /// The first player's lead is the lower bound, or less.
    H0,
    /// The lead is the upper bound, or more.
    H1,
}

/// A test that stops a match as soon as it can tell two logistic Elo differences apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
}

impl Sprt {
    /// A test of `elo0` against `elo1`. It accepts H1 when H0 holds with the chance `alpha`, and the reverse with `beta`.
    pub fn new([elo0, elo1]: [f64; 2], [alpha, beta]: [f64; 2]) -> Result<Self, String> {
        if !(-MAX_ELO <= elo0 && elo0 < elo1 && elo1 <= MAX_ELO) {
            return Err(format!("SPRT bounds {elo0},{elo1} must rise and lie within ±{MAX_ELO} Elo, as 0,20 do"));
        } else if ![alpha, beta].iter().all(|&rate| rate > 0.0 && rate < 0.5) {
            return Err(format!("SPRT error rates {alpha} and {beta} must each be above 0 and below 0.5"));
        }
        Ok(Self { elo0, elo1, alpha, beta })
    }

    /// The values of [`llr`](Self::llr) at which H0 and H1 are accepted.
    pub fn thresholds(&self) -> (f64, f64) {
        (libm::log(self.beta / (1.0 - self.alpha)), libm::log((1.0 - self.beta) / self.alpha))
    }

    pub fn llr(&self, pairs: &PairCounts) -> f64 {
        if pairs.total() == 0 {
            return 0.0;
        }
        // An empty class must keep some weight, or no distribution might satisfy a hypothesis.
        let counts = pairs.0.map(|count| (count as f64).max(0.001));
        let total: f64 = counts.iter().sum();
        let observed = counts.map(|count| count / total);
        let [under_h0, under_h1] = [self.elo0, self.elo1].map(|elo| likeliest(&observed, elo));
        (0..5).map(|class| counts[class] * libm::log(under_h1[class] / under_h0[class])).sum()
    }

    pub fn verdict(&self, pairs: &PairCounts) -> Option<Hypothesis> {
        let llr = self.llr(pairs);
        let (lower, upper) = self.thresholds();
        (llr >= upper).then_some(Hypothesis::H1).or((llr <= lower).then_some(Hypothesis::H0))
    }
}

/// The distribution with a lead of `elo` that best explains the observed one.
fn likeliest(observed: &[f64; 5], elo: f64) -> [f64; 5] {
    let target = expected_score(elo / ELO_PER_LOGIT);
    let gaps = SCORES.map(|score| score - target);
    let tilted = |slope: f64| -> [f64; 5] { array::from_fn(|class| observed[class] / (1.0 + slope * gaps[class])) };
    let mean_gap = |slope: f64| tilted(slope).iter().zip(gaps).map(|(share, gap)| share * gap).sum::<f64>();
    tilted(bisect(-1.0 / gaps[4], -1.0 / gaps[0], |slope| mean_gap(slope) > 0.0))
}
