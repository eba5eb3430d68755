use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_arena::{EngineEntrant, Entrant, GameCount, Standings, Tournament, TournamentError};
use damzero_models::{Bot, Network};
use damzero_search::Limits;
use damzero_train::{Event, GAMES_FILE, Job, Lock, Stop, Totals, TrainError, Trainer};
use rayon::ThreadPool;

use super::design::{Experiment, RunLabel, Scale, folder};
use super::game_statistics::DRAW_RATES;
use super::members::Members;
use super::results::{Ending, Findings, Finished, Results};

/// Each run meets this many before it and after it. So up to this many runs, all meet all and the anchor.
const NEIGHBOURS: usize = 12;
const INTERRUPTED: &str = "interrupted: run the same command to resume";

#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// News from the run that is in training.
    Training(&'a RunLabel<'a>, Event<'a>),
    /// A run has used its quota, now or in an earlier call.
    Trained(&'a RunLabel<'a>, Totals),
    Rating(GameCount),
}

type Observer<'a> = dyn FnMut(Step<'_>) + Send + 'a;

impl Experiment {
    /// Trains the runs one after another on `pool`, rates their last checkpoints and saves the results. Whatever
    /// `directory` already holds is not done again. A run that diverges is left out, and named in the results.
    ///
    /// # Errors
    /// Before any work, as [`check`](Self::check), or if the directory is in use. Later, if a file or every run fails,
    /// or `interrupt` is set.
    pub fn run(
        &self,
        directory: &Path,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut (dyn FnMut(Step<'_>) + Send),
    ) -> Result<Results, TrainError> {
        let lock = self.claim(directory)?;
        let mut endings = Vec::new();
        for (label, job) in self.jobs(directory) {
            lock.check()?;
            match self.train(&label, job, pool, interrupt, observe) {
                Ok(run) => {
                    observe(Step::Trained(&label, run.totals));
                    endings.push(Ok(run));
                }
                Err(TrainError::Diverged { generation, problem }) => {
                    let problem = format!("training diverged in generation {generation}: {problem}");
                    observe(Step::Training(&label, Event::Warning(&problem)));
                    endings.push(Err(problem));
                }
                Err(other) => return Err(other),
            }
        }
        if endings.iter().all(Result::is_err) {
            return Err(TrainError::Failed("every run diverged: try a lower learner.learning_rate".into()));
        }
        lock.check()?;
        let findings = pool.install(|| match &self.scale {
            Some(scale) => self.rate(scale, &endings, directory, interrupt, observe).map(Findings::Ratings),
            None => self.play_games(&endings, directory, interrupt, observe),
        });
        lock.check()?;
        let results = Results::new(self, &endings, &findings.map_err(rating_error)?);
        self.save(&results, directory)?;
        Ok(results)
    }

    /// Creates the runs that are missing, and holds the experiment's lock while `train` has the directories of those
    /// that have quota left. Each one's budget is that quota. [`run`](Self::run) then does whatever remains.
    pub fn lend_runs<T>(&self, directory: &Path, train: impl FnOnce(Vec<PathBuf>) -> T) -> Result<T, TrainError> {
        let _lock = self.claim(directory)?;
        let mut unfinished = Vec::new();
        for (_, job) in self.jobs(directory) {
            let trainer = Trainer::open(&job)?;
            if !self.quota.is_reached(trainer.generation(), trainer.totals()) {
                unfinished.push(job.directory);
            }
        }
        Ok(train(unfinished))
    }

    fn claim(&self, directory: &Path) -> Result<Lock, TrainError> {
        self.check(directory)?;
        if let Some(scale) = &self.scale {
            scale.anchor.start().map_err(|error| TrainError::BadInput(format!("rating.anchor: {error}")))?;
        }
        fs::create_dir_all(directory).map_err(TrainError::io("create", directory))?;
        let lock = Lock::take(directory)?;
        Members::of(directory).keep_rated_checkpoints(self.quota)?;
        Ok(lock)
    }

    fn train(
        &self,
        label: &RunLabel<'_>,
        mut job: Job,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut Observer<'_>,
    ) -> Result<Finished, TrainError> {
        // What counts is the stored state, so each round of training ends with a fresh look at it.
        while !interrupt.load(Ordering::Relaxed)
            && let Some(trainer) = Trainer::open_unless(&job, interrupt)?
        {
            // The run has its own copy now. A job with data would stop before self-play.
            job.data = None;
            let run = trainer.run().clone();
            let generation = trainer.generation();
            let totals = trainer.totals();
            let mut tell = |event: Event<'_>| observe(Step::Training(label, event));
            // With its quota used, a trainer only tells of any damage that it has repaired.
            let stop = trainer.train(job.config.budget, pool, interrupt, &mut tell)?;
            if stop != Stop::Interrupted && self.quota.is_reached(generation, totals) {
                return Ok(Finished { totals, generation, bot: run.checkpoint(generation)?, run });
            }
        }
        Err(TrainError::Failed(INTERRUPTED.into()))
    }

    /// The anchor is the first entrant, and the runs that finished follow.
    fn rate(
        &self,
        scale: &Scale,
        runs: &[Ending],
        directory: &Path,
        interrupt: &AtomicBool,
        observe: &mut Observer<'_>,
    ) -> Result<Standings, TournamentError> {
        let enter = |bot: &Bot| entrant(bot, self.limits, self.program_version);
        let bots: Vec<_> = runs.iter().flatten().map(|run| enter(&run.bot)).collect();
        let mut entrants: Vec<&dyn Entrant> = vec![scale.anchor.as_ref()];
        entrants.extend(bots.iter().map(|bot| bot as &dyn Entrant));
        let mut rungs = Vec::new();
        if let Some(Finished { run, generation, .. }) = runs.iter().flatten().find(|it| it.run.parent_id().is_none()) {
            let checkpoints = run.rungs_below(*generation).into_iter().flat_map(|rung| run.checkpoint(rung));
            rungs.extend(checkpoints.map(|bot| enter(&bot)));
        }
        let rungs: Vec<&dyn Entrant> = rungs.iter().map(|rung| rung as _).collect();
        let store = directory.join(GAMES_FILE);
        let terms = Tournament { neighbours: NEIGHBOURS, ..Tournament::new(&entrants, &scale.openings, self.games) };
        let terms = Tournament { rungs: &rungs, store: Some(&store), stop: Some(interrupt), ..terms };
        terms.rate(|progress| observe(Step::Rating(progress)))
    }

    /// Has each run that finished play itself.
    fn play_games(
        &self,
        runs: &[Ending],
        directory: &Path,
        interrupt: &AtomicBool,
        observe: &mut Observer<'_>,
    ) -> Result<Findings, TournamentError> {
        let games_each = DRAW_RATES.len() as u64 * self.games.next_multiple_of(2);
        let mut progress = GameCount { played: 0, planned: games_each * runs.iter().flatten().count() as u64 };
        let mut count = || {
            progress.played += 2;
            observe(Step::Rating(progress));
        };
        let mut figures = Vec::new();
        for (arm, ending) in self.arms.iter().cycle().zip(runs) {
            let Ok(run) = ending else { continue };
            let journals = directory.join(format!("games/{}/seed-{}", folder(&arm.name), run.run.config().seed));
            figures.push(self.play_itself(run, &journals, interrupt, &mut count)?);
        }
        Ok(Findings::Games { games_each, figures })
    }
}

pub(super) fn entrant(bot: &Bot, limits: Limits, build: &'static str) -> EngineEntrant<Network> {
    EngineEntrant { build, ..EngineEntrant::new("a checkpoint", bot.id(), bot.network(), bot.settings(), limits) }
}

pub(super) fn rating_error(error: TournamentError) -> TrainError {
    match error {
        TournamentError::Interrupted => TrainError::Failed(INTERRUPTED.into()),
        _ if error.is_bad_input() => TrainError::BadInput(error.to_string()),
        _ => TrainError::Failed(error.to_string()),
    }
}
