//! One generation, as a pure function of the config and the state before it.
//!
//! While the learner makes checkpoint `g` from the rows up to `g`, self-play makes rows `g + 1` with checkpoint
//! `g - 1`. So both run at once, and the cores are busy for as long as either has work for them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use damzero_env::endgame::Tables;
use damzero_models::{Bot, Learner, Rows};

use super::learn::{self, Diet, Learned};
use super::play::play;
use super::rate::{Standing, rate};
use super::recipe::Recipe;
use super::store::{self, Checkpoint};
use crate::endings::Endings;
use crate::lessons::Tutor;
use crate::rating::{Exam, losses_on};
use crate::replay::Window;
use crate::run::{Commit, Lessons, Restored, Source, StateHeader};
use crate::seeds::Stream;
use crate::selfplay::Summary;
use crate::{Metrics, Totals, TrainError};

/// What each generation changes.
pub(super) struct State {
    pub(super) header: StateHeader,
    learner: Learner,
    window: Window,
    newest: Checkpoint,
    /// They are built when they are first needed.
    tables: Option<Tables>,
    exam: Option<Exam>,
}

impl State {
    /// The state that was stored, or else the one before the first generation. Also returns its checkpoint.
    pub(super) fn load(recipe: &Recipe, stored: Option<Restored>) -> Result<(Self, Bot), TrainError> {
        let Restored { header, learner, shards } = stored.map_or_else(|| beginning(recipe), Ok)?;
        let learner = learn::prepare(learner, &recipe.config().learner, &recipe.device)?;
        let newest = unless_lost(recipe, store::checkpoint(recipe, &learner, &header))?;
        let mut window = Window::default();
        header
            .shards
            .iter()
            .copied()
            .zip(shards)
            .for_each(|shard| store::add_to_window(recipe, &mut window, shard, &header));
        let bot = newest.bot.clone();
        Ok((Self { header, learner, window, newest, tables: None, exam: None }, bot))
    }

    /// Runs the next generation on the current thread pool. If it is stopped or fails, the state is left half-changed.
    /// The run's total times are left for the caller to add.
    pub(super) fn advance(&mut self, recipe: &Recipe, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        unless_lost(recipe, self.run_stages(recipe, stop))
    }

