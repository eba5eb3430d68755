//! Signs that a run is going wrong. Each needs evidence beyond noise, since a false alarm costs a good run.

use damzero_arena::mean_interval;

use super::history::{duration, recent};
use crate::{ANCHOR_DEPTH, Config, Metrics, StrengthPoint};

/// The first generations are too few and too unsettled to judge.
pub(super) const MIN_GENERATIONS: usize = 10;
/// Healthy runs have a gap of up to 0.03 nats between fresh and training value loss.
const OVERFIT_GAP: f64 = 0.05;
/// Healthy runs have nearly all their games distinct.
const COLLAPSED_SHARE: f64 = 0.5;
/// Guessing among win, draw and loss costs ln 3, or 1.099. A healthy run is below this within a hundred steps.
const GUESSING_LOSS: f64 = 1.07;
const GUESSING_STEPS: u64 = 500;
/// A stall is judged on the ratings of the last this many doublings of CPU time, and needs this many of them.
const STALL_DOUBLINGS: f64 = 2.0;
const STALL_RATINGS: usize = 5;
/// In Elo for each doubling: a stalled run gains less than the first, and surely less than the second.
const STALLED_GAIN: f64 = 10.0;
const HEALTHY_GAIN: f64 = 50.0;
/// "Surely" is this many 95% margins, or three standard errors, since the test is repeated after every rating.
const SURE_MARGINS: f64 = 1.5;

pub(super) fn warnings(lines: &[Metrics], strength: &[StrengthPoint], config: &Config) -> Vec<String> {
    if lines.len() < MIN_GENERATIONS {
        return Vec::new();
    }
    let lately = recent(lines);
    let stall = guessing(lately, config).or_else(|| stall(strength));
    [stall, collapse(lately, config), overfitting(lately, config)].into_iter().flatten().collect()
}

fn mean(lines: &[Metrics], of: fn(&Metrics) -> f32) -> f64 {
    lines.iter().map(|line| f64::from(of(line))).sum::<f64>() / lines.len() as f64
}

fn guessing(lately: &[Metrics], config: &Config) -> Option<String> {
    let loss = mean(lately, |line| line.value_loss);
    let steps = lately[0].totals.steps;
    (loss > GUESSING_LOSS && steps >= GUESSING_STEPS).then(|| {
        format!(
            "Training has stalled. After {steps} steps the value loss is {loss:.2}, which is hardly better than \
             guessing. Start a new run with another learner.learning_rate (now {}; the default is {}).",
            config.learner.learning_rate,
            Config::default().learner.learning_rate
        )
    })
}

fn stall(strength: &[StrengthPoint]) -> Option<String> {
    let end = strength.last()?.cpu_s;
    let mut points: Vec<_> = strength.iter().filter(|point| point.cpu_s >= end / STALL_DOUBLINGS.exp2()).collect();
    // A short stretch proves nothing.
    let start = points.first().map(|point| point.cpu_s).filter(|&start| end >= 2.0 * start)?;
    let stretch = format!("From {} to {} of CPU time", duration(start), duration(end));
    if points.len() >= STALL_RATINGS && points.iter().all(|point| !point.rating.bounded && point.rating.elo < 0.0) {
        return Some(format!(
            "Training has stalled. {stretch}, every rating game against alphabeta:{ANCHOR_DEPTH} was lost. Start a \
             new run with settings nearer to the defaults, or with more rating.simulations."
        ));
    }
    points.retain(|point| point.rating.bounded);
    let (gain, margin) = gain_per_doubling(&points);
    (points.len() >= STALL_RATINGS && gain < STALLED_GAIN && gain + SURE_MARGINS * margin < HEALTHY_GAIN).then(|| {
        format!(
            "Training has stalled. {stretch}, strength changed by {gain:+.0} ± {margin:.0} Elo for each doubling of \
             the time. Go on with `train --from` and more selfplay.simulations or a lower learner.learning_rate, or \
             start a run with a larger network.width. In a drawish game, the bot may simply be near the limit of \
             what rating games can show."
        )
    })
}

/// The slope of Elo over the logarithm of CPU time, by weighted least squares, and its 95% margin.
fn gain_per_doubling(points: &[&StrengthPoint]) -> (f64, f64) {
    // Weights come from 95% margins instead of standard errors, so the slope's error is such a margin too.
    let weight = |point: &StrengthPoint| (point.rating.high - point.rating.elo).max(1.0).powi(-2);
    let sum = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
        points.iter().map(|point| weight(point) * of(point.cpu_s.log2(), point.rating.elo)).sum()
    };
    let centre = sum(&|x, _| x) / sum(&|_, _| 1.0);
    let spread = sum(&|x, _| (x - centre).powi(2));
    (sum(&|x, elo| (x - centre) * elo) / spread, spread.sqrt().recip())
}

fn collapse(lately: &[Metrics], config: &Config) -> Option<String> {
    let share = mean(lately, |line| line.distinct_openings);
    (share < COLLAPSED_SHARE).then(|| {
        format!(
            "Openings have collapsed. In the last {} generations only {:.0}% of the games had an opening of their \
             own, so the network sees the same positions again and again. Go on with `train --from` and more \
             selfplay.random_plies (now {}), or more noise in the search.",
            lately.len(),
            100.0 * share,
            config.selfplay.random_plies
        )
    })
}

fn overfitting(lately: &[Metrics], config: &Config) -> Option<String> {
    let gaps: Vec<f64> = lately.iter().map(|line| f64::from(line.fresh_value_loss - line.value_loss)).collect();
    let gap = mean_interval(&gaps);
    (gap.low.or(gap.value)? > OVERFIT_GAP).then(|| {
        format!(
            "The network is overfitting. In the last {} generations its value loss was {:.2} on new games but {:.2} \
             on those that it trains on, so it is learning them by heart. Go on with `train --from` and a lower \
             learner.reuse (now {}), a larger learner.window_share (now {}) or more selfplay.games.",
            lately.len(),
            mean(lately, |line| line.fresh_value_loss),
            mean(lately, |line| line.value_loss),
            config.learner.reuse,
            config.learner.window_share
        )
    })
}
