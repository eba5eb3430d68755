//! The training loop: budgets, threads and storage around [`generation`].

mod clock;
mod idle;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use self::clock::Clock;
use self::idle::Usage;
use crate::generation::{self, Context, State};
use crate::health::Monitor;
use crate::lessons::Supervision;
use crate::run::{Commit, Lessons, RunWriter, Source, StateHeader};
use crate::{Budget, Job, Metrics, Run, Totals, TrainError, Workers};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long after its time is up a call's first generation may still finish, since the call would otherwise keep
/// nothing. The generations of a well-trained bot take a minute on one core.
const FIRST_GENERATION_GRACE: f64 = 300.0;
/// A shorter delay than this is not worth a notice.
const NOTICEABLE_DELAY: f64 = 2.0;
const TOO_SHORT: &str =
    "no generation finished in time: allow more time, or lower selfplay.games_max and selfplay.simulations_max";

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Something that the user should know, such as damage that was repaired.
    Notice(&'a str),
    /// The run has stalled, is diverging or is otherwise going wrong. A call tells of each kind of trouble once.
    Warning(&'a str),
    /// A generation is safely stored.
    Generation(&'a Metrics),
    /// Time has passed: this share of the call's budget is used, from 0 to 1. Without a budget it is never sent.
    Progress(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Budget,
    Interrupted,
    /// The run has learned its data. A job without that data goes on by self-play.
    DataLearned,
}

/// A run that is open for training. It holds the run's lock.
pub struct Trainer {
    writer: RunWriter,
    context: Context,
    state: State,
    /// Whether this call stops before self-play would mix with what the data has taught.
    ends_with_data: bool,
    notices: Vec<String>,
}

impl Trainer {
    /// Starts the job's run, or resumes it from its newest sound state.
    ///
    /// # Errors
    /// If the job is invalid or contradicts the run, the directory holds something else or is in use, or no sound state
    /// is left.
    pub fn open(job: &Job) -> Result<Self, TrainError> {
        Ok(Self::open_unless(job, &AtomicBool::new(false))?.expect("nothing stops it"))
    }

    /// As [`open`](Self::open), which takes a while if it has data to read. There is no trainer, and no new run, if
    /// `interrupt` is set meanwhile.
    pub fn open_unless(job: &Job, interrupt: &AtomicBool) -> Result<Option<Self>, TrainError> {
        let plan = job.plan()?;
        job.config.network.check_on(&job.rules, &job.device)?;
        let mut notices = plan.warnings.clone();
        let Some(writer) = RunWriter::open(&plan, interrupt, &mut notices)? else { return Ok(None) };
        let run = writer.run.clone();
        let (device, starts, opponent) = (job.device.clone(), plan.starts, plan.opponent);
        let mut context = Context { run, device, starts, opponent, supervision: None, workers: None };
        let state = State::load(&context, writer.recover(&mut notices)?)?;
        writer.mend_checkpoint(&state.checkpoint.bot, &mut notices)?;
        if context.is_lesson(state.header.generation + 1) {
            context.supervision = Supervision::of(&context.run, &job.device)?;
        }
        let ends_with_data = job.data.is_some() || matches!(context.supervision, Some(Supervision::Data(..)));
        Ok(Some(Self { writer, context, state, ends_with_data, notices }))
    }

    /// How the run begins, in words, if it has data, a teacher or a parent run.
    pub fn introduction(&self) -> Option<String> {
        let run = self.run();
        match run.lessons() {
            Some(Lessons { generations, source: Source::Teacher { .. } }) => Some(format!(
                "The starting bot has another shape, so it teaches the first {generations} generations. \
                 Self-play follows."
            )),
            Some(Lessons { generations, source: Source::Data { rows, held_out_rows, .. } }) => Some(format!(
                "The data has {rows} rows to learn from, and {held_out_rows} held out. \
                 Its lessons end with generation {generations}."
            )),
            None if run.heritage()?.optimiser_steps.is_some() => {
                Some("This branch keeps its parent's optimiser and replay window.".into())
            }
            None if run.ancestor().is_some() => Some(
                "The optimiser and the replay window start afresh, as a run keeps those only for its two newest \
                 generations."
                    .into(),
            ),
            None => None,
        }
    }

    /// Has `workers` play the self-play games. On the same type of CPU, the weights come out the same.
    #[must_use]
    pub fn with_workers(mut self, workers: Box<dyn Workers>) -> Self {
        self.context.workers = Some(workers);
        self
    }

    pub fn run(&self) -> &Run {
        &self.writer.run
    }

    /// The newest stored generation, or 0.
    pub fn generation(&self) -> u32 {
        self.state.header.generation
    }

    pub fn totals(&self) -> Totals {
        self.state.header.totals
    }

    /// Trains on `pool` until the run's totals reach `budget` or `interrupt` is set. An unfinished generation is
    /// dropped, and is played again on resuming. The calling thread only stores results and calls `observe`.
    ///
    /// # Errors
    /// If training diverges, the device fails, a file cannot be written, or the time is too short for one generation.
    /// The generations before are kept.
    pub fn train(
        self,
        mut budget: Budget,
        pool: &ThreadPool,
        interrupt: &AtomicBool,
        observe: &mut dyn FnMut(Event<'_>),
    ) -> Result<Stop, TrainError> {
        let Self { writer, context, mut state, ends_with_data, notices } = self;
        let lessons = context.run.lesson_count();
        if ends_with_data && !(1..lessons).contains(&budget.generations) {
            budget.generations = lessons;
        }
        notices.iter().for_each(|notice| observe(Event::Notice(notice)));
        let clock = Clock::start(budget, state.header.generation, state.header.totals);
        let mut call = Call {
            writer,
            context: &context,
            clock,
            interrupt,
            observe,
            monitor: Monitor::of(&context.run),
            unstored: None,
        };
        let mut usage = Usage::since(state.header.totals);
        let mut expected_s = 0.0;
        let stop = loop {
            // A generation that cannot finish in time is not begun. A call with any time left does at least one.
            if call.clock.used(state.header.generation, state.header.totals, expected_s).is_some_and(|used| used >= 1.0)
            {
                call.store()?;
                break Stop::Budget;
            }
            let is_first = state.header.generation == call.clock.first_generation;
            let suspended_before = call.clock.suspended.get();
            let Some(commit) = call.supervise(&mut state, pool)? else {
                break match (interrupt.load(Ordering::Relaxed), is_first) {
                    (true, _) => Stop::Interrupted,
                    (false, false) => Stop::Budget,
                    (false, true) => return Err(TrainError::Failed(TOO_SHORT.into())),
                };
            };
            let suspended_s = (call.clock.suspended.get() - suspended_before).as_secs_f32();
            if suspended_s > 0.0 {
                call.notify(&format!("suspended for {suspended_s:.0} s, which the budget does not count"));
            }
            expected_s = f64::from(commit.metrics.generation_s - commit.metrics.rating_s - suspended_s).max(1e-9);
            usage.add(&commit.metrics);
            call.unstored = Some(commit);
        };
        if ends_with_data && state.header.generation >= lessons && stop == Stop::Budget {
            return Ok(Stop::DataLearned);
        }
        let plays_here = context.device.is_cpu() && context.workers.is_none() && !context.config().network.is_python();
        if plays_here && !context.is_lesson(call.clock.first_generation + 1) {
            let cores = std::thread::available_parallelism().map_or(1, usize::from).min(pool.current_num_threads());
            let games = context.config().selfplay.games_after(context.schedule_after(state.header.generation));
            let groups = games.div_ceil(context.device.batch_size(&context.config().network));
            usage.advice(cores, groups).iter().for_each(|advice| call.notify(advice));
        }
        Ok(stop)
    }
}

/// The calling thread's part in training.
struct Call<'a> {
    writer: RunWriter,
    context: &'a Context,
    clock: Clock,
    interrupt: &'a AtomicBool,
    observe: &'a mut dyn FnMut(Event<'_>),
    monitor: Monitor,
    /// The last generation, which is written to disk during the next.
    unstored: Option<Commit>,
}

impl Call<'_> {
    fn notify(&mut self, notice: &str) {
        (self.observe)(Event::Notice(notice));
    }

    /// Returns the seconds that it took.
    fn store(&mut self) -> Result<f32, TrainError> {
        let started = Instant::now();
        if let Some(commit) = self.unstored.take() {
            self.writer.commit(&commit, &self.context.config().storage)?;
            (self.observe)(Event::Generation(&commit.metrics));
            for warning in self.monitor.check(&commit.metrics, self.context.config()) {
                (self.observe)(Event::Warning(&warning));
            }
        }
        Ok(started.elapsed().as_secs_f32())
    }

    /// Runs a generation on the pool. Meanwhile it stores the one before, and watches the clock and the lock.
    fn supervise(&mut self, state: &mut State, pool: &ThreadPool) -> Result<Option<Commit>, TrainError> {
        let StateHeader { generation, totals, .. } = state.header;
        let is_first = generation == self.clock.first_generation;
        let stop = AtomicBool::new(self.interrupt.load(Ordering::Relaxed));
        let (sender, receiver) = mpsc::channel();
        let context = self.context;
        let (stored, result) = pool.in_place_scope(|scope| {
            let (state, stop) = (&mut *state, &stop);
            scope.spawn(move |_| drop(sender.send(generation::advance(state, context, stop))));
            let mut stored = self.store();
            let mut has_told_delay = !is_first;
            loop {
                stored = stored.and_then(|seconds| self.writer.lock.check().map(|()| seconds));
                if !has_told_delay && self.clock.overtime_s() > NOTICEABLE_DELAY {
                    has_told_delay = true;
                    self.notify("the time is up, but no generation has finished yet: finishing this one");
                }
                let is_late = self.clock.overtime_s() > if is_first { FIRST_GENERATION_GRACE } else { 0.0 };
                stop.fetch_or(is_late || stored.is_err() || self.interrupt.load(Ordering::Relaxed), Ordering::Relaxed);
                if let Some(used) = self.clock.used(generation, totals, 0.0) {
                    (self.observe)(Event::Progress(used.min(1.0)));
                }
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => {}
                    finished => break (stored, finished.unwrap_or(Ok(None))),
                }
            }
        });
        let save_s = stored?;
        let Some(mut commit) = result? else { return Ok(None) };
        state.header.totals = self.clock.timed(state.header.totals);
        commit.header.totals = state.header.totals;
        commit.metrics = Metrics { totals: state.header.totals, save_s, ..commit.metrics };
        Ok(Some(commit))
    }
}
