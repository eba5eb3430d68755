//! What a worker sends back: a line of JSON about its games, then their rows as a shard's file.

use std::time::Instant;

use damzero_env::Rules;
use damzero_models::Rows;
use damzero_search::Effort;
use serde::{Deserialize, Serialize};

use crate::replay::shard;
use crate::selfplay::{Episode, Episodes, Starts};

#[derive(Serialize, Deserialize)]
struct Header {
    /// The checksum of the order's terms.
    order: u32,
    games: Vec<Episode>,
    /// The moves of the first games, in the form of [`Starts`].
    samples: String,
    simulations: u64,
    evaluations: u64,
}

pub(super) fn encode(order: u32, Episodes { mut games, rows, effort, .. }: Episodes) -> Vec<u8> {
    let samples = games.iter_mut().filter_map(|episode| episode.game.take());
    let samples = Starts::text(&samples.map(|game| Starts::row(&game)).collect::<Vec<_>>());
    let Effort { simulations, evaluations, .. } = effort;
    let header = serde_json::to_vec(&Header { order, games, samples, simulations, evaluations });
    [header.expect("a header is plain data"), vec![b'\n'], shard::encode(&rows)].concat()
}

/// The whole generation, if the parts are of this order and hold each of its games once, in order.
pub(super) fn join(parts: &[Vec<u8>], order: u32, total: u32, rules: &Rules) -> Result<Episodes, String> {
    let mut games = Vec::new();
    let mut shards = Vec::new();
    let mut effort = Effort::default();
    for part in parts {
        let (line, rows) = part.split_at(part.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let header: Header = serde_json::from_slice(line).map_err(|error| format!("a part is unreadable: {error}"))?;
        if header.order != order {
            return Err("a part belongs to another generation or run".into());
        } else if let Some(first) = header.games.first()
            && first.index as usize != games.len()
        {
            return Err(format!("a part starts at game {}, where game {} is due", first.index, games.len()));
        }
        shards.push(shard::decode(rows, rules).map_err(|problem| format!("a part {problem}"))?);
        effort.simulations += header.simulations;
        effort.evaluations += header.evaluations;
        let mut samples = Starts::from_text(&header.samples, rules).ok_or("a part has a damaged game")?.0.into_iter();
        for mut episode in header.games {
            episode.game = samples.next().and_then(|row| Starts::game(&row, rules));
            games.push(episode);
        }
    }
    if games.len() != total as usize {
        return Err(format!("they sent {} of {total} games", games.len()));
    }
    Ok(Episodes { games, rows: Rows::concat(&shards), effort, finished: Instant::now() })
}
