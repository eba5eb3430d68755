//! The stage that trains the network on the window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use damzero_env::Random;
use damzero_models::ModelError;

use crate::learner::Learn;
use crate::replay::Window;
use crate::{LearnerConfig, Metrics, tasks};

/// Positions in the estimate of the fresh losses.
const FRESH_SAMPLES: usize = 1024;
/// The steps of a round have their batches fetched together. Then the average is pulled, which is a pass over all
/// weights.
const STEPS_PER_ROUND: usize = 8;

/// Which rows a generation trains on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampling {
    /// Draws from the whole window, in proportion to its newest shard.
    Window,
    /// Each row of the newest shard once.
    Newest,
}

/// Trains on the window, and fills in the metrics of that. `earlier_steps` are a parent's, which the schedules count.
///
/// # Errors
/// If a loss is not finite, or the device fails.
pub(crate) fn learn(
    learner: &mut dyn Learn,
    window: &Window,
    sampling: Sampling,
    config: &LearnerConfig,
    earlier_steps: u64,
    random: &mut Random,
    stop: &AtomicBool,
) -> Result<Metrics, ModelError> {
    let started = Instant::now();
    let Some(newest) = window.newest().filter(|newest| !newest.is_empty()) else { return Ok(Metrics::default()) };
    let spread = (0..newest.len()).step_by(newest.len().div_ceil(FRESH_SAMPLES));
    let fresh = learner.losses(&spread.map(|row| newest.sample(row)).collect::<Vec<_>>())?;
    let mut learned = Metrics { window: window.len(), ..Metrics::default() };
    (learned.fresh_policy_loss, learned.fresh_value_loss) = (fresh.policy, fresh.value);

    let (reuse, order) = match sampling {
        Sampling::Window => (config.reuse, Vec::new()),
        Sampling::Newest => (1.0, window.shuffle_newest(random)),
    };
    let mut order = order.into_iter().cycle();
    let size = config.batch_size as usize;
    let steps = (newest.len() as f64 * f64::from(reuse) / size as f64).ceil() as usize;
    for done in (0..steps).step_by(STEPS_PER_ROUND) {
        let round = STEPS_PER_ROUND.min(steps - done);
        let mut step = 0.0;
        let drawn = match sampling {
            Sampling::Window => window.draw(round * size, random),
            Sampling::Newest => order.by_ref().take(round * size).collect(),
        };
        // Fetching rows mostly waits for memory, so each batch is a task.
        for batch in tasks::map(drawn.chunks_exact(size), |rows| window.samples(rows)) {
            if stop.load(Ordering::Relaxed) {
                return Ok(learned);
            }
            step = (earlier_steps + learner.steps()) as f32;
            learned.learning_rate = config.learning_rate_at(step);
            let losses = learner.step(&batch, learned.learning_rate)?;
            if !(losses.policy + losses.value).is_finite() {
                return Err(ModelError::Weights(format!(
                    "the loss became NaN or infinite at step {}",
                    learner.steps()
                )));
            }
            learned.policy_loss += losses.policy / steps as f32;
            learned.value_loss += losses.value / steps as f32;
        }
        learner.pull_average((config.average_pull * round as f32 / (step + 1.0)).min(1.0))?;
    }
    Ok(Metrics { learner_s: started.elapsed().as_secs_f32(), model: learner.take_metrics(), ..learned })
}
