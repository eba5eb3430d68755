//! Comparing settings: each [`Arm`] is trained with each seed on an equal [`Quota`], and all runs are rated together.
//!
//! An experiment keeps no state of its own. Its directory holds one ordinary run for each arm and seed, and the rating
//! games, so it resumes from any instant and takes more seeds, more arms or a larger quota.

mod check;
mod results;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_arena::{
    EngineEntrant, Entrant, Openings, Progress, Standings, Tournament, TournamentError, YardstickEntrant,
};
use damzero_models::{Bot, Network};
use damzero_search::Limits;
use rayon::ThreadPool;
use serde::Serialize;

pub use self::results::{ArmResult, Results, RunResult};
use crate::run::Lock;
use crate::{
    ANCHOR_DEPTH, Budget, Config, Event, GAMES_FILE, Job, RatingConfig, Seconds, Stop, Totals, TrainError, Trainer,
};

/// The most runs in one experiment.
pub const MAX_RUNS: usize = 1000;
/// Each run meets this many before it and after it. So up to this many runs, all meet all and the anchor.
const NEIGHBOURS: usize = 12;

/// What each run may use. A run stops after the first generation that reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quota {
    /// Network evaluations in self-play. The experiment is then exactly repeatable.
    Evaluations(u64),
    /// The process's CPU time, over all threads. This is fair to settings that differ in cost.
    CpuTime(Seconds),
}

impl Quota {
    fn budget(self) -> Budget {
        match self {
            Self::Evaluations(evaluations) => Budget { evaluations, ..Budget::default() },
            Self::CpuTime(cpu_time) => Budget { cpu_time, ..Budget::default() },
        }
    }

    fn share_used(self, evaluations: u64, cpu_s: f64) -> f64 {
        match self {
            Self::Evaluations(quota) => evaluations as f64 / quota as f64,
            Self::CpuTime(quota) => cpu_s / quota.0.as_secs_f64(),
        }
    }

    fn is_reached(self, totals: Totals) -> bool {
        self.share_used(totals.evaluations, totals.cpu_s) >= 1.0
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Evaluations(evaluations) => write!(out, "{evaluations} evaluations"),
            Self::CpuTime(time) => write!(out, "{time} of CPU time"),
        }
    }
}

/// One of the configs that are compared. Its seed, budget and rating settings are replaced by the experiment's.
#[derive(Clone, Debug)]
pub struct Arm {
    name: String,
    config: Config,
}

impl Arm {
    /// An arm whose runs are kept in a folder named after it.
    pub fn new(name: impl Into<String>, config: Config) -> Self {
        let config = Config { seed: 0, budget: Budget::default(), rating: RatingConfig::default(), ..config };
        Self { name: name.into(), config }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn folder(&self) -> String {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_=.+".contains(letter);
        let words = self.name.split(|letter| !is_plain(letter)).map(|word| word.trim_matches('.'));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    }
}

/// What to compare, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The others are compared with the first.
    pub arms: Vec<Arm>,
    /// Each arm gets one run for each.
    pub seeds: Vec<u64>,
    /// What each run may use.
    pub quota: Quota,
    /// A bot that every run starts from, instead of random weights.
    pub parent: Option<Bot>,
    /// Where rating games start. Their rule set is the experiment's.
    pub openings: Openings,
    /// The search for each move of a rating game.
    pub limits: Limits,
    /// Rating games for each pairing.
    pub games: u64,
}

/// What an experiment tells its observer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Step<'a> {
    /// News from the run that is in training.
    Training(&'a RunLabel<'a>, Event<'a>),
    /// A run has used its quota, now or in an earlier call.
    Trained(&'a RunLabel<'a>, Totals),
    /// Another pair of rating games is over.
    Rating(Progress),
}

/// Which run a [`Step`] is about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RunLabel<'a> {
    /// Its place in the order of training, from 0.
    pub index: usize,
    /// The name of its arm.
    pub arm: &'a str,
    /// Its seed.
    pub seed: u64,
}

type Observer<'a> = dyn FnMut(Step<'_>) + Send + 'a;

/// A run that has used its quota.
struct Finished {
    totals: Totals,
    generation: u32,
    entrant: EngineEntrant<Network>,
}

impl Experiment {
    /// An experiment from random weights, rated by 100 games a pairing with the simulations of in-training ratings.
    pub fn new(arms: Vec<Arm>, seeds: Vec<u64>, quota: Quota, openings: Openings) -> Self {
        let limits = Limits::simulations(RatingConfig::default().simulations.into());
        Self { arms, seeds, quota, parent: None, openings, limits, games: 100 }
    }

