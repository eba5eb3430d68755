//! Judging each move of one game.

use std::sync::atomic::{AtomicBool, Ordering};

use damzero::BotPlayer;
use damzero::env::pdn::{Mark, Record};
use damzero::env::{Game, Move, Side};
use damzero::search::{Evaluation, Limits};
use rayon::prelude::*;
use serde::Serialize;

use crate::cli::view::{Chances, line_names};

/// The least drop in expected score for each mark, the worst first.
const MARKS: [(f32, Mark); 3] = [(0.3, Mark::Blunder), (0.15, Mark::Mistake), (0.07, Mark::Dubious)];
/// A comment shows this many plies of the better line.
const BETTER_PLIES: usize = 5;

/// The verdict on one move. Its chances are the mover's, after the move.
#[derive(Serialize)]
pub(super) struct Judgement {
    #[serde(rename = "move")]
    canonical: String,
    #[serde(flatten)]
    chances: Chances,
    drop: f32,
    mark: Option<&'static str>,
    /// The better line, if the move has a mark.
    better: Vec<String>,
}

/// What a search expects from a position, for its side to move.
#[derive(Default)]
struct Outlook {
    forecast: Evaluation,
    line: Vec<Move>,
}

/// Adds marks and comments after those that the record has. If `stop` gets set, they are worthless.
pub(super) fn annotate(record: &mut Record, player: &BotPlayer, limits: Limits, stop: &AtomicBool) -> Vec<Judgement> {
    let look = |game: &Game| match game.outcome() {
        Some(outcome) => {
            let (value, draw) = (outcome.value_for(game.position().turn()), f32::from(outcome.winner().is_none()));
            Outlook { forecast: Evaluation { value, draw }, line: Vec::new() }
        }
        None => {
            let analysis = player.engine().analyze_while(game, limits, |_| !stop.load(Ordering::Relaxed));
            let best = analysis.lines.into_iter().next();
            best.map(|best| Outlook { forecast: best.forecast.unwrap_or_default(), line: best.moves })
                .unwrap_or_default()
        }
    };
    let (stages, moves) = (stages(&record.game), record.game.moves().to_vec());
    let outlooks: Vec<Outlook> = stages.par_iter().map(look).collect();
    // Both moves get the same search, so that a move is not blamed for what one more ply reveals.
    let after_best = |ply: usize| {
        let (before, after) = (&outlooks[ply], outlooks[ply + 1].forecast.flipped());
        let best = *before.line.first().filter(|&&best| best != moves[ply])?;
        mark_for(lost(before.forecast, after))?;
        let mut game = stages[ply].clone();
        game.play(best);
        Some(look(&game).forecast.flipped())
    };
    let alternatives: Vec<Option<Evaluation>> = (0..moves.len()).into_par_iter().map(after_best).collect();

    let mut judgements = Vec::new();
    for (ply, (stage, alternative)) in stages.iter().zip(alternatives).enumerate() {
        let (before, after) = (&outlooks[ply], outlooks[ply + 1].forecast.flipped());
        let is_best = before.line.first() == Some(&moves[ply]);
        let drop = if is_best { 0.0 } else { lost(alternative.unwrap_or(before.forecast), after) };
        let (mark, mover) = (mark_for(drop), stage.position().turn());
        let mut comment = for_white(after, mover);
        let mut better = Vec::new();
        if let Some(alternative) = mark.and(alternative) {
            better = line_names(stage.rules(), stage.position(), &before.line[..before.line.len().min(BETTER_PLIES)]);
            comment = format!("{comment}. Better is {}: {}", better.join(" "), for_white(alternative, mover));
        }
        let note = record.note_mut(ply);
        note.mark = note.mark.or(mark);
        note.comment = if note.comment.is_empty() { comment } else { format!("{} | {comment}", note.comment) };
        let canonical = stage.rules().canonical_move(moves[ply]);
        judgements.push(Judgement { canonical, chances: after.into(), drop, mark: mark.map(Mark::symbol), better });
    }
    if record.tag("Annotator").is_none() {
        record.set_tag("Annotator", "damzero");
    }
    judgements
}

/// The game before each move, and after the last. Where play went on after a draw, the counts start again.
fn stages(whole: &Game) -> Vec<Game> {
    let (mut game, mut stages) = (Game::new(whole.rules(), *whole.start()), Vec::new());
    for &played in whole.moves() {
        if game.draw().is_some() {
            game = Game::new(whole.rules(), *game.position());
        }
        stages.push(game.clone());
        game.play(played);
    }
    stages.push(game);
    stages
}

/// The expected score, from 0 to 1, that is given up.
fn lost(best: Evaluation, played: Evaluation) -> f32 {
    ((best.value - played.value) / 2.0).max(0.0)
}

fn mark_for(drop: f32) -> Option<Mark> {
    MARKS.into_iter().find(|mark| drop >= mark.0).map(|mark| mark.1)
}

/// White's expected score, so that the figures of a game can be read as one series.
fn for_white(forecast: Evaluation, mover: Side) -> String {
    let value = if mover == Side::White { forecast.value } else { -forecast.value };
    format!("White {:.0}%", 50.0 * (1.0 + value))
}
