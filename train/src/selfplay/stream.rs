//! Self-play as one stream of full batches, for a GPU or a model in Python.
//!
//! Two lanes of games take turns, so that the cores search in one while the model works on the other. A finished game
//! makes room for a new one. The batches do not depend on the number of threads.

use std::ops::Range;
use std::time::Instant;

use damzero_models::Network;
use damzero_search::{Evaluation, Evaluator};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::episodes::{Episode, Episodes};
use super::game::{Ongoing, Start, requests_of};
use super::setup::SelfPlay;

struct Supply<'a> {
    play: &'a SelfPlay<'a>,
    waiting: std::vec::IntoIter<u32>,
    finished: Vec<Episode>,
}

impl SelfPlay<'_> {
    /// Searches on `pool`, and calls the network on this thread. `None` if it was stopped, or the network has failed.
    pub(super) fn play_stream(
        &self,
        mut network: Network,
        batch_size: usize,
        indices: Range<u32>,
        pool: &ThreadPool,
    ) -> Option<Episodes> {
        // The last games leave batches half empty, so those that are sure to be long go first.
        let mut waiting: Vec<u32> = indices.collect();
        waiting.sort_by_cached_key(|&index| Start::new(self, index).may_stop_early);
        let mut supply = Supply { play: self, waiting: waiting.into_iter(), finished: Vec::new() };
        // Each game of the first lane has a request, and each of the second has its answer waiting.
        let (mut asking, mut answered, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        while !self.is_stopped() {
            // At the start and near the end, one fuller batch is better than two.
            if asking.len() + answered.len() <= batch_size {
                let room = batch_size - asking.len();
                pool.install(|| supply.refill(&mut answered, &answers, room));
                asking.append(&mut answered);
            }
            if asking.is_empty() {
                return Some(Episodes::gather(supply.finished, Instant::now()));
            }
            answers = pool.in_place_scope(|scope| {
                scope.spawn(|_| supply.refill(&mut answered, &answers, batch_size));
                network.evaluate_batch(&mut requests_of(&mut asking))
            });
            if network.failure().is_some() {
                return None;
            }
            std::mem::swap(&mut asking, &mut answered);
        }
        None
    }
}

impl<'a> Supply<'a> {
    /// Gives a lane its answers and brings it up to `size` games, each of which then has a request.
    fn refill(&mut self, lane: &mut Vec<Ongoing<'a>>, answers: &[Evaluation], size: usize) {
        lane.par_iter_mut().zip(answers).for_each(|(game, &answer)| {
            game.answer(answer);
            game.search_on();
        });
        loop {
            self.finished.extend(lane.extract_if(.., |game| game.is_over()).map(Ongoing::finish));
            if lane.len() == size || self.waiting.len() == 0 {
                return;
            }
            for index in self.waiting.by_ref().take(size - lane.len()) {
                let mut game = Ongoing::new(self.play, index);
                game.search_on();
                lane.push(game);
            }
        }
    }
}
