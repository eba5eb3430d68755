//! What an experiment found. The sample is the training run, so every interval is taken across seeds.

use std::path::PathBuf;

use damzero_arena::{EngineEntrant, Estimate, Standings, difference_interval, mean_interval};
use damzero_models::Network;
use damzero_train::{ANCHOR_DEPTH, Totals, csv_text};
use serde::{Deserialize, Serialize};

use super::design::{Arm, Experiment, Quota, run_path};
use crate::charts::{Axis, IntervalChart, IntervalRow, csv, csv_number};

/// Arms whose use of the quota differs by more than this factor are not compared fairly.
const FAIR_RATIO: f64 = 1.1;

/// A run that has used its quota.
pub(super) struct Finished {
    pub(super) totals: Totals,
    pub(super) generation: u32,
    pub(super) entrant: EngineEntrant<Network>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// In the experiment's order.
    pub arms: Vec<ArmResult>,
    pub games: u64,
    /// What limits the conclusions, in plain words.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmResult {
    pub name: String,
    /// The mean Elo of its runs above `alphabeta:4`. The interval leaves out the error of the anchor's own place,
    /// which all arms share.
    pub elo: Estimate,
    /// Its lead over the first arm, unless it is that arm.
    pub difference: Option<Estimate>,
    /// The mean of its runs' evaluations.
    pub evaluations: u64,
    /// The mean of their CPU time, in seconds.
    pub cpu_s: f64,
    pub runs: Vec<RunResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub seed: u64,
    /// Its directory, within the experiment's.
    pub path: PathBuf,
    /// The checkpoint that was rated.
    pub generation: u32,
    /// That checkpoint's Elo above `alphabeta:4`.
    pub elo: f64,
    pub games: u64,
    pub evaluations: u64,
    /// The CPU time that it used, in seconds.
    pub cpu_s: f64,
}

impl Results {
    pub fn svg(&self, title: &str) -> String {
        let row = |arm: &ArmResult| {
            IntervalRow::new(&arm.name, arm.elo.value, [arm.elo.low, arm.elo.high], ratings(&arm.runs))
        };
        let axis = Axis::new(format!("Elo above alphabeta:{ANCHOR_DEPTH}"), "elo");
        IntervalChart::new(title, axis, self.arms.iter().map(row).collect()).svg()
    }

    pub fn csv(&self) -> String {
        let heading = "arm seeds elo elo_low elo_high difference difference_low difference_high evaluations cpu_s";
        let row = |arm: &ArmResult| {
            let figures = [arm.elo, arm.difference.unwrap_or_default()].map(|it| [it.value, it.low, it.high]);
            let mut cells = vec![csv_text(&arm.name), arm.runs.len().to_string()];
            cells.extend(figures.into_iter().flatten().map(csv_number));
            cells.extend([arm.evaluations.to_string(), csv_number(Some(arm.cpu_s))]);
            cells
        };
        csv([heading.split(' ').map(String::from).collect()].into_iter().chain(self.arms.iter().map(row)))
    }

    pub(super) fn new(experiment: &Experiment, finished: &[Finished], standings: &Standings) -> Self {
        let runs_of = |(index, arm): (usize, &Arm)| {
            let rated = finished.iter().zip(&standings.ratings[1..]).skip(index).step_by(experiment.arms.len());
            let runs = rated.zip(&experiment.seeds).map(|((run, rating), &seed)| RunResult {
                seed,
                path: run_path(arm, seed),
                generation: run.generation,
                elo: rating.elo,
                games: rating.games,
                evaluations: run.totals.evaluations,
                cpu_s: run.totals.cpu_s,
            });
            runs.collect()
        };
        let runs: Vec<Vec<RunResult>> = experiment.arms.iter().enumerate().map(runs_of).collect();
        let baseline = ratings(&runs[0]);
        let summarise = |(index, (arm, runs)): (usize, (&Arm, Vec<RunResult>))| ArmResult {
            name: arm.name.clone(),
            elo: mean_interval(&ratings(&runs)),
            difference: (index > 0).then(|| difference_interval(&ratings(&runs), &baseline)),
            evaluations: runs.iter().map(|run| run.evaluations).sum::<u64>() / runs.len() as u64,
            cpu_s: runs.iter().map(|run| run.cpu_s).sum::<f64>() / runs.len() as f64,
            runs,
        };
        let arms: Vec<ArmResult> = experiment.arms.iter().zip(runs).enumerate().map(summarise).collect();
        let warnings = warnings(&arms, experiment.quota, standings);
        Self { arms, games: standings.played_games + standings.reused_games, warnings }
    }
}

fn ratings(runs: &[RunResult]) -> Vec<f64> {
    runs.iter().map(|run| run.elo).collect()
}

fn warnings(arms: &[ArmResult], quota: Quota, standings: &Standings) -> Vec<String> {
    let used = || arms.iter().map(|arm| quota.share_used(arm.evaluations, arm.cpu_s));
    let (least, most) = (used().fold(f64::INFINITY, f64::min), used().fold(0.0, f64::max));
    let unequal = format!(
        "The arms used from {:.0}% to {:.0}% of the budget, since a run stops only between generations: raise the \
         budget, or lower selfplay.games.",
        100.0 * least,
        100.0 * most
    );
    let repeats = format!("{} pairs of games repeat earlier ones: use more openings.", standings.repeated_pairs);
    let all = [
        (arms[0].runs.len() < 2, "One seed cannot tell an effect from chance: use three or more.".into()),
        (most > least * FAIR_RATIO, unequal),
        (
            standings.ratings.iter().any(|rating| !rating.bounded),
            "Some ratings rest on perfect scores, so the true gaps may be larger: raise rating.games.".into(),
        ),
        (standings.repeated_pairs > 0, repeats),
    ];
    all.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
}
