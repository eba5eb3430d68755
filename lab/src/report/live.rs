//! The consumer of training events that keeps a run's page, picture and TensorBoard file up to date.

use std::time::{Duration, Instant};

use damzero_train::{Event, Lock, Run, TrainError, remove_partial_files, write_file};

use super::contents::Report;
use super::figures;
use crate::tensorboard::EventFile;

/// The pause after a refresh is this many times as long as the refresh took, which keeps its cost to 0.5%.
const PAUSE_FACTOR: u32 = 200;
const MIN_PAUSE: Duration = Duration::from_secs(5);

/// Keeps a run's report up to date while it trains. Nothing that goes wrong here needs to stop training.
#[derive(Debug)]
pub struct LiveReport {
    report: Report,
    events: EventFile,
    /// Tells when another run has taken this one's path.
    directory: Option<Lock>,
    /// Whether the event file holds every generation so far.
    has_all_events: bool,
    due: Instant,
    has_complained: bool,
}

impl LiveReport {
    pub const PAGE: &str = "report.html";
    pub const PICTURE: &str = figures::PICTURE;
    pub const TENSORBOARD: &str = "tensorboard";

    /// Takes up the run of an open [`Trainer`](damzero_train::Trainer), and clears away what a killed one left half-written.
    pub fn new(run: &Run) -> Result<Self, TrainError> {
        remove_partial_files(run.path(), |name| [Self::PAGE, Self::PICTURE].contains(&name));
        Ok(Self {
            report: Report::load(std::slice::from_ref(run))?,
            events: EventFile::new(run, run.path().join(Self::TENSORBOARD)),
            directory: Lock::witness(run.path()),
            has_all_events: false,
            due: Instant::now(),
            has_complained: false,
        })
    }

    /// Records a generation, and writes the files if that is due.
    ///
    /// # Errors
    /// The first time that a file cannot be written. Later refreshes try again, and fail silently.
    pub fn observe(&mut self, event: Event<'_>) -> Result<(), TrainError> {
        let Event::Generation(metrics) = event else { return Ok(()) };
        self.report.runs[0].push(metrics);
        self.has_all_events = self.has_all_events && self.is_in_place() && self.events.append(metrics).is_ok();
        if Instant::now() < self.due {
            return Ok(());
        }
        match self.refresh() {
            Err(error) if !std::mem::replace(&mut self.has_complained, true) => Err(error),
            _ => Ok(()),
        }
    }

    /// Writes the files now, as is needed once more when training has ended.
    ///
    /// # Errors
    /// If one cannot be written. The others still are.
    pub fn refresh(&mut self) -> Result<(), TrainError> {
        // If the directory was replaced, the trainer stops with an error of its own.
        if !self.is_in_place() {
            return Ok(());
        }
        let started = Instant::now();
        let history = &self.report.runs[0];
        let events = if self.has_all_events { Ok(()) } else { self.events.match_history(&history.lines) };
        self.has_all_events = events.is_ok();
        let write = |name, text: String| write_file(&history.run.path().join(name), text.as_bytes());
        let page = write(Self::PAGE, self.report.html());
        let picture = write(Self::PICTURE, figures::progress_svg(&self.report.runs, self.report.x_axis));
        self.due = Instant::now() + MIN_PAUSE.max(started.elapsed() * PAUSE_FACTOR);
        page.and(picture).and(events)
    }

    fn is_in_place(&self) -> bool {
        self.directory.as_ref().is_none_or(|directory| directory.check().is_ok())
    }

    pub fn report(&self) -> &Report {
        &self.report
    }
}
