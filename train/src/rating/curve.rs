use damzero_arena::Rating;

use super::results::{Opponent, fit};
use crate::Metrics;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrengthPoint {
    pub generation: u32,
    /// The run's CPU time up to it, in seconds.
    pub cpu_s: f64,
    /// Its Elo above `alphabeta:4`.
    pub rating: Rating,
}

/// Every rated checkpoint of a run, from one fit of all its rating games.
pub fn strength_curve(history: &[Metrics]) -> Vec<StrengthPoint> {
    let ratings = fit(&history.iter().flat_map(|line| line.rating_matches.clone()).collect::<Vec<_>>());
    let point = |line: &Metrics| {
        let rating = ratings.iter().find(|rated| rated.0 == Opponent::Generation(line.generation))?.1;
        Some(StrengthPoint { generation: line.generation, cpu_s: line.totals.cpu_s, rating })
    };
    history.iter().filter(|line| !line.rating_matches.is_empty()).filter_map(point).collect()
}
