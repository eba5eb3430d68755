//! Which switches make a playable game.

use super::RulesError;
use super::spec::{Goal, MAX_ENDINGS, Numbering, Priority, RuleSpec};
use crate::Side;
use crate::king_run::KingRun;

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
    if spec.king_step_limit > KingRun::LONGEST {
        let limit = spec.king_step_limit;
        return refuse(format!("king_step_limit = {limit}: use 1 to {}, or 0 for no such rule", KingRun::LONGEST));
    }
    if let Some(clash) = clash(spec) {
        return refuse(clash.into());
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
    if draws.no_progress == 1 || draws.no_progress > 1000 {
        return refuse(format!(
            "draws.no_progress = {}: use 2 to 1000 plies, or 0 for no such rule",
            draws.no_progress
        ));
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

/// Two switches that do not go together, and the way out.
fn clash(spec: &RuleSpec) -> Option<&'static str> {
    let tests = |priority| spec.capture_priority.contains(&priority);
    let is_breakthrough = spec.goal == Goal::Breakthrough;
    let clashes = [
        (
            tests(Priority::MostValue) && (tests(Priority::MostPieces) || tests(Priority::MostKings)),
            "capture_priority has \"most-value\", which already weighs pieces and kings: \
             remove it, or remove \"most-pieces\" and \"most-kings\"",
        ),
        (
            spec.straight_captures && !spec.men_capture_backward,
            "straight_captures = true lets men capture in every direction, and men_capture_backward = false does not: \
             change one of them",
        ),
        (
            spec.straight_captures && spec.board_size == 12,
            "straight_captures = true is not played with board_size = 12: use 8 or 10, or set straight_captures = false",
        ),
        (
            spec.king_step_limit > 0 && spec.board_size == 12,
            "king_step_limit is not played with board_size = 12: use 8 or 10, or set king_step_limit = 0",
        ),
        (
            spec.halt_behind_king && !spec.flying_kings,
            "halt_behind_king = true needs flying_kings = true, as other kings halt there anyway: change one of them",
        ),
        (
            spec.halt_behind_king && is_breakthrough,
            "halt_behind_king = true cannot apply with goal = \"breakthrough\", where the first king ends the game: \
             set halt_behind_king = false",
        ),
        (
            spec.king_step_limit > 0 && is_breakthrough,
            "king_step_limit cannot apply with goal = \"breakthrough\", where the first king ends the game: \
             set king_step_limit = 0",
        ),
    ];
    clashes.into_iter().find_map(|(applies, message)| applies.then_some(message))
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
