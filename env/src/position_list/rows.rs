//! What the cells of one row mean.

use super::{Problem, Verdict};
use crate::input::excerpt;
use crate::pdn::{self, GameResult};
use crate::{Game, Position, Rules};

/// The cells that count. One that is missing is empty.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub(super) line: usize,
    pub(super) fen: &'a str,
    pub(super) moves: &'a str,
    pub(super) value: &'a str,
    pub(super) key: &'a str,
    pub(super) solution: &'a str,
    pub(super) class: &'a str,
}

impl Row<'_> {
    /// Whether the file holds this opening to be lost for one side.
    pub(super) fn is_unfair(&self) -> bool {
        ["lost", "barred"].iter().any(|class| self.class.eq_ignore_ascii_case(class))
    }

    /// The moves either lead from the start position to the FEN, as in a table of ballots, or go on from the FEN.
    pub(super) fn opening(&self, rules: &Rules, warnings: &mut Vec<String>) -> Result<Game, String> {
        if self.fen.is_empty() && !self.moves.is_empty() {
            return play(rules, rules.start(), self.moves, warnings);
        }
        let position = rules.parse_fen(self.fen).map_err(|error| error.to_string())?;
        match play(rules, rules.start(), self.moves, &mut Vec::new()) {
            Ok(game) if *game.position() == position => Ok(game),
            _ => play(rules, position, self.moves, warnings),
        }
    }

    /// The problem is the FEN's position, so moves that go on from it are a solution.
    pub(super) fn problem(&self, rules: &Rules, warnings: &mut Vec<String>) -> Result<Problem, String> {
        let game = self.opening(rules, warnings)?;
        let goes_on = rules.parse_fen(self.fen).is_ok_and(|position| position == *game.start());
        let (position, moves) = if goes_on { (*game.start(), game.moves()) } else { (*game.position(), &[][..]) };
        let mut cell = |name: &str, text: &str| {
            play(rules, position, text, warnings)
                .map(|game| game.moves().to_vec())
                .map_err(|error| format!("in `{name}`, {error}"))
        };
        let solution = if self.solution.is_empty() { moves.to_vec() } else { cell("solution", self.solution)? };
        let key = match cell("key", self.key)?.as_slice() {
            [] => solution.first().copied(),
            &[key] if solution.first().is_none_or(|&first| first == key) => Some(key),
            [_] => {
                return Err(format!(
                    "the key {} is not the first move of the solution: correct one",
                    excerpt(self.key)
                ));
            }
            _ => return Err(format!("the key {} has several moves: put them under `solution`", excerpt(self.key))),
        };
        Ok(Problem { line: self.line, position, value: self.verdict(rules, &position)?, key, solution })
    }

    fn verdict(&self, rules: &Rules, position: &Position) -> Result<Option<Verdict>, String> {
        match self.value.to_lowercase().as_str() {
            "" | "*" | "?" | "-" => Ok(None),
            "win" | "won" | "wins" => Ok(Some(Verdict::Win)),
            "draw" | "drawn" | "draws" => Ok(Some(Verdict::Draw)),
            "loss" | "lost" | "loses" => Ok(Some(Verdict::Loss)),
            score => {
                GameResult::parse(score, rules).map(|result| Verdict::of(result, position.turn())).ok_or_else(|| {
                    format!("{} is not a value: write win, draw or loss, for the side to move", excerpt(self.value))
                })
            }
        }
    }
}

fn play(rules: &Rules, start: Position, moves: &str, warnings: &mut Vec<String>) -> Result<Game, String> {
    if moves.is_empty() {
        return Ok(Game::new(rules, start));
    }
    pdn::read_moves(rules, start, &moves.replace(',', " "), warnings)
}
