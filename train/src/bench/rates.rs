//! Fixed work that measures the speed of the loop's parts.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use damzero_env::{Rules, seeded};
use damzero_models::{Bot, Device, Origin};
use serde::Serialize;

use crate::generation::learn::{Sampling, learn};
use crate::learner::{self, LearnerState};
use crate::replay::Window;
use crate::selfplay::SelfPlay;
use crate::{Config, TrainError};

/// The first generations are left out: an untrained network searches unlike a trained one.
const WARM_UP_GENERATIONS: u32 = 4;
const TIMED_GENERATIONS: u32 = 6;

/// Rates for each second of wall time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Rates {
    /// Samples through the learner's forward pass, backward pass and optimiser.
    pub train_samples: f64,
    pub evaluations: f64,
    pub simulations: f64,
    /// Positions that self-play stored.
    pub selfplay_positions: f64,
    /// On a GPU, the share of self-play's batches that held positions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_fill: Option<f64>,
}

/// Runs the first generations of `config` in memory on the current thread pool, one phase at a time.
pub fn bench(device: &Device, rules: &Rules, config: &Config) -> Result<Rates, TrainError> {
    config.validate()?;
    config.network.check_on(rules, device)?;
    let (stop, random) = (&AtomicBool::new(false), &mut seeded(&[config.seed]));
    let mut window = Window::default();
    let weights = config.network.initial_weights(rules.board(), random);
    let mut learner = learner::open(rules, config, &LearnerState::of(weights), device)?;
    let (mut work, mut playing_s, mut learning_s, mut first_room) = (Rates::default(), 0.0, 0.0, 0);
    for generation in 1..=WARM_UP_GENERATIONS + TIMED_GENERATIONS {
        if generation == WARM_UP_GENERATIONS + 1 {
            (work, playing_s, learning_s, first_room) = (Rates::default(), 0.0, 0.0, device.room().unwrap_or(0));
        }
        let bot = Bot::new(rules, &config.network, &learner.state()?.average, config.play, Origin::default())?;
        let network = &bot.network_on(device)?;

        let (play, started) = (SelfPlay::new(rules, config, generation, stop), Instant::now());
        let episodes = play.play_range(network, 0..play.games());
        let episodes = episodes.ok_or_else(|| TrainError::Failed(device.failure().unwrap_or_default()))?;
        playing_s += started.elapsed().as_secs_f64();
        let positions = episodes.rows.len();
        work.evaluations += episodes.effort.evaluations as f64;
        work.simulations += episodes.effort.simulations as f64;
        work.selfplay_positions += positions as f64;

        let (steps, started) = (learner.steps(), Instant::now());
        window.push(episodes.rows, 2 * positions as u64, u64::MAX);
        learn(learner.as_mut(), &window, Sampling::Window, &config.learner, 0, random, stop)?;
        learning_s += started.elapsed().as_secs_f64();
        work.train_samples += (learner.steps() - steps) as f64 * f64::from(config.learner.batch_size);
    }
    Ok(Rates {
        train_samples: work.train_samples / learning_s,
        evaluations: work.evaluations / playing_s,
        simulations: work.simulations / playing_s,
        selfplay_positions: work.selfplay_positions / playing_s,
        batch_fill: device.room().map(|room| work.evaluations / (room - first_room) as f64),
    })
}
