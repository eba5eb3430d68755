use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::distributions::normal_cdf;
use super::{ELO_PER_LOGIT, Estimate, Z_95, student_95};

/// The score of a pair in each of the five classes.
pub(super) const SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// Normalised Elo for a lead of one standard deviation of a pair's score.
const NORMALISED_SCALE: f64 = ELO_PER_LOGIT * std::f64::consts::SQRT_2;

/// With fewer pairs than this, the variance is too uncertain for a normal interval.
const SHORT_MATCH: u64 = 30;

/// How many pairs of games brought the first player 0, ½, 1, 1½ and 2 points: the pentanomial counts.
///
/// The two games of a pair share an opening, so the pair is the independent sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairCounts(pub [u64; 5]);

impl PairCounts {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }

    /// The share of the points won, from 0 to 1. It is ½ before the first pair.
    pub fn score(&self) -> f64 {
        if self.total() == 0 { 0.5 } else { self.sum(|score| score) / self.total() as f64 }
    }

    /// The logistic Elo difference. A perfect score has only a lower bound, and a zero score only an upper one.
    ///
    /// The interval is the usual normal one, widened where that would claim too much: by Student's t below 30 pairs,
    /// and to the exact binomial bound when nearly all games end alike.
    pub fn elo(&self) -> Estimate {
        let elo = |score: f64| (score > 0.0 && score < 1.0).then(|| ELO_PER_LOGIT * libm::log(score / (1.0 - score)));
        if self.total() == 0 {
            return Estimate::default();
        }
        let score = self.score();
        let (below, above) = self.margins();
        Estimate { value: elo(score), low: elo(score - below), high: elo(score + above) }
    }

    /// The lead in units of its own spread, which is comparable between draw rates. Unknown if all pairs are alike.
    pub fn normalised_elo(&self) -> Estimate {
        let variance = self.variance();
        if variance == 0.0 {
            return Estimate::default();
        }
        let lead = (self.score() - 0.5) / variance.sqrt();
        Estimate::around(NORMALISED_SCALE * lead, NORMALISED_SCALE * self.errors_in_margin())
    }

    /// The likelihood that the first player is the stronger, from 0 to 1. It passes 0.975 just when the interval of
    /// [`elo`](Self::elo) clears zero.
    pub fn superiority(&self) -> f64 {
        let lead = self.score() - 0.5;
        let (below, above) = self.margins();
        normal_cdf(Z_95 * lead / if lead > 0.0 { below } else { above })
    }

    /// The sum over all pairs of the squared distance between their score and `centre`.
    pub(crate) fn squares_about(&self, centre: f64) -> f64 {
        self.sum(|score| (score - centre).powi(2))
    }

    fn sum(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().zip(SCORES).map(|(&count, score)| count as f64 * of(score)).sum()
    }

    fn variance(&self) -> f64 {
        self.squares_about(self.score()) / self.total().max(1) as f64
    }

    /// The margin of the mean score, in standard deviations of one pair's score.
    fn errors_in_margin(&self) -> f64 {
        match self.total() {
            pairs @ 2..SHORT_MATCH => student_95(pairs - 1) / ((pairs - 1) as f64).sqrt(),
            pairs => Z_95 / (pairs.max(1) as f64).sqrt(),
        }
    }

    /// How far the interval reaches below and above the score.
    fn margins(&self) -> (f64, f64) {
        let score = self.score();
        let normal = self.errors_in_margin() * self.variance().sqrt();
        // A result with this probability is absent from 2.5% of such samples, so the margin must allow for it.
        let unseen = 1.0 - libm::pow(0.025, 0.5 / self.total() as f64);
        (normal.max(unseen * score), normal.max(unseen * (1.0 - score)))
    }
}

impl AddAssign for PairCounts {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, more)| *count += more);
    }
}
