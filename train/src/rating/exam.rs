//! Testing a checkpoint on fixed rows, which takes milliseconds and has no luck in it.

use std::sync::atomic::AtomicBool;

use damzero_env::Rules;
use damzero_models::{Bot, Losses, Network, Rows, Sample};
use damzero_search::{Evaluation, Request, softmax};

use crate::Config;
use crate::selfplay::SelfPlay;

const EXAM_GAMES: u32 = 128;
const EXAM_SIMULATIONS: u32 = 4;
const EXAM_ROWS: usize = 2000;
/// Half precision can round a chance to zero.
const LEAST_CHANCE: f32 = 1e-6;

/// Positions from the games of the nearest built-in bot, with the values of its search. They depend only on the rules.
pub(crate) struct Exam(Rows);

impl Exam {
    /// `None` if it was stopped.
    pub(crate) fn set(rules: &Rules, stop: &AtomicBool) -> Option<Self> {
        let network = Bot::nearest_builtin(rules)?.network();
        let mut config = Config::default();
        config.selfplay = config.selfplay.with_games(EXAM_GAMES).with_simulations(EXAM_SIMULATIONS);
        (config.selfplay.td_lambda, config.selfplay.td_lambda_warmup) = (0.0, 0);
        Some(Self(SelfPlay::new(rules, &config, 1, stop).play_range(&network, 0..EXAM_GAMES)?.rows))
    }

    /// The share of the variance of the exam's values that the network's leave unexplained. A network that is only more
    /// or less bold than another does not differ in this.
    pub(crate) fn error(&self, rules: &Rules, network: &Network) -> f32 {
        let rows = (0..self.0.len()).step_by(self.0.len().div_ceil(EXAM_ROWS).max(1));
        let samples: Vec<_> = rows.map(|row| self.0.sample(row)).collect();
        let due = centred(samples.iter().map(|sample| sample.chances[0] - sample.chances[2]).collect());
        let given = centred(answers(rules, network, &samples).iter().map(|answer| answer.0.value).collect());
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

/// The network's cross-entropies on these rows, if there are any.
pub(crate) fn losses_on(rows: &Rows, rules: &Rules, network: &Network) -> Option<Losses> {
    let samples: Vec<_> = (0..rows.len()).map(|row| rows.sample(row)).collect();
    let cost = |(due, given): (f32, f32)| -due * given.max(LEAST_CHANCE).ln() / samples.len() as f32;
    let mut losses = Losses::default();
    for (sample, (forecast, mut policy)) in samples.iter().zip(answers(rules, network, &samples)) {
        softmax(&mut policy, 1.0);
        losses.policy += sample.probabilities().zip(policy).map(cost).sum::<f32>();
        losses.value += sample.chances.into_iter().zip(forecast.chances()).map(cost).sum::<f32>();
    }
    (!samples.is_empty()).then_some(losses)
}

/// Each forecast, with the logits of the sorted moves.
fn answers(rules: &Rules, network: &Network, samples: &[Sample<'_>]) -> Vec<(Evaluation, Vec<f32>)> {
    let mut network = network.clone();
    let mut answers = Vec::new();
    for batch in samples.chunks(network.batch_size() as usize) {
        let mut moves: Vec<_> = batch.iter().map(|sample| rules.legal_moves(&sample.position)).collect();
        moves.iter_mut().for_each(|moves| moves.sort_unstable());
        let mut logits: Vec<_> = moves.iter().map(|moves| vec![0.0; moves.len()]).collect();
        let parts = batch.iter().zip(&moves).zip(&mut logits);
        let mut requests: Vec<_> =
            parts.map(|((sample, moves), logits)| Request { position: &sample.position, moves, logits }).collect();
        answers.extend(network.evaluate_batch(&mut requests).into_iter().zip(logits));
    }
    answers
}
