//! Self-play on the CPU.
//!
//! A network's last digits may depend on its batch there. So the games that share their batches are a fixed group, and
//! a range that cuts through a group costs as much as the whole group.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use damzero_models::Network;
use damzero_search::Evaluator;

use super::game::{Ongoing, Start, requests_of};
use super::harvest::{Harvest, Played};
use super::terms::SelfPlay;
use crate::tasks::{self, Pause};

impl SelfPlay<'_> {
    /// As [`play_beside`](Self::play_beside). Each thread takes a group at a time.
    pub(super) fn play_groups<A: Send>(
        &self,
        network: &Network,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A + Send,
    ) -> (A, Option<Harvest>) {
        let size = network.batch_size();
        let groups = indices.start / size..indices.end.div_ceil(size);
        // Cores wait for the last game. So one lap takes the groups that are sure to be long, and a second the rest.
        let taken = AtomicU32::new(0);
        let next_group = || loop {
            let turn = taken.fetch_add(1, Ordering::Relaxed);
            let lap = turn.checked_div(groups.len() as u32).filter(|&lap| lap < 2)?;
            let group = groups.start + turn % groups.len() as u32;
            let is_short = size == 1 && Start::new(self, group).may_stop_early;
            if is_short == (lap == 1) {
                return Some(group);
            }
        };
        let done = Mutex::new((Vec::with_capacity(indices.len()), Instant::now()));
        let result = tasks::beside(urgent, |pause| {
            let mut network = network.clone();
            while let Some(group) = next_group() {
                let members = group * size..self.games().min((group + 1) * size);
                let games = match size {
                    1 => self.play_alone(&mut network, group, pause).map(|played| vec![played]),
                    _ => self.play_together(&mut network, members.clone(), pause),
                };
                let Some(games) = games else { return };
                let (done, finished) = &mut *done.lock().unwrap_or_else(PoisonError::into_inner);
                done.extend(members.zip(games).filter(|game| indices.contains(&game.0)));
                *finished = Instant::now();
                pause.end_task();
            }
        });
        let (games, finished) = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        (result, (games.len() == indices.len()).then(|| Harvest::gather(games, finished)))
    }

    fn play_alone(&self, network: &mut Network, index: u32, pause: &Pause) -> Option<Played> {
        let mut game = Ongoing::new(self, index);
        while !game.is_over() {
            if self.stop.load(Ordering::Relaxed) {
                return None;
            }
            while let Some(request) = game.request() {
                let evaluation = network.evaluate(request);
                game.answer(evaluation);
            }
            game.make_move()?;
            pause.give_way();
        }
        game.finish()
    }

    /// Each batch holds one position from each game that is not over.
    pub(super) fn play_together(
        &self,
        network: &mut Network,
        indices: Range<u32>,
        pause: &Pause,
    ) -> Option<Vec<Played>> {
        let mut games: Vec<Ongoing> = indices.map(|index| Ongoing::new(self, index)).collect();
        while !self.stop.load(Ordering::Relaxed) {
            games.iter_mut().try_for_each(Ongoing::search_on)?;
            let mut waiting: Vec<&mut Ongoing> = games.iter_mut().filter(|game| !game.is_over()).collect();
            if waiting.is_empty() {
                return games.into_iter().map(Ongoing::finish).collect();
            }
            let evaluations = network.evaluate_batch(&mut requests_of(waiting.iter_mut().map(|game| &mut **game))?);
            waiting.into_iter().zip(evaluations).for_each(|(game, evaluation)| game.answer(evaluation));
            pause.give_way();
        }
        None
    }
}
