//! Which switches make a playable game.

use super::RulesError;
use super::spec::{MAX_ENDINGS, Numbering, RuleSpec};
use crate::Side;

pub(super) fn check(spec: &RuleSpec) -> Result<(), RulesError> {
    let refuse = |message: String| Err(RulesError::Invalid(message));
    let RuleSpec { name, board_size, empty_rows, draws, .. } = spec;
    // The name becomes a directory name and a word in protocol lines.
    let plain = |letter: char| is_in_word(letter) || "-_ .".contains(letter);
    if !name.starts_with(char::is_alphanumeric) || name.chars().count() > 60 || !name.chars().all(plain) {
        return refuse(format!("name = {name:?}: use 1 to 60 letters, digits, spaces, dots, `-` or `_`"));
    }
    if ![8, 10, 12].contains(board_size) {
        return refuse(format!("board_size = {board_size}: use 8, 10 or 12"));
    }
    if empty_rows % 2 == 1 || !(2..=board_size - 2).contains(empty_rows) {
        return refuse(format!("empty_rows = {empty_rows}: use an even number from 2 to {}", board_size - 2));
    }
    if !spec.must_capture && !spec.capture_priority.is_empty() {
        return refuse(
            "must_capture = false contradicts capture_priority, which says which capture must be played: \
             set capture_priority = [] or must_capture = true"
                .into(),
        );
    }
    if has_repeat(&spec.capture_priority) {
        return refuse("capture_priority names a test twice: list each once".into());
    }
    if spec.three_move_ballots && !fits_the_deck(spec) {
        return refuse(
            "three_move_ballots = true needs the english opening (board_size = 8, empty_rows = 2, standard numbering, \
             first_move = \"black\"): restore those or set three_move_ballots = false"
                .into(),
        );
    }
    if draws.repetition == 1 {
        return refuse("draws.repetition = 1 draws every game at once: use 2 or more, or 0 for no such rule".into());
    }
    if !(2..=1000).contains(&draws.no_progress) {
        return refuse(format!("draws.no_progress = {}: use 2 to 1000 plies, so that games end", draws.no_progress));
    }
    if has_repeat(&draws.endings.iter().map(|ending| ending.kind).collect::<Vec<_>>()) {
        return refuse("draws.endings names a kind twice: list each once".into());
    }
    if draws.endings.len() > MAX_ENDINGS {
        return refuse(format!("draws.endings lists {} kinds: list at most {MAX_ENDINGS}", draws.endings.len()));
    }
    if let Some(ending) = draws.endings.iter().find(|ending| !(1..=250).contains(&ending.plies)) {
        return refuse(format!("draws.endings has plies = {}: use 1 to 250", ending.plies));
    }
    Ok(())
}

/// An accent may be a character of its own, as in file names on macOS.
pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '\u{300}'..='\u{36f}')
}

fn fits_the_deck(spec: &RuleSpec) -> bool {
    (spec.board_size, spec.empty_rows, spec.numbering, spec.first_move) == (8, 2, Numbering::Standard, Side::Black)
}

fn has_repeat<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().any(|(index, item)| items[..index].contains(item))
}
