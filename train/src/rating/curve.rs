use damzero_arena::Rating;

use super::results::{NamedResult, Opponent, RatingMatch, fit_ratings};
use crate::{Metrics, Run, Totals};

const MOST_RUNGS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrengthPoint {
    pub generation: u32,
    /// The run's work up to it.
    pub totals: Totals,
    /// Its Elo above `alphabeta:4`.
    pub rating: Rating,
}

/// The search of a run's newest rating games, if it has any.
pub fn rating_search(history: &[Metrics]) -> Option<&str> {
    history.iter().flat_map(|line| &line.rating_matches).next_back().map(|played| played.search.as_str())
}

/// Every checkpoint that was rated with `search`, from one fit of a run's rating games and `others`.
pub fn curve_with(search: &str, history: &[Metrics], others: &[NamedResult]) -> Vec<StrengthPoint> {
    let ratings = fit_ratings(history.iter().flat_map(|line| &line.rating_matches), others);
    let point = |line: &Metrics| {
        let rating = *ratings.get(&Opponent::Generation(line.generation).name(search))?;
        Some(StrengthPoint { generation: line.generation, totals: line.totals, rating })
    };
    history.iter().filter_map(point).collect()
}

/// The curve of a run's own rating games and those that it has `inherited`.
pub fn strength_curve(history: &[Metrics], inherited: &[NamedResult]) -> Vec<StrengthPoint> {
    curve_with(rating_search(history).unwrap_or_default(), history, inherited)
}

impl Run {
    /// A few checkpoints that lead from `generation` down towards the anchor. Each has at most half the generations of
    /// the one before, which is about 200 Elo early in a run. A run with a parent began high, and has none.
    pub fn rungs_below(&self, generation: u32) -> Vec<u32> {
        let kept = if self.parent_id().is_none() { self.generations() } else { Vec::new() };
        let below = |above: &u32| kept.iter().copied().rfind(|&rung| rung <= above / 2);
        std::iter::successors(below(&generation), below).take(MOST_RUNGS).collect()
    }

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
        let last = Opponent::Generation(last).name("");
        for player in results.iter_mut().flat_map(|result| &mut result.0) {
            if let Some(search) = player.strip_prefix(&last) {
                *player = Opponent::Generation(0).name(search);
            } else if player.contains("generation") {
                player.insert_str(0, "parent's ");
            }
        }
        results
    }
}
