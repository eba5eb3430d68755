//! All that training needs to go on after a generation. Writing this file is what commits the generation.

use std::fs;
use std::path::PathBuf;

use damzero_models::archive::{self, ArchiveError, Format};
use damzero_models::{Bot, Rows, Weights};
use serde::{Deserialize, Serialize};

use super::Run;
use super::layout::{PARENT, PARENT_RUN, SHARDS, STATES};
use crate::learner::LearnerState;
use crate::rating::Ledger;
use crate::replay::shard;
use crate::{Totals, TrainError, migrate};

pub(super) const FORMAT: Format = Format { name: "training state", version: 4, half_precision: false };

/// A replay shard, named so that a file from another run cannot pass for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ShardId {
    pub(crate) generation: u32,
    pub(crate) checksum: u32,
    /// 1 for a shard of the run that this one branched from, 2 for one of that run's parent, and so on.
    #[serde(default, skip_serializing_if = "is_own")]
    pub(crate) depth: u32,
}

fn is_own(depth: &u32) -> bool {
    *depth == 0
}

/// The state apart from the learner's arrays and the rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StateHeader {
    pub(crate) generation: u32,
    pub(crate) totals: Totals,
    /// The games and positions that the checkpoint has learned from; the totals are a generation ahead.
    pub(crate) learned_games: u64,
    pub(crate) learned_positions: u64,
    /// The window of the next generation, oldest first.
    pub(crate) shards: Vec<ShardId>,
    pub(crate) ratings: Ledger,
    /// Only in the file: the learner's [`scalars`](LearnerState::scalars).
    #[serde(default)]
    pub(super) optimiser: serde_json::Map<String, serde_json::Value>,
}

pub(crate) struct Restored {
    pub(crate) header: StateHeader,
    pub(crate) learner: LearnerState,
    pub(crate) shards: Vec<Rows>,
}

pub(super) fn encode(header: &StateHeader, learner: &LearnerState) -> Vec<u8> {
    let mut arrays = Weights::new();
    for (prefix, part) in
        [("weights", &learner.weights), ("average", &learner.average), ("optimiser", &learner.optimiser)]
    {
        arrays.extend(part.iter().map(|(name, array)| (format!("{prefix}/{name}"), array.clone())));
    }
    FORMAT.encode(&StateHeader { optimiser: learner.scalars.clone(), ..header.clone() }, &arrays)
}

impl Run {
    pub(super) fn read_state(&self, generation: u32) -> Result<(StateHeader, Weights), TrainError> {
        let path = self.file(STATES, generation);
        let decoded = archive::read(&path).and_then(|bytes| FORMAT.decode::<StateHeader>(&bytes));
        let (header, arrays, _) = decoded.map_err(|error| match error {
            ArchiveError::Damaged => TrainError::bad_file(&path, "is damaged: its checksum does not match"),
            _ => TrainError::bad_file(&path, error),
        })?;
        if header.generation != generation {
            return Err(TrainError::bad_file(&path, format!("holds generation {}", header.generation)));
        }
        Ok((header, arrays))
    }

    pub(super) fn restore(&self, generation: u32) -> Result<Restored, TrainError> {
        let path = self.file(STATES, generation);
        let (mut header, mut arrays) = self.read_state(generation)?;
        let steps = self.borrowed_steps() + header.totals.steps;
        let mut scalars = std::mem::take(&mut header.optimiser);
        migrate::training_state(&mut arrays, &mut scalars, steps);
        let [weights, average, optimiser] = ["weights/", "average/", "optimiser/"].map(|prefix| {
            let part = arrays.extract_if(.., |name, _| name.starts_with(prefix));
            part.map(|(name, array)| (name[prefix.len()..].to_owned(), array)).collect()
        });
        let learner = LearnerState { weights, average, optimiser, scalars, steps };
        learner
            .check(&self.config().network, self.rules().board())
            .map_err(|problem| TrainError::bad_file(&path, format!("does not fit the run: {problem}")))?;
        let shards = header.shards.iter().map(|&id| self.shard(id)).collect::<Result<_, _>>()?;
        Ok(Restored { header, learner, shards })
    }

    pub(super) fn shard_path(&self, id: ShardId) -> PathBuf {
        SHARDS.file_in(&(0..id.depth).fold(self.path.clone(), |run, _| run.join(PARENT_RUN)), id.generation)
    }

    fn shard(&self, id: ShardId) -> Result<Rows, TrainError> {
        let path = self.shard_path(id);
        let bytes = fs::read(&path).map_err(|error| TrainError::bad_file(&path, format!("cannot be read: {error}")))?;
        let rows = shard::decode(&bytes, self.rules()).map_err(|problem| TrainError::bad_file(&path, problem))?;
        if shard::checksum(&bytes) != id.checksum {
            return Err(TrainError::bad_file(&path, "is not the file that this run wrote"));
        }
        Ok(rows)
    }

    pub fn parent(&self) -> Result<Option<Bot>, TrainError> {
        let path = self.path.join(PARENT);
        let load = |_| Bot::load(&path).map_err(|error| TrainError::bad_file(&path, error));
        self.manifest.parent.as_ref().map(load).transpose()
    }
}
