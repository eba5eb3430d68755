//! What an experiment found. The sample is the training run, so every interval holds the spread across seeds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use damzero_arena::{Estimate, Standings, difference_interval, mean_interval, share_interval};
use damzero_models::Bot;
use damzero_train::{Run, Totals};
use serde::{Deserialize, Serialize};

use super::curves::mean;
use super::design::{Arm, Experiment, run_path};
use super::game_statistics::{DRAW_RATES, FIRST_MOVER, Figures, statistics};

/// Arms whose use of the quota differs by more than this factor are not compared fairly.
const FAIR_RATIO: f64 = 1.1;

/// A run that has used its quota.
pub(super) struct Finished {
    pub(super) run: Run,
    pub(super) totals: Totals,
    pub(super) generation: u32,
    pub(super) bot: Bot,
}

/// How a run ended: with its quota used, or with the message of its divergence.
pub(super) type Ending = Result<Finished, String>;

/// What the games of the runs that finished have shown, in the order of training.
pub(super) enum Findings {
    /// The anchor comes first.
    Ratings(Standings),
    Games {
        games_each: u64,
        figures: Vec<Figures>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The player that is 0 Elo. There is none if rules are compared.
    pub anchor: Option<String>,
    /// For each move, unless the moves were timed.
    pub simulations: Option<u64>,
    /// In the experiment's order.
    pub arms: Vec<ArmResult>,
    pub games: u64,
    /// What limits the conclusions, in plain words.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmResult {
    pub name: String,
    #[serde(default)]
    pub variant: String,
    /// The id of the bot that its runs started from.
    pub from: Option<String>,
    /// If rules are compared, the mean of its runs' statistics.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub statistics: BTreeMap<String, Estimate>,
    /// The mean Elo of its runs above the anchor. The interval includes the error of the anchor's own place.
    pub elo: Estimate,
    /// Its lead over the first arm, unless it is that arm.
    pub difference: Option<Estimate>,
    /// The mean of its runs' evaluations.
    pub evaluations: u64,
    /// The mean of their CPU time, in seconds.
    pub cpu_s: f64,
    /// One for each seed that did not diverge.
    pub runs: Vec<RunResult>,
    /// The other seeds.
    #[serde(default)]
    pub diverged: Vec<u64>,
}

impl ArmResult {
    /// Its name, and how many runs its figures leave out.
    pub(super) fn label(&self) -> String {
        match self.diverged.len() {
            0 => self.name.clone(),
            lost => format!("{} ({lost} of {} diverged)", self.name, lost + self.runs.len()),
        }
    }

    pub(super) fn statistic(&self, key: &str) -> Estimate {
        self.statistics.get(key).copied().unwrap_or_default()
    }

