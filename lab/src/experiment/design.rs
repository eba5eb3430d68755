//! What an experiment compares, and the runs that follow from it.

use std::fmt;
use std::path::{Path, PathBuf};

use damzero_arena::{Entrant, Openings};
use damzero_env::Rules;
use damzero_models::Bot;
use damzero_search::Limits;
use damzero_train::{Budget, Config, FindBot, Job, RatingConfig, Run, Seconds, Totals, migrate};
use serde::Serialize;

pub const MAX_RUNS: usize = 1000;

/// What each run may use. A run stops after the first generation that reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quota {
    /// Network evaluations in self-play.
    Evaluations(u64),
    Games(u64),
    Generations(u32),
    /// The process's CPU time, over all threads. This is fair to settings that differ in cost, but does not repeat.
    CpuTime(Seconds),
}

impl Quota {
    pub(super) fn budget(self) -> Budget {
        match self {
            Self::Evaluations(evaluations) => Budget { evaluations, ..Budget::default() },
            Self::Games(games) => Budget { games, ..Budget::default() },
            Self::Generations(generations) => Budget { generations, ..Budget::default() },
            Self::CpuTime(cpu_time) => Budget { cpu_time, ..Budget::default() },
        }
    }

    pub(super) fn share_used(self, generation: u32, totals: Totals) -> f64 {
        match self {
            Self::Evaluations(quota) => totals.evaluations as f64 / quota as f64,
            Self::Games(quota) => totals.games as f64 / quota as f64,
            Self::Generations(quota) => f64::from(generation) / f64::from(quota),
            Self::CpuTime(quota) => totals.cpu_s / quota.0.as_secs_f64(),
        }
    }

    pub(super) fn is_reached(self, generation: u32, totals: Totals) -> bool {
        self.share_used(generation, totals) >= 1.0
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Evaluations(evaluations) => write!(out, "{evaluations} evaluations"),
            Self::Games(games) => write!(out, "{games} games"),
            Self::Generations(generations) => write!(out, "{generations} generations"),
            Self::CpuTime(time) => write!(out, "{time} of CPU time"),
        }
    }
}

/// One of the ways of training that are compared.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its runs are kept in a folder of much the same name.
    pub name: String,
    pub rules: Rules,
    /// Its seed, budget and rating settings are replaced by the experiment's.
    pub config: Config,
    /// The dotted keys that the user's files set for it.
    pub keys: Vec<String>,
    /// A bot that its runs start from, instead of random weights.
    pub parent: Option<Bot>,
    /// The run that this comes from, of which they are then branches.
    pub parent_run: Option<Run>,
    /// What they learn before any self-play.
    pub data: Option<PathBuf>,
}

impl Arm {
    pub(super) fn parent_id(&self) -> Option<&str> {
        self.parent.as_ref().map(Bot::id)
    }
}

/// What puts the runs of one game on a scale of Elo.
pub struct Scale {
    /// The player that is 0 Elo.
    pub anchor: Box<dyn Entrant>,
    /// Its name, as the user gave it.
    pub anchor_name: String,
    /// Where rating games start.
    pub openings: Openings,
    pub openings_name: String,
    /// What their file held, if they have one. The curves are rated later, and must have the same.
    pub openings_file: Option<Vec<u8>>,
}

pub struct Experiment {
    /// The title of its results.
    pub name: String,
    /// The others are compared with the first.
    pub arms: Vec<Arm>,
    /// Each arm gets one run for each.
    pub seeds: Vec<u64>,
    pub quota: Quota,
    /// Without one, the arms' rules are compared: each run plays only itself, and none has an Elo.
    pub scale: Option<Scale>,
    /// The search for each move of a rating game.
    pub limits: Limits,
    /// Rating games for each pairing.
    pub games: u64,
    pub find_bot: FindBot,
    /// What its runs and results record as the program that made them.
    pub program_version: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct RunLabel<'a> {
    /// Its place in the order of training, from 0.
    pub index: usize,
    pub arm: &'a str,
    pub seed: u64,
}

impl Experiment {
    /// What all arms have in common, if they have.
    pub fn shared<'a, T: PartialEq>(&'a self, of: impl Fn(&'a Arm) -> T) -> Option<T> {
        let first = of(self.arms.first()?);
        self.arms.iter().all(|arm| of(arm) == first).then_some(first)
    }

    /// The config of each arm.
    pub(super) fn configs(&self, directory: &Path) -> Vec<Config> {
        let oldest_run = |arm: &Arm| {
            let runs = self.seeds.iter().filter_map(|&seed| Run::open(directory.join(run_path(arm, seed))).ok());
            runs.max_by_key(Run::has_older_defaults)
        };
        let unrated = |arm: &Arm| Config { rating: RatingConfig::default(), ..arm.config.clone() };
        let arms = self.arms.iter().map(|arm| (unrated(arm), &arm.keys[..], oldest_run(arm)));
        migrate::arm_configs(&arms.collect::<Vec<_>>())
    }

    /// Runs of one game and parent must begin alike, but the parent's own state may have moved on. So later ones take
    /// the first one's copy.
    fn parent_run(&self, arm: &Arm, directory: &Path) -> Option<Run> {
        let parent = arm.parent_id()?;
        let alike = || self.arms.iter().filter(|other| other.parent_id() == Some(parent) && other.rules == arm.rules);
        let paths = self.seeds.iter().flat_map(|&seed| alike().map(move |arm| run_path(arm, seed)));
        let mut kin =
            paths.filter_map(|path| Run::open(directory.join(path)).ok()).filter(|run| run.lesson_count() == 0);
        kin.next().map_or_else(|| arm.parent_run.clone(), |run| run.ancestor())
    }

    /// The arms take turns. So a slow spell of the machine falls on all of them, and neighbours in the pool differ.
    pub(super) fn jobs(&self, directory: &Path) -> impl Iterator<Item = (RunLabel<'_>, Job)> {
        let runs = self.seeds.iter().flat_map(|&seed| self.arms.iter().map(move |arm| (arm, seed)));
        let configs = self.configs(directory);
        runs.enumerate().map(move |(index, (arm, seed))| {
            let mut config = Config { seed, budget: self.quota.budget(), ..configs[index % configs.len()].clone() };
            // Rating games would use up CPU time.
            config.rating.share = 0.0;
            let mut job = Job::new(directory.join(run_path(arm, seed)), arm.rules.clone(), config);
            (job.program_version, job.find_bot) = (self.program_version, self.find_bot);
            job.parent = arm.parent.clone();
            job.parent_run = self.parent_run(arm, directory);
            job.data = arm.data.clone();
            (RunLabel { index, arm: &arm.name, seed }, job)
        })
    }
}

/// The folder of the arm with this name.
pub(super) fn folder(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_=.+".contains(letter);
    let words = name.split(|letter| !is_plain(letter)).map(|word| word.trim_matches('.'));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Within the experiment's directory. The results store it, so it has the separator that every system reads.
pub(super) fn run_path(arm: &Arm, seed: u64) -> PathBuf {
    format!("runs/{}/seed-{seed}", folder(&arm.name)).into()
}
