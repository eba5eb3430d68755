//! The stage that plays a generation's games, here or on workers.

use std::sync::atomic::AtomicBool;
use std::thread;

use super::recipe::Recipe;
use super::store::Checkpoint;
use crate::selfplay::{Harvest, SelfPlay};
use crate::{TrainError, workers};

/// Plays the games of `generation` with the `checkpoint`, while `meanwhile` has first call on the current thread pool.
/// There are no games if it was stopped.
pub(super) fn play<A: Send>(
    recipe: &Recipe,
    checkpoint: &Checkpoint,
    generation: u32,
    stop: &AtomicBool,
    meanwhile: impl FnOnce() -> A + Send,
) -> (A, Result<Option<Harvest>, TrainError>) {
    let terms = SelfPlay {
        rules: recipe.run.rules(),
        config: recipe.config(),
        network: &checkpoint.network,
        generation,
        earlier: recipe.inherited.generations + generation - 1,
        stop,
    };
    let Some(others) = recipe.workers.as_deref() else {
        let (result, harvest) = terms.play_beside(0..terms.games(), meanwhile);
        return (result, Ok(harvest));
    };
    // Waiting for workers takes no thread from the pool, or a pool of one would learn and wait by turns.
    thread::scope(|scope| {
        let playing = scope.spawn(|| workers::delegate(others, &terms, &checkpoint.file));
        (meanwhile(), playing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
