//! Self-play on the CPU, where each thread plays one group of games at a time.
//!
//! A network's last digits may depend on its batch there. So the games that share their batches are a fixed group, and
//! a range that cuts through a group costs as much as the whole group.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use damzero_models::Network;
use damzero_search::Evaluator;

use super::episodes::{Episode, Episodes};
use super::game::{Ongoing, Start, requests_of};
use super::setup::SelfPlay;
use crate::tasks::{self, Pause};

impl SelfPlay<'_> {
    /// As [`play_beside`](Self::play_beside), in groups of `size` games.
    pub(super) fn play_groups<A: Send>(
        &self,
        network: &Network,
        size: u32,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A + Send,
    ) -> (A, Option<Episodes>) {
        let groups = indices.start / size..indices.end.div_ceil(size);
        // Cores wait for the last game. So one lap takes the groups that are sure to be long, and a second the rest.
        let (count, turns) = (groups.len() as u32, AtomicU32::new(0));
        let next_group = || loop {
            let turn = turns.fetch_add(1, Ordering::Relaxed);
            if turn >= 2 * count {
                return None;
            }
            let (group, is_second_lap) = (groups.start + turn % count, turn >= count);
            let may_be_short = size == 1 && Start::new(self, group).may_stop_early;
            if may_be_short == is_second_lap {
                return Some(group);
            }
        };
        let done = Mutex::new((Vec::with_capacity(indices.len()), Instant::now()));
        let result = tasks::beside(urgent, |pause| {
            let mut network = network.clone();
            while let Some(group) = next_group() {
                let Some(games) = self.play_group(&mut network, group, size, pause) else { return };
                let (done, finished) = &mut *done.lock().unwrap_or_else(PoisonError::into_inner);
                done.extend(games.into_iter().filter(|game| indices.contains(&game.index)));
                *finished = Instant::now();
            }
        });
        let (games, finished) = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        (result, (games.len() == indices.len()).then(|| Episodes::gather(games, finished)))
    }

    /// Each batch holds one position from each game that is not over. `None` if it was stopped.
    fn play_group(&self, network: &mut Network, group: u32, size: u32, pause: &Pause) -> Option<Vec<Episode>> {
        let members = group * size..self.games().min((group + 1) * size);
        let mut games: Vec<Ongoing> = members.map(|index| Ongoing::new(self, index)).collect();
        let mut finished = Vec::new();
        while !self.is_stopped() {
            games.iter_mut().for_each(Ongoing::search_on);
            finished.extend(games.extract_if(.., |game| game.is_over()).map(Ongoing::finish));
            match &mut games[..] {
                [] => return Some(finished),
                // This is the default network's hot path: a whole search, with no batch to allocate.
                [game] if size == 1 => {
                    while let Some(request) = game.request() {
                        let evaluation = network.evaluate(request);
                        game.answer(evaluation);
                    }
                }
                games => {
                    let evaluations = network.evaluate_batch(&mut requests_of(games));
                    games.iter_mut().zip(evaluations).for_each(|(game, evaluation)| game.answer(evaluation));
                }
            }
            pause.give_way();
        }
        None
    }
}
