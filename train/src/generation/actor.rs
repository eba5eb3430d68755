//! The stage that plays a generation's games, here or on workers, or else fetches its lesson.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::checkpoint::Checkpoint;
use super::context::Context;
use crate::lessons::{Supervision, rows_of_data};
use crate::selfplay::{Episodes, SelfPlay};
use crate::{TrainError, tasks, workers};

/// Self-play with one checkpoint.
pub(super) struct Actor<'a> {
    pub(super) context: &'a Context,
    pub(super) checkpoint: Arc<Checkpoint>,
    pub(super) stop: &'a AtomicBool,
}

impl Actor<'_> {
    /// Plays the games of `generation` on the current thread pool. `None` if it was stopped.
    pub(super) fn play(&self, generation: u32) -> Result<Option<Episodes>, TrainError> {
        self.play_beside(generation, || Ok(()))
    }

    /// As [`play`](Self::play), on the threads that `learner` leaves free.
    pub(super) fn play_beside(
        &self,
        generation: u32,
        learner: impl FnOnce() -> Result<(), TrainError> + Send,
    ) -> Result<Option<Episodes>, TrainError> {
        let Self { context, checkpoint, stop } = self;
        let selfplay = SelfPlay {
            starts: &context.starts.0,
            earlier: context.schedule_after(generation - 1),
            ..SelfPlay::new(context.run.rules(), context.config(), generation, stop)
        };
        let play_here = |selfplay: SelfPlay<'_>, network, learner| {
            let (learned, episodes) = selfplay.play_beside(network, 0..selfplay.games(), learner);
            (learned, Ok(episodes))
        };
        let (learned, episodes) = match (context.supervision_of(generation), &context.workers) {
            (Some(Supervision::Data(data, _)), _) => {
                let (learned, rows) = rayon::join(learner, || rows_of_data(data, &context.run, generation));
                (learned, rows.map(|rows| Some(Episodes::of_rows(rows))))
            }
            (Some(Supervision::Teacher(teacher, config)), _) => {
                play_here(SelfPlay { config, is_lesson: true, ..selfplay }, teacher, learner)
            }
            (None, Some(remote)) => {
                tasks::beside_waiter(learner, || workers::delegate(remote.as_ref(), &selfplay, &checkpoint.file))
            }
            (None, None) => play_here(selfplay, &checkpoint.network, learner),
        };
        learned?;
        let episodes = episodes?;
        // The games may be complete although the learner was cut short.
        Ok(if stop.load(Ordering::Relaxed) { None } else { episodes })
    }
}
