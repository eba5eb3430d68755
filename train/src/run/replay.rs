//! Rows of self-play, for learners other than a run's own.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Rules;
use damzero_models::Rows;

use super::Run;
use super::files::bytes_if_present;
use super::layout::SHARDS;
use crate::TrainError;
use crate::dataset::TableWriter;
use crate::replay::{shard, take};

/// Rows of self-play, with the rules that they were played under.
#[derive(Clone, Debug)]
pub struct Replay {
    pub rules: Rules,
    pub rows: Rows,
}

impl Replay {
    /// Its rows and then the `other`'s, whose games get higher numbers unless they have them.
    #[must_use]
    pub fn joined(&self, other: &Self) -> Self {
        let last = self.rows.samples().filter_map(|row| Some(row.note?.game)).max().unwrap_or(0);
        let first = other.rows.samples().filter_map(|row| Some(row.note?.game)).min().unwrap_or(0);
        let mut rows = Rows::concat([&self.rows, &other.rows]);
        rows.notes_mut().skip(self.rows.len()).flatten().for_each(|note| note.game += (last + 1).saturating_sub(first));
        Self { rules: self.rules.clone(), rows }
    }

    /// For each stretch of rows from one generation: that generation, and the length and bytes of a shard.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut rows, mut bytes) = (self.rows.samples().peekable(), Vec::new());
        while let Some(generation) = rows.peek().map(|row| row.generation) {
            let file =
                shard::encode(&std::iter::from_fn(|| rows.next_if(|row| row.generation == generation)).collect());
            bytes.extend(generation.to_le_bytes());
            bytes.extend((file.len() as u64).to_le_bytes());
            bytes.extend(file);
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(mut bytes: &[u8], rules: Rules) -> Result<Self, TrainError> {
        let refuse = |problem: &str| TrainError::BadInput(format!("the replay {problem}"));
        let mut shards = Vec::new();
        while let Some(generation) = take(&mut bytes) {
            let length = take(&mut bytes).map(|length| u64::from_le_bytes(length) as usize);
            let file = length.and_then(|length| bytes.split_off(..length)).ok_or_else(|| refuse("is cut short"))?;
            let rows = shard::decode(file, &rules).map_err(|problem| refuse(&problem))?;
            shards.push(rows.of_generation(u32::from_le_bytes(generation)));
        }
        Ok(Self { rules, rows: Rows::concat(&shards) })
    }

    /// Writes its rows as a dataset in CSV.
    pub fn write_dataset(&self, out: impl Write) -> io::Result<()> {
        let mut table = TableWriter::new(&self.rules, out)?;
        self.rows.samples().try_for_each(|row| table.add(row))?;
        table.finish()
    }
}

impl Run {
    /// Loads all its stored rows of self-play.
    pub fn replay(&self) -> Result<Replay, TrainError> {
        let shards = self.stored_shards(0..=u32::MAX).collect::<Result<Vec<_>, _>>()?;
        Ok(Replay { rules: self.rules().clone(), rows: Rows::concat(&shards) })
    }

    /// Writes those of these `generations` as a dataset in CSV. Returns their number, or `None` if `stop` was set.
    pub fn write_dataset(
        &self,
        generations: RangeInclusive<u32>,
        out: impl Write,
        stop: &AtomicBool,
    ) -> Result<Option<u64>, TrainError> {
        let failed = |error: io::Error| TrainError::Failed(format!("cannot write the dataset: {error}"));
        let mut table = TableWriter::new(self.rules(), out).map_err(failed)?;
        let mut count = 0;
        for rows in self.stored_shards(generations) {
            let rows = rows?;
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            rows.samples().try_for_each(|row| table.add(row)).map_err(failed)?;
            count += rows.len() as u64;
        }
        if count == 0 {
            let kept = self.played_generations();
            let problem = match kept.first().zip(kept.last()) {
                Some((first, last)) => format!("of those generations: it has kept {first}-{last}"),
                None => "of self-play yet: let it train past any lessons".into(),
            };
            return Err(TrainError::BadInput(format!("{} has no rows {problem}", self.path.display())));
        }
        table.finish().map(|()| Some(count)).map_err(failed)
    }

    fn played_generations(&self) -> Vec<u32> {
        self.list(SHARDS).into_iter().filter(|&generation| generation > self.lesson_count()).collect()
    }

    fn stored_shards(&self, generations: RangeInclusive<u32>) -> impl Iterator<Item = Result<Rows, TrainError>> {
        let read = |generation| {
            let path = self.file(SHARDS, generation);
            let Some(bytes) = bytes_if_present(&path)? else { return Ok(None) };
            let rows = shard::decode(&bytes, self.rules()).map_err(|problem| TrainError::bad_file(&path, problem))?;
            Ok(Some(rows.of_generation(generation)))
        };
        let wanted = self.played_generations().into_iter().filter(move |generation| generations.contains(generation));
        wanted.map(read).filter_map(Result::transpose)
    }
}
