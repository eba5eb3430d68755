use std::fs;

use super::layout::{CHECKPOINTS, GAMES, SHARDS, STATES, Series};
use super::{RunWriter, StateHeader};
use crate::StorageConfig;
use crate::selfplay::opponent;

impl RunWriter {
    /// Deletes what is no longer needed after `header` was committed. The state before it stays usable, with its rows
    /// from `oldest_shard` on, so that the newest generation can be redone if its files are damaged.
    pub(super) fn trim(&self, storage: &StorageConfig, header: &StateHeader, oldest_shard: u32) {
        let newest = header.generation;
        self.delete_unless(STATES, |generation| generation + 1 >= newest);
        self.delete_unless(SHARDS, |generation| {
            generation >= oldest_shard || storage.keep_rows && generation > self.run.lesson_count()
        });
        // While the record of rated checkpoints cannot be read, any of them might be on it.
        let Ok(mut rated) = self.run.rated().map(|rated| rated.generations) else { return };
        rated.extend(header.ratings.generations());
        if self.run.config().selfplay.opponent == opponent::EARLIER {
            rated.extend(curve_generations(newest));
        }
        let keep = |generation| rated.contains(&generation) || is_routinely_kept(storage, generation, newest);
        self.delete_unless(CHECKPOINTS, keep);
        self.delete_unless(GAMES, keep);
    }

    fn delete_unless(&self, series: Series, keep: impl Fn(u32) -> bool) {
        for generation in
            self.run.list(series).into_iter().filter(|&generation| !keep(generation) && self.lock.check().is_ok())
        {
            // A file that will not go, as when a reader has it open on Windows, is tried again next time.
            let _ = fs::remove_file(self.run.file(series, generation));
        }
    }
}

fn is_on_curve(generation: u32) -> bool {
    matches!(generation.checked_shr(generation.trailing_zeros()), Some(1 | 3))
}

/// Those of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on up to `newest`, falling.
pub(crate) fn curve_generations(newest: u32) -> impl Iterator<Item = u32> {
    (1..=newest).rev().filter(|&generation| is_on_curve(generation))
}

fn is_routinely_kept(storage: &StorageConfig, generation: u32, newest: u32) -> bool {
    // 1, 5, 10, 50, 100...: each divides the next, so a wider spacing never needs a checkpoint that has gone.
    let spacings = (0..20).map(|step| 10u64.pow(step / 2) * if step % 2 == 0 { 1 } else { 5 });
    let spacing = spacings.into_iter().find(|spacing| u64::from(newest) / spacing <= storage.spaced_checkpoints.into());
    generation.saturating_add(storage.recent_checkpoints) > newest
        || storage.curve_checkpoints && is_on_curve(generation)
        || spacing.is_some_and(|spacing| u64::from(generation).is_multiple_of(spacing))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kept_set_is_bounded_and_never_regains_a_member() {
        let (storage, mut kept) = (StorageConfig::default(), Vec::new());
        for newest in 1..=2500 {
            kept.push(newest);
            kept.retain(|&generation| is_routinely_kept(&storage, generation, newest));
            assert!(kept.len() <= 48);
            assert_eq!(
                kept.len(),
                (1..=newest).filter(|&generation| is_routinely_kept(&storage, generation, newest)).count()
            );
        }
        assert_eq!((&kept[..2], &kept[kept.len() - 2..]), (&[100, 200][..], &[2499, 2500][..]));
    }
}
