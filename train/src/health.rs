//! Signs that a run is going wrong. Each needs evidence beyond noise, since a false alarm costs a good run.

use damzero_arena::mean_interval;

use crate::durations::duration;
use crate::{ANCHOR_DEPTH, Config, Metrics, NamedResult, Run, StrengthPoint, strength_curve};

/// "Lately" is the newest quarter of the generations, within these bounds.
const RECENT: std::ops::RangeInclusive<usize> = 5..=50;

/// The first generations are too few and too unsettled to judge.
pub const MIN_GENERATIONS: usize = 10;
/// Healthy runs have a gap of up to 0.03 nats between fresh and training value loss.
const OVERFIT_GAP: f64 = 0.05;
/// Healthy runs have nearly all their games distinct.
const COLLAPSED_SHARE: f64 = 0.5;
/// Guessing among win, draw and loss costs ln 3, or 1.099. A healthy run is below this within a hundred steps.
const GUESSING_LOSS: f64 = 1.07;
const GUESSING_STEPS: u64 = 500;
/// A generation diverges if a loss is far worse than guessing, and its own steps have raised it by this factor.
const WILD_VALUE_LOSS: f32 = 1.3;
const WILD_POLICY_LOSS: f32 = 3.5;
const WILD_RISE: f32 = 1.3;
/// A stall is judged on the ratings of the last this many doublings of CPU time, and needs this many of them.
const STALL_DOUBLINGS: f64 = 2.0;
const STALL_RATINGS: usize = 5;
/// In Elo for each doubling: a stalled run gains less than the first, and surely less than the second.
const STALLED_GAIN: f64 = 10.0;
const HEALTHY_GAIN: f64 = 50.0;
/// "Surely" is this many 95% margins, or three standard errors, since the test is repeated after every rating.
const SURE_MARGINS: f64 = 1.5;

pub(crate) struct Monitor {
    lines: Vec<Metrics>,
    inherited: Vec<NamedResult>,
    strength: Vec<StrengthPoint>,
    /// The first sentence of each warning so far, which names its kind.
    told: Vec<String>,
}

impl Monitor {
    pub(crate) fn of(run: &Run) -> Self {
        let lines = run.metrics().unwrap_or_default().0;
        let inherited = run.inherited_results();
        Self { strength: strength_curve(&lines, &inherited), lines, inherited, told: Vec::new() }
    }

    /// Takes the next generation, and returns the warnings that are new.
    pub(crate) fn check(&mut self, metrics: &Metrics, config: &Config) -> Vec<String> {
        self.lines.push(metrics.clone());
        if !metrics.rating_matches.is_empty() {
            self.strength = strength_curve(&self.lines, &self.inherited);
        }
        let kind = |warning: &String| warning.split('.').next().unwrap_or_default().to_owned();
        let mut found = warnings(&self.lines, &self.strength, config);
        found.retain(|warning| !self.told.contains(&kind(warning)));
        self.told.extend(found.iter().map(kind));
        found
    }
}

/// Each sign of trouble, in plain words and with a remedy.
pub fn warnings(lines: &[Metrics], strength: &[StrengthPoint], config: &Config) -> Vec<String> {
    let (now, default) = (config.learner.learning_rate, Config::default().learner.learning_rate);
    let rate = &format!("learner.learning_rate (now {now}; the default is {default})");
    if let Some(warning) = divergence(recent(lines), rate) {
        return vec![warning];
    } else if lines.len() < MIN_GENERATIONS {
        return Vec::new();
    }
    let lately = recent(lines);
    if lately.iter().any(|line| line.is_lesson) {
        return Vec::from_iter(overfitting_of_data(lately, config));
    }
    let stall = guessing(lately, rate).or_else(|| constant_value(lately, rate)).or_else(|| stall(strength));
    [stall, collapse(lately, config), overfitting(lately, config)].into_iter().flatten().collect()
}

/// The generations that describe the run's present state.
pub fn recent(lines: &[Metrics]) -> &[Metrics] {
    &lines[lines.len().saturating_sub((lines.len() / 4).clamp(*RECENT.start(), *RECENT.end()))..]
}

fn divergence(lately: &[Metrics], rate: &str) -> Option<String> {
    let is_wild = |line: &&Metrics| {
        line.value_loss > WILD_VALUE_LOSS.max(WILD_RISE * line.fresh_value_loss)
            || line.policy_loss > WILD_POLICY_LOSS.max(WILD_RISE * line.fresh_policy_loss)
    };
    let Metrics { generation, value_loss, policy_loss, .. } = lately.iter().find(is_wild)?;
    Some(format!(
        "Training is diverging. In generation {generation} the value loss rose to {value_loss:.2} and the policy loss to \
         {policy_loss:.2}, which is worse than guessing. Start a new run with a lower {rate}."
    ))
}

/// After a divergence the losses look normal again, but most units may never fire.
fn constant_value(lately: &[Metrics], rate: &str) -> Option<String> {
    // A value near zero falls into the ranges on both sides of it.
    let is_constant = |line: &Metrics| matches!(line.calibration.iter().filter(|bin| bin.count > 0).count(), 1 | 2);
    (lately[0].totals.steps >= GUESSING_STEPS && lately.iter().all(is_constant)).then(|| {
        format!(
            "Training has stalled. In the last {} generations the network gave all positions about the same value. Start \
             a new run with another {rate}.",
            lately.len()
        )
    })
}

/// A few held-out games can be harder than the rest by chance, so the loss must also have risen.
fn overfitting_of_data(lately: &[Metrics], config: &Config) -> Option<String> {
    let (first, last) = (lately.first()?, lately.last()?);
    let [before, now] = [first.held_out_value_loss?, last.held_out_value_loss?];
    (f64::from(now - before) > OVERFIT_GAP && last.value_loss < first.value_loss).then(|| {
        format!(
            "The network is overfitting. Its value loss on held-out games rose from {before:.2} to {now:.2}, while it \
             fell to {:.2} in training. Start a new run with more games, fewer learner.epochs (now {}) or a lower \
             learner.value_weight, or use an earlier checkpoint.",
            last.value_loss, config.learner.epochs
        )
    })
}

fn mean(lines: &[Metrics], of: fn(&Metrics) -> f32) -> f64 {
    lines.iter().map(|line| f64::from(of(line))).sum::<f64>() / lines.len() as f64
}

fn guessing(lately: &[Metrics], rate: &str) -> Option<String> {
    let loss = mean(lately, |line| line.value_loss);
    let steps = lately[0].totals.steps;
    (loss > GUESSING_LOSS && steps >= GUESSING_STEPS).then(|| {
        format!(
            "Training has stalled. After {steps} steps the value loss is {loss:.2}, which is hardly better than \
             guessing. Start a new run with another {rate}."
        )
    })
}

fn stall(strength: &[StrengthPoint]) -> Option<String> {
    let end = strength.last()?.totals.cpu_s;
    let mut points: Vec<_> =
        strength.iter().filter(|point| point.totals.cpu_s >= end / STALL_DOUBLINGS.exp2()).collect();
    // A short stretch proves nothing.
    let start = points.first().map(|point| point.totals.cpu_s).filter(|&start| end >= 2.0 * start)?;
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
        points.iter().map(|point| weight(point) * of(point.totals.cpu_s.log2(), point.rating.elo)).sum()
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
