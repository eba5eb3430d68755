//! One generation of self-play games. They are played in fixed [`groups`] on the CPU, and else as a [`stream`].

mod episodes;
mod game;
mod groups;
mod own_model;
mod setup;
mod starts;
mod stream;

use std::ops::Range;

use damzero_models::Network;
use damzero_search::Evaluator;
use rayon::ThreadPoolBuilder;

pub(crate) use self::episodes::{Episode, Episodes};
pub use self::own_model::ModelPlay;
pub(crate) use self::setup::SelfPlay;
pub(crate) use self::starts::{STARTS_FOLDER, Starts};
use crate::tasks;

impl SelfPlay<'_> {
    /// Plays some of the generation's games on the current thread pool. None depends on the range or on the number of
    /// threads. `None` if it was stopped, or the network's GPU has failed.
    pub(crate) fn play_range(&self, network: &Network, indices: Range<u32>) -> Option<Episodes> {
        self.play_beside(network, indices, || ()).1
    }

    /// As [`play_range`](Self::play_range), on the cores that `urgent` leaves free.
    pub(crate) fn play_beside<A: Send>(
        &self,
        network: &Network,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A + Send,
    ) -> (A, Option<Episodes>) {
        match network.shared_batch() {
            Some(batch_size) => self.play_on_gpu(network, batch_size, indices, urgent),
            None => self.play_groups(network, network.batch_size(), indices, urgent),
        }
    }

    /// The learner and the rating games hold the pool's threads while they wait for the GPU, so the games get their own.
    fn play_on_gpu<A>(
        &self,
        network: &Network,
        batch_size: usize,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A,
    ) -> (A, Option<Episodes>) {
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool = pool.expect("the system gives self-play its threads");
        let mut network = network.clone();
        tasks::beside_waiter(urgent, || {
            self.play_stream(indices, batch_size, &pool, |requests| {
                let evaluations = network.evaluate_batch(requests);
                network.failure().is_none().then_some(evaluations)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use damzero_env::{Rules, seeded};

    use super::*;
    use crate::Config;

    /// The sparse network gives the same digits in any batch, so it can tell.
    #[test]
    fn games_in_a_batch_go_as_they_would_alone() {
        let rules = &Rules::named("russian").unwrap();
        let config = &Config::default().changed("selfplay.games = 300".parse().unwrap()).unwrap();
        let weights = config.network.initial_weights(rules.board(), &mut seeded(&[1]));
        let network = &Network::new(rules.board(), &config.network, &weights).unwrap();
        let stop = AtomicBool::new(false);
        let play = SelfPlay::new(rules, config, 1, &stop);
        let each_way = || {
            let grouped = play.play_groups(network, 16, 3..300, || ()).1;
            let streamed = play.play_on_gpu(network, 64, 3..300, || ()).1;
            [play.play_range(network, 3..300), grouped, streamed]
        };
        let [alone, grouped, streamed] = each_way().map(|episodes| episodes.unwrap().rows);
        assert!(alone.len() > 1000 && grouped == alone && streamed == alone);
        stop.store(true, Ordering::Relaxed);
        assert!(each_way().iter().all(Option::is_none));
    }
}
