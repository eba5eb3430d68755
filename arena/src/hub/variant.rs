use damzero_env::{Goal, RuleSpec, Rules};

/// The names that Scan knows, and the rule sets that are played under them.
const SCAN_NAMES: [(&str, &str); 6] = [
    ("normal", "international"),
    ("losing", "antidraughts"),
    ("bt", "breakthrough"),
    ("killer", "killer"),
    ("frisian", "frisian"),
    ("frisian", "frysk"),
];

/// The value of the `variant` parameter for a rule set: Scan's name if it has one, such as `normal` for international,
/// and otherwise the rule set's own. Giveaway with the international draws is `losing` too.
pub fn variant_name(rules: &Rules) -> &str {
    let is_game = |rules: &Rules, id: &str| Rules::named(id).is_ok_and(|named| named.is_same_game(rules));
    let reversed = RuleSpec { goal: Goal::Normal, ..rules.spec().clone() };
    if rules.is_giveaway() && Rules::new(reversed).is_ok_and(|reversed| is_game(&reversed, "international")) {
        return "losing";
    }
    SCAN_NAMES.into_iter().find(|(_, id)| is_game(rules, id)).map_or(rules.name(), |(name, _)| name)
}
