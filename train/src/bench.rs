//! Fixed work that measures the speed of the loop's parts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use damzero_env::{Rules, seeded};
use damzero_models::{Learner, Network};
use serde::Serialize;

use crate::replay::Window;
use crate::selfplay::SelfPlay;
use crate::trainer::learn::learn;
use crate::{Config, Metrics, TrainError};

/// The first generations are left out: an untrained network searches unlike a trained one.
const WARM_UP_GENERATIONS: u32 = 4;
const TIMED_GENERATIONS: u32 = 6;

/// Rates for each second of wall time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// Samples through the learner's forward pass, backward pass and optimiser.
    pub train_samples: f64,
    /// Network evaluations in self-play.
    pub evaluations: f64,
    /// Simulations in self-play.
    pub simulations: f64,
    /// Positions that self-play stored.
    pub selfplay_positions: f64,
}

/// Runs the first generations of `config` in memory on the current thread pool, one phase at a time.
///
/// # Errors
/// If the config is invalid or training diverges.
pub fn bench(rules: &Rules, config: &Config) -> Result<Rates, TrainError> {
    config.check().map_err(TrainError::BadInput)?;
    let (stop, mut random, mut window) = (&AtomicBool::new(false), seeded(&[config.seed]), Window::default());
    let weights = config.network.initial_weights(rules.board(), &mut random);
    let mut learner = Learner::new(rules, &config.network, weights).map_err(TrainError::Failed)?;
    let (mut work, mut selfplay_s, mut learner_s) = (Rates::default(), 0.0, 0.0);
    for generation in 1..=WARM_UP_GENERATIONS + TIMED_GENERATIONS {
        let network = &Network::new(rules.board(), &config.network, &learner.averaged()).map_err(TrainError::Failed)?;
        let (started, steps) = (Instant::now(), learner.steps());
        let Some(harvest) = SelfPlay { rules, config, network, generation, earlier: generation - 1, stop }.play()
        else {
            break;
        };
        let (played_s, positions) = (started.elapsed().as_secs_f64(), harvest.shard.len());
        window.push(Arc::new(harvest.shard), 2 * positions as u64);
        learn(&mut learner, &window, &config.learner, 0, &mut random, stop, &mut Metrics::default())
            .map_err(TrainError::Failed)?;
        if generation > WARM_UP_GENERATIONS {
            selfplay_s += played_s;
            learner_s += started.elapsed().as_secs_f64() - played_s;
            work.train_samples += (learner.steps() - steps) as f64 * f64::from(config.learner.batch_size);
            work.evaluations += harvest.effort.evaluations as f64;
            work.simulations += harvest.effort.simulations as f64;
            work.selfplay_positions += positions as f64;
        }
    }
    Ok(Rates {
        train_samples: work.train_samples / learner_s,
        evaluations: work.evaluations / selfplay_s,
        simulations: work.simulations / selfplay_s,
        selfplay_positions: work.selfplay_positions / selfplay_s,
    })
}
