//! The stage that keeps what a generation made: its rows, its checkpoint and a few of its games. It gives the bytes of
//! their files, which the run's writer commits during the next generation.

use damzero_env::pdn::{GameResult, Record};
use damzero_env::{DrawReason, Outcome};
use damzero_models::{Bot, Experience, Learner, ModelError, Network, Origin, Rows};

use super::recipe::Recipe;
use crate::TrainError;
use crate::replay::{Window, shard};
use crate::run::{ShardId, StateHeader};
use crate::selfplay::Harvest;

/// A checkpoint, as rating games and self-play need it here and elsewhere.
pub(super) struct Checkpoint {
    pub(super) bot: Bot,
    pub(super) network: Network,
    pub(super) file: Vec<u8>,
}

/// The averaged weights as a checkpoint. Self-play uses exactly what its file holds.
pub(super) fn checkpoint(recipe: &Recipe, learner: &Learner, header: &StateHeader) -> Result<Checkpoint, TrainError> {
    let config = recipe.config();
    let generation = header.generation;
    let mut origin = Origin::default();
    origin.seed = config.seed;
    origin.generation = generation;
    origin.games = header.learned_games;
    origin.config = config.recipe();
    origin.parent = recipe.run.parent_id().map(str::to_owned);
    let inherited = recipe.inherited();
    origin.experience = Experience {
        generations: recipe.schedule_after(generation),
        positions: inherited.positions + header.learned_positions,
        steps: inherited.steps + learner.steps(),
    };
    let diverged = |problem: String| TrainError::Diverged { generation, problem };
    let file = learner
        .validate()
        .and_then(|()| Bot::encode(recipe.run.rules(), &config.network, &learner.averaged(), config.play, origin))
        .map_err(|error: ModelError| diverged(error.to_string()))?;
    let bot = Bot::from_bytes(&file).map_err(|error| diverged(error.to_string()))?;
    Ok(Checkpoint { network: bot.network_on(&recipe.device)?, bot, file })
}

/// Adds the games of `generation` to the totals and the window, and returns its number and its shard's file.
pub(super) fn keep_rows(
    recipe: &Recipe,
    header: &mut StateHeader,
    window: &mut Window,
    generation: u32,
    harvest: Harvest,
) -> (u32, Vec<u8>) {
    let file = shard::encode(&harvest.rows, &harvest.notes(header.totals.games));
    header.totals.games += harvest.games.len() as u64;
    header.totals.positions += harvest.rows.len() as u64;
    header.totals.simulations += harvest.effort.simulations;
    header.totals.evaluations += harvest.effort.evaluations;
    let id = ShardId { generation, checksum: shard::checksum(&file), depth: 0 };
    add_to_window(recipe, window, (id, harvest.rows), header);
    header.shards.push(id);
    header.shards.drain(..header.shards.len() - window.shard_count());
    (generation, file)
}

pub(super) fn add_to_window(recipe: &Recipe, window: &mut Window, (id, rows): (ShardId, Rows), header: &StateHeader) {
    let config = &recipe.config().learner;
    // A lesson needs only its own rows.
    let is_lesson = id.depth == 0 && recipe.is_lesson(id.generation);
    let positions = if is_lesson { 0 } else { recipe.inherited().positions + header.totals.positions };
    window.push(rows, (positions as f64 * f64::from(config.window_share)) as u64, config.window_max.into());
}

pub(super) fn sample_games(harvest: &Harvest, generation: u32) -> String {
    let games = harvest.games.iter().filter_map(|played| Some((played.game.clone()?, played.winner)));
    let records = games.enumerate().map(|(index, (game, winner))| {
        let mut record = Record::new(game);
        record.set_tag("Event", format!("damzero self-play, generation {generation}"));
        record.set_tag("Round", (index + 1).to_string());
        if record.result.is_none() {
            record.set_tag("Termination", "adjudication");
            record.result = Some(GameResult::from(winner.map_or(Outcome::Draw(DrawReason::NoProgress), Outcome::Win)));
        }
        format!("{record}\n")
    });
    records.collect()
}
