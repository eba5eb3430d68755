//! The stage that plays a generation's games, here or on workers, or else fetches its lesson.

use std::sync::atomic::{AtomicBool, Ordering};

use damzero_models::Bot;
use rand::seq::IndexedRandom;

use super::checkpoint::Checkpoint;
use super::context::Context;
use crate::lessons::{Supervision, rows_of_data};
use crate::run::curve_generations;
use crate::seeds::Stream;
use crate::selfplay::{Episodes, Purpose, SelfPlay, opponent};
use crate::{TrainError, tasks, workers};

/// An earlier opponent is one of this many checkpoints, the oldest of which has had about a quarter of the generations.
const EARLIER_OPPONENTS: usize = 4;

/// Plays the games of `generation` with `checkpoint`, on the threads that `learner` leaves free. `None` if stopped.
pub(super) fn play_beside(
    context: &Context,
    checkpoint: &Checkpoint,
    generation: u32,
    stop: &AtomicBool,
    learner: impl FnOnce() -> Result<(), TrainError> + Send,
) -> Result<Option<Episodes>, TrainError> {
    let earlier = context.schedule_after(generation - 1);
    let own_past = earlier_opponent(context, generation);
    let bot = own_past.as_ref().or(context.opponent.as_ref());
    let opponent = opponent::entrant(context.config(), earlier, bot, &context.device)?;
    let selfplay = SelfPlay {
        starts: &context.starts.0,
        earlier,
        opponent: opponent.as_deref(),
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
            play_here(SelfPlay { config, purpose: Purpose::Lesson, opponent: None, ..selfplay }, teacher, learner)
        }
        (None, Some(remote)) => {
            tasks::beside_waiter(learner, || workers::delegate(remote.as_ref(), &selfplay, &checkpoint.bot, bot))
        }
        (None, None) => play_here(selfplay, &checkpoint.network, learner),
    };
    learned?;
    let episodes = episodes?;
    // The games may be complete although the learner was cut short.
    Ok(if stop.load(Ordering::Relaxed) { None } else { episodes })
}

/// The checkpoint that these games meet, if the run plays its own. One that the user has deleted is done without.
fn earlier_opponent(context: &Context, generation: u32) -> Option<Bot> {
    let config = context.config();
    if config.selfplay.opponent != opponent::EARLIER {
        return None;
    }
    // Checkpoint `generation - 2` is the one that plays.
    let choices: Vec<u32> = curve_generations(generation.saturating_sub(3)).take(EARLIER_OPPONENTS).collect();
    context.run.checkpoint(*choices.choose(&mut Stream::Opponent { generation }.of(config.seed))?).ok()
}
