//! What a trainer is asked to do.

use std::path::PathBuf;

use damzero_env::Rules;
use damzero_models::{Architecture, Bot, Device, Experience};

use crate::{Config, TrainError};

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

    /// The same job with its parent's network in place of the default one, and without the switches that its parent
    /// lacks. So a config still fits the bots that it fitted under earlier defaults.
    pub(crate) fn fitted_to_parent(&self) -> Self {
        let mut job = self.clone();
        if let Some(parent) = self.parent.as_ref().map(Bot::architecture) {
            if job.config.network == Architecture::default() && parent.kind == job.config.network.kind {
                job.config.network = parent.clone();
            }
            job.config.network.mirrored &= parent.mirrored;
            job.config.network.phases &= parent.phases;
        }
        job
    }

    /// Checks the job apart from its directory.
    pub(crate) fn check(&self) -> Result<(), TrainError> {
        self.config.validate()?;
        self.device.validate(&self.config.network)?;
        let Some(parent) = &self.parent else { return Ok(()) };
        let (from, to) = (parent.rules(), &self.rules);
        if from.board().size() != to.board().size() {
            let (from, to) = (from.name(), to.name());
            return Err(TrainError::BadInput(format!(
                "a bot for {from} cannot start a run of {to}: choose a rule set on a board of its size"
            )));
        }
        if *parent.architecture() != self.fitted_to_parent().config.network {
            let shape = serde_json::to_string(parent.architecture()).unwrap_or_default();
            return Err(TrainError::BadInput(format!(
                "a run must keep the network of the bot that it starts from, {shape}: leave network.* unchanged"
            )));
        }
        Ok(())
    }
}
