//! Self-play outside a run.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use damzero_env::endgame::Tables;
use damzero_env::{Game, Rules};
use damzero_models::{Device, Network, Rows};

use super::opponent::{self, EARLIER, FindBot};
use super::setup::{Purpose, SelfPlay};
use super::starts::Starts;
use crate::{Config, TrainError, endings};

/// No generation has more games, so numbers that are this far apart never meet.
const GAMES_BETWEEN_GENERATIONS: u64 = 100_000;

/// One generation of self-play, on the current thread pool. It gives no rows if it is stopped, or the network fails.
pub struct ModelPlay<'a> {
    pub rules: &'a Rules,
    pub network: &'a Network,
    /// It is valid. Only its seed and its `selfplay` count.
    pub config: &'a Config,
    /// From 1. It sets the place on the schedules, and each has its own random numbers.
    pub generation: u32,
    pub stop: &'a AtomicBool,
}

impl ModelPlay<'_> {
    /// Plays its games. Endgame tables are kept in `cache`, and skipped starts are added to the `warnings`.
    pub fn play(
        &self,
        find_bot: FindBot,
        cache: Option<PathBuf>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Rows>, TrainError> {
        let &Self { rules, network, config, generation, stop } = self;
        if config.selfplay.opponent == EARLIER {
            return Err(TrainError::bad_input("selfplay.opponent = \"earlier\" needs a run: name a checkpoint"));
        }
        let starts = Starts::read(&config.selfplay.starts, rules, warnings)?;
        let bot = opponent::find(config, rules, find_bot)?;
        let opponent = opponent::entrant(config, generation - 1, bot.as_ref(), &Device::default())?;
        let plain = SelfPlay::new(rules, config, generation, stop);
        let selfplay = SelfPlay { starts: &starts.0, opponent: opponent.as_deref(), ..plain };
        let Some(mut rows) = selfplay.play_range(network, 0..selfplay.games()).map(|episodes| episodes.rows) else {
            return Ok(None);
        };
        rows.notes_mut().flatten().for_each(|note| note.game += u64::from(generation - 1) * GAMES_BETWEEN_GENERATIONS);
        if let Some(pieces) = config.selfplay.taught_pieces(rules) {
            // The number of pieces is in range, so only a stop can fail this.
            let Ok(tables) = &Tables::open(rules, pieces, cache.as_deref(), stop, |_| {}) else { return Ok(None) };
            let endings = endings::beside(rules, tables, rows.len(), config, generation);
            rows = Rows::concat([&rows, &endings]);
        }
        Ok(Some(rows.of_generation(generation)))
    }

    /// Searches once at the end of each of these `games`, none of which is over, and gives a row for each.
    pub fn reanalyse(&self, games: impl Iterator<Item = Game>) -> Option<Rows> {
        let starts: Vec<_> = games.map(|game| Starts::row(&game)).collect();
        let plain = SelfPlay::new(self.rules, self.config, self.generation, self.stop);
        let selfplay = SelfPlay { starts: &starts, purpose: Purpose::Reanalysis, ..plain };
        Some(selfplay.play_range(self.network, 0..selfplay.games())?.rows.of_generation(self.generation))
    }
}
