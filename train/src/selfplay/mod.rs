//! One generation of self-play games. They are played in fixed [`groups`] on the CPU, and else as a [`stream`].

mod ending;
mod episodes;
mod game;
mod groups;
pub(crate) mod opponent;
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
pub(crate) use self::setup::{Purpose, SelfPlay};
pub(crate) use self::starts::{STARTS_FOLDER, Starts};
use crate::tasks;

impl SelfPlay<'_> {
    /// Plays some of the generation's games on the current thread pool. None depends on the range or on the number of
    /// threads. `None` if it was stopped, or a network has failed.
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
        let (result, episodes) = match network.shared_batch() {
            Some(batch_size) => self.play_shared(network, batch_size, indices, urgent),
            None => self.play_groups(network, network.batch_size(), indices, urgent),
        };
        (result, episodes.filter(|_| self.opponent.is_none_or(|opponent| opponent.failure().is_none())))
    }

    /// The learner and the rating games hold the pool's threads while they wait for a GPU or for Python, so the games get
    /// their own.
    fn play_shared<A>(
        &self,
        network: &Network,
        batch_size: usize,
        indices: Range<u32>,
        urgent: impl FnOnce() -> A,
    ) -> (A, Option<Episodes>) {
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool = pool.expect("the system gives self-play its threads");
        tasks::beside_waiter(urgent, || self.play_stream(network.clone(), batch_size, indices, &pool))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use damzero_env::{Rules, seeded};
    use damzero_models::{Bot, Origin};

    use super::*;
    use crate::{Config, Metrics};

    /// The built-in bot's first generation, of 200 games.
    fn play(rules: &Rules, changes: &str) -> Episodes {
        let network = Bot::nearest_builtin(rules).unwrap().network();
        let config = Config::default().changed(format!("[selfplay]\ngames = 200\n{changes}").parse().unwrap()).unwrap();
        SelfPlay::new(rules, &config, 1, &AtomicBool::new(false)).play_range(&network, 0..200).unwrap()
    }

    /// Whether a game may stop early changes none of its moves, so the same games can be stopped and played out.
    #[test]
    fn the_metrics_are_those_of_games_that_are_played_out() {
        let rules = &Rules::named("russian").unwrap();
        let measure = |share: f32| {
            let episodes =
                play(rules, &format!("random_endings = 0\nearly_stop_value = 0.6\nearly_stop_share = {share}"));
            let mut metrics = Metrics::default();
            episodes.describe(rules, None, &mut metrics);
            (episodes.games, metrics)
        };
        let [(whole, of_whole), (mixed, of_mixed), (stopped, of_stopped)] = [0.0, 0.8, 1.0].map(measure);
        let share = |hits: Vec<bool>| Some(hits.iter().filter(|&&hit| hit).count() as f32 / hits.len() as f32);
        let not_stopped = (0..200).filter(|&game| mixed[game].whole.is_some());
        assert_eq!(of_mixed.draw_rate, share(not_stopped.map(|game| whole[game].winner.is_none()).collect()));
        let is_adjudicated = |game: &Episode| game.rows.samples().all(|row| row.note.unwrap().is_adjudicated);
        let ruled = (0..200).filter(|&game| is_adjudicated(&stopped[game]));
        let wrong = share(ruled.map(|game| stopped[game].winner != whole[game].winner).collect());
        assert_eq!((of_whole.wrong_stop_rate, of_stopped.draw_rate), (wrong, None));
        assert!(wrong > Some(0.0));
    }

    #[test]
    fn games_from_random_endings_give_rows_and_stay_out_of_the_metrics() {
        let rules = &Rules::named("english").unwrap();
        let games = play(rules, "random_endings = 0.5\nearly_stop_share = 0.0").games;
        let with_rows = games.iter().filter(|game| !game.rows.is_empty());
        let (endings, others): (Vec<_>, Vec<_>) =
            with_rows.partition(|game| game.rows.sample(0).position.occupied().len() <= 8);
        assert!((70..130).contains(&endings.len()), "{}", endings.len());
        assert!(endings.iter().all(|game| game.whole.is_none() && game.opening.is_none()));
        assert!(others.iter().all(|game| game.whole.is_some() && game.opening.is_some()));
    }

    /// The sparse network gives the same digits in any batch, so it can tell.
    #[test]
    fn games_in_a_batch_go_as_they_would_alone() {
        let rules = &Rules::named("russian").unwrap();
        let config = &Config::default().changed("selfplay.games = 300".parse().unwrap()).unwrap();
        let weights = config.network.initial_weights(rules.board(), &mut seeded(&[1]));
        let network = &Bot::new(rules, &config.network, &weights, config.play, Origin::default()).unwrap().network();
        let stop = AtomicBool::new(false);
        let play = SelfPlay::new(rules, config, 1, &stop);
        let each_way = || {
            let grouped = play.play_groups(network, 16, 3..300, || ()).1;
            let streamed = play.play_shared(network, 64, 3..300, || ()).1;
            [play.play_range(network, 3..300), grouped, streamed]
        };
        let [alone, grouped, streamed] = each_way().map(|episodes| episodes.unwrap().rows);
        assert!(alone.len() > 1000 && grouped == alone && streamed == alone);
        stop.store(true, Ordering::Relaxed);
        assert!(each_way().iter().all(Option::is_none));
    }
}
