//! Keeping a GPU's batches full.
//!
//! Each thread goes round several groups of games. It collects a group's answers, searches on to its next requests and
//! submits them, while its other groups are on the GPU. A finished game makes room for a new one. A GPU's answers do not
//! depend on the batch, so none of this changes a game.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use damzero_models::{Network, Ticket};
use damzero_search::Evaluator;

use super::game::{Ongoing, Start, requests_of};
use super::harvest::{Harvest, Played};
use super::terms::SelfPlay;

/// One batch runs, one waits behind it, and one is being prepared.
const BATCHES_UNDER_WAY: usize = 3;
/// A group is never split, so this many leave a batch at least 97% full.
const GROUPS_IN_BATCH: usize = 32;

/// The games that no thread has begun.
struct Waiting {
    indices: Vec<u32>,
    taken: AtomicUsize,
}

impl SelfPlay<'_> {
    /// `None` if it was stopped, or the GPU has failed.
    pub(super) fn feed(&self, network: &Network, batch: usize, indices: Range<u32>) -> Option<Harvest> {
        let waiting = Waiting { indices: self.longest_first(indices), taken: AtomicUsize::new(0) };
        let threads = rayon::current_num_threads();
        let groups = (BATCHES_UNDER_WAY * GROUPS_IN_BATCH).div_ceil(threads);
        let size = batch.div_ceil(GROUPS_IN_BATCH);
        // These threads often wait, and in the pool they would keep the learner and the rating games from starting.
        let parts: Vec<_> = thread::scope(|scope| {
            let feeders: Vec<_> =
                (0..threads).map(|_| scope.spawn(|| self.go_round(network, &waiting, groups, size))).collect();
            feeders
                .into_iter()
                .map(|feeder| feeder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let games = parts.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        network.failure().is_none().then(|| Harvest::gather(games, Instant::now()))
    }

    /// The last games leave batches half empty, so the long ones go first.
    pub(super) fn longest_first(&self, indices: Range<u32>) -> Vec<u32> {
        let mut indices: Vec<u32> = indices.collect();
        indices.sort_by_cached_key(|&index| Start::new(self, index).may_stop_early);
        indices
    }

    /// One thread's finished games, with their indices.
    fn go_round(&self, network: &Network, waiting: &Waiting, groups: usize, size: usize) -> Option<Vec<(u32, Played)>> {
        let mut network = network.clone();
        let mut finished = Vec::new();
        let mut round: VecDeque<(Vec<Ongoing>, Ticket)> = (0..groups).map(|_| Default::default()).collect();
        while let Some((mut games, ticket)) = round.pop_front() {
            if self.stop.load(Ordering::Relaxed) || network.failure().is_some() {
                return None;
            }
            let evaluations = network.collect(ticket, &mut requests_of(&mut games)?);
            games.iter_mut().zip(evaluations).for_each(|(game, evaluation)| game.answer(evaluation));
            let mut at = 0;
            while at < size {
                if at == games.len() {
                    let Some(&index) = waiting.indices.get(waiting.taken.fetch_add(1, Ordering::Relaxed)) else {
                        break;
                    };
                    games.push(Ongoing::new(self, index));
                }
                games[at].search_on()?;
                if games[at].is_over() {
                    let game = games.swap_remove(at);
                    finished.push((game.index, game.finish()?));
                } else {
                    at += 1;
                }
            }
            if !games.is_empty() {
                let ticket = network.submit(&requests_of(&mut games)?);
                round.push_back((games, ticket));
            }
        }
        Some(finished)
    }
}
