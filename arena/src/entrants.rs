use std::ops::RangeInclusive;
use std::sync::Arc;

use damzero_env::endgame::Tables;
use damzero_env::{Game, Move, Random, seeded};
use damzero_search::{Algorithm, Engine, EngineSettings, Evaluator, Limits, Line, Yardstick, fingerprint};
use rand::seq::IndexedRandom;

use crate::{Entrant, Fault, Player};

/// Each game has a thread, and waking more of them would take longer than a GPU's batch does.
const MOST_GAMES_AT_ONCE: usize = 256;
/// What one entrant's searches may take together, when there are more of them than threads.
const SHARED_MEMORY_KB: u64 = 2 << 20;

/// A player that never changes.
#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    Random,
    /// The [`Yardstick`] at this depth. Its work is the positions that it visits.
    AlphaBeta(u32),
}

impl Entrant for Baseline {
    fn name(&self) -> String {
        if let Self::AlphaBeta(depth) = self { format!("alphabeta:{depth}") } else { "random".into() }
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        let search = if let Self::AlphaBeta(depth) = *self { Some(Yardstick::new(depth)) } else { None };
        Ok(Box::new(BaselinePlayer { search, random: seeded(&[]) }))
    }

    fn games_at_once(&self) -> RangeInclusive<usize> {
        1..=usize::MAX
    }
}

/// Without a search, it plays at random.
struct BaselinePlayer {
    search: Option<Yardstick>,
    random: Random,
}

impl Player for BaselinePlayer {
    fn new_game(&mut self, seed: u64, _: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.random = seeded(&[seed]);
        Ok(())
    }

    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        let chosen = match &mut self.search {
            Some(search) => search.choose(game.rules(), game.position(), &mut self.random, is_cancelled),
            None => game.legal_moves().choose(&mut self.random).copied(),
        };
        chosen.ok_or_else(no_move)
    }

    fn work(&self) -> u64 {
        self.search.as_ref().map_or(0, Yardstick::nodes)
    }
}

/// An [`Engine`] over an evaluator, such as a trained network. Its work is its evaluations.
#[derive(Clone, Debug)]
pub struct EngineEntrant<E> {
    pub name: String,
    pub identity: String,
    pub evaluator: E,
    pub settings: EngineSettings,
    pub limits: Limits,
    pub threads: usize,
    pub endgames: Option<Arc<Tables>>,
    /// The program's exact version. It is part of the identity where the fingerprint does not tell enough: with a clock,
    /// threads or endgame tables.
    pub build: &'static str,
    pub is_anonymous: bool,
}

impl<E> EngineEntrant<E> {
    /// `identity` stands for the evaluator, as a hash of its weights does. The settings, the limits and the search's
    /// [`fingerprint`] are added to it.
    pub fn new(
        name: impl Into<String>,
        identity: impl Into<String>,
        evaluator: E,
        settings: EngineSettings,
        limits: Limits,
    ) -> Self {
        Self {
            name: name.into(),
            identity: identity.into(),
            evaluator,
            settings,
            limits,
            threads: 1,
            endgames: None,
            build: env!("CARGO_PKG_VERSION"),
            is_anonymous: false,
        }
    }

    /// All of its identity that follows the evaluator's.
    pub fn search_identity(&self) -> String {
        let Limits { simulations, evaluations, time, depth, .. } = self.limits;
        let counts = [
            ("sims", simulations),
            ("nodes", evaluations),
            ("depth", depth.map(u64::from)),
            ("threads", (self.threads > 1).then_some(self.threads as u64)),
            ("endgames", self.endgames.as_ref().map(|tables| tables.pieces() as u64)),
        ];
        let counts = counts.into_iter().filter_map(|(key, limit)| Some(format!("{key}={},", limit?)));
        let limits: String = counts.chain(time.map(|time| format!("move-time={},", time.as_secs_f64()))).collect();
        let needs_build = time.is_some() || self.threads > 1 || self.endgames.is_some();
        let version =
            format!("{}{}", fingerprint(), if needs_build { format!("-{}", self.build) } else { String::new() });
        format!("{limits}search={},version={version}", crate::short_hash(self.settings.to_string()))
    }
}

impl<E: Evaluator + Clone + Send + Sync + 'static> Entrant for EngineEntrant<E> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn identity(&self) -> String {
        format!("{},{}", self.identity, self.search_identity())
    }

    fn is_anonymous(&self) -> bool {
        self.is_anonymous
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        if self.limits == Limits::default() {
            return Err(Fault::new("its search would never end: limit its simulations, nodes, depth or time"));
        }
        let engine = Engine::new(self.evaluator.clone(), self.settings).with_threads(self.threads);
        let engine = engine.with_endgames(self.endgames.clone());
        Ok(Box::new(EnginePlayer { engine, limits: self.limits, score: None }))
    }

    fn games_at_once(&self) -> RangeInclusive<usize> {
        if self.limits.time.is_some() || self.threads > 1 {
            return 1..=1;
        }
        // A tree grows by about a kilobyte for each simulation, and alpha-beta's table may take all that it is allowed.
        let tree_kb =
            self.limits.simulations.or(self.limits.evaluations).filter(|_| self.settings.algorithm == Algorithm::Mcts);
        let each_kb = tree_kb.unwrap_or(u64::MAX).min(u64::from(self.settings.memory_mb) << 10).max(1);
        let most = (SHARED_MEMORY_KB / each_kb).max(1) as usize;
        self.evaluator.shared_batch().unwrap_or(1).min(MOST_GAMES_AT_ONCE).min(most)..=most
    }

    fn failure(&self) -> Option<Fault> {
        self.evaluator.failure().map(Fault::new)
    }
}

struct EnginePlayer<E> {
    engine: Engine<E>,
    limits: Limits,
    score: Option<f32>,
}

impl<E: Evaluator + Send> Player for EnginePlayer<E> {
    fn new_game(&mut self, seed: u64, _: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.engine.new_game(seed);
        Ok(())
    }

    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        if let [forced] = game.legal_moves()[..] {
            self.score = None;
            return Ok(forced);
        }
        let analysis = self.engine.analyze_while(game, self.limits, |_| !is_cancelled());
        self.score = analysis.chosen_line().and_then(Line::score);
        analysis.chosen.ok_or_else(no_move)
    }

    fn work(&self) -> u64 {
        self.engine.effort().evaluations
    }

    fn score(&self) -> Option<f32> {
        self.score
    }
}

fn no_move() -> Fault {
    Fault::new("it was asked to move in a finished game")
}
