//! Which tags a record keeps, and which the writer derives from its game.

use super::game_type::{GAME_TYPE, HOUSE_RULES, RuleFinder, VARIANT};
use super::script::{Script, Tag};

/// Whether the writer derives this tag from the game, so that a record's own copy could only contradict it.
///
/// `variant_is_rules` says that any `Variant` names a rule set, as beside house rules or on PlayStrategy.
pub(super) fn is_derived(name: &str, value: &str, variant_is_rules: bool) -> bool {
    if name.eq_ignore_ascii_case(VARIANT) {
        return variant_is_rules || !yields_to_game_type(value);
    }
    ["Result", "FEN", "SetUp", GAME_TYPE, HOUSE_RULES].iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

/// Whether a reader passes over this `Variant`, as it does the name of an opening.
fn yields_to_game_type(variant: &str) -> bool {
    let tags = [(VARIANT, variant), (GAME_TYPE, "20")].map(|(name, value)| Tag { name, value: value.into(), line: 1 });
    let mut passed_over = Vec::new();
    let found = RuleFinder::default().find(&Script { tags: tags.into(), ..Script::default() }, &mut passed_over);
    found.is_ok() && !passed_over.is_empty()
}
