//! One generation, as a pure function of the config and the state before it.
//!
//! While the learner makes checkpoint `g` from the rows up to `g`, self-play makes rows `g + 1` with checkpoint
//! `g - 1`. So both run at once, and the cores are busy for as long as either has work for them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use damzero_env::endgame::Tables;
use damzero_models::{Bot, Learner, Rows};

use super::learn::{self, Lesson};
use super::play::play;
use super::rate::{Standing, rate};
use super::recipe::Recipe;
use super::store::{self, Checkpoint};
use crate::endings::Endings;
use crate::replay::Window;
use crate::run::{Commit, Restored, StateHeader};
use crate::seeds::Stream;
use crate::selfplay::Summary;
use crate::{Metrics, Totals, TrainError};

/// Under rules whose games begin inside the tables, self-play gives no rows at all.
const FEWEST_ENDINGS: usize = 64;

/// What each generation changes.
pub(super) struct State {
    pub(super) header: StateHeader,
    learner: Learner,
    window: Window,
    newest: Checkpoint,
    /// They are built when they are first needed.
    tables: Option<Tables>,
}

impl State {
    /// The state that was stored, or else the one before the first generation. Also returns its checkpoint.
    pub(super) fn load(recipe: &Recipe, stored: Option<Restored>) -> Result<(Self, Bot), TrainError> {
        let Restored { header, learner, shards } = stored.map_or_else(|| beginning(recipe), Ok)?;
        let learner = learn::prepare(learner, &recipe.config().learner, &recipe.device)?;
        let newest = unless_lost(recipe, store::checkpoint(recipe, &learner, &header))?;
        let mut window = Window::default();
        shards.into_iter().for_each(|rows| store::add_to_window(recipe, &mut window, rows, &header));
        let bot = newest.bot.clone();
        Ok((Self { header, learner, window, newest, tables: None }, bot))
    }

    /// Runs the next generation on the current thread pool. If it is stopped or fails, the state is left half-changed.
    /// The run's total times are left for the caller to add.
    pub(super) fn advance(&mut self, recipe: &Recipe, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        unless_lost(recipe, self.run_stages(recipe, stop))
    }

    fn run_stages(&mut self, recipe: &Recipe, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        let Self { header, learner, window, newest, tables } = self;
        if tables.is_none()
            && let Some(pieces) = recipe.config().selfplay.taught_pieces(recipe.run.rules())
        {
            // The number of pieces is in range, so only a stop can fail this.
            let Ok(built) = Tables::open(recipe.run.rules(), pieces, None, stop, |_| {}) else { return Ok(None) };
            *tables = Some(built);
        }
        let started = Instant::now();
        let before = header.totals;
        let generation = header.generation + 1;
        let mut shards = Vec::new();
        if generation == 1 {
            let Some(harvest) = play(recipe, newest, 1, stop, || ()).1? else { return Ok(None) };
            shards.push(store::keep_rows(recipe, header, window, 1, harvest));
        }
        let oldest_shard = header.shards.first().map_or(0, |id| id.generation);
        header.generation = generation;
        header.learned_games = header.totals.games;
        header.learned_positions = header.totals.positions;

        let (taught, harvest) = play(recipe, newest, generation + 1, stop, || {
            let mut random = Stream::Learner { generation }.of(recipe.config().seed);
            let lesson =
                learn::learn(learner, window, &recipe.config().learner, recipe.inherited.steps, &mut random, stop)
                    .map_err(|problem| TrainError::Diverged { generation, problem })?;
            header.totals.steps = learner.steps();
            let checkpoint = store::checkpoint(recipe, learner, header)?;
            let arrays = learner.state();
            let standing = rate(recipe, &mut header.ratings, &checkpoint.bot, header.totals.evaluations, stop)?;
            let endings = tables.as_ref().map(|tables| rows_of_endings(recipe, tables, window, generation));
            Ok::<_, TrainError>((lesson, checkpoint, arrays, standing, endings))
        });
        let (lesson, checkpoint, arrays, standing, endings) = taught?;
        let Some(mut harvest) = harvest?.filter(|_| !stop.load(Ordering::Relaxed)) else { return Ok(None) };

        let selfplay_s = (harvest.finished - started).as_secs_f32();
        let games = harvest.summary(recipe.run.rules());
        let sample_games = store::sample_games(&harvest, generation);
        if let Some(endings) = endings {
            harvest.rows = Rows::concat([&harvest.rows, &endings].into_iter());
        }
        shards.push(store::keep_rows(recipe, header, window, generation + 1, harvest));
        *newest = checkpoint;
        let metrics = Metrics {
            generation,
            selfplay_s,
            simulations_per_move: recipe.config().selfplay.simulations_after(recipe.inherited.generations + generation),
            ..metrics(games, lesson, standing, [before, header.totals], started.elapsed().as_secs_f32())
        };
        let checkpoint = newest.file.clone();
        Ok(Some(Commit {
            header: header.clone(),
            learner: arrays,
            checkpoint,
            shards,
            oldest_shard,
            sample_games,
            metrics,
        }))
    }
}

/// Their number follows from the newest shard, since the next is still being played.
fn rows_of_endings(recipe: &Recipe, tables: &Tables, window: &Window, generation: u32) -> Rows {
    let config = recipe.config();
    let count = window.newest().map_or(0, Rows::len) as f32 * config.selfplay.endgame_share.unwrap_or(0.0);
    let mut random = Stream::Endings { generation }.of(config.seed);
    Endings { rules: recipe.run.rules(), tables }.rows((count as usize).max(FEWEST_ENDINGS), &mut random)
}

fn beginning(recipe: &Recipe) -> Result<Restored, TrainError> {
    let rules = recipe.run.rules();
    let config = recipe.config();
    let weights = match recipe.run.parent()? {
        Some(bot) => bot.weights().clone(),
        None => config.network.initial_weights(rules.board(), &mut Stream::Weights.of(config.seed)),
    };
    let learner = Learner::try_new(rules, &config.network, weights)?;
    Ok(Restored { header: StateHeader::default(), learner, shards: Vec::new() })
}

/// Whatever a failed GPU gave is worthless, and so is any error that came of it.
fn unless_lost<T>(recipe: &Recipe, result: Result<T, TrainError>) -> Result<T, TrainError> {
    let lost =
        |problem| TrainError::Failed(format!("{problem}. Finished generations are kept, and the run can be resumed"));
    recipe.device.failure().map(lost).map_or(result, Err)
}

fn metrics(games: Summary, lesson: Lesson, standing: Standing, [before, after]: [Totals; 2], seconds: f32) -> Metrics {
    Metrics {
        game_length: games.game_length,
        draw_rate: games.draw_rate,
        first_mover_win_rate: games.first_mover_win_rate,
        policy_entropy: games.policy_entropy,
        distinct_openings: games.distinct_openings,
        calibration: games.calibration,
        policy_loss: lesson.mean.policy,
        value_loss: lesson.mean.value,
        fresh_policy_loss: lesson.fresh.policy,
        fresh_value_loss: lesson.fresh.value,
        learning_rate: lesson.learning_rate,
        window: lesson.window,
        learner_s: lesson.seconds,
        rating_matches: standing.matches,
        elo: standing.elo,
        rating_s: standing.seconds,
        evaluations_per_s: (after.evaluations - before.evaluations) as f32 / seconds,
        positions_per_s: (after.positions - before.positions) as f32 / seconds,
        generation_s: seconds,
        ..Metrics::default()
    }
}
