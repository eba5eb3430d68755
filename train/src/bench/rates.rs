//! Fixed work that measures the speed of the loop's parts.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use damzero_env::{Rules, seeded};
use damzero_models::{Bot, Device, Learner, Network, Origin, Traffic};
use serde::Serialize;

use crate::replay::Window;
use crate::selfplay::SelfPlay;
use crate::trainer::learn::{Sampling, learn, prepare};
use crate::{Config, TrainError};

/// The first generations are left out: an untrained network searches unlike a trained one.
const WARM_UP_GENERATIONS: u32 = 4;
const TIMED_GENERATIONS: u32 = 6;

/// Rates for each second of wall time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Rates {
    /// Samples through the learner's forward pass, backward pass and optimiser.
    pub train_samples: f64,
    /// Network evaluations in self-play.
    pub evaluations: f64,
    /// Simulations in self-play.
    pub simulations: f64,
    /// Positions that self-play stored.
    pub selfplay_positions: f64,
    /// Only on a GPU.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_use: Option<DeviceUse>,
}

/// What passes to and from a GPU. These counts mean the same on a software driver.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct DeviceUse {
    /// The share of self-play's batches that held positions.
    pub batch_fill: f64,
    /// Bytes sent for each evaluation.
    pub sent_per_evaluation: f64,
    /// Bytes received for each evaluation.
    pub received_per_evaluation: f64,
    /// Waits for each evaluation.
    pub waits_per_evaluation: f64,
    /// Bytes sent for each training sample.
    pub sent_per_sample: f64,
    /// Bytes received for each training sample.
    pub received_per_sample: f64,
    /// Waits for each optimiser step.
    pub waits_per_step: f64,
}

/// What one phase has taken.
#[derive(Default)]
struct Meter {
    seconds: f64,
    sent: f64,
    received: f64,
    waits: f64,
    room: f64,
}

impl Meter {
    fn measure<T>(&mut self, device: &Device, phase: impl FnOnce() -> T) -> Result<T, TrainError> {
        let before = device.traffic().unwrap_or_default();
        let started = Instant::now();
        let result = phase();
        self.seconds += started.elapsed().as_secs_f64();
        let after = device.traffic().unwrap_or_default();
        let growth = |count: fn(Traffic) -> u64| (count(after) - count(before)) as f64;
        self.sent += growth(|traffic| traffic.bytes_sent);
        self.received += growth(|traffic| traffic.bytes_received);
        self.waits += growth(|traffic| traffic.waits);
        self.room += growth(|traffic| traffic.room);
        device.failure().map(TrainError::Failed).map_or(Ok(result), Err)
    }
}

/// Runs the first generations of `config` in memory on the current thread pool, one phase at a time.
///
/// # Errors
/// If the config is invalid or training diverges.
pub fn bench(rules: &Rules, config: &Config) -> Result<Rates, TrainError> {
    bench_on(&Device::default(), rules, config)
}

/// As [`bench()`], with the network on `device`.
///
/// # Errors
/// Also if the network cannot run there, or the device fails.
pub fn bench_on(device: &Device, rules: &Rules, config: &Config) -> Result<Rates, TrainError> {
    config.validate()?;
    device.validate(&config.network)?;
    let stop = &AtomicBool::new(false);
    let mut random = seeded(&[config.seed]);
    let mut window = Window::default();
    let weights = config.network.initial_weights(rules.board(), &mut random);
    let mut learner = prepare(Learner::new(rules, &config.network, weights)?, &config.learner, device)?;
    let (mut work, mut playing, mut learning) = <(Rates, Meter, Meter)>::default();
    for generation in 1..=WARM_UP_GENERATIONS + TIMED_GENERATIONS {
        if generation == WARM_UP_GENERATIONS + 1 {
            (work, playing, learning) = Default::default();
        }
        let network = &network_of(&learner, device, rules, config)
            .map_err(|problem| TrainError::Failed(device.failure().unwrap_or(problem.to_string())))?;
        let play = SelfPlay::new(rules, config, generation, stop);
        let Some(episodes) = playing.measure(device, || play.play_range(network, 0..play.games()))? else { break };
        let positions = episodes.rows.len();
        let steps = learner.steps();
        let learn = || {
            window.push(episodes.rows, 2 * positions as u64, u64::MAX);
            learn(&mut learner, &window, Sampling::Window, &config.learner, 0, &mut random, stop)
        };
        learning.measure(device, learn)?.map_err(TrainError::Failed)?;
        work.train_samples += (learner.steps() - steps) as f64 * f64::from(config.learner.batch_size);
        work.evaluations += episodes.effort.evaluations as f64;
        work.simulations += episodes.effort.simulations as f64;
        work.selfplay_positions += positions as f64;
    }
    Ok(Rates {
        train_samples: work.train_samples / learning.seconds,
        evaluations: work.evaluations / playing.seconds,
        simulations: work.simulations / playing.seconds,
        selfplay_positions: work.selfplay_positions / playing.seconds,
        device_use: (!device.is_cpu()).then(|| DeviceUse {
            batch_fill: work.evaluations / playing.room,
            sent_per_evaluation: playing.sent / work.evaluations,
            received_per_evaluation: playing.received / work.evaluations,
            waits_per_evaluation: playing.waits / work.evaluations,
            sent_per_sample: learning.sent / work.train_samples,
            received_per_sample: learning.received / work.train_samples,
            waits_per_step: learning.waits * f64::from(config.learner.batch_size) / work.train_samples,
        }),
    })
}

fn network_of(
    learner: &Learner,
    device: &Device,
    rules: &Rules,
    config: &Config,
) -> Result<Network, Box<dyn std::error::Error>> {
    if device.is_cpu() {
        return Ok(Network::new(rules.board(), &config.network, &learner.averaged())?);
    }
    let file = Bot::encode(rules, &config.network, &learner.averaged(), config.play, Origin::default())?;
    Ok(Bot::from_bytes(&file)?.network_on(device)?)
}
