//! Self-play on other machines. The unit of work is (weights, terms, range of games) → a part, all as plain bytes.
//! Whoever implements [`Workers`] moves them; nothing here knows a network.

mod part;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use damzero_models::{Bot, Device};
use serde::{Deserialize, Serialize};

use crate::selfplay::{Episodes, SelfPlay, Starts, opponent};
use crate::{Config, TrainError};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One generation's games, to be played elsewhere.
#[derive(Clone, Debug)]
pub struct Order {
    /// The config and the generation, in a form that only this version of damzero reads.
    pub terms: Vec<u8>,
    /// The bot file that plays, which also holds the rules, and then any opponent's.
    pub weights: Vec<u8>,
    pub games: u32,
    /// This many games at a time share the network's batches. Ranges that start at its multiples waste no work.
    pub group: u32,
}

/// Whatever gets a [`Trainer`](crate::Trainer)'s games played.
pub trait Workers: Send + Sync {
    /// Splits the order's games into ranges in any way, and returns what [`play_games`] gives for each, from the first
    /// range to the last. Once `stop` is set it should return soon, with any result.
    ///
    /// # Errors
    /// With a message for the user, if the games cannot be played.
    fn play(&self, order: &Order, stop: &AtomicBool) -> Result<Vec<Vec<u8>>, String>;
}

#[derive(Serialize, Deserialize)]
struct Terms {
    version: String,
    /// The checksum of the weights, so that the checksum of the terms stands for the whole order.
    weights: u32,
    /// The length of their first file.
    own_bytes: usize,
    config: Config,
    starts: String,
    generation: u32,
    earlier: u32,
}

/// A worker's side: plays a range of an [`Order`]'s games on the current thread pool, with the network on `device`.
/// `None` if `stop` was set.
pub fn play_games(
    device: &Device,
    terms: &[u8],
    weights: &[u8],
    games: Range<u32>,
    stop: &AtomicBool,
) -> Result<Option<Vec<u8>>, TrainError> {
    let refuse = |problem: &dyn std::fmt::Display| TrainError::BadInput(format!("cannot play this order: {problem}"));
    let json: serde_json::Value = serde_json::from_slice(terms).map_err(|error| refuse(&error))?;
    if json["version"] != VERSION {
        let theirs = &json["version"];
        return Err(refuse(&format!(
            "the trainer has damzero {theirs}, and this worker {VERSION}: install one everywhere"
        )));
    }
    let Terms { weights: checksum, own_bytes, config, starts, generation, earlier, .. } = serde_json::from_slice(terms)
        .map_err(|error| refuse(&format!("{error}. Install the same build of damzero everywhere")))?;
    config.validate().map_err(|problem| refuse(&problem))?;
    if checksum != crc32c::crc32c(weights) || games.is_empty() || games.end > config.selfplay.games_after(earlier) {
        return Err(refuse(&format!("the weights or the games {games:?} do not belong to it")));
    }
    let read = |file| Bot::from_bytes(file).map_err(|error| refuse(&format!("its bot {error}")));
    let (own, other) = weights.split_at(own_bytes.min(weights.len()));
    let (bot, other) = (read(own)?, (!other.is_empty()).then(|| read(other)).transpose()?);
    let opponent = opponent::entrant(&config, earlier, other.as_ref(), device)?;
    let network = &bot.network_on(device)?;
    let rules = bot.rules();
    let Starts(starts) = &Starts::from_text(&starts, rules).ok_or_else(|| refuse(&"its starts are damaged"))?;
    let plain = SelfPlay::new(rules, &config, generation.max(1), stop);
    let episodes = SelfPlay { starts, earlier, opponent: opponent.as_deref(), ..plain }.play_range(network, games);
    if let Some(problem) = device.failure() {
        return Err(TrainError::Failed(problem));
    }
    Ok(episodes.map(|episodes| part::encode(crc32c::crc32c(terms), episodes)))
}

/// The trainer's side: what `play` would give, from `workers`.
pub(crate) fn delegate(
    workers: &dyn Workers,
    play: &SelfPlay,
    own: &Bot,
    opponent: Option<&Bot>,
) -> Result<Option<Episodes>, TrainError> {
    let &SelfPlay { rules, config, starts, generation, earlier, stop, .. } = play;
    let failed = |problem| TrainError::Failed(format!("the workers failed: {problem}. The run can be resumed"));
    let files = [own.to_bytes(), opponent.map(Bot::to_bytes).unwrap_or_default()];
    let weights = files.concat();
    let terms = Terms {
        version: VERSION.into(),
        weights: crc32c::crc32c(&weights),
        own_bytes: files[0].len(),
        config: config.clone(),
        starts: Starts::text(starts),
        generation,
        earlier,
    };
    let terms = serde_json::to_vec(&terms).expect("terms are plain data");
    let group = Device::default().batch_size(&config.network);
    let order = Order { terms, weights, games: play.games(), group };
    let parts = workers.play(&order, stop);
    if play.is_stopped() {
        return Ok(None);
    }
    parts
        .and_then(|parts| part::join(&parts, crc32c::crc32c(&order.terms), order.games, rules))
        .map(Some)
        .map_err(failed)
}