    /// Trains the runs one after another on `pool`, and rates their last checkpoints. Whatever `directory` already
    /// holds is not done again. There are no results if `interrupt` was set.
    ///
    /// # Errors
    /// Before any work, as [`check`](Self::check), or if the directory is in use. Later, if a run or a file fails.
    pub fn run(
        &self,
        directory: &Path,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut (dyn FnMut(Step<'_>) + Send),
    ) -> Result<Option<Results>, TrainError> {
        self.check(directory)?;
        fs::create_dir_all(directory).map_err(TrainError::io("create", directory))?;
        let lock = Lock::take(directory)?;
        let mut finished = Vec::new();
        for (label, job) in self.jobs(directory) {
            lock.check()?;
            let Some(run) = self.train(&label, &job, pool, interrupt, observe)? else { return Ok(None) };
            observe(Step::Trained(&label, run.totals));
            finished.push(run);
        }
        lock.check()?;
        let rated = pool.install(|| self.rate(&finished, &directory.join(GAMES_FILE), interrupt, observe));
        lock.check()?;
        match rated {
            Ok(standings) => Ok(Some(Results::new(self, &finished, &standings))),
            Err(TournamentError::Interrupted) => Ok(None),
            Err(TournamentError::Match(error)) if error.is_bad_input() => Err(TrainError::BadInput(error.to_string())),
            Err(error) => Err(TrainError::Failed(error.to_string())),
        }
    }

    /// Creates the runs that are missing, and holds the experiment's lock while `train` has the directories of those
    /// that have quota left. Each one's budget is that quota. [`run`](Self::run) then does whatever remains.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if the directory is in use or a run cannot be opened.
    pub fn lend_runs<T>(&self, directory: &Path, train: impl FnOnce(Vec<PathBuf>) -> T) -> Result<T, TrainError> {
        self.check(directory)?;
        fs::create_dir_all(directory).map_err(TrainError::io("create", directory))?;
        let _lock = Lock::take(directory)?;
        let mut unfinished = Vec::new();
        for (_, job) in self.jobs(directory) {
            if !self.quota.is_reached(Trainer::open(&job)?.totals()) {
                unfinished.push(job.directory);
            }
        }
        Ok(train(unfinished))
    }

    /// The arms take turns. So a slow spell of the machine falls on all of them, and neighbours in the pool differ.
    fn jobs(&self, directory: &Path) -> impl Iterator<Item = (RunLabel<'_>, Job)> {
        let runs = self.seeds.iter().flat_map(|&seed| self.arms.iter().map(move |arm| (arm, seed)));
        runs.enumerate().map(move |(index, (arm, seed))| {
            let mut config = Config { seed, budget: self.quota.budget(), ..arm.config.clone() };
            // Rating games would use up CPU time.
            config.rating.share = 0.0;
            let directory = directory.join(run_path(arm, seed));
            let rules = self.openings.rules().clone();
            (
                RunLabel { index, arm: &arm.name, seed },
                Job { parent: self.parent.clone(), ..Job::new(directory, rules, config) },
            )
        })
    }

    fn train(
        &self,
        label: &RunLabel<'_>,
        job: &Job,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut Observer<'_>,
    ) -> Result<Option<Finished>, TrainError> {
        let in_run = |error| match error {
            TrainError::Diverged { .. } => TrainError::Failed(format!("{}: {error}", job.directory.display())),
            other => other,
        };
        // What counts is the stored state, so each round of training ends with a fresh look at it.
        while !interrupt.load(Ordering::Relaxed) {
            let trainer = Trainer::open(job)?;
            let run = trainer.run().clone();
            let generation = trainer.generation();
            let totals = trainer.totals();
            let mut tell = |event: Event<'_>| observe(Step::Training(label, event));
            // With its quota used, a trainer only tells of any damage that it has repaired.
            let stop = trainer.train(job.config.budget, pool, interrupt, &mut tell).map_err(in_run)?;
            if stop == Stop::Budget && self.quota.is_reached(totals) {
                let bot = run.checkpoint(generation)?;
                let entrant = EngineEntrant::new(label.arm, bot.id(), bot.network(), bot.settings(), self.limits);
                return Ok(Some(Finished { totals, generation, entrant }));
            }
        }
        Ok(None)
    }

    /// The anchor is the first entrant, and the runs follow.
    fn rate(
        &self,
        runs: &[Finished],
        store: &Path,
        interrupt: &AtomicBool,
        observe: &mut Observer<'_>,
    ) -> Result<Standings, TournamentError> {
        let mut entrants: Vec<&dyn Entrant> = vec![&YardstickEntrant(ANCHOR_DEPTH)];
        entrants.extend(runs.iter().map(|run| &run.entrant as &dyn Entrant));
        let tournament = Tournament::new(&entrants, &self.openings).games(self.games).neighbours(NEIGHBOURS);
        tournament.store(store).stop_on(interrupt).rate(|progress| observe(Step::Rating(progress)))
    }
}

/// Within the experiment's directory.
fn run_path(arm: &Arm, seed: u64) -> PathBuf {
    ["runs", &arm.folder(), &format!("seed-{seed}")].iter().collect()
}
