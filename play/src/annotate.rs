use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::pdn::{Mark, Note, Record};
use damzero_env::{Game, Move, Position, Side};
use damzero_search::{Evaluation, Limits, Line};
use rayon::prelude::*;
use serde::Serialize;

use crate::position_analysis::Chances;
use crate::{BotPlayer, line_names};

/// The least drop in expected score for each mark, the worst first.
const MARKS: [(f32, Mark); 3] = [(0.3, Mark::Blunder), (0.15, Mark::Mistake), (0.07, Mark::Dubious)];
/// Below this value a game counts as lost. A mistake that crosses it is a blunder, however small its drop.
const LOST: f32 = -0.5;
/// A comment shows this many plies of a line, unless it is a longer shot.
const SHOWN_PLIES: usize = 6;
const KEPT_PLIES: usize = 32;
/// Only contrived set-ups have more moves to compare.
const MAX_RIVALS: usize = 40;

/// The verdict on one move. Its chances are the mover's, after the move.
#[derive(Serialize)]
pub struct Judgement {
    #[serde(rename = "move")]
    canonical: String,
    #[serde(flatten)]
    chances: Chances,
    drop: f32,
    mark: Option<&'static str>,
    /// The better line, if the move is a mistake.
    better: Vec<String>,
    /// The best play after the move, if it is a mistake.
    refutation: Vec<String>,
}

/// A line of play from a position, and what it is worth to the side to move.
#[derive(Clone, Default)]
struct Outlook {
    forecast: Evaluation,
    line: Vec<Move>,
    is_proven: bool,
}

impl Outlook {
    /// The same line from one ply earlier, for the side that makes `played`.
    fn before(&self, played: Move) -> Self {
        let line = [played].into_iter().chain(self.line.iter().copied()).take(KEPT_PLIES).collect();
        Self { forecast: self.forecast.flipped(), line, is_proven: self.is_proven }
    }
}

/// The best line, and the best that starts with another move if the search has one. Never empty.
fn search(game: &Game, player: &BotPlayer, limits: Limits, stop: &AtomicBool) -> Vec<Outlook> {
    if let Some(outcome) = game.outcome() {
        let value = outcome.value_for(game.position().turn());
        let draw = f32::from(outcome.winner().is_none());
        return vec![Outlook { forecast: Evaluation { value, draw }, line: Vec::new(), is_proven: true }];
    }
    let analysis = player.engine().analyze_while(game, limits, |_| !stop.load(Ordering::Relaxed));
    let outlook = |line: Line| Outlook {
        forecast: line.forecast.unwrap_or_default(),
        line: line.moves,
        is_proven: line.proof.is_some(),
    };
    let outlooks: Vec<Outlook> = analysis.lines.into_iter().take(2).map(outlook).collect();
    if outlooks.is_empty() { vec![Outlook::default()] } else { outlooks }
}

/// The best of the moves that were not played, if it matters: the search preferred it, or the move may be a shot.
fn rival(
    game: &Game,
    searched: &[Outlook],
    played: &Outlook,
    search: &dyn Fn(&Game) -> Vec<Outlook>,
) -> Option<Outlook> {
    let is_other = |outlook: &&Outlook| outlook.line.first() != played.line.first();
    let preferred = searched.first().filter(is_other);
    let may_be_marked = mistake(&searched[0], played).is_some() || shot_plies(game, &played.line).is_some();
    if !may_be_marked || preferred.is_some_and(|preferred| preferred.is_proven) {
        return preferred.cloned();
    }
    // The rival gets the same search as the move, so that the move is not judged by what one more ply reveals.
    // Alpha-beta names no second move, so then all are tried.
    let named = searched.iter().find(is_other).and_then(|rival| rival.line.first());
    let mut others = named.map_or_else(|| game.legal_moves(), |&rival| vec![rival]);
    others.retain(|other| Some(other) != played.line.first());
    let outlooks = others.into_iter().take(MAX_RIVALS).map(|other| {
        let mut game = game.clone();
        game.play(other);
        search(&game)[0].before(other)
    });
    outlooks.max_by(|a, b| a.forecast.value.total_cmp(&b.forecast.value))
}

/// Marks and explains mistakes and shots, after the comments that the record has. If `stop` gets set, they are worthless.
///
/// The game is judged from its end, and each position is worth the best of the moves that were tried in it. So the
/// score changes from one move to the next by exactly that move's drop.
pub fn annotate(record: &mut Record, player: &BotPlayer, limits: Limits, stop: &AtomicBool) -> Vec<Judgement> {
    let search = |game: &Game| search(game, player, limits, stop);
    let whole = record.game.clone();
    let moves = whole.moves();
    let searched: Vec<Vec<Outlook>> =
        (0..=moves.len()).into_par_iter().map(|ply| search(&stage(&whole, ply))).collect();
    let mut after = searched[moves.len()][0].clone();
    let mut judgements = Vec::new();
    for (ply, &chosen) in moves.iter().enumerate().rev() {
        let played = after.before(chosen);
        let game = stage(&whole, ply);
        let rival = rival(&game, &searched[ply], &played, &search);
        judgements.push(judge(record.note_mut(ply), &game, &played, rival.as_ref().unwrap_or(&played)));
        after = rival.filter(|rival| rival.forecast.value > played.forecast.value).unwrap_or(played);
    }
    judgements.reverse();
    append(&mut record.comment, &[Side::White, Side::Black].map(|side| summary(&whole, &judgements, side)).join(" "));
    if record.tag("Annotator").is_none() {
        record.set_tag("Annotator", "damzero");
    }
    judgements
}

