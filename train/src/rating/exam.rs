//! Testing a checkpoint on fixed rows, which takes milliseconds and has no luck in it.

use std::sync::atomic::AtomicBool;

use damzero_env::Rules;
use damzero_models::{Bot, Network, Rows};
use damzero_search::Request;

use crate::Config;
use crate::selfplay::SelfPlay;

const EXAM_GAMES: u32 = 128;
const EXAM_SIMULATIONS: u32 = 4;
const EXAM_ROWS: usize = 2000;

/// Positions from the games of the nearest built-in bot, with the values of its search. They depend only on the rules.
pub(crate) struct Exam(Rows);

impl Exam {
    /// `None` if it was stopped.
    pub(crate) fn set(rules: &Rules, stop: &AtomicBool) -> Option<Self> {
        let network = Bot::nearest_builtin(rules)?.network();
        let mut config = Config::default();
        config.selfplay = config.selfplay.fixed(EXAM_GAMES, EXAM_SIMULATIONS);
        (config.selfplay.td_lambda, config.selfplay.td_lambda_warmup) = (0.0, 0);
        config.selfplay.random_endings = 0.0;
        Some(Self(SelfPlay::new(rules, &config, 1, stop).play_range(&network, 0..EXAM_GAMES)?.rows))
    }

    /// The share of the variance of the exam's values that the network's leave unexplained. A network that is only more
    /// or less bold than another does not differ in this.
    pub(crate) fn error(&self, network: &Network) -> f32 {
        let samples: Vec<_> = self.0.samples().step_by(self.0.len().div_ceil(EXAM_ROWS).max(1)).collect();
        let due = centred(samples.iter().map(|sample| sample.chances[0] - sample.chances[2]).collect());
        let mut requests: Vec<_> =
            samples.iter().map(|sample| Request { position: &sample.position, moves: &[], logits: &mut [] }).collect();
        let given = centred(network.clone().evaluate_batch(&mut requests).iter().map(|answer| answer.value).collect());
        let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let correlation = product(&due, &given) / (product(&due, &due) * product(&given, &given)).sqrt();
        // This also turns the NaN of a constant network into 0.
        1.0 - correlation.max(0.0).powi(2)
    }
}

fn centred(values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.into_iter().map(|value| value - mean).collect()
}
