//! Rows of self-play, for learners other than a run's own.

use std::ops::RangeInclusive;

use damzero_env::Rules;
use damzero_models::Rows;

use super::Run;
use super::files::bytes_if_present;
use super::layout::SHARDS;
use crate::TrainError;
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
}

impl Run {
    /// Loads all its stored rows of self-play.
    pub fn replay(&self) -> Result<Replay, TrainError> {
        let shards = self.played_generations().into_iter().map(|generation| self.rows_of(generation));
        Ok(Replay { rules: self.rules().clone(), rows: Rows::concat(&shards.collect::<Result<Vec<_>, _>>()?) })
    }

    /// Those of these `generations`, which are loaded one generation at a time. It must have kept some.
    pub fn rows_within(
        &self,
        generations: RangeInclusive<u32>,
    ) -> Result<impl Iterator<Item = Result<Rows, TrainError>>, TrainError> {
        let kept = self.played_generations();
        let wanted: Vec<u32> = kept.iter().copied().filter(|generation| generations.contains(generation)).collect();
        let problem = match kept.first().zip(kept.last()) {
            _ if !wanted.is_empty() => return Ok(wanted.into_iter().map(|generation| self.rows_of(generation))),
            Some((first, last)) => format!("of those generations: it has kept {first}-{last}"),
            None => "of self-play yet: let it train past any lessons".into(),
        };
        Err(TrainError::BadInput(format!("{} has no rows {problem}", self.path.display())))
    }

    fn played_generations(&self) -> Vec<u32> {
        self.list(SHARDS).into_iter().filter(|&generation| generation > self.lesson_count()).collect()
    }

    /// There are none if a live trainer has just deleted them.
    fn rows_of(&self, generation: u32) -> Result<Rows, TrainError> {
        let path = self.file(SHARDS, generation);
        let Some(bytes) = bytes_if_present(&path)? else { return Ok(Rows::default()) };
        let rows = shard::decode(&bytes, self.rules()).map_err(|problem| TrainError::bad_file(&path, problem))?;
        Ok(rows.of_generation(generation))
    }
}
