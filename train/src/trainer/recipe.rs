//! What every stage of a generation may read.

use damzero_models::{Device, Experience};

use crate::lessons::Tutor;
use crate::run::{Lessons, Source};
use crate::selfplay::Starts;
use crate::{Config, Run, Workers};

/// What never changes in a run.
pub(super) struct Recipe {
    pub(super) run: Run,
    pub(super) device: Device,
    pub(super) starts: Starts,
    /// It is there for as long as the run has lessons left.
    pub(super) tutor: Option<Tutor>,
    /// Where the games are played, if not here. That changes no result.
    pub(super) workers: Option<Box<dyn Workers>>,
}

impl Recipe {
    pub(super) fn config(&self) -> &Config {
        self.run.config()
    }

    pub(super) fn is_lesson(&self, generation: u32) -> bool {
        generation <= self.run.lesson_count()
    }

    /// The training that the schedules go on from, less the steps that the learner itself counts.
    pub(super) fn inherited(&self) -> Experience {
        let mut experience = self.run.heritage().map(|parent| parent.experience).unwrap_or_default();
        experience.steps = experience.steps.saturating_sub(self.run.borrowed_steps());
        if let Some(Lessons { source: Source::Data { head_start, .. }, .. }) = self.run.lessons() {
            experience.generations = experience.generations.max(*head_start);
        }
        experience
    }

    /// The place on self-play's schedules after this generation. They stand still during lessons.
    pub(super) fn schedule_after(&self, generation: u32) -> u32 {
        self.inherited().generations + generation.saturating_sub(self.run.lesson_count())
    }

    /// The games that are played while the learner makes this generation's checkpoint.
    pub(super) fn games(&self, generation: u32) -> u32 {
        self.config().selfplay.games_after(self.schedule_after(generation))
    }

    /// How the run begins, in words, unless that is from random weights or a bot alone.
    pub(super) fn introduction(&self) -> Option<String> {
        let is_branch = self.run.heritage().map(|parent| parent.optimiser_steps.is_some());
        Some(match self.run.lessons() {
            Some(Lessons { generations, source: Source::Teacher { .. } }) => format!(
                "The starting bot has another shape, so it teaches the first {generations} generations. Self-play follows."
            ),
            Some(Lessons { generations, source: Source::Data { rows, held_out_rows, .. } }) => {
                format!(
                    "The data has {rows} rows to learn from, and {held_out_rows} held out. Its lessons end with generation {generations}."
                )
            }
            None if is_branch? => "This branch keeps its parent's optimiser and replay window.".into(),
            None => self
                .run
                .ancestor()
                .map(|_| {
                    "The optimiser and the replay window start afresh, as a run keeps those only for its two newest \
                 generations."
                })?
                .into(),
        })
    }
}
