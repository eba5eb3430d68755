//! The first generations of a run that learns from data or from a teacher. Each makes one pass over its own rows.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use damzero_models::{Architecture, Bot, Device, Network, NetworkKind, Rows};
use rand::seq::SliceRandom;

use crate::dataset::{self, BLOCK_ROWS, DataFile};
use crate::job::Plan;
use crate::run::{Lessons, Source};
use crate::seeds::Stream;
use crate::{Config, RootSearch, Run, SelfPlayConfig, TrainError};

/// A lesson has at most this many steps, which bounds the memory and what a kill can lose.
const STEPS_PER_LESSON: u64 = 128;
const MOST_ROWS_PER_LESSON: u64 = 1 << 19;
/// Few rows are still spread over this many, so that they give a curve.
const FEWEST_LESSONS: u64 = 8;
/// The held-out losses come from at most this many blocks.
const HELD_OUT_BLOCKS: usize = 32;
/// A teacher's search is only there to reach the positions that a search meets, so it is short.
const TEACHER_SIMULATIONS: u32 = 3;
/// A network that is only resized gets this many times fewer rows.
const RESIZE_SAVING: u64 = 8;
/// About so many rows come from one game, for each square of the board: as a teacher plays it, and in self-play.
const TAUGHT_ROWS_PER_SQUARE: u64 = 6;
const PLAYED_ROWS_PER_SQUARE: u64 = 1;

fn lesson_count(rows: u64, config: &Config) -> u64 {
    let most = (STEPS_PER_LESSON * u64::from(config.learner.batch_size)).clamp(BLOCK_ROWS as u64, MOST_ROWS_PER_LESSON);
    rows.div_ceil(most).clamp(FEWEST_LESSONS, (u32::MAX / 2).into())
}

fn over_all_epochs(count: u64, config: &Config) -> u64 {
    (count as f64 * f64::from(config.learner.epochs)).ceil() as u64
}

/// Whether the pupil is the teacher's sparse network at another width, and so starts as a near copy of it.
pub(crate) fn is_resized(teacher: &Bot, pupil: &Architecture) -> bool {
    let mut resized = teacher.architecture().clone();
    resized.width = pupil.width;
    resized.kind == NetworkKind::Sparse && pupil.extends(&resized)
}

pub(crate) fn from_teacher(teacher: &Bot, config: &Config) -> Lessons {
    let saving = if is_resized(teacher, &config.network) { RESIZE_SAVING } else { 1 };
    let rows = over_all_epochs(teacher.origin().experience.positions, config) / saving;
    let generations = lesson_count(rows, config);
    let rows_per_game = TAUGHT_ROWS_PER_SQUARE * teacher.rules().board().square_count() as u64;
    let games = rows.div_ceil(generations * rows_per_game).clamp(1, 100_000) as u32;
    Lessons { generations: generations as u32, source: Source::Teacher { games } }
}

/// Copies the user's `file` to the run's `copy`. There is no result if `stop` was set.
pub(crate) fn from_data(
    file: &Path,
    copy: &Path,
    Plan { job, config, data, .. }: &Plan<'_>,
    stop: &AtomicBool,
    notices: &mut Vec<String>,
) -> Result<Option<Lessons>, TrainError> {
    let Some(contents) = dataset::import([file, copy], &job.rules, config.learner.held_out, stop, notices)? else {
        return Ok(None);
    };
    let [rows, held_out_rows] = contents.rows;
    if held_out_rows == 0 && config.learner.held_out > 0.0 {
        notices.push(format!("{} has too few games to hold one out, so there is no held-out loss", file.display()));
    }
    let blocks = over_all_epochs(contents.training_blocks, config);
    let generations = lesson_count(blocks * BLOCK_ROWS as u64, config).min(blocks) as u32;
    let mut games = rows / (PLAYED_ROWS_PER_SQUARE * job.rules.board().square_count() as u64);
    let is_used_up = |&earlier: &u32| {
        games = games.saturating_sub(config.selfplay.games_after(earlier).into());
        games == 0
    };
    let head_start = (0..u32::MAX / 4).find(is_used_up).unwrap_or(0);
    let (file, blocks) = (data.unwrap_or_default(), contents.checksum);
    Ok(Some(Lessons { generations, source: Source::Data { file, blocks, rows, held_out_rows, head_start } }))
}

pub(crate) enum Supervision {
    /// With the settings of its games.
    Teacher(Network, Box<Config>),
    /// With the rows that are held out.
    Data(DataFile, Rows),
}

impl Supervision {
    pub(crate) fn of(run: &Run, device: &Device) -> Result<Option<Self>, TrainError> {
        if let Some(data) = DataFile::of(run)? {
            let blocks = data.blocks(true);
            let spread: Vec<_> =
                blocks.iter().copied().step_by(blocks.len().div_ceil(HELD_OUT_BLOCKS).max(1)).collect();
            let held_out = data.read(&spread)?;
            return Ok(Some(Self::Data(data, held_out)));
        }
        let (Some(Lessons { source: Source::Teacher { games }, .. }), Some(teacher)) = (run.lessons(), run.parent()?)
        else {
            return Ok(None);
        };
        let network = teacher.network_on(device)?;
        let mut config = run.config().clone();
        // Its games go on into the endings, since the pupil must copy those too.
        let selfplay = SelfPlayConfig { search: RootSearch::Gumbel, endgame_pieces: 0, ..config.selfplay };
        config.selfplay = selfplay.fixed(*games, TEACHER_SIMULATIONS);
        config.storage.sample_games = 0;
        Ok(Some(Self::Teacher(network, Box::new(config))))
    }
}

/// The rows of one lesson: its part of the epochs, each of which has all blocks in an order of its own.
pub(crate) fn rows_of_data(data: &DataFile, run: &Run, generation: u32) -> Result<Rows, TrainError> {
    let blocks = data.blocks(false);
    let count = blocks.len() as u64;
    let total = u128::from(over_all_epochs(count, run.config()));
    let [start, end] =
        [generation - 1, generation].map(|done| (total * u128::from(done) / u128::from(run.lesson_count())) as u64);
    let mut chosen = Vec::new();
    for epoch in start / count..end.div_ceil(count) {
        let mut order = blocks.clone();
        order.shuffle(&mut Stream::Data { epoch }.of(run.config().seed));
        let [from, to] = [start, end].map(|place| place.saturating_sub(epoch * count).min(count) as usize);
        chosen.extend(&order[from..to]);
    }
    data.read(&chosen)
}
