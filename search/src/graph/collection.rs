//! Making room in a full store: it drops what is stale, grows while it may, and then drops what was visited least.

use super::store::{Node, Store, WORDS_PER_SLOT, words_for};

/// Nodes, or thousands of new words, between calls to the watcher.
const POLL_INTERVAL: usize = 64;
/// 0 for a stale node, and else the bits in its visits.
const RANKS: usize = 33;

impl Store {
    /// Leaves at least half of the store free, and returns true. A large store takes long, so if `goes_on` returns
    /// false it is cleared instead.
    pub(crate) fn make_room(&mut self, goes_on: &mut dyn FnMut() -> bool) -> bool {
        let is_done = self.collect(goes_on).is_some();
        if !is_done {
            self.clear();
        }
        is_done
    }

    fn collect(&mut self, goes_on: &mut dyn FnMut() -> bool) -> Option<()> {
        let mut words_by_rank = [0; RANKS];
        self.each_node(goes_on, |store, offset, size| words_by_rank[store.rank(store.node(offset))] += size)?;
        let words_from = |rank: usize| words_by_rank[rank..].iter().sum::<usize>();
        let refused = std::mem::take(self.refused.get_mut());
        let wanted = words_from(1).saturating_mul(3).min(self.most_words).max(4 * refused).max(self.words.len());
        self.index.clear();
        // Where the system has no more to give, the search goes on in what it has.
        let is_granted = self.index.try_reserve_exact(wanted / WORDS_PER_SLOT).is_ok()
            && self.words.try_reserve_exact(wanted - self.words.len()).is_ok();
        let capacity = if is_granted { wanted } else { self.words.len() };
        grow(&mut self.words, capacity, goes_on)?;
        grow(&mut self.index, capacity / WORDS_PER_SLOT, goes_on)?;

        let lowest = (1..=RANKS).find(|&rank| words_from(rank) <= capacity / 2)?;
        let mut end = 0;
        self.each_node(goes_on, |store, offset, size| {
            let node = store.node(offset);
            if store.rank(node) >= lowest {
                let key = node.key;
                (0..size).for_each(|word| *store.words[end + word].get_mut() = *store.words[offset + word].get_mut());
                store.publish(key, end);
                end += size;
            }
        })?;
        *self.used.0.get_mut() = end;
        (end + refused <= capacity).then_some(())
    }

    /// Calls `action` with each node's offset and size.
    fn each_node(
        &mut self,
        goes_on: &mut dyn FnMut() -> bool,
        mut action: impl FnMut(&mut Self, usize, usize),
    ) -> Option<()> {
        let mut offset = 0;
        let mut count = 0;
        while offset < *self.used.0.get_mut() {
            let size = words_for(self.node(offset).edges().len());
            action(self, offset, size);
            offset += size;
            count += 1;
            (count % POLL_INTERVAL != 0 || goes_on()).then_some(())?;
        }
        Some(())
    }

    /// What neither this search nor the last one needed is mostly out of the game's reach by now.
    fn rank(&self, node: Node<'_>) -> usize {
        let is_stale = self.search.wrapping_sub(node.last_search()) > 1;
        if is_stale { 0 } else { (u32::BITS - node.tally().visits.leading_zeros()) as usize }
    }
}

fn grow<T: Default>(items: &mut Vec<T>, length: usize, goes_on: &mut dyn FnMut() -> bool) -> Option<()> {
    while items.len() < length {
        items.resize_with(length.min(items.len() + 1000 * POLL_INTERVAL), T::default);
        goes_on().then_some(())?;
    }
    Some(())
}
