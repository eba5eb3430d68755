//! A run's Elo curve, from its own rating games and those that `damzero rate` has stored.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use damzero_arena::{EngineEntrant, Entrant, Openings, PairCounts, PoolError, rate_pool, stored_results};
use damzero_search::Limits;

use crate::{ANCHOR_DEPTH, Metrics, Opponent, Run, StrengthPoint, strength_curve};

/// Stored games. A player is named as an [`Opponent`] prints, if it is one, and otherwise by its identity. Those other
/// players stay in the fit, since a checkpoint's only link to the anchor may run through them.
#[derive(Clone, Debug, Default)]
pub(super) struct StoredGames {
    results: Vec<([String; 2], PairCounts)>,
    /// Why games of this run are left out.
    pub(super) note: Option<String>,
}

impl StoredGames {
    pub(super) fn load(run: &Run, stores: &[PathBuf]) -> Self {
        let mut results = match stored_results(stores, &Openings::balanced(run.rules())) {
            Ok(results) => results,
            Err(error) => {
                let note = format!("The games of `damzero rate` are left out. In their file, {}.", error.problem);
                return Self { results: Vec::new(), note: Some(note) };
            }
        };
        let (rated, simulations) = (run.rated_generations(), run.config().rating.simulations);
        let identify = |&generation: &u32| {
            let (bot, limits) = (run.checkpoint(generation).ok()?, Limits::simulations(simulations.into()));
            let entrant = EngineEntrant::new("", bot.id(), bot.network(), bot.settings(), limits);
            Some((entrant.identity(), Opponent::Generation(generation).to_string()))
        };
        let names: HashMap<String, String> = rated.iter().filter_map(identify).collect();
        let mut has_own_games = false;
        for player in results.iter_mut().flat_map(|result| &mut result.0) {
            if let Some(name) = names.get(player) {
                (*player, has_own_games) = (name.clone(), true);
            }
        }
        if has_own_games {
            return Self { results, note: None };
        }
        let note = format!(
            "The curve takes in games of `damzero rate` only if they have balanced openings and {simulations} \
             simulations a move, and are stored in a run of this report. None of this run's are."
        );
        Self { results: Vec::new(), note: (!rated.is_empty()).then_some(note) }
    }

    /// Every checkpoint that games link to the anchor, from one fit of all games.
    pub(super) fn curve(&self, lines: &[Metrics]) -> Vec<StrengthPoint> {
        if self.results.is_empty() {
            return strength_curve(lines);
        }
        let own = lines.iter().flat_map(|line| &line.rating_matches).map(|played| {
            ([Opponent::Generation(played.generation), played.opponent].map(|player| player.to_string()), played.pairs)
        });
        let mut results: Vec<_> = own.chain(self.results.iter().cloned()).collect();
        loop {
            let mut places = HashMap::from([(Opponent::AlphaBeta(ANCHOR_DEPTH).to_string(), 0)]);
            let mut place = |name: &String| {
                let next = places.len();
                *places.entry(name.clone()).or_insert(next)
            };
            let numbered: Vec<_> = results.iter().map(|([a, b], pairs)| (place(a), place(b), *pairs)).collect();
            match rate_pool(places.len(), &numbered, 0) {
                Ok(ratings) => {
                    let point = |line: &Metrics| {
                        let rating = ratings[*places.get(&Opponent::Generation(line.generation).to_string())?];
                        Some(StrengthPoint { generation: line.generation, cpu_s: line.totals.cpu_s, rating })
                    };
                    return lines.iter().filter_map(point).collect();
                }
                Err(PoolError::Disconnected(strays)) => {
                    let strays: HashSet<usize> = strays.into_iter().collect();
                    results.retain(|(players, _)| players.iter().all(|name| !strays.contains(&places[name])));
                }
                Err(_) => return strength_curve(lines),
            }
        }
    }
}
