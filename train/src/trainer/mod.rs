//! The training loop: budgets, threads and storage around [`generation`].

mod clock;
mod generation;
pub(crate) mod learn;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use damzero_env::Rules;
use damzero_models::{Bot, Device, Experience};
use rayon::ThreadPool;

use self::clock::Clock;
use self::generation::{Recipe, State};
use crate::run::{Commit, RunWriter};
use crate::{Budget, Config, Metrics, Run, Totals, TrainError, Workers};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long after its time is up a call's first generation may still finish, since the call would otherwise keep
/// nothing. The generations of a well-trained bot take a minute on one core.
const FIRST_GENERATION_GRACE: f64 = 300.0;
/// A shorter delay than this is not worth a notice.
const NOTICEABLE_DELAY: f64 = 2.0;

/// The independent uses of a run's seed.
pub(crate) enum Stream {
    Weights,
    SelfPlay,
    Learner,
    Rating,
}

/// What to train, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The run's directory. An existing run is resumed.
    pub directory: PathBuf,
    /// The rule set.
    pub rules: Rules,
    /// The settings. Only their budget and storage may differ from those of an existing run.
    pub config: Config,
    /// A bot to start from instead of random weights. It needs the same board size and network shape.
    pub parent: Option<Bot>,
    /// Where self-play, the learner and the rating games run the network. A run may move between devices, which round differently.
    pub device: Device,
}

impl Job {
    /// A job that starts from random weights, on the CPU.
    pub fn new(directory: impl Into<PathBuf>, rules: Rules, config: Config) -> Self {
        Self { directory: directory.into(), rules, config, parent: None, device: Device::default() }
    }

    /// The training that the schedules of a new run go on from. In another game a parent's weights are a head start,
    /// but the schedules begin again.
    pub(crate) fn inherited(&self) -> Experience {
        let same_game = self.parent.iter().find(|bot| bot.rules().is_same_game(&self.rules));
        same_game.map(|bot| bot.origin().experience).unwrap_or_default()
    }

    /// Where the schedules of a new run start, in words, unless that is what the config says.
    pub fn starting_values(&self) -> Option<String> {
        let Experience { generations, steps, .. } = Some(self.inherited()).filter(|before| before.generations > 0)?;
        let games = self.config.selfplay.games_after(generations);
        let simulations = self.config.selfplay.simulations_after(generations);
        let learning_rate = self.config.learner.learning_rate_at(steps as f32);
        Some(format!(
            "The schedules go on from the {generations} generations of the starting bot: the first generation has \
             {games} games of {simulations} simulations a move, and a learning rate of {learning_rate:.2e}."
        ))
    }

    /// Checks the job apart from its directory.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.config.check()?;
        self.device.check(&self.config.network)?;
        let Some(parent) = &self.parent else { return Ok(()) };
        let (from, to) = (parent.rules(), &self.rules);
        if from.board().size() != to.board().size() {
            let (from, to) = (from.name(), to.name());
            return Err(format!(
                "a bot for {from} cannot start a run of {to}: choose a rule set on a board of its size"
            ));
        }
        if *parent.architecture() != self.config.network {
            let shape = serde_json::to_string(parent.architecture()).unwrap_or_default();
            return Err(format!(
                "a run must keep the network of the bot that it starts from, {shape}: leave network.* unchanged"
            ));
        }
        Ok(())
    }
}

