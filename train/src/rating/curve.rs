use damzero_arena::Rating;

use super::results::{NamedResult, Opponent, RatingMatch, fit_ratings};
use crate::{Metrics, Run};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrengthPoint {
    pub generation: u32,
    /// The run's CPU time up to it, in seconds.
    pub cpu_s: f64,
    /// Its Elo above `alphabeta:4`.
    pub rating: Rating,
}

/// Every rated checkpoint of a run, from one fit of all its rating games and those that it has `inherited`.
pub fn strength_curve(history: &[Metrics], inherited: &[NamedResult]) -> Vec<StrengthPoint> {
    let ratings = fit_ratings(history.iter().flat_map(|line| &line.rating_matches), inherited);
    let point = |line: &Metrics| {
        let rating = *ratings.get(&Opponent::Generation(line.generation).to_string())?;
        Some(StrengthPoint { generation: line.generation, cpu_s: line.totals.cpu_s, rating })
    };
    history.iter().filter_map(point).collect()
}

impl Run {
    /// The rating games of a branch's ancestors, which keep it on their scale. The last checkpoint that its parent
    /// rated stands in for its generation 0.
    pub fn inherited_results(&self) -> Vec<NamedResult> {
        let simulations = self.config().rating.simulations;
        let Some(parent) = self.ancestor().filter(|parent| parent.config().rating.simulations == simulations) else {
            return Vec::new();
        };
        let lines = parent.metrics().unwrap_or_default().0;
        let matches = lines.iter().flat_map(|line| &line.rating_matches);
        let Some(last) = matches.clone().map(|played| played.generation).max() else { return Vec::new() };
        let mut results = parent.inherited_results();
        results.extend(matches.map(RatingMatch::named));
        for player in results.iter_mut().flat_map(|result| &mut result.0) {
            if *player == Opponent::Generation(last).to_string() {
                *player = Opponent::Generation(0).to_string();
            } else if player.contains("generation") {
                player.insert_str(0, "parent's ");
            }
        }
        results
    }
}
