//! A run's Elo curve, from its own rating games and those that `damzero rate` has stored.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use damzero_arena::{EngineEntrant, Entrant, Openings, stored_results};
use damzero_search::{Limits, fingerprint};
use damzero_train::{Metrics, NamedResult, Opponent, Run, StrengthPoint, fit_ratings};

/// Stored and inherited games. A player is named as an [`Opponent`] prints, followed by its search if that is not the
/// run's own, and otherwise by its identity. Strangers stay in the fit, since they may link a checkpoint to the anchor.
#[derive(Clone, Debug, Default)]
pub(super) struct StoredGames {
    results: Vec<NamedResult>,
    /// Of the searches that are not the run's own, the one with which the most pairings were played.
    other_search: Option<String>,
    /// Why games of this run are left out.
    pub(super) note: Option<String>,
}

/// The rated checkpoints of a run, all on the anchor's scale.
#[derive(Clone, Debug, Default)]
pub(super) struct Curves {
    /// With the search of the run's own rating games.
    pub(super) own: Vec<StrengthPoint>,
    /// With another search, and its limits as player options.
    pub(super) other: Option<(String, Vec<StrengthPoint>)>,
}

impl StoredGames {
    pub(super) fn load(run: &Run, stores: &[PathBuf], program_version: &str) -> Self {
        let mut games = Self::of_rate(run, stores, program_version);
        games.results.extend(run.inherited_results());
        games
    }

    fn of_rate(run: &Run, stores: &[PathBuf], program_version: &str) -> Self {
        let mut results = match stored_results(stores, &Openings::balanced(run.rules())) {
            Ok(results) => results,
            Err(error) => {
                let note = format!("The games of `damzero rate` are left out. In their file, {}.", error.problem);
                return Self { note: Some(note), ..Self::default() };
            }
        };
        let limits = Limits::simulations(run.config().rating.simulations.into());
        let identify = |generation: u32| {
            let bot = run.checkpoint(generation).ok()?;
            let identity = EngineEntrant::new("", bot.id(), bot.network(), bot.settings(), limits).identity();
            Some((bot.id().to_owned(), (generation, identity)))
        };
        let checkpoints: HashMap<_, _> = run.rated_generations().into_iter().filter_map(identify).collect();
        // Another program may have played the run's own games with another search.
        let is_same_program = run.program_version() == program_version;
        let mut searches = BTreeMap::<String, usize>::new();
        for player in results.iter_mut().flat_map(|result| &mut result.0) {
            let Some((id, search)) = player.split_once(',') else { continue };
            let Some((generation, as_in_training)) = checkpoints.get(id) else { continue };
            let search = if is_same_program && player == as_in_training { "" } else { search };
            *searches.entry(search.to_owned()).or_default() += 1;
            *player = name(*generation, search);
        }
        if searches.is_empty() {
            return Self::default();
        }
        searches.remove("");
        let note = "`damzero rate` has played with several searches. Only the most used one has a curve of its own.";
        let note = (searches.len() > 1).then(|| note.to_owned());
        Self { results, other_search: searches.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0), note }
    }

    pub(super) fn curves(&self, lines: &[Metrics]) -> Curves {
        let ratings = fit_ratings(lines.iter().flat_map(|line| &line.rating_matches), &self.results);
        let curve = |search: &str| {
            let point = |line: &Metrics| {
                let rating = *ratings.get(&name(line.generation, search))?;
                Some(StrengthPoint { generation: line.generation, cpu_s: line.totals.cpu_s, rating })
            };
            lines.iter().filter_map(point).collect::<Vec<_>>()
        };
        // The hash of the search's settings means nothing to a reader.
        let limits = |search: &str| {
            let age = if search.contains(fingerprint()) { "" } else { " by another version" };
            format!("{}{age}", search.rsplit_once(",search=").map_or(search, |parts| parts.0))
        };
        let other = self.other_search.as_deref().map(|search| (limits(search), curve(search)));
        Curves { own: curve(""), other: other.filter(|other| !other.1.is_empty()) }
    }
}

fn name(generation: u32, search: &str) -> String {
    format!("{} {search}", Opponent::Generation(generation)).trim_end().to_owned()
}