    /// The part of its Elo's margin that the spread of its seeds does not show.
    pub(super) fn anchor_margin(&self) -> f64 {
        let [whole, seeds] = [self.elo, mean_interval(&ratings(&self.runs))].map(|elo| elo.margin().unwrap_or(0.0));
        (whole * whole - seeds * seeds).max(0.0).sqrt()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub seed: u64,
    /// Its directory, within the experiment's.
    pub path: PathBuf,
    /// The checkpoint that was rated.
    pub generation: u32,
    /// That checkpoint's Elo above the anchor, or else the statistics of its games against itself.
    pub elo: Option<f64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub statistics: BTreeMap<String, f64>,
    /// The games that those rest on.
    pub games: u64,
    #[serde(default)]
    pub selfplay_games: u64,
    pub evaluations: u64,
    /// The CPU time that it used, in seconds.
    pub cpu_s: f64,
}

impl RunResult {
    pub(super) fn totals(&self) -> Totals {
        Totals { games: self.selfplay_games, evaluations: self.evaluations, cpu_s: self.cpu_s, ..Totals::default() }
    }
}

impl Results {
    /// The `endings` are in the order of training.
    pub(super) fn new(experiment: &Experiment, endings: &[Ending], findings: &Findings) -> Self {
        let mut places = 0..;
        let placed: Vec<_> =
            endings.iter().map(|it| it.as_ref().map(|run| (run, places.next().unwrap_or(0)))).collect();
        let mut arms: Vec<ArmResult> = Vec::new();
        let mut warnings = Vec::new();
        for (index, arm) in experiment.arms.iter().enumerate() {
            let (mut finished, mut diverged) = (Vec::new(), Vec::new());
            for (ending, &seed) in placed.iter().skip(index).step_by(experiment.arms.len()).zip(&experiment.seeds) {
                match *ending {
                    Ok(run) => finished.push(run),
                    Err(problem) => {
                        warnings.push(format!("The arm {} lacks seed {seed}, since {problem}.", arm.name));
                        diverged.push(seed);
                    }
                }
            }
            let result = summarise(arm, &finished, findings);
            let baseline = arms.first().filter(|_| experiment.scale.is_some());
            let difference = baseline.map(|first| difference_interval(&ratings(&result.runs), &ratings(&first.runs)));
            arms.push(ArmResult { difference, diverged, ..result });
        }
        warnings.extend(limitations(&arms, experiment, findings));
        let games = match findings {
            Findings::Ratings(standings) => standings.played_games + standings.reused_games,
            Findings::Games { games_each, figures } => games_each * figures.len() as u64,
        };
        let anchor = experiment.scale.as_ref().map(|scale| scale.anchor_name.clone());
        Self { anchor, simulations: experiment.limits.simulations, arms, games, warnings }
    }
}

/// Each run comes with its place among those that finished.
fn summarise(arm: &Arm, finished: &[(&Finished, usize)], findings: &Findings) -> ArmResult {
    let result = |&(run, place): &(&Finished, usize)| {
        let (elo, games, statistics) = match findings {
            Findings::Ratings(all) => (Some(all.ratings[place + 1].elo), all.ratings[place + 1].games, Figures::new()),
            Findings::Games { games_each, figures } => (None, *games_each, figures[place].clone()),
        };
        let Totals { games: selfplay_games, evaluations, cpu_s, .. } = run.totals;
        let (seed, generation) = (run.run.config().seed, run.generation);
        let path = run_path(arm, seed);
        RunResult { seed, path, generation, elo, statistics, games, selfplay_games, evaluations, cpu_s }
    };
    let runs: Vec<RunResult> = finished.iter().map(result).collect();
    let mut elo = mean_interval(&ratings(&runs));
    if let (Findings::Ratings(standings), [(_, first), others @ ..]) = (findings, finished) {
        // An error that moves all runs alike is not in their spread.
        let covariances = standings.covariances(first + 1);
        let shared = others.iter().map(|(_, place)| covariances[place + 1]).sum::<f64>() / others.len().max(1) as f64;
        elo = elo.widened(shared.max(0.0).sqrt());
    }
    let count = runs.len().max(1);
    ArmResult {
        name: arm.name.clone(),
        variant: arm.rules.name().into(),
        from: arm.parent_id().map(String::from),
        statistics: mean_statistics(&runs),
        elo,
        difference: None,
        evaluations: runs.iter().map(|run| run.evaluations).sum::<u64>() / count as u64,
        cpu_s: runs.iter().fold(0.0, |sum, run| sum + run.cpu_s) / count as f64,
        runs,
        diverged: Vec::new(),
    }
}

/// A few seeds can agree by chance, so a share's interval is at least that of all its games taken together.
fn mean_statistics(runs: &[RunResult]) -> BTreeMap<String, Estimate> {
    let games = runs.iter().map(|run| run.games).sum::<u64>() as f64 / DRAW_RATES.len() as f64;
    let mut means = BTreeMap::new();
    for statistic in statistics(0) {
        let mut mean = mean_interval(&samples(runs, statistic.key));
        let Some(value) = mean.value else { continue };
        if statistic.is_share {
            // Draws add nothing to the spread of a score. The four allow for results that have not been seen.
            let draws = mean_interval(&samples(runs, DRAW_RATES[2])).value.filter(|_| statistic.key == FIRST_MOVER);
            let trials = draws.map_or(games, |draws| games * games / (games * (1.0 - draws) + 4.0));
            let pooled = share_interval((value * trials).round() as u64, trials.round() as u64);
            mean.low = [mean.low, pooled.low].into_iter().flatten().reduce(f64::min);
            mean.high = [mean.high, pooled.high].into_iter().flatten().reduce(f64::max).map(|high| high.min(1.0));
        }
        mean.low = mean.low.map(|low| low.max(value.min(0.0)));
        means.insert(statistic.key.into(), mean);
    }
    means
}

pub(super) fn ratings(runs: &[RunResult]) -> Vec<f64> {
    runs.iter().filter_map(|run| run.elo).collect()
}

pub(super) fn samples(runs: &[RunResult], key: &str) -> Vec<f64> {
    runs.iter().filter_map(|run| run.statistics.get(key).copied()).collect()
}

fn limitations(arms: &[ArmResult], experiment: &Experiment, findings: &Findings) -> Vec<String> {
    let share = |run: &RunResult| experiment.quota.share_used(run.generation, run.totals());
    let used = || arms.iter().filter(|arm| !arm.runs.is_empty()).map(|arm| mean(&arm.runs, share));
    let (least, most) = (used().fold(f64::INFINITY, f64::min), used().fold(0.0, f64::max));
    let mut warnings = Vec::new();
    if experiment.seeds.len() < 2 {
        warnings.push("One seed cannot tell an effect from chance: use three or more.".into());
    }
    if most > least * FAIR_RATIO {
        warnings.push(format!(
            "The arms used from {:.0}% to {:.0}% of the budget, since a run stops only between generations: raise the \
             budget, or lower selfplay.games.",
            100.0 * least,
            100.0 * most
        ));
    }
    let Findings::Ratings(standings) = findings else { return warnings };
    if standings.ratings.iter().any(|rating| !rating.bounded) {
        warnings
            .push("Some ratings rest on perfect scores, so the true gaps may be larger: raise rating.games.".into());
    }
    if standings.repeated_pairs > 0 {
        warnings.push(format!("{} pairs of games repeat earlier ones: use more openings.", standings.repeated_pairs));
    }
    if standings.forfeits[0] > 0 {
        warnings.push(format!("The anchor forfeited {} games: `damzero eval` tells why.", standings.forfeits[0]));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The standard error of 400 games of which 40 are decisive is 0.8%, where that of 400 decisive ones is 2.5%.
    #[test]
    fn draws_narrow_the_interval_of_the_first_movers_score() {
        for (draws, due) in [(0.0, 0.049), (0.9, 0.016)] {
            let statistics = [(FIRST_MOVER.into(), 0.5), (DRAW_RATES[2].into(), draws)].into();
            let means = mean_statistics(&vec![RunResult { games: 300, statistics, ..RunResult::default() }; 4]);
            assert!((means[FIRST_MOVER].margin().unwrap() - due).abs() < 0.001, "{means:?}");
        }
    }
}
