//! One generation, as a pure function of the config and the state before it.
//!
//! While the learner makes checkpoint `g` from the rows up to `g`, self-play makes rows `g + 1` with checkpoint
//! `g - 1`. So both run at once, and the cores are busy for as long as either has work for them.

mod actor;
mod checkpoint;
mod context;
pub(crate) mod learn;
mod rate;
mod state;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use damzero_models::Rows;
use damzero_search::Evaluator;

use self::actor::play_beside;
use self::checkpoint::Checkpoint;
pub(crate) use self::context::Context;
use self::learn::{Sampling, learn};
pub(crate) use self::state::State;
use crate::learner::LearnerState;
use crate::lessons::Supervision;
use crate::loss::Losses;
use crate::run::Commit;
use crate::seeds::Stream;
use crate::selfplay::Episodes;
use crate::{Metrics, Totals, TrainError, endings};

/// Runs the next generation on the current thread pool. If it is stopped or fails, the state is left half-changed.
/// The run's total times are left for the caller to add.
pub(crate) fn advance(state: &mut State, context: &Context, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
    state.prepare(context, stop);
    if stop.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let generation = Generation {
        number: state.header.generation + 1,
        started: Instant::now(),
        totals_before: state.header.totals,
        state,
        context,
        stop,
        learner_state: LearnerState::default(),
        endings: None,
        shards: Vec::new(),
        metrics: Metrics::default(),
    };
    context.unless_device_failed(generation.run())
}

/// A generation under way, with what its stages have made so far.
struct Generation<'a> {
    number: u32,
    started: Instant,
    totals_before: Totals,
    state: &'a mut State,
    context: &'a Context,
    stop: &'a AtomicBool,
    learner_state: LearnerState,
    /// Rows from the endgame tables, which join those of self-play.
    endings: Option<Rows>,
    /// The files of the new shards, by generation.
    shards: Vec<(u32, Vec<u8>)>,
    metrics: Metrics,
}

