//! The hash table.

/// What a stored score says about the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Bound {
    #[default]
    Unknown,
    AtLeast,
    AtMost,
    Exact,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    check: u64,
    pub(super) score: i16,
    /// The network's score, if it has been asked.
    pub(super) estimate: Option<std::num::NonZeroI16>,
    /// One more than the best move's place in generation order; 0 for none.
    pub(super) best: u8,
    pub(super) depth: u8,
    pub(super) bound: Bound,
    age: u8,
}

/// Two entries to a bucket: one keeps the deepest result of this search, the other the newest.
pub(super) struct Table {
    buckets: Vec<[Entry; 2]>,
    most_buckets: usize,
    age: u8,
}

impl Table {
    pub(super) fn new(memory: usize) -> Self {
        Self { buckets: Vec::new(), most_buckets: 1 << (memory / size_of::<[Entry; 2]>()).ilog2(), age: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.buckets.clear();
        self.age = 0;
    }

    pub(super) fn new_search(&mut self) {
        self.age = self.age.wrapping_add(1);
    }

    /// Grows to suit a search of this many nodes. A table no larger than it needs to be stays in the cache.
    pub(super) fn fit(&mut self, nodes: u64) {
        while self.buckets.len() < self.most_buckets && self.buckets.len() as u64 <= nodes.max(1 << 11) {
            // Each entry is then in both of the places that the new top bit of its index could choose.
            self.buckets.extend_from_within(..);
            self.buckets.resize(self.buckets.len().max(1), Default::default());
        }
    }

    /// The position's entry, or a blank one.
    #[inline]
    pub(super) fn get(&self, key: u64) -> Entry {
        let bucket = &self.buckets[key as usize & (self.buckets.len() - 1)];
        bucket.iter().find(|entry| entry.check == key).copied().unwrap_or(Entry { check: key, ..Entry::default() })
    }

    #[inline]
    pub(super) fn put(&mut self, entry: Entry) {
        let index = entry.check as usize & (self.buckets.len() - 1);
        let [deep, recent] = &mut self.buckets[index];
        let replaces = deep.check == entry.check || deep.age != self.age || entry.depth >= deep.depth;
        *if replaces { deep } else { recent } = Entry { age: self.age, ..entry };
    }
}
