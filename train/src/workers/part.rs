//! What a worker sends back: a line of JSON about its games, then their rows as a shard's file.

use std::time::Instant;

use damzero_env::{Game, Rules};
use damzero_models::Rows;
use damzero_search::Effort;
use serde::{Deserialize, Serialize};

use crate::replay::shard;
use crate::selfplay::{Harvest, Played};

/// Its first FEN, and its moves.
type SampleGame = (String, Vec<String>);

#[derive(Serialize, Deserialize)]
struct Header {
    /// The checksum of the order's terms.
    order: u32,
    first_game: u32,
    games: Vec<(Played, Option<SampleGame>)>,
    simulations: u64,
    evaluations: u64,
}

pub(super) fn encode(order: u32, first_game: u32, Harvest { games, rows, effort, .. }: Harvest) -> Vec<u8> {
    let as_text = |game: Game| {
        (
            game.rules().fen(game.start()),
            game.moves().iter().map(|&played| game.rules().canonical_move(played)).collect(),
        )
    };
    let with_text = |mut played: Played| {
        let text = played.game.take().map(as_text);
        (played, text)
    };
    let games = games.into_iter().map(with_text).collect();
    let Effort { simulations, evaluations, .. } = effort;
    let header = serde_json::to_vec(&Header { order, first_game, games, simulations, evaluations });
    [header.expect("a header is plain data"), vec![b'\n'], shard::encode(&rows, &[])].concat()
}

/// The whole generation, if the parts are of this order and hold each of its games once, in order.
pub(super) fn join(parts: &[Vec<u8>], order: u32, total: u32, rules: &Rules) -> Result<Harvest, String> {
    let mut games = Vec::new();
    let mut shards = Vec::new();
    let mut effort = Effort::default();
    for part in parts {
        let (line, rows) = part.split_at(part.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let header: Header = serde_json::from_slice(line).map_err(|error| format!("a part is unreadable: {error}"))?;
        if header.order != order {
            return Err("a part belongs to another generation or run".into());
        } else if header.first_game as usize != games.len() {
            return Err(format!("a part starts at game {}, where game {} is due", header.first_game, games.len()));
        }
        shards.push(shard::decode(rows, rules).map_err(|problem| format!("a part {problem}"))?.rows);
        effort.simulations += header.simulations;
        effort.evaluations += header.evaluations;
        for (mut played, text) in header.games {
            played.game = text.map(|(fen, moves)| replay(rules, &fen, &moves)).transpose()?;
            games.push(played);
        }
    }
    if games.len() != total as usize {
        return Err(format!("they sent {} of {total} games", games.len()));
    }
    Ok(Harvest { games, rows: Rows::concat(shards.iter()), effort, finished: Instant::now() })
}

fn replay(rules: &Rules, fen: &str, moves: &[String]) -> Result<Game, String> {
    let mut game = Game::new(rules, rules.parse_fen(fen).map_err(|error| error.to_string())?);
    moves.iter().try_for_each(|text| game.play_text(text).map(drop)).map_err(|error| error.to_string())?;
    Ok(game)
}
