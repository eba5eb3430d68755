//! The stage that plays a generation's games, here or on workers, or else fetches its lesson.

use std::sync::atomic::AtomicBool;
use std::thread;

use super::recipe::Recipe;
use super::store::Checkpoint;
use crate::lessons::{Tutor, rows_of_data};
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
        starts: &recipe.starts.0,
        earlier: recipe.schedule_after(generation - 1),
        ..SelfPlay::new(recipe.run.rules(), recipe.config(), generation, stop)
    };
    let (terms, network, others) = match recipe.tutor.as_ref().filter(|_| recipe.is_lesson(generation)) {
        Some(Tutor::Data(data, _)) => {
            let (result, rows) = rayon::join(meanwhile, || rows_of_data(data, &recipe.run, generation));
            return (result, rows.map(|rows| Some(Harvest::of_rows(rows))));
        }
        Some(Tutor::Teacher(network, config)) => (SelfPlay { config, is_lesson: true, ..terms }, network, None),
        None => (terms, &checkpoint.network, recipe.workers.as_deref()),
    };
    let Some(others) = others else {
        let (result, harvest) = terms.play_beside(network, 0..terms.games(), meanwhile);
        return (result, Ok(harvest));
    };
    // Waiting for workers takes no thread from the pool, or a pool of one would learn and wait by turns.
    thread::scope(|scope| {
        let playing = scope.spawn(|| workers::delegate(others, &terms, &checkpoint.file));
        (meanwhile(), playing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
