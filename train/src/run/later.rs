//! Telling what a later release has stored from damage, which recovery would set aside and write over.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use damzero_models::Bot;
use damzero_models::archive::{self, ArchiveError};

use super::files::read_if_present;
use super::layout::{CHECKPOINTS, METRICS, RATED, SHARDS, STATES};
use super::reader::Rated;
use super::sealed::{Sealed, is_sound};
use super::state::FORMAT;
use super::{Run, StateHeader};
use crate::replay::shard;
use crate::{Metrics, TrainError};

impl Run {
    /// Refuses the run if a file that training would replace is from a later release.
    pub(super) fn check_versions(&self) -> Result<(), TrainError> {
        check_lines::<Metrics>(&self.path.join(METRICS))?;
        check_lines::<Rated>(&self.path.join(RATED))?;
        let states = self.list(STATES);
        for path in states.iter().map(|&generation| self.file(STATES, generation)) {
            check_archive(&path, archive::read(&path).and_then(|bytes| FORMAT.decode::<StateHeader>(&bytes)))?;
        }
        let oldest = states.first().copied().unwrap_or(0);
        for generation in self.list(CHECKPOINTS).into_iter().filter(|&generation| generation >= oldest) {
            let path = self.file(CHECKPOINTS, generation);
            check_archive(&path, Bot::load(&path))?;
        }
        for path in self.list(SHARDS).into_iter().map(|generation| self.file(SHARDS, generation)) {
            let mut start = [0; shard::HEADER_BYTES];
            if File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok() {
                shard::check_version(&start).map_err(|problem| TrainError::bad_file(&path, problem))?;
            }
        }
        Ok(())
    }
}

/// A line that has a sound checksum and yet cannot be read is no accident.
pub(super) fn check_lines<T: Sealed>(path: &Path) -> Result<(), TrainError> {
    let text = read_if_present(path)?.unwrap_or_default();
    let mut sound = text.lines().filter(|line| is_sound(line));
    sound.try_for_each(|line| T::unseal(line).map(drop)).map_err(|problem| TrainError::bad_file(path, problem))
}

fn check_archive<T>(path: &Path, read: Result<T, ArchiveError>) -> Result<(), TrainError> {
    match read {
        Err(error @ (ArchiveError::Newer { .. } | ArchiveError::Invalid(_))) => Err(TrainError::bad_file(path, error)),
        _ => Ok(()),
    }
}
