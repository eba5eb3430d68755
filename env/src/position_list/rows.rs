//! What the cells of one row mean.

use super::{Problem, Verdict};
use crate::input::excerpt;
use crate::pdn::{self, GameResult};
use crate::{Game, Position, Rules, Side};

/// The cells that count. One that is missing is empty.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub(super) line: usize,
    pub(super) fen: &'a str,
    pub(super) moves: &'a str,
    pub(super) value: &'a str,
    pub(super) result: &'a str,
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
        let value = verdict("value", self.value, rules, &position)?;
        let result = verdict("result", self.result, rules, &position).unwrap_or_else(|problem| {
            warnings.push(format!("ignored a cell: {problem}"));
            None
        });
        if value.zip(result).is_some_and(|(value, result)| value != result) {
            warnings.push(format!("the result {} contradicts the value, which is kept", excerpt(self.result)));
        }
        Ok(Problem { line: self.line, position, value: value.or(result), key })
    }
}

fn verdict(column: &str, cell: &str, rules: &Rules, position: &Position) -> Result<Option<Verdict>, String> {
    let result = match cell.to_lowercase().as_str() {
        "" | "*" | "?" | "-" => return Ok(None),
        "win" | "won" | "wins" => Some(GameResult::Win(position.turn())),
        "draw" | "drawn" | "draws" => Some(GameResult::Draw),
        "loss" | "lost" | "loses" => Some(GameResult::Win(!position.turn())),
        "white" | "white wins" => Some(GameResult::Win(Side::White)),
        "black" | "black wins" => Some(GameResult::Win(Side::Black)),
        score => GameResult::parse(score, rules),
    };
    let unknown = || format!("{} is not a {column}: write win, draw or loss, for the side to move", excerpt(cell));
    Ok(Verdict::of(result.ok_or_else(unknown)?, position.turn()))
}

fn play(rules: &Rules, start: Position, moves: &str, warnings: &mut Vec<String>) -> Result<Game, String> {
    if moves.is_empty() {
        return Ok(Game::new(rules, start));
    }
    pdn::read_moves(rules, start, &moves.replace(',', " "), warnings)
}