impl Generation<'_> {
    fn run(mut self) -> Result<Option<Commit>, TrainError> {
        let (context, player, stop) = (self.context, self.state.checkpoint.clone(), self.stop);
        if self.number == 1 {
            // The learner has no rows yet.
            let Some(episodes) = play_beside(context, &player, 1, stop, || Ok(()))? else { return Ok(None) };
            self.store(1, episodes);
        }
        let oldest_shard = self.state.oldest_shard();

        let Some(episodes) = play_beside(context, &player, self.number + 1, stop, || self.train())? else {
            return Ok(None);
        };
        let sample_games = episodes.sample_games(self.number);
        self.describe(&episodes);
        self.store(self.number + 1, episodes);
        self.check_progress()?;
        self.evaluate()?;
        Ok(Some(self.commit(oldest_shard, sample_games)))
    }

    /// The stages that run beside self-play.
    fn train(&mut self) -> Result<(), TrainError> {
        let previous = self.state.checkpoint.clone();
        self.learn()?;
        self.make_checkpoint()?;
        self.rate(&previous)?;
        self.draw_endings();
        Ok(())
    }

    fn learn(&mut self) -> Result<(), TrainError> {
        let (context, generation) = (self.context, self.number);
        let State { learner, window, .. } = self.state;
        let config = context.config();
        let sampling = if context.is_lesson(generation) { Sampling::Newest } else { Sampling::Window };
        let random = &mut Stream::Learner { generation }.of(config.seed);
        let earlier_steps = context.inherited().steps;
        self.metrics = learn(learner.as_mut(), window, sampling, &config.learner, earlier_steps, random, self.stop)
            .map_err(|problem| TrainError::Diverged { generation, problem: problem.to_string() })?;
        Ok(())
    }

    fn make_checkpoint(&mut self) -> Result<(), TrainError> {
        let State { header, learner, checkpoint, .. } = self.state;
        header.generation = self.number;
        header.learned_games = header.totals.games;
        header.learned_positions = header.totals.positions;
        header.totals.steps = learner.steps() - self.context.run.borrowed_steps();
        self.learner_state = learner.state()?;
        *checkpoint = Arc::new(Checkpoint::new(self.context, &self.learner_state, header)?);
        Ok(())
    }

    fn rate(&mut self, previous: &Checkpoint) -> Result<(), TrainError> {
        let State { header, checkpoint, .. } = self.state;
        rate::play_round_if_due(self.context, header, [&previous.bot, &checkpoint.bot], &mut self.metrics, self.stop)
    }

    /// Their number follows from the newest shard, since the next is still being played.
    fn draw_endings(&mut self) {
        let Some(tables) = &self.state.tables else { return };
        let played = self.state.window.newest().map_or(0, Rows::len);
        self.endings =
            Some(endings::beside(self.context.run.rules(), tables, played, self.context.config(), self.number));
    }

    fn describe(&mut self, episodes: &Episodes) {
        let earlier = self.context.schedule_after(self.number);
        self.metrics.simulations_per_move = self.context.config().selfplay.simulations_after(earlier);
        self.metrics.selfplay_s = (episodes.finished - self.started).as_secs_f32();
        episodes.describe(self.context.run.rules(), self.state.tables.as_ref(), &mut self.metrics);
    }

    fn store(&mut self, generation: u32, mut episodes: Episodes) {
        if let Some(endings) = self.endings.take() {
            episodes.rows = Rows::concat([&episodes.rows, &endings]);
        }
        self.shards.push((generation, self.state.add_shard(self.context, generation, episodes)));
    }

    /// A run that gets nothing from its games would never learn, and might never use up its budget.
    fn check_progress(&self) -> Result<(), TrainError> {
        let Totals { positions, evaluations, games, .. } = self.state.header.totals;
        if !self.context.is_lesson(self.number) && (positions == 0 || evaluations == 0) {
            return Err(TrainError::Failed(format!(
                "{games} games of self-play gave no position to learn from: start a new run with other \
                 selfplay.starts, or a higher selfplay.tactical_share"
            )));
        }
        Ok(())
    }

    /// Tests the new checkpoint on rows that it has not learned from.
    fn evaluate(&mut self) -> Result<(), TrainError> {
        let State { checkpoint, exam, .. } = &*self.state;
        self.metrics.exam_error = exam.as_ref().map(|exam| exam.error(&checkpoint.network));
        if let Some(Supervision::Data(_, held_out)) = self.context.supervision_of(self.number)
            && !held_out.is_empty()
        {
            let samples: Vec<_> = held_out.samples().collect();
            let losses = Losses::of(checkpoint.network.clone(), self.context.run.rules(), &samples);
            self.metrics.held_out_policy_loss = Some(losses.policy);
            self.metrics.held_out_value_loss = Some(losses.value);
            self.metrics.fresh_policy_loss = losses.policy;
            self.metrics.fresh_value_loss = losses.value;
        }
        checkpoint.network.failure().map_or(Ok(()), |problem| Err(TrainError::Failed(problem)))
    }

    /// The bytes of the generation's files, which the run's writer stores during the next one.
    fn commit(self, oldest_shard: u32, sample_games: String) -> Commit {
        let (before, after) = (self.totals_before, self.state.header.totals);
        let seconds = self.started.elapsed().as_secs_f32();
        let metrics = Metrics {
            generation: self.number,
            is_lesson: self.context.is_lesson(self.number),
            evaluations_per_s: (after.evaluations - before.evaluations) as f32 / seconds,
            positions_per_s: (after.positions - before.positions) as f32 / seconds,
            generation_s: seconds,
            ..self.metrics
        };
        Commit {
            header: self.state.header.clone(),
            learner: self.learner_state,
            checkpoint: self.state.checkpoint.bot.to_bytes(),
            shards: self.shards,
            oldest_shard,
            sample_games,
            metrics,
        }
    }
}
