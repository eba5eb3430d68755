//! The trained bots inside the library. Each is decoded only when it is asked for.

use damzero_env::Rules;

use crate::Bot;

macro_rules! bots {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../bots/", $name, ".safetensors")))),*]
    };
}

/// Portuguese and three-move are the same games as spanish and english.
const BOTS: &[(&str, &[u8])] = bots![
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
}
