use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Trim};
use damzero_env::input::{decode, excerpt};
use damzero_env::{Move, Position, Rules};
use damzero_search::Evaluation;

use super::blocks::{BlockWriter, Row};
use super::{moves_id, open, other_rules};
use crate::TrainError;

/// Without a column of games, this many rows in a row count as one.
const ROWS_PER_GAME: u64 = 32;
/// Numbers that were rounded may pass a limit by this much.
const ROUNDING: f32 = 0.002;
const COLUMNS: [&str; 9] = ["variant", "game", "fen", "move", "moves", "policy", "value", "draw", "result"];
const NEEDED: &str = "a dataset needs `fen`, then `moves` with `policy` or else `move`, and `value` or else `result`";

/// The cells of the `COLUMNS`. One that the file lacks is empty or `None`. The header alone decides which give the
/// targets, since pandas writes a NaN as an empty cell.
struct Cells<'a> {
    variant: &'a str,
    game: &'a str,
    fen: &'a str,
    played: &'a str,
    moves: &'a str,
    policy: Option<&'a str>,
    value: Option<&'a str>,
    draw: Option<&'a str>,
    result: &'a str,
}

pub(super) fn is_table(path: &Path, start: &[u8]) -> bool {
    let names_fen = |line: &str| line.split([',', ';', '\t']).any(|cell| column_name(cell) == "fen");
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")) || decode(start).lines().take(1).any(names_fen)
}

fn column_name(cell: &str) -> String {
    cell.trim().trim_matches('"').to_lowercase()
}

pub(super) fn read(path: &Path, rules: &Rules, blocks: &mut BlockWriter<'_>) -> Result<(), TrainError> {
    let at_line =
        |line: u64, problem: String| TrainError::BadInput(format!("{}, line {line}: {problem}", path.display()));
    let unreadable = |error: csv::Error| at_line(error.position().map_or(1, csv::Position::line), error.to_string());
    let mut table = ReaderBuilder::new().trim(Trim::All).flexible(true).from_reader(open(path)?);
    let places = places(table.byte_headers().map_err(unreadable)?).map_err(|problem| at_line(1, problem))?;
    let columns = table.byte_headers().map_or(0, ByteRecord::len);
    let own_id = moves_id(rules);
    let mut record = ByteRecord::new();
    let mut count = 0;
    while !blocks.is_stopped() && table.read_byte_record(&mut record).map_err(unreadable)? {
        if record.iter().all(<[u8]>::is_empty) {
            continue;
        }
        let line = record.position().map_or(0, csv::Position::line);
        if record.len() != columns {
            let remedy = "put quotes around a FEN, and remove a line that was cut short";
            return Err(at_line(
                line,
                format!("it has {} cells, but the header has {columns}: {remedy}", record.len()),
            ));
        }
        let texts = places.map(|place| Some(String::from_utf8_lossy(&record[place?])));
        let [variant, game, fen, played, moves, policy, value, draw, result] = texts.each_ref().map(Option::as_deref);
        let [variant, game, fen, played, moves, result] =
            [variant, game, fen, played, moves, result].map(Option::unwrap_or_default);
        let cells = Cells { variant, game, fen, played, moves, policy, value, draw, result };
        let row = cells.check_rules(rules, &own_id).and_then(|()| cells.row(rules));
        let row = row.map_err(|problem| at_line(line, problem))?;
        blocks.add(cells.game_number().unwrap_or(count / ROWS_PER_GAME), row)?;
        count += 1;
    }
    Ok(())
}

fn places(header: &ByteRecord) -> Result<[Option<usize>; 9], String> {
    let names: Vec<String> = header.iter().map(|name| column_name(&String::from_utf8_lossy(name))).collect();
    let has = |column: &str| names.iter().any(|name| name == column);
    if let Some(twice) = COLUMNS.iter().find(|&column| names.iter().filter(|name| name == column).count() > 1) {
        return Err(format!("there are two columns called `{twice}`: keep one"));
    }
    if has("fen") && has(if has("policy") { "moves" } else { "move" }) && (has("value") || has("result")) {
        return Ok(COLUMNS.map(|column| names.iter().position(|name| name == column)));
    }
    let found = excerpt(&names.join(","));
    Err(format!(
        "the header is {found}, but {NEEDED}. Save it as UTF-8, with the header first and commas between cells"
    ))
}

impl Cells<'_> {
    fn check_rules(&self, rules: &Rules, own_id: &str) -> Result<(), String> {
        let fits = ["", rules.name()].contains(&self.variant)
            || self.variant.rsplit_once('#').is_some_and(|(_, id)| id == own_id)
            || Rules::named(self.variant).is_ok_and(|named| named.has_same_moves(rules));
        if fits { Ok(()) } else { Err(format!("this row {}", other_rules(self.variant, rules))) }
    }

    /// pandas writes whole numbers as `7.0` once a column has a gap.
    fn game_number(&self) -> Option<u64> {
        let hashed = || crc32c::crc32c(self.game.as_bytes()).into();
        (!self.game.is_empty()).then(|| self.game.trim_end_matches(".0").parse().unwrap_or_else(|_| hashed()))
    }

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
            Some(policy) => ("moves", items(self.moves), items(policy)),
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
    let number = text.parse().ok().filter(|number| (low - ROUNDING..=high + ROUNDING).contains(number));
    number.map(|number: f32| number.clamp(low, high)).ok_or_else(|| {
        let found = if text.is_empty() { "is empty, as after a NaN".into() } else { format!("has {}", excerpt(text)) };
        format!("`{column}` {found}: use a number {}, or remove the row", range())
    })
}
