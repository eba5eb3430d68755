//! Written moves turned into legal ones.
//!
//! A short capture can fit several moves. Every reading is followed side by side, and readings that reach the same
//! position merge, so the work for each ply is bounded.

use super::Remark;
use super::script::Ply;
use crate::input::excerpt;
use crate::{Game, Move, Position, Rules};

/// One bit for each reading of a ply.
type Readings = u128;
const MAX_READINGS: usize = Readings::BITS as usize;

/// A way to read one ply, from one reading of the moves before it.
struct Link {
    ply: usize,
    from: u8,
    to: u8,
    played: Move,
    /// Whether the rest of the game is legal after it.
    survives: bool,
}

/// Plays `plies` from `start`, with a warning for each that fits more than one move.
pub(super) fn replay(
    rules: &Rules,
    start: Position,
    plies: &[Ply],
    warnings: &mut Vec<Remark>,
) -> Result<Game, Remark> {
    let mut links = link(rules, start, plies)?;
    let mut alive = Readings::MAX;
    for layer in links.chunk_by_mut(|a, b| a.ply == b.ply).rev() {
        layer.iter_mut().for_each(|link| link.survives = alive >> link.to & 1 == 1);
        alive = layer.iter().filter(|link| link.survives).fold(0, |alive, link| alive | 1 << link.from);
    }
    let mut game = Game::new(rules, start);
    let mut reading = 0;
    for choices in links.chunk_by(|a, b| (a.ply, a.from) == (b.ply, b.from)) {
        let is_next = |link: &&Link| (link.ply, link.from) == (game.moves().len(), reading) && link.survives;
        let Some(chosen) = choices.iter().find(is_next) else { continue };
        if choices.len() > 1 {
            warnings.push(describe_choice(&game, &plies[chosen.ply], chosen, choices));
        }
        game.play(chosen.played);
        reading = chosen.to;
    }
    Ok(game)
}

fn link(rules: &Rules, start: Position, plies: &[Ply]) -> Result<Vec<Link>, Remark> {
    let mut links = Vec::with_capacity(plies.len());
    let mut readings = vec![start];
    let mut next = Vec::new();
    for (ply, Ply { text, line, .. }) in plies.iter().enumerate() {
        for (from, position) in readings.iter().enumerate() {
            for played in rules.matching_moves(position, text) {
                let after = position.after(played);
                let to = next.iter().position(|known| *known == after).unwrap_or(next.len());
                if to == MAX_READINGS {
                    let problem = format!("leaves more than {MAX_READINGS} ways to read the game");
                    let remedy = "write every landing square of the ambiguous captures";
                    return Err(Remark::new(*line, format!("ply {}: {} {problem}: {remedy}", ply + 1, excerpt(text))));
                }
                if to == next.len() {
                    next.push(after);
                }
                links.push(Link { ply, from: from as u8, to: to as u8, played, survives: false });
            }
        }
        if next.is_empty() {
            return Err(Remark::new(*line, format!("ply {}: {}", ply + 1, rules.illegal_move(&readings[0], text))));
        }
        std::mem::swap(&mut readings, &mut next);
        next.clear();
    }
    Ok(links)
}

fn describe_choice(game: &Game, written: &Ply, chosen: &Link, choices: &[Link]) -> Remark {
    let name = |link: &Link| game.rules().customary_move(game.position(), link.played);
    let verdict = match choices.iter().find(|other| other.survives && other.played != chosen.played) {
        Some(other) => format!("read as {}, but {} fits the rest of the game too", name(chosen), name(other)),
        None => format!("later moves show that it is {}", name(chosen)),
    };
    Remark::new(written.line, format!("ply {}: {} is ambiguous: {verdict}", chosen.ply + 1, excerpt(&written.text)))
}
