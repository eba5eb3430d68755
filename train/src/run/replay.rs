//! Rows of self-play, for learners other than a run's own.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Rules;
use damzero_models::Sample;

use super::Run;
use super::files::bytes_if_present;
use super::layout::SHARDS;
use crate::TrainError;
use crate::dataset::TableWriter;
use crate::replay::{Shard, shard, take};

/// Rows of self-play, oldest first and in game order.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// Each with its generation.
    shards: Vec<(u32, Shard)>,
    /// The rows of all shards up to and including each.
    ends: Vec<usize>,
}

impl Replay {
    pub(crate) fn of(shards: Vec<(u32, Shard)>) -> Self {
        let running_total = |total: &mut usize, (_, shard): &(u32, Shard)| {
            *total += shard.rows.len();
            Some(*total)
        };
        Self { ends: shards.iter().scan(0, running_total).collect(), shards }
    }

    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row, and the generation whose self-play made it.
    pub fn get(&self, row: usize) -> Option<(u32, Sample<'_>)> {
        let place = self.ends.partition_point(|&end| end <= row);
        let (generation, Shard { rows, .. }) = self.shards.get(place)?;
        Some((*generation, rows.sample(rows.len() - (self.ends[place] - row))))
    }

    /// The rows of all `parts`, in order. Games are numbered anew where their numbers would not rise.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut shards: Vec<_> = parts.into_iter().flat_map(|part| part.shards.iter().cloned()).collect();
        let mut last = 0;
        for game in shards.iter_mut().flat_map(|(_, shard)| &mut shard.games) {
            game.number = game.number.max(last + 1);
            last = game.number;
        }
        Self::of(shards)
    }

    /// Each shard's generation, length and file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (generation, Shard { rows, games }) in &self.shards {
            let file = shard::encode(rows, games);
            bytes.extend(generation.to_le_bytes());
            bytes.extend((file.len() as u64).to_le_bytes());
            bytes.extend(file);
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(mut bytes: &[u8], rules: &Rules) -> Result<Self, TrainError> {
        let refuse = |problem: &str| TrainError::BadInput(format!("the replay {problem}"));
        let mut shards = Vec::new();
        while let Some(generation) = take(&mut bytes) {
            let length = take(&mut bytes).map(|length| u64::from_le_bytes(length) as usize);
            let file = length.and_then(|length| bytes.split_off(..length)).ok_or_else(|| refuse("is cut short"))?;
            let shard = shard::decode(file, rules).map_err(|problem| refuse(&problem))?;
            shards.push((u32::from_le_bytes(generation), shard));
        }
        Ok(Self::of(shards))
    }

    /// Writes its rows, which are of these `rules`, as a dataset in CSV.
    pub fn write_dataset(&self, rules: &Rules, out: impl Write) -> io::Result<()> {
        let mut table = TableWriter::new(rules, out)?;
        self.shards.iter().try_for_each(|(generation, shard)| table.add(*generation, shard))?;
        table.finish()
    }

    #[cfg(test)]
    pub(crate) fn shards(&self) -> &[(u32, Shard)] {
        &self.shards
    }
}

impl Run {
    /// Loads all its stored rows of self-play.
    pub fn replay(&self) -> Result<Replay, TrainError> {
        self.stored_shards().collect::<Result<_, _>>().map(Replay::of)
    }

    /// Writes those rows as a dataset in CSV, a generation at a time. Returns their number, or `None` if `stop` was set.
    pub fn write_dataset(&self, out: impl Write, stop: &AtomicBool) -> Result<Option<u64>, TrainError> {
        let failed = |error: io::Error| TrainError::Failed(format!("cannot write the dataset: {error}"));
        let mut table = TableWriter::new(self.rules(), out).map_err(failed)?;
        let mut rows = 0;
        for stored in self.stored_shards() {
            let (generation, shard) = stored?;
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            table.add(generation, &shard).map_err(failed)?;
            rows += shard.rows.len() as u64;
        }
        if rows == 0 {
            let run = self.path.display();
            return Err(TrainError::BadInput(format!(
                "{run} has no rows of self-play yet: let it train past any lessons"
            )));
        }
        table.finish().map(|()| Some(rows)).map_err(failed)
    }

    fn stored_shards(&self) -> impl Iterator<Item = Result<(u32, Shard), TrainError>> {
        let read = |generation| {
            let path = self.file(SHARDS, generation);
            let Some(bytes) = bytes_if_present(&path)? else { return Ok(None) };
            let shard = shard::decode(&bytes, self.rules()).map_err(|problem| TrainError::bad_file(&path, problem))?;
            Ok(Some((generation, shard)))
        };
        let played = self.list(SHARDS).into_iter().filter(|&generation| generation > self.lesson_count());
        played.map(read).filter_map(Result::transpose)
    }
}
