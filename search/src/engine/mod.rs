//! The search that plays and analyses.

mod analysis;
mod settings;

use std::time::Instant;

use damzero_env::{Game, Move, Random, seeded};

pub use self::analysis::{Analysis, Line};
pub use self::settings::{Algorithm, EngineSettings, Level, Limits};
use crate::alphabeta::AlphaBeta;
use crate::softmax::{best_index, sample};
use crate::tree::Tree;
use crate::{Effort, Evaluator, softmax};

/// Variety applies in this many plies, to moves within `variety` times this much value of the best.
const VARIED_PLIES: usize = 12;
const VARIED_MARGIN: f32 = 0.2;
/// Simulations between looks at the clock and calls to the watcher.
const POLL_INTERVAL: u64 = 32;

/// Called often during a search, with a function that reports on it. Returning false stops the search.
pub(crate) type Watch<'a> = dyn FnMut(&dyn Fn() -> Analysis) -> bool + 'a;

/// A player: an evaluator, a search, and what earlier searches of the game left behind. It starts no thread.
pub struct Engine<E> {
    evaluator: E,
    settings: EngineSettings,
    tree: Option<Tree>,
    alpha_beta: Option<AlphaBeta>,
    random: Random,
    effort: Effort,
}

impl<E: Evaluator> Engine<E> {
    /// An engine that has seen no game.
    pub fn new(evaluator: E, settings: EngineSettings) -> Self {
        Self { evaluator, settings, tree: None, alpha_beta: None, random: seeded(&[0]), effort: Effort::default() }
    }

    /// Forgets earlier searches, so that what follows depends only on `seed`, which levels and variety draw from.
    pub fn new_game(&mut self, seed: u64) {
        self.random = seeded(&[seed]);
        self.tree.iter_mut().for_each(Tree::clear);
        self.alpha_beta.iter_mut().for_each(AlphaBeta::clear);
    }

    /// All work so far.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// The move to play, or `None` if there is no legal move. A forced move takes no search.
    pub fn choose(&mut self, game: &Game, limits: Limits) -> Option<Move> {
        let mut moves = game.legal_moves();
        if moves.len() <= 1 { moves.pop() } else { self.analyze(game, limits).chosen }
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
        let mut watch =
            |report: &dyn Fn() -> Analysis| watch(report) && clock.is_none_or(|(start, time)| start.elapsed() < time);
        let memory = (self.settings.memory_mb.max(1) as usize).saturating_mul(1 << 20);
        let plays_its_best = self.settings.level == Level::FULL && !self.is_varied(game);
        let analysis = if self.settings.algorithm == Algorithm::AlphaBeta && plays_its_best {
            let search = self.alpha_beta.get_or_insert_with(|| AlphaBeta::new(memory));
            search.run(game, limits, &mut self.evaluator, &mut watch)
        } else {
            self.run_tree(game, limits, memory, &mut watch)
        };
        self.effort += analysis.effort;
        analysis
    }

    fn run_tree(&mut self, game: &Game, limits: Limits, memory: usize, watch: &mut Watch<'_>) -> Analysis {
        let (handicap, is_varied) = (self.settings.level.handicap(), self.is_varied(game));
        let tree = self.tree.get_or_insert_with(|| Tree::new(self.settings.tree, game, memory));
        tree.set_game(game);
        let by_depth = limits.depth.map(|depth| 4 << depth.min(40));
        let simulations =
            [limits.simulations, by_depth, handicap.map(|handicap| handicap.0)].into_iter().flatten().min();
        let before = tree.effort();
        let spent = |tree: &Tree| Effort {
            simulations: tree.effort().simulations - before.simulations,
            evaluations: tree.effort().evaluations - before.evaluations,
        };
        if !tree.is_expanded() {
            tree.simulate_with(&mut self.evaluator);
        }
        // Simulations that end in a proven draw cost no evaluation, so they too must use up a limit on evaluations.
        let is_spent = |done: Effort| {
            simulations.is_some_and(|limit| done.simulations >= limit)
                || limits.evaluations.is_some_and(|limit| done.evaluations.max(done.simulations / 4) >= limit)
        };
        while tree.proof().is_none() && !is_spent(spent(tree)) {
            tree.simulate_with(&mut self.evaluator);
            if spent(tree).simulations % POLL_INTERVAL == 0 && !watch(&|| Analysis::of_tree(tree, spent(tree))) {
                break;
            }
        }
        let mut analysis = Analysis::of_tree(tree, spent(tree));
        let temperature = handicap.map_or(0.0, |handicap| handicap.1);
        if tree.proof().is_none() && (temperature > 0.0 || is_varied) {
            let chosen = draw_move(tree, temperature, self.settings.variety, &mut self.random);
            analysis.chosen = tree.choices().nth(chosen).map(|choice| choice.played);
        }
        analysis
    }

    /// A client may send a position without its history, so the material must look like an opening too.
    fn is_varied(&self, game: &Game) -> bool {
        self.settings.variety > 0.0
            && game.moves().len() < VARIED_PLIES
            && game.position().occupied().len() + 6 >= game.rules().start().occupied().len()
    }
}

fn draw_move(tree: &Tree, temperature: f32, variety: f32, random: &mut Random) -> usize {
    if temperature > 0.0 {
        let mut weights: Vec<f32> = tree.choices().map(|choice| (choice.visits as f32 + choice.prior).ln()).collect();
        softmax(&mut weights, temperature);
        return sample(&weights, random);
    }
    let merits: Vec<f32> = tree.choices().map(|choice| choice.merit()).collect();
    let floor = merits[best_index(merits.iter().copied())] - variety * VARIED_MARGIN;
    sample(&merits.iter().map(|&merit| f32::from(merit >= floor)).collect::<Vec<_>>(), random)
}
