//! What every stage of a generation may read.

use damzero_models::{Device, Experience};

use crate::{Config, Run, Workers};

/// What never changes in a run.
pub(super) struct Recipe {
    pub(super) run: Run,
    pub(super) device: Device,
    /// The id of the bot that the run started from.
    pub(super) parent: Option<String>,
    /// That bot's training, from which the schedules go on.
    pub(super) inherited: Experience,
    /// Where the games are played, if not here. That changes no result.
    pub(super) workers: Option<Box<dyn Workers>>,
}

impl Recipe {
    pub(super) fn config(&self) -> &Config {
        self.run.config()
    }

    /// The games that are played while the learner makes this generation's checkpoint.
    pub(super) fn games(&self, generation: u32) -> u32 {
        self.config().selfplay.games_after(self.inherited.generations + generation)
    }
}
