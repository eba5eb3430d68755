//! One generation of self-play games.

mod feed;
mod game;
mod groups;
mod harvest;
mod own_model;
mod starts;
mod terms;

use std::ops::Range;

use damzero_models::Network;
use damzero_search::Evaluator;

pub(crate) use self::harvest::{Harvest, Played, Summary};
pub use self::own_model::ModelPlay;
pub(crate) use self::starts::{STARTS_FOLDER, Starts};
pub(crate) use self::terms::SelfPlay;

impl SelfPlay<'_> {
    /// Plays some of the generation's games on the current thread pool. None depends on the range or on the number of
    /// threads. `None` if it was stopped, or the network's GPU has failed.
    pub(crate) fn play_range(&self, network: &Network, indices: Range<u32>) -> Option<Harvest> {
        self.play_beside(network, indices, || ()).1
    }

    /// As [`play_range`](Self::play_range), on the cores that `urgent` leaves free.
    pub(crate) fn play_beside<A: Send>(
        &self,
        network: &Network,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A + Send,
    ) -> (A, Option<Harvest>) {
        match network.shared_batch() {
            Some(batch) => rayon::join(urgent, || self.feed(network, batch, indices)),
            None => self.play_groups(network, indices, urgent),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use damzero_env::{Rules, seeded};
    use damzero_models::Rows;

    use super::*;
    use crate::Config;
    use crate::tasks::Pause;

    /// The sparse network gives the same digits in any batch, so it can tell.
    #[test]
    fn games_in_a_batch_go_as_they_would_alone() {
        let rules = &Rules::named("russian").unwrap();
        let config = &Config::default().changed("selfplay.games = 300".parse().unwrap()).unwrap();
        let weights = config.network.initial_weights(rules.board(), &mut seeded(&[1]));
        let network = &Network::new(rules.board(), &config.network, &weights).unwrap();
        let stop = AtomicBool::new(false);
        let play = SelfPlay::new(rules, config, 1, &stop);
        let together = play.play_together(&mut network.clone(), 3..20, &Pause::default()).unwrap();
        let rows = Rows::concat(together.iter().map(|game| &game.rows));
        assert!(rows.len() > 100 && rows == play.play_range(network, 3..20).unwrap().rows);
        assert!(play.feed(network, 64, 3..300).unwrap().rows == play.play_range(network, 3..300).unwrap().rows);
        play.stop.store(true, Ordering::Relaxed);
        assert!(play.feed(network, 64, 3..20).is_none() && play.play_range(network, 3..20).is_none());
        assert!(play.play_together(&mut network.clone(), 3..20, &Pause::default()).is_none());
    }
}
