//! The search that plays and analyses.

mod analysis;
mod calibration;
mod deepening;
mod fingerprint;
mod helpers;
mod level;
mod monte_carlo;
mod settings;
mod task;

use std::sync::Arc;
use std::time::Instant;

use damzero_env::endgame::Tables;
use damzero_env::{Game, Move, Random, seeded};

pub use self::analysis::{Analysis, Line};
pub use self::calibration::Calibration;
use self::deepening::Deepening;
pub use self::fingerprint::fingerprint;
use self::helpers::Helper;
pub use self::level::Level;
use self::monte_carlo::MonteCarlo;
pub use self::settings::{Algorithm, EngineSettings, Limits};
use self::task::Task;
use crate::{Branch, Effort, Evaluator, endgames};

/// A player: an evaluator, a search, and what earlier searches of the game left behind. It starts no thread unless it
/// is made [`with_threads`](Self::with_threads).
pub struct Engine<E> {
    evaluator: E,
    settings: EngineSettings,
    monte_carlo: Option<MonteCarlo>,
    alpha_beta: Deepening,
    helpers: Vec<Helper>,
    endgames: Option<Arc<Tables>>,
    random: Random,
    effort: Effort,
}

impl<E: Evaluator> Engine<E> {
    /// An engine that has seen no game.
    pub fn new(evaluator: E, settings: EngineSettings) -> Self {
        let alpha_beta = Deepening::new(settings.memory_bytes());
        let random = seeded(&[0]);
        let effort = Effort::default();
        Self { evaluator, settings, monte_carlo: None, alpha_beta, helpers: Vec::new(), endgames: None, random, effort }
    }

    /// Searches on this many threads, the caller's included. Its moves then depend on timing, and limits count only the
    /// caller's work. Handicapped levels keep to one thread.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self
    where
        E: Clone + Send + Sync + 'static,
    {
        self.helpers = (1..threads).map(|_| Helper::new(self.evaluator.clone())).collect();
        self
    }

    /// Takes exact values from `tables`, which must be those of the rules that it plays. Handicapped levels ignore them.
    #[must_use]
    pub fn with_endgames(mut self, tables: Option<Arc<Tables>>) -> Self {
        if tables.as_ref().map(Arc::as_ptr) != self.endgames.as_ref().map(Arc::as_ptr) {
            self.forget();
        }
        Self { endgames: tables, ..self }
    }

    /// Goes on with another level and variety, as [`EngineSettings`] describes them.
    pub fn set_strength(&mut self, level: Level, variety: Option<f32>) {
        if level != self.settings.level {
            self.forget();
        }
        self.settings = EngineSettings { level, variety, ..self.settings };
    }

    /// Forgets earlier searches, so that what follows depends only on `seed`, which levels and variety draw from.
    pub fn new_game(&mut self, seed: u64) {
        self.random = seeded(&[seed]);
        self.forget();
    }

    fn forget(&mut self) {
        self.monte_carlo.iter_mut().for_each(MonteCarlo::clear);
        self.alpha_beta.clear();
        self.helpers.iter_mut().for_each(Helper::clear);
    }

    /// All work so far.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// What MCTS has stored on the moves of the game's position, which may lie below the one that it searched. There are
    /// none if it has no node there, as for a forced move.
    pub fn branches(&self, game: &Game) -> Vec<Branch> {
        self.monte_carlo.as_ref().map_or_else(Vec::new, |search| search.branches(game, &self.settings))
    }

    /// The move to play, or `None` if there is no legal move. A forced move takes no search.
    pub fn choose(&mut self, game: &Game, limits: Limits) -> Option<Move> {
        let mut moves = game.legal_moves();
        if moves.len() <= 1 { moves.pop() } else { self.analyze(game, limits).chosen }
    }

    /// A search for a program that keeps no engine between moves. Its result depends only on its arguments, of which
    /// `seed` is one for the whole game. A forced move gets one simulation.
    pub fn think_once(
        mut self,
        game: &Game,
        (limits, seed): (Limits, u64),
        watch: impl FnMut(&dyn Fn() -> Analysis) -> bool,
    ) -> Analysis {
        self.random = seeded(&[seed, game.moves().len() as u64]);
        self.analyze_while(game, if game.legal_moves().len() == 1 { Limits::simulations(1) } else { limits }, watch)
    }

    /// Searches, even if the move is forced. A game that is already drawn is searched as if its counts were at zero.
    pub fn analyze(&mut self, game: &Game, limits: Limits) -> Analysis {
        self.analyze_while(game, limits, |_| true)
    }

    /// As [`analyze`](Self::analyze), but calls `watch` thousands of times a second and stops if it returns false.
    /// Its argument makes a report when called, which takes some microseconds.
    pub fn analyze_while(
        &mut self,
        game: &Game,
        limits: Limits,
        mut watch: impl FnMut(&dyn Fn() -> Analysis) -> bool,
    ) -> Analysis {
        let restarted = game.draw().map(|_| Game::new(game.rules(), *game.position()));
        let game = restarted.as_ref().unwrap_or(game);
        let clock = limits.time.map(|time| (Instant::now(), time));
        // A watcher need say only once that the search must stop.
        let mut goes_on = true;
        let watch = &mut |report: &dyn Fn() -> Analysis| {
            goes_on = goes_on && watch(report) && clock.is_none_or(|(start, time)| start.elapsed() < time);
            goes_on
        };
        let settings = &self.settings;
        let is_full_strength = settings.level == Level::FULL;
        let is_searching = limits.simulations != Some(0);
        let endgames =
            self.endgames.as_deref().filter(|tables| is_full_strength && is_searching && tables.fit(game.rules()));
        if let Some(exact) = endgames.and_then(|tables| endgames::analyze(tables, game, watch)) {
            return exact;
        }
        let helpers = if is_full_strength { &mut self.helpers[..] } else { &mut [] };
        let task = Task { game, evaluator: &mut self.evaluator, helpers, endgames, limits, watch };
        let plays_its_best = is_full_strength && is_searching && monte_carlo::margin(settings, game).is_none();
        let analysis = if settings.algorithm == Algorithm::AlphaBeta && plays_its_best {
            self.alpha_beta.run(task)
        } else {
            let new = || MonteCarlo::new(game.rules(), settings.memory_bytes());
            self.monte_carlo.get_or_insert_with(new).run(task, settings, &mut self.random)
        };
        self.effort += analysis.effort;
        analysis
    }
}
