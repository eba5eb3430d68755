//! Rows from PDN games: the policy is the move that was played, and the value is the result.

use std::path::Path;

use damzero_env::pdn::{GameResult, MAX_FILE_BYTES, Reader, Record};
use damzero_env::{Outcome, Rules, Side, input};
use damzero_search::Evaluation;

use super::blocks::{BlockWriter, Row};
use super::other_rules;
use crate::TrainError;

/// Any more of the reader's warnings are only counted.
const MAX_WARNINGS: usize = 10;

pub(super) fn read(
    path: &Path,
    rules: &Rules,
    blocks: &mut BlockWriter<'_>,
    notices: &mut Vec<String>,
) -> Result<(), TrainError> {
    let text = input::read_file(path, MAX_FILE_BYTES, |warning| notices.push(warning.to_owned()))
        .map_err(|error| TrainError::BadInput(format!("{error}. Data is a dataset in CSV, or a PDN file")))?;
    let (mut games, mut skipped, mut warnings, mut first_fault) = (0, 0, 0, None);
    for entry in Reader::new(&text, None).preferring(rules) {
        if blocks.is_stopped() {
            return Ok(());
        }
        let place = format!("game {}, line {}", entry.number, entry.line);
        let fault = match entry.record {
            Ok(record) if !record.game.rules().has_same_moves(rules) => {
                let problem = other_rules(record.game.rules().name(), rules);
                return Err(TrainError::BadInput(format!("{}, {place}: this game {problem}", path.display())));
            }
            Ok(record) if contradicts_board(&record) => format!("{place}: its result contradicts its last position"),
            Ok(record @ Record { result: Some(GameResult::Win(_) | GameResult::Draw), .. }) => {
                games += 1;
                blocks.add(games, rows(&record, rules).collect())?;
                let shown = entry.warnings.iter().take(MAX_WARNINGS.saturating_sub(warnings));
                notices.extend(shown.map(|warning| format!("{}: {warning}", path.display())));
                warnings += entry.warnings.len();
                continue;
            }
            Ok(_) => format!("{place}: it has no result"),
            Err(fault) => fault.to_string(),
        };
        skipped += 1;
        first_fault.get_or_insert(fault);
    }
    if warnings > MAX_WARNINGS {
        let rest = warnings - MAX_WARNINGS;
        notices.push(format!("{}: {rest} more warnings, which `damzero pdn check` lists", path.display()));
    }
    let Some(fault) = first_fault else { return Ok(()) };
    let total = games + skipped;
    if skipped > games {
        let problem = format!("has {skipped} of {total} games that cannot be learned from: correct or remove them");
        return Err(TrainError::bad_file(path, format!("{problem}. The first is {fault}")));
    }
    notices.push(format!("{}: skipped {skipped} of {total} games. The first is {fault}", path.display()));
    Ok(())
}

/// Players may resign or agree a draw at any time, but not once one of them has won on the board.
fn contradicts_board(Record { game, result, .. }: &Record) -> bool {
    match *result {
        Some(GameResult::Win(side)) => game.rules().winner(game.position()) == Some(!side),
        Some(GameResult::Draw) => matches!(game.outcome(), Some(Outcome::Win(_))),
        _ => false,
    }
}

/// A forced move teaches nothing.
fn rows(record: &Record, rules: &Rules) -> impl Iterator<Item = Row> {
    let target = move |turn: Side| match record.result {
        Some(GameResult::Win(winner)) => Evaluation { value: if winner == turn { 1.0 } else { -1.0 }, draw: 0.0 },
        _ => Evaluation { value: 0.0, draw: 1.0 },
    };
    record.game.history().filter_map(move |(&position, played)| {
        let moves = rules.legal_moves(&position);
        let policy: Vec<_> = moves.into_iter().map(|legal| (legal, f32::from(legal == played))).collect();
        (policy.len() > 1).then(|| Row { position, policy, target: target(position.turn()) })
    })
}
