//! The tags that name a rule set.

use crate::rules::named_spec;
use crate::{Notation, Numbering, RuleSpec, Rules, Side};

pub(super) const GAME_TYPE: &str = "GameType";
/// Names a rule set that shares its number with another.
pub(super) const VARIANT: &str = "Variant";
/// Holds every switch of house rules, as an inline TOML table.
pub(super) const HOUSE_RULES: &str = "HouseRules";

/// The standard's numbers.
const NUMBERS: [(u32, &str); 9] = [
    (20, "international"),
    (21, "english"),
    (22, "italian"),
    (24, "spanish"),
    (25, "russian"),
    (26, "brazilian"),
    (27, "canadian"),
    (28, "portuguese"),
    (29, "czech"),
];

/// The tags from which a reader can rebuild `rules`.
pub(super) fn tags(rules: &Rules) -> Vec<(&'static str, String)> {
    let spec = rules.spec();
    let mut tags = vec![(GAME_TYPE, format!("{},{}", number(spec), layout(spec)))];
    if named_spec(&spec.name).as_ref() != Some(spec) {
        // No name or choice holds a quote, and TOML's single quotes need no escaping in a tag.
        let table = toml::Value::try_from(spec).map(|table| table.to_string().replace('"', "'"));
        tags.extend([(VARIANT, spec.name.clone()), (HOUSE_RULES, table.unwrap_or_default())]);
    } else if NUMBERS.iter().all(|&(_, id)| id != spec.name) {
        tags.push((VARIANT, spec.name.clone()));
    }
    tags
}

/// The number of the nearest standard game, so that other programs at least draw the right board.
fn number(spec: &RuleSpec) -> u32 {
    let likeness = |id: &str| {
        named_spec(id).map(|other| {
            [
                other.board_size == spec.board_size,
                other.numbering == spec.numbering,
                other.first_move == spec.first_move,
                other.men_capture_backward == spec.men_capture_backward,
                other.capture_priority == spec.capture_priority,
                other.name == spec.name,
            ]
        })
    };
    NUMBERS.iter().rev().max_by_key(|(_, id)| likeness(id)).map_or(0, |&(number, _)| number)
}

/// First mover, size, notation with the first square's corner as the first mover sees it, and the board's colouring.
fn layout(spec: &RuleSpec) -> String {
    let corner_for_white = match (spec.notation, spec.numbering) {
        (Notation::Numeric, Numbering::Standard | Numbering::Italian) => 2,
        (Notation::Numeric, Numbering::Spanish) => 1,
        _ => 0,
    };
    let corner = if spec.first_move == Side::White { corner_for_white } else { 3 - corner_for_white };
    let notation = if spec.notation == Notation::Numeric { 'N' } else { 'A' };
    let (size, mirrored) = (spec.board_size, u8::from(spec.numbering != Numbering::Standard));
    format!("{},{size},{size},{notation}{corner},{mirrored}", spec.first_move.letter())
}
