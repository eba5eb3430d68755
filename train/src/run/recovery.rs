//! Bringing a run back to its newest sound state, after a kill or damage.

use std::fs;

use damzero_arena::shell;
use damzero_models::Bot;

use super::files::{read_if_present, remove_partial_files, write_file};
use super::layout::{CHECKPOINTS, CONFIG_COPY, GAMES, MANIFEST, METRICS, PARENT, RULES_COPY, SHARDS, STATES};
use super::reader::lines_up_to;
use super::{Restored, RunWriter};
use crate::TrainError;

impl RunWriter {
    /// Finds the newest sound state, if there has been one, and brings the directory back to that moment.
    pub(crate) fn recover(&self, notices: &mut Vec<String>) -> Result<Option<Restored>, TrainError> {
        let run = &self.run;
        let mut faults = Vec::new();
        let mut restored = None;
        for generation in run.list(STATES).into_iter().rev() {
            match run.restore(generation) {
                Ok(sound) => {
                    restored = Some(sound);
                    break;
                }
                Err(TrainError::BadFile { path, problem }) => faults.push((path, problem)),
                Err(error) => return Err(error),
            }
        }
        faults.dedup();
        let generation = restored.as_ref().map_or(0, |sound| sound.header.generation);
        if restored.is_none() && run.generations().last().is_some_and(|&newest| newest > 1) {
            let (path, problem) = faults.pop().unwrap_or((run.path.join(STATES.folder), "holds no state".into()));
            let remedy = format!(
                "restore it, or go on from the weights: damzero train --from {} --out NEW",
                shell::quote(&run.path)
            );
            return Err(TrainError::bad_file(
                &path,
                format!("{problem}. No sound state is left to resume from: {remedy}"),
            ));
        }
        // A checkpoint without its state can mean a kill or a lost file, so the notice names both.
        let unwritten = run.file(STATES, generation + 1);
        if faults.is_empty() && run.file(CHECKPOINTS, generation + 1).exists() {
            notices.push(format!("{} is missing or was not finished. Redoing that generation", unwritten.display()));
        }
        for (path, problem) in faults {
            notices.push(format!("{} {problem}. Going back to generation {generation}", path.display()));
            self.run.set_aside(&path)?;
        }
        let mut abandoned = run.list(STATES).into_iter().filter(|&later| later > generation);
        abandoned.try_for_each(|later| self.run.set_aside(&run.file(STATES, later)))?;
        self.rewind_metrics(generation, notices)?;
        self.write_copies(notices)?;
        for series in [CHECKPOINTS, STATES, SHARDS, GAMES] {
            let folder = run.path.join(series.folder);
            fs::create_dir_all(&folder).map_err(TrainError::io("create", &folder))?;
            remove_partial_files(&folder, |name| name.ends_with(series.extension));
        }
        remove_partial_files(&run.path, |name| [MANIFEST, METRICS, PARENT, CONFIG_COPY, RULES_COPY].contains(&name));
        Ok(restored)
    }

    /// Makes the newest checkpoint again if it is not what its state says.
    pub(crate) fn mend_checkpoint(&self, bot: &Bot, notices: &mut Vec<String>) -> Result<(), TrainError> {
        let generation = bot.origin().generation;
        let path = self.run.file(CHECKPOINTS, generation);
        if generation == 0 || self.run.checkpoint(generation).is_ok_and(|stored| stored.weights() == bot.weights()) {
            return Ok(());
        }
        notices.push(format!("{} is damaged or missing. Making it again from the training state", path.display()));
        self.run.set_aside(&path)?;
        write_file(&path, &bot.to_bytes())
    }

    /// Drops the lines of generations that were not committed.
    fn rewind_metrics(&self, generation: u32, notices: &mut Vec<String>) -> Result<(), TrainError> {
        let path = self.run.path.join(METRICS);
        let old = read_if_present(&path)?.unwrap_or_default();
        let kept = lines_up_to(generation, &old);
        if kept.len() < generation as usize {
            let (lost, path) = (generation as usize - kept.len(), path.display());
            notices.push(format!(
                "{path} lacks {lost} of its {generation} lines, or they are damaged. Training is not affected"
            ));
        }
        let new = kept.concat();
        if !old.starts_with(&new) || kept.len() < generation as usize && old != new {
            self.run.set_aside(&path)?;
        }
        if old == new { Ok(()) } else { write_file(&path, new.as_bytes()) }
    }
}
