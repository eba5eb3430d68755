//! The hash table, which threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use damzero_env::{Move, Position, Rules};

use super::score;

const FEWEST_BUCKETS: u64 = 1 << 11;

/// What a stored score says about the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Bound {
    #[default]
    Unknown,
    AtLeast,
    AtMost,
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry {
    key: u64,
    score: i16,
    /// The network's score, if it has been asked.
    pub(super) estimate: Option<i16>,
    /// One more than the best move's place; 0 for none.
    best: u8,
    depth: u8,
    bound: Bound,
    age: u8,
}

impl Entry {
    /// The stored score, if it is deep enough and lies outside the window.
    #[inline]
    pub(super) fn settles(self, ply: i32, depth: i32, alpha: i32, beta: i32) -> Option<i32> {
        let stored = score::shifted(self.score.into(), -ply);
        let is_outside = match self.bound {
            Bound::Unknown => false,
            Bound::AtLeast => stored >= beta,
            Bound::AtMost => stored <= alpha,
            Bound::Exact => true,
        };
        (is_outside && i32::from(self.depth) >= depth).then_some(stored)
    }

    #[inline]
    pub(super) fn with_result(self, found: i32, ply: i32, depth: i32, alpha: i32, beta: i32) -> Self {
        let bound = match found {
            _ if found >= beta => Bound::AtLeast,
            _ if found <= alpha => Bound::AtMost,
            _ => Bound::Exact,
        };
        Self { score: score::shifted(found, ply) as i16, depth: depth as u8, bound, ..self }
    }

    /// The best move's place in generation order.
    #[inline]
    pub(super) fn best_place(self) -> Option<usize> {
        usize::from(self.best).checked_sub(1)
    }

    #[inline]
    pub(super) fn set_best_place(&mut self, place: usize) {
        self.best = u8::try_from(place + 1).unwrap_or(0);
    }

    #[inline]
    fn pack(self) -> u64 {
        let estimate = self.estimate.map_or(0, |estimate| estimate ^ i16::MIN);
        let bytes = u32::from_le_bytes([self.best, self.depth, self.bound as u8, self.age]);
        u64::from(self.score as u16) | u64::from(estimate as u16) << 16 | u64::from(bytes) << 32
    }

    #[inline]
    fn unpack(key: u64, data: u64) -> Self {
        let [best, depth, bound, age] = ((data >> 32) as u32).to_le_bytes();
        let estimate = (data >> 16) as i16;
        let bound = [Bound::Unknown, Bound::AtLeast, Bound::AtMost, Bound::Exact][usize::from(bound % 4)];
        Self {
            key,
            score: data as i16,
            estimate: (estimate != 0).then_some(estimate ^ i16::MIN),
            best,
            depth,
            bound,
            age,
        }
    }
}

/// The key is stored xor the data, so that a slot which two threads wrote at once matches no position.
#[derive(Default)]
struct Slot {
    check: AtomicU64,
    data: AtomicU64,
}

impl Slot {
    #[inline]
    fn load(&self) -> (u64, u64) {
        let data = self.data.load(Relaxed);
        (self.check.load(Relaxed) ^ data, data)
    }
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self { check: self.check.load(Relaxed).into(), data: self.data.load(Relaxed).into() }
    }
}

/// One slot keeps the deepest result of this search, the other the newest.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Bucket([Slot; 2]);

pub(crate) struct HashTable {
    buckets: Vec<Bucket>,
    most_buckets: usize,
    age: u8,
}

impl HashTable {
    pub(crate) fn new(memory: usize) -> Self {
        Self { buckets: Vec::new(), most_buckets: 1 << (memory / size_of::<Bucket>()).ilog2(), age: 0 }
    }

    pub(crate) fn clear(&mut self) {
        self.buckets.clear();
        self.age = 0;
    }

    pub(crate) fn new_search(&mut self) {
        self.age = self.age.wrapping_add(1);
    }

    /// Grows to suit a search that has visited this many nodes. A table no larger than it needs to be stays in the cache.
    pub(crate) fn fit(&mut self, nodes: u64) {
        while self.buckets.len() < self.most_buckets && self.buckets.len() as u64 <= nodes.max(FEWEST_BUCKETS) {
            // Each entry is then in both of the places that the new top bit of its index could choose.
            self.buckets.extend_from_within(..);
            self.buckets.resize(self.buckets.len().max(1), Bucket::default());
        }
    }

    /// The stored best move of a position, or its only one, which is never stored.
    pub(crate) fn best_move(&self, rules: &Rules, position: &Position) -> Option<Move> {
        match rules.legal_moves(position)[..] {
            [forced] => Some(forced),
            ref moves => moves.get(self.get(position.key()).best_place()?).copied(),
        }
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Entry {
        let [deep, recent] = self.bucket(key).each_ref().map(Slot::load);
        let data = std::hint::select_unpredictable(recent.0 == key, recent.1, 0);
        Entry::unpack(key, std::hint::select_unpredictable(deep.0 == key, deep.1, data))
    }

    #[inline]
    pub(super) fn put(&self, entry: Entry) {
        let bucket = self.bucket(entry.key);
        let (key, data) = bucket[0].load();
        let deep = Entry::unpack(key, data);
        let is_kept = (deep.key != entry.key) & (deep.age == self.age) & (entry.depth < deep.depth);
        let slot = &bucket[usize::from(is_kept)];
        let data = Entry { age: self.age, ..entry }.pack();
        slot.check.store(entry.key ^ data, Relaxed);
        slot.data.store(data, Relaxed);
    }

    #[inline]
    fn bucket(&self, key: u64) -> &[Slot; 2] {
        &self.buckets[key as usize & (self.buckets.len() - 1)].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_survives_packing_and_growth() {
        let mut table = HashTable::new(1 << 20);
        table.fit(0);
        let entries = [(-29_990, Some(0)), (29_990, Some(-3100)), (-1, None)].map(|(score, estimate)| {
            let key = (score as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            Entry { key, score, estimate, best: 255, depth: 99, bound: Bound::AtMost, age: 0 }
        });
        entries.iter().for_each(|&entry| table.put(entry));
        table.fit(u64::MAX);
        assert_eq!(table.buckets.len() * size_of::<Bucket>(), 1 << 20);
        assert_eq!(entries.map(|entry| table.get(entry.key)), entries);
        assert_eq!(table.get(7), Entry { key: 7, ..Entry::default() });
    }
}
