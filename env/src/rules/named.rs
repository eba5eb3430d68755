use super::spec::{Crowning, DrawRules, Ending, EndingKind, Goal, Notation, Numbering, Priority, RuleSpec};
use crate::Side;

/// The ids of the named rule sets.
pub const RULE_SETS: &[&str] = &[
    "international",
    "english",
    "canadian",
    "russian",
    "brazilian",
    "spanish",
    "portuguese",
    "italian",
    "czech",
    "suicide",
    "junior",
    "three-move",
    "frisian",
    "frysk",
    "breakthrough",
    "killer",
    "antidraughts",
    "pool",
];

/// Common names, and the id that each stands for.
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("polish", "international"),
    ("checkers", "english"),
    ("american", "english"),
    ("giveaway", "suicide"),
    ("anti-checkers", "suicide"),
    ("losing", "suicide"),
    ("shashki", "russian"),
    ("3-move", "three-move"),
    ("threemove", "three-move"),
    ("frysk!", "frysk"),
    ("bt", "breakthrough"),
    ("brkthru", "breakthrough"),
    ("pool-checkers", "pool"),
];

/// The id that `name` stands for, if it names a rule set.
pub(crate) fn id(name: &str) -> String {
    let plain = name.trim().to_lowercase().replace(['_', ' '], "-");
    ALIASES.iter().find(|alias| alias.0 == plain).map_or(plain, |alias| alias.1.to_owned())
}

pub(crate) fn spec(id: &str) -> Option<RuleSpec> {
    use EndingKind::*;
    use Priority::*;
    let spec = match id {
        "international" => international(),
        "canadian" => RuleSpec { board_size: 12, ..international() },
        "english" => english(),
        "suicide" => RuleSpec { goal: Goal::Giveaway, ..english() },
        "junior" => RuleSpec { must_capture: false, ..english() },
        "three-move" => RuleSpec { three_move_ballots: true, ..english() },
        "brazilian" => brazilian(),
        "russian" => RuleSpec {
            notation: Notation::AlgebraicColon,
            capture_priority: vec![],
            crowning_in_capture: Crowning::ContinueAsKing,
            ..brazilian()
        },
        "spanish" | "portuguese" => RuleSpec {
            numbering: Numbering::Spanish,
            first_move: Side::White,
            flying_kings: true,
            capture_priority: vec![MostPieces, MostKings],
            draws: draws(3, 40, &[(KingAgainstThreeDiagonalKings, 24)]),
            ..english()
        },
        "italian" => RuleSpec {
            numbering: Numbering::Italian,
            first_move: Side::White,
            men_capture_kings: false,
            capture_priority: vec![MostPieces, ByKing, MostKings, KingsEarliest],
            draws: draws(4, 80, &[]),
            ..english()
        },
        "czech" => RuleSpec {
            notation: Notation::Algebraic,
            first_move: Side::White,
            flying_kings: true,
            capture_priority: vec![ByKing],
            draws: draws(3, 30, &[(KingAgainstTwo, 10), (DiagonalKingAgainstThreeKings, 10)]),
            ..english()
        },
        "frisian" => frisian(),
        "frysk" => RuleSpec { empty_rows: 8, ..frisian() },
        "breakthrough" => RuleSpec { goal: Goal::Breakthrough, draws: draws(0, 0, &[]), ..international() },
        "killer" => RuleSpec { halt_behind_king: true, draws: draws(3, 50, &[]), ..international() },
        "antidraughts" => RuleSpec { goal: Goal::Giveaway, draws: draws(3, 0, &[]), ..international() },
        "pool" => RuleSpec {
            men_capture_backward: true,
            flying_kings: true,
            crowning_in_capture: Crowning::ContinueAsMan,
            draws: draws(3, 60, &[(KingAgainstThreeKings, 26)]),
            ..english()
        },
        _ => return None,
    };
    Some(RuleSpec { name: id.to_owned(), ..spec })
}

fn english() -> RuleSpec {
    RuleSpec {
        name: String::new(),
        board_size: 8,
        empty_rows: 2,
        numbering: Numbering::Standard,
        notation: Notation::Numeric,
        first_move: Side::Black,
        three_move_ballots: false,
        men_capture_backward: false,
        men_capture_kings: true,
        straight_captures: false,
        flying_kings: false,
        halt_behind_king: false,
        king_step_limit: 0,
        must_capture: true,
        capture_priority: vec![],
        crowning_in_capture: Crowning::Stop,
        goal: Goal::Normal,
        draws: draws(3, 80, &[]),
    }
}

fn international() -> RuleSpec {
    RuleSpec {
        board_size: 10,
        first_move: Side::White,
        men_capture_backward: true,
        flying_kings: true,
        capture_priority: vec![Priority::MostPieces],
        crowning_in_capture: Crowning::ContinueAsMan,
        draws: draws(3, 50, &[(EndingKind::KingAgainstTwo, 10), (EndingKind::KingAgainstThree, 32)]),
        ..english()
    }
}

fn frisian() -> RuleSpec {
    RuleSpec {
        straight_captures: true,
        king_step_limit: 3,
        capture_priority: vec![Priority::MostValue, Priority::ByKing],
        draws: draws(0, 0, &[(EndingKind::KingAgainstTwoKings, 14), (EndingKind::KingAgainstKing, 4)]),
        ..international()
    }
}

fn brazilian() -> RuleSpec {
    use EndingKind::*;
    let endings = [
        (KingAgainstTwo, 10),
        (DiagonalKingAgainstThree, 10),
        (KingAgainstKings, 30),
        (FourOrFivePieces, 60),
        (SixOrSevenPieces, 120),
    ];
    RuleSpec { board_size: 8, notation: Notation::Algebraic, draws: draws(3, 30, &endings), ..international() }
}

fn draws(repetition: u8, no_progress: u16, endings: &[(EndingKind, u8)]) -> DrawRules {
    DrawRules {
        repetition,
        no_progress,
        endings: endings.iter().map(|&(kind, plies)| Ending { kind, plies }).collect(),
    }
}
