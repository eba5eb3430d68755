//! What a branch keeps of its parent: `parent/`, which is that run cut down to one generation.

use std::path::Path;

use super::files::{copy_if_present, read_if_present, write_file};
use super::layout::{CHECKPOINTS, MANIFEST, METRICS, PARENT_RUN, STATES};
use super::reader::lines_up_to;
use super::{Restored, Run, ShardId, StateHeader};
use crate::TrainError;

impl Run {
    /// Its record of the run that it branched from.
    pub fn ancestor(&self) -> Option<Self> {
        Self::open(self.path.join(PARENT_RUN)).ok()
    }

    /// Copies one generation into the run at `branch`. Returns the steps of its optimiser, if its state is still there.
    pub(super) fn copy_into(&self, branch: &Path, generation: u32) -> Result<Option<u64>, TrainError> {
        let folder = branch.join(PARENT_RUN);
        let mut files = vec![self.file(CHECKPOINTS, generation)];
        if let Ok((header, _)) = self.read_state(generation) {
            files.extend(header.shards.iter().map(|&id| self.shard_path(id)).chain([self.file(STATES, generation)]));
        }
        let copies = [&self.config().selfplay.starts, &self.config().selfplay.opponent];
        files.extend(copies.map(|name| self.path.join(name)).into_iter().filter(|copy| copy.is_file()));
        for file in files {
            copy_if_present(&file, &folder.join(file.strip_prefix(&self.path).unwrap_or(&file)))?;
        }
        self.copy_history(&folder, generation)?;
        Ok(Self::open(&folder)?.restore(generation).ok().map(|restored| restored.learner.steps))
    }

    fn copy_history(&self, folder: &Path, generation: u32) -> Result<(), TrainError> {
        copy_if_present(&self.path.join(MANIFEST), &folder.join(MANIFEST))?;
        let metrics = read_if_present(&self.path.join(METRICS))?.unwrap_or_default();
        write_file(&folder.join(METRICS), lines_up_to(generation, &metrics).concat().as_bytes())?;
        self.ancestor().map_or(Ok(()), |older| older.copy_history(&folder.join(PARENT_RUN), u32::MAX))
    }

    /// The state before the first generation, if this run takes over its parent's optimiser and window.
    pub(crate) fn borrowed_state(&self) -> Result<Option<Restored>, TrainError> {
        if self.heritage().is_none_or(|parent| parent.optimiser_steps.is_none()) {
            return Ok(None);
        }
        let parent = Self::open(self.path.join(PARENT_RUN))?;
        let restored = parent.restore(parent.list(STATES).last().copied().unwrap_or(0))?;
        let shards = restored.header.shards.iter().map(|&id| ShardId { depth: id.depth + 1, ..id }).collect();
        Ok(Some(Restored { header: StateHeader { shards, ..StateHeader::default() }, ..restored }))
    }
}