/// Writes the verdict on the first move of `played` into its note, if there is something to say.
fn judge(note: &mut Note, game: &Game, played: &Outlook, rival: &Outlook) -> Judgement {
    let mover = game.position().turn();
    let names = |outlook: &Outlook| {
        let mut names = line_names(game.rules(), game.position(), &outlook.line);
        names.truncate(shot_plies(game, &outlook.line).unwrap_or(SHOWN_PLIES));
        names
    };
    let score = for_white(played.forecast, mover);
    let mut mark = mistake(rival, played);
    let mut better = Vec::new();
    let mut refutation = Vec::new();
    if mark.is_some() {
        better = names(rival);
        refutation = names(played).split_off(1);
        let after = if refutation.is_empty() { String::new() } else { format!(" after {}", refutation.join(" ")) };
        let instead = for_white(rival.forecast, mover);
        append(&mut note.comment, &format!("{score}{after}. Better is {}: {instead}", better.join(" ")));
    } else if shot_plies(game, &played.line).is_some() && mistake(played, rival).is_some() {
        mark = Some(Mark::Good);
        append(&mut note.comment, &format!("A shot: {}. {score}", names(played).join(" ")));
    }
    note.mark = note.mark.or(mark);
    Judgement {
        canonical: game.rules().canonical_move(played.line[0]),
        chances: played.forecast.into(),
        drop: lost(rival, played),
        mark: mark.map(Mark::symbol),
        better,
        refutation,
    }
}

/// The length of the shot that a line begins with: a sacrifice, then captures that leave its player with more material.
fn shot_plies(game: &Game, line: &[Move]) -> Option<usize> {
    // After a capture, a sacrifice is most likely the middle of a shot.
    if line.first()?.is_capture() || game.moves().last().is_some_and(|last| last.is_capture()) {
        return None;
    }
    let forced = 2 * line.chunks_exact(2).take_while(|turn| turn[1].is_capture()).count();
    let end = line.get(..=forced)?.iter().fold(*game.position(), |position, &played| position.after(played));
    let lead = |position: &Position| {
        let [men, kings, enemy_men, enemy_kings] = position.planes().map(|pieces| pieces.len() as i32);
        men - enemy_men + 2 * (kings - enemy_kings)
    };
    (forced > 0 && -lead(&end) > lead(game.position())).then_some(forced + 1)
}

/// Such as `White: 1 blunder, 2 dubious moves.`
fn summary(game: &Game, judgements: &[Judgement], side: Side) -> String {
    let own = judgements.iter().skip(usize::from(game.start().turn() != side)).step_by(2);
    let describe = |(mark, name): (Mark, &str)| {
        let count = own.clone().filter(|one| one.mark == Some(mark.symbol())).count();
        (count > 0).then(|| format!("{count} {name}{}", if count == 1 { "" } else { "s" }))
    };
    let names = [(Mark::Blunder, "blunder"), (Mark::Mistake, "mistake"), (Mark::Dubious, "dubious move")];
    let counts = names.into_iter().filter_map(describe).collect::<Vec<_>>().join(", ");
    format!("{side}: {}.", if counts.is_empty() { "no mistakes" } else { &counts })
}

fn append(comment: &mut String, words: &str) {
    *comment = if comment.is_empty() { words.to_owned() } else { format!("{comment} | {words}") };
}

/// The game after this many plies. Where play went on after a draw, the counts start again.
fn stage(whole: &Game, ply: usize) -> Game {
    let mut game = Game::new(whole.rules(), *whole.start());
    for (done, &played) in whole.moves()[..ply].iter().enumerate() {
        game.play(played);
        if game.draw().is_some() && done + 1 < whole.moves().len() {
            game = Game::new(whole.rules(), *game.position());
        }
    }
    game
}

/// The expected score, from 0 to 1, that is given up.
fn lost(best: &Outlook, played: &Outlook) -> f32 {
    ((best.forecast.value - played.forecast.value) / 2.0).max(0.0)
}

fn mistake(best: &Outlook, played: &Outlook) -> Option<Mark> {
    let (_, mark) = MARKS.into_iter().find(|mark| lost(best, played) >= mark.0)?;
    Some(if (played.forecast.value..best.forecast.value).contains(&LOST) { Mark::Blunder } else { mark })
}

/// White's expected score, so that the figures of a game can be read as one series.
fn for_white(forecast: Evaluation, mover: Side) -> String {
    let value = if mover == Side::White { forecast.value } else { -forecast.value };
    format!("White {:.0}%", 50.0 * (1.0 + value))
}
