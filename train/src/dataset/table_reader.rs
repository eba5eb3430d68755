use std::fs::File;
use std::mem::take;
use std::path::Path;

use damzero_env::input::{Fault, Table, decode, excerpt};
use damzero_env::position_list::open_table;
use damzero_env::{Move, Position, Rules};
use damzero_search::Evaluation;

use super::blocks::{BlockWriter, Row};
use super::{moves_id, other_rules};
use crate::TrainError;

/// A longer game is handed on in parts, which bounds the memory.
const MAX_GAME_ROWS: usize = 20_000;
/// Without a column of games, this many rows in a row count as one.
const ROWS_PER_GAME: u64 = 32;
/// Numbers that were rounded may pass a limit by this much.
const ROUNDING: f32 = 0.002;
const COLUMNS: [&str; 9] = ["variant", "game", "fen", "move", "moves", "policy", "value", "draw", "result"];
const NEEDED: &str = "a dataset needs `fen`, then `moves` with `policy` or else `move`, and `value` or else `result`";

/// The cells that make a row. One that the file lacks is empty or `None`. The header alone decides which give the
/// targets, since pandas writes a NaN as an empty cell.
struct Cells<'a> {
    fen: &'a str,
    played: &'a str,
    moves: &'a str,
    policy: Option<&'a str>,
    value: Option<&'a str>,
    draw: Option<&'a str>,
    result: &'a str,
}

/// Opens the file that has this `start`, if it is a table.
pub(super) fn open(path: &Path, start: &[u8]) -> Result<Option<Table<File>>, TrainError> {
    let table = open_table(&decode(start), super::open(path)?).transpose().map_err(at_line(path))?;
    if table.is_none() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")) {
        let remedy = "Save it as UTF-8, with a header that names them";
        return Err(TrainError::bad_file(path, format!("has no header with the columns: {NEEDED}. {remedy}")));
    }
    Ok(table)
}

pub(super) fn read(
    path: &Path,
    mut table: Table<File>,
    rules: &Rules,
    blocks: &mut BlockWriter<'_>,
) -> Result<(), TrainError> {
    let columns = table.columns(COLUMNS).map_err(at_line(path))?;
    let has = |column: &str| table.header().iter().any(|name| name == column);
    if !(has("fen") && has(if has("policy") { "moves" } else { "move" }) && (has("value") || has("result"))) {
        let found = excerpt(&table.header().join(","));
        return Err(TrainError::bad_file(path, format!("has the header {found}, but {NEEDED}")));
    }
    let own_id = moves_id(rules);
    let (mut game, mut number, mut count) = (Vec::new(), 0, 0);
    while !blocks.is_stopped()
        && let Some(line) = table.next_row().map_err(at_line(path))?
    {
        if columns.iter().any(|&column| column.is_some() && table.cell(column).is_none()) {
            let problem = "the row has fewer cells than the header: complete it, or remove it";
            return Err(at_line(path)((line, problem.into())));
        }
        let [variant, name, fen, played, moves, policy, value, draw, result] = columns.map(|column| table.cell(column));
        let [variant, name, fen, played, moves, result] =
            [variant, name, fen, played, moves, result].map(Option::unwrap_or_default);
        let cells = Cells { fen, played, moves, policy, value, draw, result };
        let row = check_rules(variant, rules, &own_id).and_then(|()| cells.row(rules));
        let row = row.map_err(|problem| at_line(path)((line, problem)))?;
        let own_number = game_number(name).unwrap_or(count / ROWS_PER_GAME);
        if own_number != number || game.len() == MAX_GAME_ROWS {
            blocks.add(number, take(&mut game))?;
            number = own_number;
        }
        game.push(row);
        count += 1;
    }
    blocks.add(number, game)
}

fn at_line(path: &Path) -> impl FnOnce(Fault) -> TrainError {
    move |(line, problem)| TrainError::BadInput(format!("{}, line {line}: {problem}", path.display()))
}

fn check_rules(variant: &str, rules: &Rules, own_id: &str) -> Result<(), String> {
    let fits = ["", rules.name()].contains(&variant)
        || variant.rsplit_once('#').is_some_and(|(_, id)| id == own_id)
        || Rules::named(variant).is_ok_and(|named| named.has_same_moves(rules));
    if fits { Ok(()) } else { Err(format!("this row {}", other_rules(variant, rules))) }
}

