//! The trained bots inside the library. Each is decoded only when it is asked for.

use damzero_env::Rules;

use crate::Bot;

macro_rules! bots {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../bots/", $name, ".safetensors")))),*]
    };
}

/// Portuguese and three-move are the same games as spanish and english. Of two bots that are equally near to some house
/// rules, the later one is taken.
const BOTS: &[(&str, &[u8])] = bots![
    "frysk",
    "frisian",
    "breakthrough",
    "killer",
    "antidraughts",
    "pool",
    "international",
    "english",
    "canadian",
    "russian",
    "brazilian",
    "spanish",
    "italian",
    "czech",
    "suicide",
    "junior"
];

impl Bot {
    /// The built-in bot for this game. Every named rule set has one; house rules do not.
    pub fn builtin(rules: &Rules) -> Option<Self> {
        let (_, bytes) = BOTS.iter().find(|bot| Rules::named(bot.0).is_ok_and(|named| named.is_same_game(rules)))?;
        Self::from_bytes(bytes).ok()
    }

    /// The built-in bot on this size of board whose rules are most like these. Its goal counts most, then how its
    /// pieces move and capture. A bot with the same moves can play under these rules, and any other is a head start.
    pub fn nearest_builtin(rules: &Rules) -> Option<Self> {
        let own = rules.spec();
        let likeness = |named: &Rules| {
            let other = named.spec();
            [
                other.goal == own.goal,
                other.straight_captures == own.straight_captures,
                other.men_capture_backward == own.men_capture_backward,
                other.flying_kings == own.flying_kings,
                other.must_capture == own.must_capture,
                other.men_capture_kings == own.men_capture_kings,
                other.capture_priority == own.capture_priority,
                other.crowning_in_capture == own.crowning_in_capture,
                other.halt_behind_king == own.halt_behind_king,
                other.empty_rows == own.empty_rows,
            ]
        };
        let named = BOTS.iter().filter_map(|bot| Rules::named(bot.0).ok());
        Self::builtin(&named.filter(|named| named.spec().board_size == own.board_size).max_by_key(likeness)?)
    }
}
