//! The newest rows, from which the learner draws.

use std::collections::VecDeque;

use damzero_env::Random;
use damzero_models::{Rows, Sample};
use rand::RngExt;
use rand::seq::SliceRandom;

/// The newest rows, as whole shards of which the oldest may count only in part.
#[derive(Default)]
pub(crate) struct Window {
    shards: VecDeque<Rows>,
    /// The rows of all shards up to and including each.
    ends: Vec<u64>,
    len: u64,
}

impl Window {
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn shard_count(&self) -> usize {
        self.shards.len()
    }

    pub(crate) fn newest(&self) -> Option<&Rows> {
        self.shards.back()
    }

    /// Adds the newest shard, and drops those that `wanted` rows no longer reach. All of the newest counts, up to
    /// `most` rows.
    pub(crate) fn push(&mut self, shard: Rows, wanted: u64, most: u64) {
        let wanted = wanted.max(shard.len() as u64).min(most);
        self.shards.push_back(shard);
        let mut held: u64 = self.shards.iter().map(|shard| shard.len() as u64).sum();
        while self.shards.len() > 1 && held - self.shards[0].len() as u64 >= wanted {
            held -= self.shards.pop_front().map_or(0, |oldest| oldest.len() as u64);
        }
        self.ends.clear();
        for shard in &self.shards {
            self.ends.push(self.ends.last().unwrap_or(&0) + shard.len() as u64);
        }
        self.len = held.min(wanted);
    }

    /// The numbers of rows that are drawn evenly, with replacement, from a window that is not empty.
    pub(crate) fn draw(&self, count: usize, random: &mut Random) -> Vec<u64> {
        let held = self.ends.last().copied().unwrap_or(0);
        (0..count).map(|_| random.random_range(held - self.len..held)).collect()
    }

    /// The numbers of the newest shard's rows, each once, in a random order.
    pub(crate) fn shuffle_newest(&self, random: &mut Random) -> Vec<u64> {
        let held = self.ends.last().copied().unwrap_or(0);
        let mut rows: Vec<u64> = (held - self.newest().map_or(0, Rows::len) as u64..held).collect();
        rows.shuffle(random);
        rows
    }

    pub(crate) fn samples(&self, drawn: &[u64]) -> Vec<Sample<'_>> {
        let locate = |&row: &u64| {
            let shard = self.ends.partition_point(|&end| end <= row);
            (&self.shards[shard], self.shards[shard].len() - (self.ends[shard] - row) as usize)
        };
        // Locating first leaves a short loop whose cache misses overlap.
        let places: Vec<_> = drawn.iter().map(locate).collect();
        places.into_iter().map(|(shard, row)| shard.sample(row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::{Rules, seeded};

    use super::*;

    /// A hundred rows of this generation.
    fn shard(generation: u32) -> Rows {
        let position = Rules::named("english").unwrap().start();
        Rows::from_iter([Sample { position, chances: [0.0, 1.0, 0.0], policy: &[], generation, note: None }; 100])
    }

    #[test]
    fn the_window_draws_evenly_from_the_newest_rows() {
        let mut window = Window::default();
        (1..=4).for_each(|number| window.push(shard(number), 250, 1000));
        let mut counts = [0i32; 5];
        let drawn = window.draw(10_000, &mut seeded(&[1]));
        window.samples(&drawn).iter().for_each(|sample| counts[sample.generation as usize] += 1);
        assert_eq!((window.len(), window.shard_count(), counts[1]), (250, 3, 0));
        assert!(counts[2..].iter().zip([2000, 4000, 4000]).all(|(found, due)| (found - due).abs() < 200), "{counts:?}");
        window.push(shard(1), 10, 1000);
        assert_eq!(window.len(), 100);
        window.push(shard(2), 250, 30);
        assert_eq!((window.len(), window.shard_count()), (30, 1));
    }
}