/// What a trainer tells its observer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, such as damage that was repaired.
    Notice(&'a str),
    /// A generation is safely stored.
    Generation(&'a Metrics),
    /// Time has passed: this share of the call's budget is used, from 0 to 1. Without a budget it is never sent.
    Progress(f64),
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The budget is used up.
    Budget,
    /// The caller asked.
    Interrupted,
}

/// A run that is open for training. It holds the run's lock.
pub struct Trainer {
    writer: RunWriter,
    recipe: Recipe,
    state: State,
    notices: Vec<String>,
}

impl Trainer {
    /// Starts the job's run, or resumes it from its newest sound state.
    ///
    /// # Errors
    /// If the job is invalid or contradicts the run, the directory holds something else or is in use, or no sound state
    /// is left.
    pub fn open(job: &Job) -> Result<Self, TrainError> {
        job.check().map_err(TrainError::BadInput)?;
        let (writer, mut notices) = (RunWriter::open(job)?, Vec::new());
        let (parent, inherited) = writer.inherited();
        let (config, device) = (job.config.clone(), job.device.clone());
        let recipe = Recipe { run: writer.run.clone(), config, device, parent, inherited, workers: None };
        let restored = writer.recover(&mut notices)?.map_or_else(|| recipe.beginning(), Ok)?;
        let (state, bot) = recipe.load(restored)?;
        writer.mend_checkpoint(&bot, &mut notices)?;
        Ok(Self { writer, recipe, state, notices })
    }

    /// Has `workers` play the self-play games. On the same type of CPU, the weights come out the same.
    #[must_use]
    pub fn with_workers(mut self, workers: Box<dyn Workers>) -> Self {
        self.recipe.workers = Some(workers);
        self
    }

    /// The run.
    pub fn run(&self) -> &Run {
        &self.writer.run
    }

    /// The newest stored generation, or 0.
    pub fn generation(&self) -> u32 {
        self.state.progress.generation
    }

    /// The run's totals so far.
    pub fn totals(&self) -> Totals {
        self.state.progress.totals
    }

    /// Trains on `pool` until the run's totals reach `budget` or `interrupt` is set. An unfinished generation is
    /// dropped, and is played again on resuming. The calling thread only stores results and calls `observe`.
    ///
    /// # Errors
    /// If training diverges, the device fails, a file cannot be written, or the time is too short for one generation.
    /// The generations before are kept.
    pub fn train(
        self,
        budget: Budget,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut dyn FnMut(Event<'_>),
    ) -> Result<Stop, TrainError> {
        let Self { writer, recipe, mut state, notices } = self;
        notices.iter().for_each(|notice| observe(Event::Notice(notice)));
        let clock = Clock::start(budget, state.progress.generation, state.progress.totals);
        let store = |commit: Option<Commit>, observe: &mut dyn FnMut(Event<'_>)| {
            let started = Instant::now();
            if let Some(commit) = commit {
                writer.commit(&commit, &recipe.config.storage)?;
                observe(Event::Generation(&commit.metrics));
            }
            Ok::<_, TrainError>(started.elapsed().as_secs_f32())
        };
        let (mut unstored, mut expected_s, mut has_told_delay) = (None, 0.0, false);
        loop {
            let (generation, totals) = (state.progress.generation, state.progress.totals);
            let (is_first, suspended_before) = (generation == clock.first_generation, clock.suspended());
            // A generation that cannot finish in time is not begun. A call with any time left does at least one.
            if clock.used(generation, totals, expected_s).is_some_and(|used| used >= 1.0) {
                store(unstored, observe)?;
                return Ok(Stop::Budget);
            }
            let (stop, (sender, receiver)) = (AtomicBool::new(interrupt.load(Ordering::Relaxed)), mpsc::channel());
            let (stored, result) = pool.in_place_scope(|scope| {
                let (state, stop, recipe) = (&mut state, &stop, &recipe);
                scope.spawn(move |_| drop(sender.send(recipe.advance(state, stop))));
                let mut stored = store(unstored.take(), observe);
                loop {
                    stored = stored.and_then(|seconds| writer.lock.check().map(|()| seconds));
                    if is_first
                        && clock.overtime_s() > NOTICEABLE_DELAY
                        && !std::mem::replace(&mut has_told_delay, true)
                    {
                        observe(Event::Notice(
                            "the time is up, but no generation has finished yet: finishing this one",
                        ));
                    }
                    let is_late = clock.overtime_s() > if is_first { FIRST_GENERATION_GRACE } else { 0.0 };
                    stop.fetch_or(is_late || stored.is_err() || interrupt.load(Ordering::Relaxed), Ordering::Relaxed);
                    clock
                        .used(generation, totals, 0.0)
                        .into_iter()
                        .for_each(|used| observe(Event::Progress(used.min(1.0))));
                    match receiver.recv_timeout(POLL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        finished => break (stored, finished.unwrap_or(Ok(None))),
                    }
                }
            });
            let save_s = stored?;
            let Some(mut commit) = result? else {
                return match (interrupt.load(Ordering::Relaxed), is_first) {
                    (true, _) => Ok(Stop::Interrupted),
                    (false, false) => Ok(Stop::Budget),
                    (false, true) => Err(TrainError::Failed("no generation finished in time: allow more time, or lower selfplay.games_max and selfplay.simulations_max".into())),
                };
            };
            state.progress.totals = clock.timed(state.progress.totals);
            (commit.progress.totals, commit.metrics.totals) = (state.progress.totals, state.progress.totals);
            commit.metrics.save_s = save_s;
            let suspended_s = (clock.suspended() - suspended_before).as_secs_f32();
            if suspended_s > 0.0 {
                observe(Event::Notice(&format!("suspended for {suspended_s:.0} s, which the budget does not count")));
            }
            expected_s = f64::from(commit.metrics.generation_s - commit.metrics.rating_s - suspended_s).max(1e-9);
            unstored = Some(commit);
        }
    }
}
