//! A shard's list of games, which holds the notes of its rows.

use damzero_env::Side;
use damzero_models::{Note, Rows};

const VALUE_UNIT: f32 = i16::MAX as f32;
/// The result for White that each code stands for.
const RESULTS: [i8; 3] = [0, 1, -1];

/// A search's value as a file will give it back.
pub(crate) fn as_stored(value: f32) -> f32 {
    (value * VALUE_UNIT).trunc() / VALUE_UNIT
}

/// Turns the result for White into that for `side`, or back.
pub(crate) fn result_for(side: Side, result: i8) -> i8 {
    if side == Side::White { result } else { -result }
}

/// Rows without notes are listed as a game with the number 0.
pub(super) fn write(rows: &Rows, bytes: &mut Vec<u8>) {
    let notes: Vec<_> = rows.samples().map(|row| (row.position.turn(), row.note.unwrap_or_default())).collect();
    let games = notes.chunk_by(|(_, first), (_, second)| first.game == second.game);
    bytes.extend((games.clone().count() as u32).to_le_bytes());
    for game in games {
        let (turn, first) = game[0];
        bytes.extend(first.game.to_le_bytes());
        bytes.push(RESULTS.iter().position(|&result| result == result_for(turn, first.result)).unwrap_or(0) as u8);
        bytes.push(first.is_adjudicated.into());
        bytes.extend(first.plies_left.map_or(0, |left| first.ply + left).to_le_bytes());
        bytes.extend((game.len() as u32).to_le_bytes());
        for (_, note) in game.iter().filter(|_| first.game > 0) {
            bytes.extend(note.ply.to_le_bytes());
            bytes.extend(note.played.to_le_bytes());
            bytes.extend(((note.search_value * VALUE_UNIT).round() as i16).to_le_bytes());
        }
    }
}

/// Removes the list from `bytes`. The results in its notes are still for White.
pub(super) fn read(bytes: &mut &[u8], version: u32) -> Option<Vec<Option<Note>>> {
    let mut notes = Vec::new();
    for _ in 0..u32::from_le_bytes(take(bytes)?) {
        let game = u64::from_le_bytes(take(bytes)?);
        let [result, is_adjudicated] = take(bytes)?;
        let (result, is_adjudicated) = (*RESULTS.get(usize::from(result))?, is_adjudicated != 0);
        let length = if version < 3 { 0 } else { u16::from_le_bytes(take(bytes)?) };
        let count = u32::from_le_bytes(take(bytes)?) as usize;
        if game == 0 {
            // Every row is still to come, so there are fewer of them than bytes.
            notes.resize(notes.len().checked_add(count).filter(|&rows| rows < bytes.len())?, None);
            continue;
        }
        for _ in 0..count {
            let (ply, played) = (u16::from_le_bytes(take(bytes)?), u32::from_le_bytes(take(bytes)?));
            let search_value = f32::from(i16::from_le_bytes(take(bytes)?)) / VALUE_UNIT;
            let plies_left = length.checked_sub(ply).filter(|_| length > 0);
            notes.push(Some(Note { game, ply, plies_left, played, search_value, result, is_adjudicated }));
        }
    }
    Some(notes)
}

/// Removes the first `N` bytes.
pub(crate) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (&first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(first)
}