/// pandas writes whole numbers as `7.0` once a column has a gap.
fn game_number(game: &str) -> Option<u64> {
    let hashed = || crc32c::crc32c(game.as_bytes()).into();
    (!game.is_empty()).then(|| game.trim_end_matches(".0").parse().unwrap_or_else(|_| hashed()))
}

impl Cells<'_> {
    fn row(&self, rules: &Rules) -> Result<Row, String> {
        let position = rules.parse_fen(self.fen).map_err(|error| format!("in `fen`, {error}"))?;
        let mut moves = rules.legal_moves(&position);
        if moves.is_empty() || position.enemy().is_empty() {
            return Err(format!("the game is over in {}: remove the row", excerpt(self.fen)));
        }
        moves.sort_unstable();
        let shares = self.shares(rules, &position, &moves)?;
        Ok(Row { position, policy: moves.into_iter().zip(shares).collect(), target: self.target()? })
    }

    /// The probability of each of the `legal` moves.
    fn shares(&self, rules: &Rules, position: &Position, legal: &[Move]) -> Result<Vec<f32>, String> {
        let (column, moves, weights) = match self.policy {
            None => ("move", vec![self.played], vec!["1"]),
            Some(policy) => {
                let moves = items(self.moves);
                // Commas are decimal if the spaces alone give each move its number.
                let spaced: Vec<&str> = policy.split_whitespace().collect();
                let is_spaced =
                    spaced.len() == moves.len() && !policy.contains(['[', '\'', '"']) && !policy.contains(", ");
                ("moves", moves, if is_spaced { spaced } else { items(policy) })
            }
        };
        if moves.len() != weights.len() {
            let (moves, weights) = (moves.len(), weights.len());
            return Err(format!(
                "`moves` has {moves} entries, but `policy` has {weights}: give one number for each move"
            ));
        }
        let mut shares = vec![0.0; legal.len()];
        for (place, (text, weight)) in moves.into_iter().zip(weights).enumerate() {
            // Our own files list the moves in order, which saves parsing them.
            let place = if legal.get(place).is_some_and(|&likely| rules.canonical_move(likely) == text) {
                place
            } else {
                let played = rules.parse_move(position, text).map_err(|error| format!("in `{column}`, {error}"))?;
                legal.partition_point(|&other| other < played)
            };
            shares[place] += number("policy", weight, 0.0, 1e30)?;
        }
        let total: f32 = shares.iter().sum();
        if total <= 0.0 {
            return Err("`policy` is zero for every move: give probabilities or visit counts".into());
        }
        Ok(shares.into_iter().map(|share| share / total).collect())
    }

    fn target(&self) -> Result<Evaluation, String> {
        let Some(value) = self.value else {
            let value = number("result", self.result, -1.0, 1.0)?;
            if value.fract() != 0.0 {
                return Err(format!(
                    "`result` has {value}: use 1 for a win of the side to move, 0 for a draw and -1 for a loss"
                ));
            }
            return Ok(Evaluation { value, draw: 1.0 - value.abs() });
        };
        let value = number("value", value, -1.0, 1.0)?;
        let room = 1.0 - value.abs();
        let draw = self.draw.map_or(Ok(room), |draw| number("draw", draw, 0.0, 1.0))?;
        if draw > room + ROUNDING {
            return Err(format!(
                "`draw` has {draw}, but a `value` of {value} leaves it at most {room:.4}: correct one"
            ));
        }
        Ok(Evaluation { value, draw })
    }
}

/// The entries of a list, which may be written as Python prints one.
fn items(cell: &str) -> Vec<&str> {
    cell.split([' ', ',', '[', ']', '\'', '"', '\n']).filter(|item| !item.is_empty()).collect()
}

fn number(column: &str, text: &str, low: f32, high: f32) -> Result<f32, String> {
    let range = || if high > 1.0 { "that is 0 or more".into() } else { format!("from {low} to {high}") };
    let number = text
        .parse::<f32>()
        .or_else(|_| text.replace(',', ".").parse())
        .ok()
        .filter(|number| (low - ROUNDING..=high + ROUNDING).contains(number));
    number.map(|number: f32| number.clamp(low, high)).ok_or_else(|| {
        let found = if text.is_empty() { "is empty, as after a NaN".into() } else { format!("has {}", excerpt(text)) };
        format!("`{column}` {found}: use a number {}, or remove the row", range())
    })
}