    fn run_stages(&mut self, recipe: &Recipe, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        let Self { header, learner, window, newest, tables, exam } = self;
        if exam.is_none() && recipe.config().rating.exam {
            *exam = Exam::set(recipe.run.rules(), stop);
        }
        if tables.is_none()
            && let Some(pieces) = recipe.config().selfplay.taught_pieces(recipe.run.rules())
        {
            // The number of pieces is in range, so only a stop can fail this.
            let Ok(built) = Tables::open(recipe.run.rules(), pieces, None, stop, |_| {}) else { return Ok(None) };
            *tables = Some(built);
        }
        let started = Instant::now();
        let rules = recipe.run.rules();
        let before = header.totals;
        let generation = header.generation + 1;
        let mut shards = Vec::new();
        if generation == 1 {
            let Some(harvest) = play(recipe, newest, 1, stop, || ()).1? else { return Ok(None) };
            shards.push(store::keep_rows(recipe, header, window, 1, harvest));
        }
        let oldest_shard = header.shards.first().filter(|id| id.depth == 0).map_or(0, |id| id.generation);
        header.generation = generation;
        header.learned_games = header.totals.games;
        header.learned_positions = header.totals.positions;

        let (taught, harvest) = play(recipe, newest, generation + 1, stop, || {
            let mut random = Stream::Learner { generation }.of(recipe.config().seed);
            let diet = if recipe.is_lesson(generation) { Diet::Newest } else { Diet::Window };
            let earlier_steps = recipe.inherited().steps;
            let learned =
                learn::learn(learner, window, diet, &recipe.config().learner, earlier_steps, &mut random, stop)
                    .map_err(|problem| TrainError::Diverged { generation, problem })?;
            header.totals.steps = learner.steps() - recipe.run.borrowed_steps();
            let checkpoint = store::checkpoint(recipe, learner, header)?;
            let arrays = learner.state();
            let standing =
                rate(recipe, &mut header.ratings, &checkpoint.bot, work(recipe, header.totals, generation), stop)?;
            // Their number follows from the newest shard, since the next is still being played.
            let played = window.newest().map_or(0, Rows::len);
            let endings =
                tables.as_ref().map(|tables| Endings { rules, tables }.beside(played, recipe.config(), generation));
            Ok::<_, TrainError>((learned, checkpoint, arrays, standing, endings))
        });
        let (learned, checkpoint, arrays, standing, endings) = taught?;
        let Some(mut harvest) = harvest?.filter(|_| !stop.load(Ordering::Relaxed)) else { return Ok(None) };

        let selfplay_s = (harvest.finished - started).as_secs_f32();
        let games = harvest.summary(recipe.run.rules());
        let sample_games = store::sample_games(&harvest, generation);
        if let Some(endings) = endings {
            harvest.rows = Rows::concat([&harvest.rows, &endings].into_iter());
        }
        shards.push(store::keep_rows(recipe, header, window, generation + 1, harvest));
        *newest = checkpoint;
        let held_out = match &recipe.tutor {
            Some(Tutor::Data(_, rows)) if recipe.is_lesson(generation) => losses_on(rows, rules, &newest.network),
            _ => None,
        };
        let learned = Learned { fresh: held_out.unwrap_or(learned.fresh), ..learned };
        let metrics = Metrics {
            generation,
            selfplay_s,
            is_lesson: recipe.is_lesson(generation),
            held_out_policy_loss: held_out.map(|losses| losses.policy),
            held_out_value_loss: held_out.map(|losses| losses.value),
            exam_error: exam.as_ref().map(|exam| exam.error(rules, &newest.network)),
            simulations_per_move: recipe.config().selfplay.simulations_after(recipe.schedule_after(generation)),
            ..metrics(games, learned, standing, [before, header.totals], started.elapsed().as_secs_f32())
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

/// What the rating games are a share of. A row of data costs the learner about as much as an evaluation does.
fn work(recipe: &Recipe, totals: Totals, generation: u32) -> u64 {
    let Some(Lessons { generations, source: Source::Data { rows, .. } }) = recipe.run.lessons() else {
        return totals.evaluations;
    };
    let epochs =
        f64::from(recipe.config().learner.epochs) * f64::from(generation.min(*generations)) / f64::from(*generations);
    totals.evaluations + (epochs * *rows as f64) as u64
}

fn beginning(recipe: &Recipe) -> Result<Restored, TrainError> {
    if let Some(restored) = recipe.run.borrowed_state()? {
        return Ok(restored);
    }
    let rules = recipe.run.rules();
    let config = recipe.config();
    let random = &mut Stream::Weights.of(config.seed);
    let weights = match recipe.run.parent()? {
        Some(bot) => bot.weights_for(&config.network, random),
        None => config.network.initial_weights(rules.board(), random),
    };
    let learner = Learner::new(rules, &config.network, weights)?;
    Ok(Restored { header: StateHeader::default(), learner, shards: Vec::new() })
}

/// Whatever a failed GPU gave is worthless, and so is any error that came of it.
fn unless_lost<T>(recipe: &Recipe, result: Result<T, TrainError>) -> Result<T, TrainError> {
    let lost =
        |problem| TrainError::Failed(format!("{problem}. Finished generations are kept, and the run can be resumed"));
    recipe.device.failure().map(lost).map_or(result, Err)
}

fn metrics(
    games: Summary,
    learned: Learned,
    standing: Standing,
    [before, after]: [Totals; 2],
    seconds: f32,
) -> Metrics {
    Metrics {
        game_length: games.game_length,
        draw_rate: games.draw_rate,
        first_mover_win_rate: games.first_mover_win_rate,
        policy_entropy: games.policy_entropy,
        distinct_openings: games.distinct_openings,
        calibration: games.calibration,
        policy_loss: learned.mean.policy,
        value_loss: learned.mean.value,
        fresh_policy_loss: learned.fresh.policy,
        fresh_value_loss: learned.fresh.value,
        learning_rate: learned.learning_rate,
        window: learned.window,
        learner_s: learned.seconds,
        rating_matches: standing.matches,
        elo: standing.elo,
        rating_s: standing.seconds,
        evaluations_per_s: (after.evaluations - before.evaluations) as f32 / seconds,
        positions_per_s: (after.positions - before.positions) as f32 / seconds,
        generation_s: seconds,
        ..Metrics::default()
    }
}
