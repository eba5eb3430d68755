//! Rows from PDN games: the policy is the move that was played, and the value is the result.

use std::path::Path;

use damzero_env::pdn::{GameResult, MAX_FILE_BYTES, Reader, Record};
use damzero_env::{Rules, Side, input};
use damzero_search::Evaluation;

use super::blocks::{BlockWriter, Row};
use super::other_rules;
use crate::TrainError;

pub(super) fn read(
    path: &Path,
    rules: &Rules,
    blocks: &mut BlockWriter<'_>,
    notices: &mut Vec<String>,
) -> Result<(), TrainError> {
    let text = input::read_file(path, MAX_FILE_BYTES, |warning| notices.push(warning.to_owned()))
        .map_err(|error| TrainError::BadInput(format!("{error}. Data is a dataset in CSV, or a PDN file")))?;
    let (mut games, mut skipped, mut first_fault) = (0, 0, None);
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
            Ok(record @ Record { result: Some(GameResult::Win(_) | GameResult::Draw), .. }) => {
                games += 1;
                rows(&record, rules).try_for_each(|row| blocks.add(games, row))?;
                continue;
            }
            Ok(_) => format!("{place}: it has no result"),
            Err(fault) => fault.to_string(),
        };
        skipped += 1;
        first_fault.get_or_insert(fault);
    }
    let Some(fault) = first_fault else { return Ok(()) };
    if games == 0 {
        return Err(TrainError::bad_file(path, format!("has no game that replays and has a result. In {fault}")));
    }
    let total = games + skipped;
    notices.push(format!("{}: skipped {skipped} of {total} games. The first is {fault}", path.display()));
    Ok(())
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
