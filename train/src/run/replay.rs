//! A run's rows, for learners other than its own.

use std::fs;
use std::io::ErrorKind;

use damzero_models::{Rows, Sample};

use super::Run;
use super::layout::SHARDS;
use crate::TrainError;
use crate::replay::shard;

/// The rows that a run keeps, oldest first and in game order.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// Each with its generation.
    shards: Vec<(u32, Rows)>,
    /// The rows of all shards up to and including each.
    ends: Vec<usize>,
}

impl Replay {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row, and the generation whose self-play made it.
    pub fn get(&self, row: usize) -> Option<(u32, Sample<'_>)> {
        let place = self.ends.partition_point(|&end| end <= row);
        let (generation, shard) = self.shards.get(place)?;
        Some((*generation, shard.sample(shard.len() - (self.ends[place] - row))))
    }
}

impl Run {
    /// Loads all its stored rows.
    ///
    /// # Errors
    /// If a file of them is damaged or cannot be read.
    pub fn replay(&self) -> Result<Replay, TrainError> {
        let mut replay = Replay::default();
        for generation in self.list(SHARDS) {
            let path = self.file(SHARDS, generation);
            let bytes = match fs::read(&path) {
                // On a live run, retention may have removed it meanwhile.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.map_err(TrainError::io("read", &path))?,
            };
            let rows = shard::decode(&bytes, self.rules()).map_err(|problem| TrainError::bad_file(&path, problem))?;
            replay.ends.push(replay.len() + rows.len());
            replay.shards.push((generation, rows));
        }
        Ok(replay)
    }
}
