//! What a rule set is like to play, from whole games of a bot against itself.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_arena::{Entrant, Estimate, Match, MatchResult, Openings, TournamentError};
use damzero_env::Side;
use damzero_search::Limits;

use super::conduct::entrant;
use super::design::Experiment;
use super::good_openings::good_openings;
use super::king_value::{balances_of, king_in_men};
use super::results::Finished;
use crate::charts::Axis;

pub(super) const FIRST_MOVER: &str = "first_mover_score";
/// The keys of the draw rates, at each of the [`searches`].
pub(super) const DRAW_RATES: [&str; 3] = ["draw_rate_shortest", "draw_rate_shorter", "draw_rate"];

/// One run's figures by their keys. A game may lack some, as breakthrough has no kings.
pub(super) type Figures = BTreeMap<String, f64>;

pub(super) struct Statistic {
    pub(super) key: &'static str,
    pub(super) heading: String,
    /// Whether it lies between 0 and 1, and is shown in percent.
    pub(super) is_share: bool,
    decimals: usize,
}

impl Statistic {
    /// As in `52 (47 to 57)`.
    pub(super) fn show(&self, mean: Estimate) -> String {
        let digits = |number: f64| format!("{:.*}", self.decimals, if self.is_share { 100.0 * number } else { number });
        let interval = mean.low.zip(mean.high).map(|(low, high)| format!(" ({} to {})", digits(low), digits(high)));
        mean.value.map(digits).unwrap_or_default() + &interval.unwrap_or_default()
    }

    pub(super) fn axis(&self) -> Axis {
        let axis = Axis::new(&self.heading, self.key);
        let axis = if self.is_share { axis.in_units_of(0.01) } else { axis.showing(&[0.0]) };
        if DRAW_RATES.contains(&self.key) { axis.showing(&[0.0, 1.0]) } else { axis }
    }
}

/// The simulations of the three matches that each bot plays.
pub(super) fn searches(simulations: u64) -> [u64; 3] {
    [simulations / 16, simulations / 4, simulations]
}

pub(super) fn statistics(simulations: u64) -> Vec<Statistic> {
    let share = |key, heading: String| Statistic { key, heading: heading + " (%)", is_share: true, decimals: 0 };
    let number = |key, heading: &str, decimals| Statistic { key, heading: heading.into(), is_share: false, decimals };
    let mut all = vec![share(FIRST_MOVER, "First mover".into())];
    all.extend(DRAW_RATES.into_iter().zip(searches(simulations)).map(|(key, it)| share(key, format!("Draws at {it}"))));
    all.extend([
        number("mean_plies", "Plies", 0),
        number("good_openings", "Good openings", 0),
        number("king_in_men", "King in men", 1),
    ]);
    all
}

impl Experiment {
    /// Plays the games of a run that the journals in `folder` lack. `count` hears of each pair.
    pub(super) fn play_itself(
        &self,
        run: &Finished,
        folder: &Path,
        stop: &AtomicBool,
        count: &mut (dyn FnMut() + Send),
    ) -> Result<Figures, TournamentError> {
        let rules = run.bot.rules();
        let (good, lines) = good_openings(&run.bot, self.games as usize, stop);
        let openings = Openings::given(rules, lines).expect("the start is a line");
        let mut figures = Figures::from([("good_openings".into(), good as f64)]);
        let mut balances = Vec::new();
        let mut result = MatchResult::default();
        for (key, simulations) in DRAW_RATES.into_iter().zip(searches(self.limits.simulations.unwrap_or_default())) {
            let entrant = entrant(&run.bot, Limits::simulations(simulations), self.program_version);
            // Another checkpoint or search gets another file, since a journal takes only the games of one match.
            let terms = crc32c::crc32c((entrant.identity() + &openings.identity()).as_bytes());
            let journal = folder.join(format!("sims-{simulations}-{terms:08x}.log"));
            if !stop.load(Ordering::Relaxed) {
                let contest = Match { games_per_opening: 1, ..Match::new(&entrant, &entrant, &openings, self.games) };
                let contest =
                    Match { seed: run.run.config().seed, journal: Some(&journal), stop: Some(stop), ..contest };
                result = contest.play_watched(|pair, _| {
                    balances.extend(pair.games.iter().flat_map(balances_of));
                    count();
                })?;
            }
            if stop.load(Ordering::Relaxed) {
                return Err(TournamentError::Interrupted);
            }
            figures.insert(key.into(), result.draws as f64 / result.games() as f64);
        }
        let wins = result.wins_by_colour()[usize::from(rules.spec().first_move == Side::Black)];
        figures.insert(FIRST_MOVER.into(), (wins as f64 + result.draws as f64 / 2.0) / result.games() as f64);
        figures.insert("mean_plies".into(), result.mean_plies());
        // In giveaway, material is no measure of a position.
        if let Some(worth) = king_in_men(&balances).filter(|_| !rules.is_giveaway()) {
            figures.insert("king_in_men".into(), worth);
        }
        Ok(figures)
    }
}
