//! What each generation changes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use damzero_env::endgame::Tables;
use damzero_models::Rows;

use super::checkpoint::Checkpoint;
use super::context::Context;
use crate::TrainError;
use crate::learner::{self, Learn, LearnerState};
use crate::rating::Exam;
use crate::replay::{Window, shard};
use crate::run::{Restored, ShardId, StateHeader};
use crate::seeds::Stream;
use crate::selfplay::Episodes;

pub(crate) struct State {
    pub(crate) header: StateHeader,
    pub(super) learner: Box<dyn Learn>,
    pub(super) window: Window,
    /// The newest. Self-play holds on to it while the learner makes the next.
    pub(crate) checkpoint: Arc<Checkpoint>,
    pub(super) tables: Option<Tables>,
    pub(super) exam: Option<Exam>,
}

impl State {
    /// The state that was stored, or else the one before the first generation.
    pub(crate) fn load(context: &Context, stored: Option<Restored>) -> Result<Self, TrainError> {
        let Restored { header, learner, shards } = stored.map_or_else(|| beginning(context), Ok)?;
        let checkpoint = Arc::new(context.unless_device_failed(Checkpoint::new(context, &learner, &header))?);
        let learner = learner::open(context.run.rules(), context.config(), &learner, &context.device)?;
        let mut state = Self { header, learner, window: Window::default(), checkpoint, tables: None, exam: None };
        for (id, rows) in state.header.shards.clone().into_iter().zip(shards) {
            state.add_to_window(context, id, rows);
        }
        Ok(state)
    }

    /// Builds the exam and the endgame tables, if they are wanted and missing. It gives up once `stop` is set.
    pub(super) fn prepare(&mut self, context: &Context, stop: &AtomicBool) {
        let (rules, config) = (context.run.rules(), context.config());
        if self.exam.is_none() && config.rating.exam {
            self.exam = Exam::set(rules, stop);
        }
        if self.tables.is_none()
            && let Some(pieces) = config.selfplay.taught_pieces(rules)
        {
            // The number of pieces is in range, so only a stop can fail this.
            self.tables = Tables::open(rules, pieces, None, stop, |_| {}).ok();
        }
    }

    /// The oldest shard in the window, or 0 while that is a parent's.
    pub(super) fn oldest_shard(&self) -> u32 {
        self.header.shards.first().filter(|id| id.depth == 0).map_or(0, |id| id.generation)
    }

    /// Adds the games of `generation` to the totals and the window, and returns their shard's file.
    pub(super) fn add_shard(&mut self, context: &Context, generation: u32, mut episodes: Episodes) -> Vec<u8> {
        let totals = &mut self.header.totals;
        episodes.rows.notes_mut().flatten().for_each(|note| note.game += totals.games);
        let file = shard::encode(&episodes.rows);
        totals.games += episodes.games.len() as u64;
        totals.positions += episodes.rows.len() as u64;
        totals.simulations += episodes.effort.simulations;
        totals.evaluations += episodes.effort.evaluations;
        let id = ShardId { generation, checksum: shard::checksum(&file), depth: 0 };
        self.add_to_window(context, id, episodes.rows);
        self.header.shards.push(id);
        self.header.shards.drain(..self.header.shards.len() - self.window.shard_count());
        file
    }

    fn add_to_window(&mut self, context: &Context, id: ShardId, rows: Rows) {
        let config = &context.config().learner;
        // A lesson needs only its own rows.
        let is_lesson = id.depth == 0 && context.is_lesson(id.generation);
        let positions = if is_lesson { 0 } else { context.inherited().positions + self.header.totals.positions };
        let wanted = (positions as f64 * f64::from(config.window_share)) as u64;
        self.window.push(rows.of_generation(id.generation), wanted, config.window_max.into());
    }
}

fn beginning(context: &Context) -> Result<Restored, TrainError> {
    if let Some(restored) = context.run.borrowed_state()? {
        return Ok(restored);
    }
    let (rules, config) = (context.run.rules(), context.config());
    let random = &mut Stream::Weights.of(config.seed);
    let weights = match context.run.parent()? {
        Some(bot) => bot.weights_for(&config.network, random),
        None => config.network.initial_weights(rules.board(), random),
    };
    Ok(Restored { header: StateHeader::default(), learner: LearnerState::of(weights), shards: Vec::new() })
}
