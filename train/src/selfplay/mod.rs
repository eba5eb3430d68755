//! One generation of self-play games.

mod feed;
mod game;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::{Game, Rules, Side};
use damzero_models::Network;
use damzero_search::{Effort, Evaluator};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::game::{Ongoing, requests_of};
use crate::replay::Shard;
use crate::{CalibrationBin, Config, Metrics};

const CALIBRATION_BINS: usize = 10;

/// All that a generation's games depend on.
pub(crate) struct SelfPlay<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) config: &'a Config,
    pub(crate) network: &'a Network,
    pub(crate) generation: u32,
    /// Generations before this one, those of a parent bot included.
    pub(crate) earlier: u32,
    pub(crate) stop: &'a AtomicBool,
}

/// A finished game. A worker sends it through serde, and the skipped fields by other means.
#[derive(Serialize, Deserialize)]
pub(crate) struct Played {
    #[serde(skip)]
    rows: Shard,
    /// Kept only for the sample games.
    #[serde(skip)]
    pub(crate) game: Option<Game>,
    /// The winner on the board, or by the search's verdict if the game stopped early.
    pub(crate) winner: Option<Side>,
    plies: usize,
    #[serde(skip)]
    effort: Effort,
    opening: u64,
    entropy: f32,
    calibration: [CalibrationBin; CALIBRATION_BINS],
}

/// A generation's games, in order.
pub(crate) struct Harvest {
    pub(crate) games: Vec<Played>,
    pub(crate) shard: Shard,
    pub(crate) effort: Effort,
}

impl SelfPlay<'_> {
    /// Plays on the current thread pool. `None` if it was stopped, or the network's GPU has failed.
    pub(crate) fn play(&self) -> Option<Harvest> {
        self.play_range(0..self.config.selfplay.games_after(self.earlier))
    }

    /// Plays some of the generation's games. None depends on the range or on the number of threads.
    pub(crate) fn play_range(&self, indices: Range<u32>) -> Option<Harvest> {
        let games = match self.network.shared_batch() {
            Some(batch) => self.feed(batch, indices)?,
            None => self.play_groups(indices)?,
        };
        let mut effort = Effort::default();
        games.iter().for_each(|game| effort += game.effort);
        Some(Harvest { shard: Shard::concat(games.iter().map(|game| &game.rows)), games, effort })
    }

    /// On the CPU a network's last digits may depend on the batch. So the same games always share their batches, and a
    /// range that cuts through such a group costs as much as the whole group.
    fn play_groups(&self, indices: Range<u32>) -> Option<Vec<Played>> {
        let (size, total) = (self.network.batch_size(), self.config.selfplay.games_after(self.earlier));
        let play_group = |network: &mut Network, group: u32| match size {
            1 => self.play_alone(network, group).map(|played| vec![played]),
            _ => self.play_together(network, group * size..total.min((group + 1) * size)),
        };
        let groups = (indices.start / size..indices.end.div_ceil(size)).into_par_iter().with_max_len(2);
        let groups: Vec<_> = groups.map_init(|| self.network.clone(), play_group).collect();
        let games = groups.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten();
        Some(games.skip((indices.start % size) as usize).take(indices.len()).collect())
    }

    fn play_alone(&self, network: &mut Network, index: u32) -> Option<Played> {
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
        }
        game.finish()
    }

    /// Each batch holds one position from each game that is not over.
    fn play_together(&self, network: &mut Network, indices: Range<u32>) -> Option<Vec<Played>> {
        let mut games: Vec<Ongoing> = indices.map(|index| Ongoing::new(self, index)).collect();
        while !self.stop.load(Ordering::Relaxed) {
            games.iter_mut().try_for_each(Ongoing::search_on)?;
            let mut waiting: Vec<&mut Ongoing> = games.iter_mut().filter(|game| !game.is_over()).collect();
            if waiting.is_empty() {
                return games.into_iter().map(Ongoing::finish).collect();
            }
            let evaluations = network.evaluate_batch(&mut requests_of(waiting.iter_mut().map(|game| &mut **game))?);
            waiting.into_iter().zip(evaluations).for_each(|(game, evaluation)| game.answer(evaluation));
        }
        None
    }
}

impl Harvest {
    /// Fills in the figures that describe the games.
    pub(crate) fn describe(&self, rules: &Rules, metrics: &mut Metrics) {
        let mean = |of: &dyn Fn(&Played) -> f32| self.games.iter().map(of).sum::<f32>() / self.games.len() as f32;
        metrics.game_length = mean(&|game| game.plies as f32);
        metrics.draw_rate = mean(&|game| f32::from(game.winner.is_none()));
        metrics.first_mover_win_rate = mean(&|game| f32::from(game.winner == Some(rules.spec().first_move)));
        metrics.policy_entropy =
            self.games.iter().map(|game| game.entropy).sum::<f32>() / self.shard.len().max(1) as f32;
        let openings: HashSet<u64> = self.games.iter().map(|game| game.opening).collect();
        metrics.distinct_openings = openings.len() as f32 / self.games.len() as f32;
        metrics.calibration = vec![CalibrationBin::default(); CALIBRATION_BINS];
        for game in &self.games {
            for (total, bin) in metrics.calibration.iter_mut().zip(game.calibration) {
                total.count += bin.count;
                total.forecast += bin.forecast;
                total.result += bin.result;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::seeded;

    use super::*;

    /// The sparse network gives the same digits in any batch, so it can tell.
    #[test]
    fn games_in_a_batch_go_as_they_would_alone() {
        let (rules, config) = (&Rules::named("russian").unwrap(), &Config::default());
        let weights = config.network.initial_weights(rules.board(), &mut seeded(&[1]));
        let network = &Network::new(rules.board(), &config.network, &weights).unwrap();
        let play = SelfPlay { rules, config, network, generation: 1, earlier: 0, stop: &AtomicBool::new(false) };
        let together = play.play_together(&mut network.clone(), 3..20).unwrap();
        let rows = Shard::concat(together.iter().map(|game| &game.rows));
        assert!(rows.len() > 100 && rows.to_bytes() == play.play_range(3..20).unwrap().shard.to_bytes());
        let fed = play.feed(64, 3..300).unwrap();
        assert!(Shard::concat(fed.iter().map(|game| &game.rows)) == play.play_range(3..300).unwrap().shard);
        play.stop.store(true, Ordering::Relaxed);
        assert!(play.feed(64, 3..20).is_none());
        assert!(play.play_together(&mut network.clone(), 3..20).is_none());
    }
}
