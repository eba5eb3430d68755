//! A match's games as PDN.

use damzero::arena::{Pair, Thought};
use damzero::env::Side;
use damzero::env::pdn::{GameResult, Record};

pub(super) fn records(pair: &Pair, [first, second]: [&str; 2]) -> impl Iterator<Item = Record> {
    pair.games.iter().zip(2 * pair.index + 1..).map(move |(played, round)| {
        let mut record = Record::new(played.game.clone());
        let (white, black) = if played.first_side == Side::White { (first, second) } else { (second, first) };
        for (tag, value) in
            [("Event", "damzero match"), ("Round", &round.to_string()), ("White", white), ("Black", black)]
        {
            record.set_tag(tag, value);
        }
        let by_forfeit = played.forfeit.as_ref().map(|forfeit| format!("forfeit: {}", forfeit.reason));
        let by_ruling =
            played.ruling.map(|ruling| format!("adjudication: {}", if ruling.by_tables { "tables" } else { "scores" }));
        if let Some(reason) = by_forfeit.or(by_ruling) {
            record.set_tag("Termination", reason);
            record.result = Some(played.winner().map_or(GameResult::Draw, GameResult::Win));
        }
        played.choices().for_each(|(_, thought)| record.note_mut(thought.ply).comment = comment(thought));
        record
    })
}

/// The mover's score, if it gave one, and its seconds.
fn comment(thought: &Thought) -> String {
    let score = thought.score.map(|score| format!("{:+.2} ", f64::from(score) / 100.0));
    format!("{}{:.4}s", score.unwrap_or_default(), thought.time.as_secs_f64())
}
