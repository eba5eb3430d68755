//! The learner's part of a generation.

use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Random;
use damzero_models::{Learner, StepSettings};

use crate::replay::Window;
use crate::{LearnerConfig, Metrics};

/// Positions in the estimate of the fresh losses.
const FRESH_SAMPLES: usize = 1024;
/// The average is pulled once in this many steps, as it is a pass over all weights.
const STEPS_PER_PULL: u64 = 8;

/// Trains on the window in proportion to its newest shard, and fills in the learner's metrics. `earlier_steps` are a
/// parent's, which the schedules count.
///
/// # Errors
/// If a loss is not finite.
pub(crate) fn learn(
    learner: &mut Learner,
    window: &Window,
    config: &LearnerConfig,
    earlier_steps: u64,
    random: &mut Random,
    stop: &AtomicBool,
    metrics: &mut Metrics,
) -> Result<(), String> {
    let Some(newest) = window.newest().filter(|newest| newest.len() > 0) else { return Ok(()) };
    let spread = (0..newest.len()).step_by(newest.len().div_ceil(FRESH_SAMPLES));
    let fresh = learner.losses(&spread.map(|row| newest.sample(row)).collect::<Vec<_>>());
    (metrics.fresh_policy_loss, metrics.fresh_value_loss, metrics.window) = (fresh.policy, fresh.value, window.len());

    let steps = (newest.len() as f64 * f64::from(config.reuse) / f64::from(config.batch_size)).ceil() as u64;
    let mut unpulled = 0;
    for done in 1..=steps {
        if stop.load(Ordering::Relaxed) {
            break;
        }
        let step = (earlier_steps + learner.steps()) as f32;
        let learning_rate = config.learning_rate_at(step);
        let settings =
            StepSettings { learning_rate, weight_decay: config.weight_decay, value_weight: config.value_weight };
        let losses = learner.step(&window.draw(config.batch_size as usize, random), &settings);
        if !(losses.policy + losses.value).is_finite() {
            return Err(format!("the loss became NaN or infinite at step {}", learner.steps()));
        }
        metrics.policy_loss += losses.policy / steps as f32;
        metrics.value_loss += losses.value / steps as f32;
        metrics.learning_rate = learning_rate;
        unpulled += 1;
        if unpulled == STEPS_PER_PULL || done == steps {
            learner.pull_average((config.average_pull * std::mem::take(&mut unpulled) as f32 / (step + 1.0)).min(1.0));
        }
    }
    Ok(())
}
