//! Self-play for a model that is not one of our networks.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use damzero_env::Rules;
use damzero_env::endgame::Tables;
use damzero_models::Rows;
use damzero_search::{Evaluation, Request};
use rayon::ThreadPool;

use super::setup::SelfPlay;
use super::starts::Starts;
use crate::endings::Endings;
use crate::replay::Shard;
use crate::{Config, Replay, TrainError};

/// No generation has more games, so numbers that are this far apart never meet.
const GAMES_BETWEEN_GENERATIONS: u64 = 100_000;

/// One generation of self-play, with any function of a batch in place of the network.
#[derive(Clone, Debug)]
pub struct ModelPlay {
    pub rules: Rules,
    /// Only its seed and its `selfplay` count.
    pub config: Config,
    /// From 1. It sets the place on the schedules, and each has its own random numbers.
    pub generation: u32,
    /// The most positions in a batch. Each is from another game.
    pub batch_size: usize,
    /// Where endgame tables are kept between calls.
    pub cache: Option<PathBuf>,
}

impl ModelPlay {
    /// The first generation, in batches of up to 512.
    pub fn new(rules: Rules, config: Config) -> Self {
        Self { rules, config, generation: 1, batch_size: 512, cache: None }
    }

    /// Searches on `pool`, and calls `model` on this thread. That fills in each request's logits and returns the
    /// forecasts in order. The batches do not depend on the number of threads. There is no result if the model gives
    /// none, or `stop` is set. `warn` hears of starts that were skipped.
    pub fn play(
        &self,
        pool: &ThreadPool,
        stop: &AtomicBool,
        warn: impl FnMut(String),
        model: impl FnMut(&mut [Request<'_>]) -> Option<Vec<Evaluation>>,
    ) -> Result<Option<Replay>, TrainError> {
        let Self { rules, config, .. } = self;
        config.validate()?;
        let mut warnings = Vec::new();
        let starts = Starts::read(&config.selfplay.starts, rules, &mut warnings)?;
        warnings.into_iter().for_each(warn);
        let generation = self.generation.max(1);
        let selfplay = SelfPlay { starts: &starts.0, ..SelfPlay::new(rules, config, generation, stop) };
        let Some(episodes) = selfplay.play_stream(0..selfplay.games(), self.batch_size.max(1), pool, model) else {
            return Ok(None);
        };
        let games = episodes.notes(u64::from(generation - 1) * GAMES_BETWEEN_GENERATIONS);
        let mut rows = episodes.rows;
        if let Some(pieces) = config.selfplay.taught_pieces(rules) {
            // The number of pieces is in range, so only a stop can fail this.
            let opened = pool.install(|| Tables::open(rules, pieces, self.cache.as_deref(), stop, |_| {}));
            let Ok(tables) = &opened else { return Ok(None) };
            let endings = Endings { rules, tables }.beside(rows.len(), config, generation);
            rows = Rows::concat([&rows, &endings].into_iter());
        }
        Ok(Some(Replay::of(vec![(generation, Shard { rows, games })])))
    }
}

#[cfg(test)]
mod tests {
    use damzero_models::Bot;

    use super::*;

    #[test]
    fn our_network_as_an_outside_model_gives_the_trainers_rows() {
        let rules = Rules::named("russian").unwrap();
        let mut network = Bot::builtin(&rules).unwrap().network();
        let stop = AtomicBool::new(false);
        for (search, batch_size, threads) in [("gumbel", 7, 1), ("classic", 64, 3)] {
            let changes = format!("selfplay = {{ games = 20, search = '{search}' }}");
            let config = Config::default().changed(changes.parse().unwrap()).unwrap();
            let selfplay = SelfPlay::new(&rules, &config, 3, &stop);
            let native = selfplay.play_range(&network, 0..selfplay.games()).unwrap().rows;
            let play = ModelPlay { generation: 3, batch_size, ..ModelPlay::new(rules.clone(), config.clone()) };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut largest = 0;
            let replay = play.play(&pool, &stop, drop, |requests| {
                largest = largest.max(requests.len());
                Some(network.evaluate_batch(requests))
            });
            assert!(native.len() > 300 && replay.unwrap().unwrap().shards()[0].1.rows == native);
            assert_eq!(largest, batch_size.min(25));
            assert!(play.play(&pool, &stop, drop, |_| None).unwrap().is_none());
        }
    }
}
