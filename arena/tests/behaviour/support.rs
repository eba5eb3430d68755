//! Rule sets, openings, pools of threads and a player that follows a script.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use damzero_arena::{Entrant, Fault, Openings, Player};
use damzero_env::{Game, Move, Random, Rules, seeded};

pub fn named(name: &str) -> Rules {
    Rules::named(name).unwrap()
}

pub fn balanced(name: &str) -> Openings {
    Openings::balanced(&named(name))
}

/// A new directory, the path of a file in it, and openings.
pub fn scratch(rules: &str) -> (tempfile::TempDir, PathBuf, Openings) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("games");
    (dir, path, balanced(rules))
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Chooses by a function of the game, and counts a move as one unit of work. Each of its players is a clone of it.
#[derive(Clone)]
pub struct Scripted<F> {
    pub name: String,
    pub choose: F,
    pub games_at_once: RangeInclusive<usize>,
    /// It fails once its players have made more moves than this.
    pub most_moves: u64,
    pub all_moves: Arc<AtomicU64>,
    pub spawned: Arc<AtomicU64>,
    pub moves: u64,
    pub random: Random,
}

pub fn scripted<F: FnMut(&Game, &mut Random) -> Result<Move, Fault>>(name: impl ToString, choose: F) -> Scripted<F> {
    let (all_moves, spawned) = Default::default();
    let (name, random) = (name.to_string(), seeded(&[]));
    Scripted { name, choose, games_at_once: 1..=1, most_moves: u64::MAX, all_moves, spawned, moves: 0, random }
}

pub fn first_move(game: &Game, _: &mut Random) -> Result<Move, Fault> {
    Ok(game.legal_moves()[0])
}

impl<F: FnMut(&Game, &mut Random) -> Result<Move, Fault> + Clone + Send + Sync + 'static> Entrant for Scripted<F> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn is_anonymous(&self) -> bool {
        self.name == "anonymous"
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        self.spawned.fetch_add(1, Ordering::Relaxed);
        Ok(Box::new(self.clone()))
    }

    fn games_at_once(&self) -> RangeInclusive<usize> {
        self.games_at_once.clone()
    }

    fn failure(&self) -> Option<Fault> {
        (self.all_moves.load(Ordering::Relaxed) > self.most_moves).then(|| Fault::new("the GPU is gone"))
    }
}

impl<F: FnMut(&Game, &mut Random) -> Result<Move, Fault> + Send> Player for Scripted<F> {
    fn new_game(&mut self, seed: u64, _: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.random = seeded(&[seed]);
        Ok(())
    }

    fn choose(&mut self, game: &Game, _: &dyn Fn() -> bool) -> Result<Move, Fault> {
        self.moves += 1;
        self.all_moves.fetch_add(1, Ordering::Relaxed);
        (self.choose)(game, &mut self.random)
    }

    fn work(&self) -> u64 {
        self.moves
    }
}
