//! Keeping to a match's number of threads while it plays more games than that.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use damzero_env::{Game, Move};

use crate::{Fault, Player};

/// Lets only so many players think at once.
#[derive(Clone)]
pub(super) struct Turns(Arc<(Mutex<usize>, Condvar)>);

struct Turn<'a>(&'a Turns);

struct TakingTurns {
    player: Box<dyn Player>,
    turns: Turns,
}

impl Turns {
    pub(super) fn new(at_once: usize) -> Self {
        Self(Arc::new((Mutex::new(at_once), Condvar::new())))
    }

    pub(super) fn impose(&self, player: Box<dyn Player>) -> Box<dyn Player> {
        Box::new(TakingTurns { player, turns: self.clone() })
    }

    fn take(&self) -> Turn<'_> {
        let (free, is_freed) = &*self.0;
        let free = free.lock().unwrap_or_else(PoisonError::into_inner);
        *is_freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Turn(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let (free, is_freed) = &*self.0.0;
        *free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        is_freed.notify_one();
    }
}

impl Player for TakingTurns {
    fn new_game(&mut self, seed: u64) -> Result<(), Fault> {
        self.player.new_game(seed)
    }

    fn new_game_unless(&mut self, seed: u64, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.player.new_game_unless(seed, is_cancelled)
    }

    fn has_resigned(&self) -> bool {
        self.player.has_resigned()
    }

    fn end_game(&mut self, game: &Game) {
        self.player.end_game(game);
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Fault> {
        self.choose_unless(game, &|| false)
    }

    fn choose_unless(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        let _turn = self.turns.take();
        self.player.choose_unless(game, is_cancelled)
    }

    fn work(&self) -> u64 {
        self.player.work()
    }

    fn score(&self) -> Option<f32> {
        self.player.score()
    }
}
