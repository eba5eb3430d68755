//! What every stage of a generation may read.

use damzero_models::{Bot, Device, Experience};

use crate::lessons::Supervision;
use crate::run::{Lessons, Source};
use crate::selfplay::Starts;
use crate::{Config, Run, TrainError, Workers};

/// What never changes in a run.
pub(crate) struct Context {
    pub(crate) run: Run,
    pub(crate) device: Device,
    pub(crate) starts: Starts,
    /// The bot that `selfplay.opponent` names.
    pub(crate) opponent: Option<Bot>,
    /// It is there for as long as the run has lessons left.
    pub(crate) supervision: Option<Supervision>,
    /// Where the games are played, if not here. That changes no result.
    pub(crate) workers: Option<Box<dyn Workers>>,
}

impl Context {
    pub(crate) fn config(&self) -> &Config {
        self.run.config()
    }

    pub(crate) fn is_lesson(&self, generation: u32) -> bool {
        generation <= self.run.lesson_count()
    }

    /// What gives this generation its rows, if that is not self-play.
    pub(crate) fn supervision_of(&self, generation: u32) -> Option<&Supervision> {
        if self.is_lesson(generation) { self.supervision.as_ref() } else { None }
    }

    /// The training that the schedules go on from, less the steps that the learner itself counts.
    pub(crate) fn inherited(&self) -> Experience {
        let mut experience = self.run.heritage().map(|parent| parent.experience).unwrap_or_default();
        experience.steps = experience.steps.saturating_sub(self.run.borrowed_steps());
        if let Some(Lessons { source: Source::Data { head_start, .. }, .. }) = self.run.lessons() {
            experience.generations = experience.generations.max(*head_start);
        }
        experience
    }

    /// The place on self-play's schedules after this generation. They stand still during lessons.
    pub(crate) fn schedule_after(&self, generation: u32) -> u32 {
        self.inherited().generations + generation.saturating_sub(self.run.lesson_count())
    }

    /// Whatever a failed GPU gave is worthless, and so is any error that came of it.
    pub(crate) fn unless_device_failed<T>(&self, result: Result<T, TrainError>) -> Result<T, TrainError> {
        let Some(problem) = self.device.failure() else { return result };
        Err(TrainError::Failed(format!("{problem}. Finished generations are kept, and the run can be resumed")))
    }
}
