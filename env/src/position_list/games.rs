//! A list given as PDN.

use crate::Rules;
use crate::input::Fault;
use crate::pdn::{Entry, Reader, Record};

/// Why a game that replays gives no item, and how much that spoils.
pub(super) enum Refusal {
    Game(String),
    File(String),
}

/// One bad game is only a warning, unless all are bad.
pub(super) fn read<T>(
    text: &str,
    rules: &Rules,
    warnings: &mut Vec<Fault>,
    convert: impl Fn(usize, Record) -> Result<T, Refusal>,
) -> Result<Vec<T>, Fault> {
    let mut items = Vec::new();
    let mut first_fault = None;
    for Entry { number, line, record, warnings: remarks, doubt, .. } in Reader::new(text, Some(rules)) {
        let (line, item) = match (record, doubt) {
            (Err(error), _) => (error.line, Err(Refusal::Game(error.message))),
            (Ok(_), Some(doubt)) => (line, Err(Refusal::Game(doubt))),
            (Ok(record), None) => (line, convert(line, record)),
        };
        match item {
            Ok(item) => {
                items.push(item);
                warnings.extend(remarks.into_iter().map(|remark| (remark.line, remark.message)));
            }
            Err(Refusal::Game(message)) => {
                warnings.push((line, format!("skipped game {number}: {message}")));
                first_fault.get_or_insert((line, message));
            }
            Err(Refusal::File(message)) => return Err((line, message)),
        }
    }
    match first_fault {
        Some(fault) if items.is_empty() => Err(fault),
        _ => Ok(items),
    }
}
