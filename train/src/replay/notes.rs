//! Where rows come from. The learner needs none of this, but a dataset does.

use damzero_env::Side;
use serde::{Deserialize, Serialize};

const VALUE_UNIT: f32 = i16::MAX as f32;

/// What self-play did in a row's position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RowNote {
    /// The moves before it in its game.
    pub(crate) ply: u16,
    /// The place of the move that was played, among the sorted legal ones.
    pub(crate) played: u32,
    pub(super) search_value: i16,
}

impl RowNote {
    pub(crate) fn new(ply: usize, played: usize, search_value: f32) -> Self {
        let search_value = (search_value * VALUE_UNIT) as i16;
        Self { ply: ply.try_into().unwrap_or(u16::MAX), played: played as u32, search_value }
    }

    /// The search's value after that move, for the side that made it.
    pub(crate) fn search_value(self) -> f32 {
        f32::from(self.search_value) / VALUE_UNIT
    }
}

/// One game, with a note for each of its rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GameNotes {
    /// Its place among the run's games, from 1.
    pub(crate) number: u64,
    pub(crate) winner: Option<Side>,
    /// Whether it stopped early, so that its result is the search's verdict.
    pub(crate) is_adjudicated: bool,
    pub(crate) rows: Vec<RowNote>,
}

const WINNERS: [Option<Side>; 3] = [None, Some(Side::White), Some(Side::Black)];

impl GameNotes {
    pub(super) fn write_all(games: &[Self], bytes: &mut Vec<u8>) {
        bytes.extend((games.len() as u32).to_le_bytes());
        for game in games {
            bytes.extend(game.number.to_le_bytes());
            bytes.push(WINNERS.iter().position(|&winner| winner == game.winner).unwrap_or(0) as u8);
            bytes.push(game.is_adjudicated.into());
            bytes.extend((game.rows.len() as u32).to_le_bytes());
            for row in &game.rows {
                bytes.extend(row.ply.to_le_bytes());
                bytes.extend(row.played.to_le_bytes());
                bytes.extend(row.search_value.to_le_bytes());
            }
        }
    }

    /// The games, and the bytes after them.
    pub(super) fn read_all(mut bytes: &[u8]) -> Option<(Vec<Self>, &[u8])> {
        let mut games = Vec::new();
        for _ in 0..u32::from_le_bytes(take(&mut bytes)?) {
            let number = u64::from_le_bytes(take(&mut bytes)?);
            let [winner, is_adjudicated] = take(&mut bytes)?;
            let count = u32::from_le_bytes(take(&mut bytes)?);
            let row = |_| {
                Some(RowNote {
                    ply: u16::from_le_bytes(take(&mut bytes)?),
                    played: u32::from_le_bytes(take(&mut bytes)?),
                    search_value: i16::from_le_bytes(take(&mut bytes)?),
                })
            };
            let rows = (0..count).map(row).collect::<Option<_>>()?;
            let winner = *WINNERS.get(usize::from(winner))?;
            games.push(Self { number, winner, is_adjudicated: is_adjudicated != 0, rows });
        }
        Some((games, bytes))
    }
}

/// Removes the first `N` bytes.
pub(crate) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (&first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(first)
}
