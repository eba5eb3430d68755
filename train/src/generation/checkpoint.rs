//! The learner's averaged weights as a bot.

use damzero_models::{Bot, Experience, Network, Origin};

use super::context::Context;
use crate::TrainError;
use crate::learner::LearnerState;
use crate::run::StateHeader;

/// A checkpoint, as rating games and self-play need it here and elsewhere. They use exactly what its file holds.
pub(crate) struct Checkpoint {
    pub(crate) bot: Bot,
    pub(super) network: Network,
}

impl Checkpoint {
    pub(super) fn new(context: &Context, learner: &LearnerState, header: &StateHeader) -> Result<Self, TrainError> {
        let config = context.config();
        let generation = header.generation;
        let inherited = context.inherited();
        let experience = Experience {
            generations: context.schedule_after(generation),
            positions: inherited.positions + header.learned_positions,
            steps: inherited.steps + learner.steps,
        };
        let origin = Origin {
            seed: config.seed,
            generation,
            games: header.learned_games,
            config: config.recipe(),
            parent: context.run.parent_id().map(str::to_owned),
            experience,
        };
        let bot = learner
            .check(&config.network, context.run.rules().board())
            .and_then(|()| Bot::new(context.run.rules(), &config.network, &learner.average, config.play, origin))
            .map_err(|error| TrainError::Diverged { generation, problem: error.to_string() })?;
        Ok(Self { network: bot.network_on(&context.device)?, bot })
    }
}
