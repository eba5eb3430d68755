//! The tags that name a rule set.

use std::sync::LazyLock;

use super::Remark;
use super::script::{Script, Tag};
use crate::input::{self, excerpt};
use crate::rules::{named_id, named_spec};
use crate::{Notation, Numbering, RULE_SETS, RuleSpec, Rules, RulesError, Side};

const GAME_TYPE: &str = "GameType";
/// Names a rule set that shares its number with another.
const VARIANT: &str = "Variant";
/// Holds every switch of house rules, as an inline TOML table.
pub(super) const HOUSE_RULES: &str = "HouseRules";

/// The standard's numbers, and from 96 on those of Lidraughts.
const NUMBERS: [(u32, &str); 14] = [
    (20, "international"),
    (21, "english"),
    (22, "italian"),
    (24, "spanish"),
    (25, "russian"),
    (26, "brazilian"),
    (27, "canadian"),
    (28, "portuguese"),
    (29, "czech"),
    (POOL, "pool"),
    (40, "frisian"),
    (96, "breakthrough"),
    (97, "frysk"),
    (98, ANTIDRAUGHTS),
];

/// Other games, by their number or their name in a `Variant` tag.
const OTHER_GAMES: [(u32, &str); 3] = [(30, "turkish"), (31, "thai"), (41, "spantsiretti")];
/// What sites put in a `Variant` tag to say that the game is an ordinary one.
const ORDINARY: [&str; 5] = ["standard", "normal", "from-position", "fromposition", "?"];
const POOL: u32 = 23;
const ANTIDRAUGHTS: &str = "antidraughts";
/// Lidraughts' number for international rules from a set-up position.
const FROM_POSITION: u32 = 99;
const PLAYSTRATEGY_ENGLISH: &str = "american/english";

pub(super) fn named_rules() -> &'static [Rules] {
    static ALL: LazyLock<Vec<Rules>> = LazyLock::new(|| RULE_SETS.iter().flat_map(|id| Rules::named(id)).collect());
    &ALL
}

/// PlayStrategy lets White start in english and pool, and gives White's score first. So does "unified" pool, whose
/// game type starts with `23,W`.
pub(super) fn has_white_first(script: &Script) -> bool {
    let variant = script.tag(VARIANT);
    if variant.is_some_and(|tag| tag.value.eq_ignore_ascii_case(PLAYSTRATEGY_ENGLISH)) {
        return true;
    }
    let game_type = script.tag(GAME_TYPE);
    if let Some((number, layout)) = game_type.and_then(|tag| tag.value.split_once(',')) {
        return number.trim().parse() == Ok(POOL) && layout.trim_start().starts_with(['W', 'w']);
    }
    let named = variant.and_then(|tag| by_name(tag).ok()?).or_else(|| by_number(game_type?, true).ok());
    script.is_from_playstrategy() && named.is_some_and(|rules| rules.name() == "pool")
}

/// Whether the tags that name `tagged` name `rules` too: type 98 stands for 10x10 giveaway with any draw counts.
pub(super) fn covers(tagged: &Rules, rules: &Rules) -> bool {
    tagged.name() == ANTIDRAUGHTS && tagged.has_same_moves(rules)
}

#[derive(Debug, Default)]
pub(super) struct RuleFinder {
    /// The last house rules and their tag, since a file tends to repeat them.
    house_rules: Option<(String, Rules)>,
}

impl RuleFinder {
    pub(super) fn find(&mut self, script: &Script, warnings: &mut Vec<Remark>) -> Result<Option<Rules>, UnknownGame> {
        if let Some(Tag { value, line, .. }) = script.tag(HOUSE_RULES) {
            if self.house_rules.as_ref().is_none_or(|(known, _)| known != value) {
                let damaged = |error| UnknownGame::new(*line, format!("the {HOUSE_RULES} tag is unusable: {error}"));
                self.house_rules = Some((value.clone(), parse_house_rules(value).map_err(damaged)?));
            }
            return Ok(self.house_rules.as_ref().map(|(_, rules)| rules.clone()));
        }
        let numbered = script.tag(GAME_TYPE).map(|tag| by_number(tag, script.is_from_playstrategy()));
        let named = match script.tag(VARIANT).map(by_name) {
            // Some programs use this tag for things that are not rule sets, such as the name of an opening.
            Some(Err(unknown)) if unknown.number.is_none() && numbered.is_some() && !script.is_from_playstrategy() => {
                warnings.push(Remark::new(unknown.line, format!("{}, so {GAME_TYPE} decides", unknown.problem)));
                None
            }
            named => named.transpose()?.flatten(),
        };
        let rules = match (named, numbered) {
            // A name refines a number, but cannot change the board: "giveaway" is played on several.
            (Some(named), Some(Ok(numbered))) if named.board().size() == numbered.board().size() => Some(named),
            (Some(named), Some(Ok(numbered))) if named.is_giveaway() && numbered.is_giveaway() => Some(numbered),
            (Some(named), _) if script.is_from_playstrategy() => Some(named),
            (Some(named), Some(Ok(numbered))) => {
                let clash = format!("the tags name both {} and {}", numbered.name(), named.name());
                return Err(UnknownGame::new(script.line, clash));
            }
            (named, numbered) => numbered.transpose()?.or(named),
        };
        Ok(rules.cloned())
    }
}

pub(super) struct UnknownGame {
    line: usize,
    pub(super) problem: String,
    /// The game's number, if it is one of [`OTHER_GAMES`].
    number: Option<u32>,
}

impl UnknownGame {
    fn new(line: usize, problem: String) -> Self {
        Self { line, problem, number: None }
    }

    fn of(tag: &Tag, number: Option<u32>) -> Self {
        let other = OTHER_GAMES.iter().find(|other| Some(other.0) == number);
        let what = other.map_or("not a known game", |other| other.1);
        let problem = format!("{} {} is {what}", tag.name, excerpt(&tag.value));
        Self { line: tag.line, problem, number: other.map(|other| other.0) }
    }

    pub(super) fn refusal(self) -> Remark {
        let remedy = match self.number {
            Some(_) => ", which is not a named rule set: if house rules fit it, give them with --variant",
            None => ": correct the tags, or name the rule set with --variant",
        };
        Remark::new(self.line, self.problem + remedy)
    }
}

/// Switches that an older release did not write keep their international value.
fn parse_house_rules(table: &str) -> Result<Rules, RulesError> {
    match input::parse_toml(&format!("rules = {table}"))?.remove("rules") {
        Some(toml::Value::Table(switches)) => Rules::with_changes(named_rules()[0].spec(), switches),
        _ => Err(RulesError::Invalid("expected { key = value, ... }".into())),
    }
}

fn by_id(id: &str) -> Option<&'static Rules> {
    named_rules().iter().find(|rules| rules.name() == id)
}

/// Only the number counts: programs disagree about the fields after it.
fn by_number(tag: &Tag, is_from_playstrategy: bool) -> Result<&'static Rules, UnknownGame> {
    let number = tag.value.split(',').next().and_then(|number| number.trim().parse().ok());
    // PlayStrategy has numbers of its own, which it writes without the other fields.
    let number = match (number, is_from_playstrategy && !tag.value.contains(',')) {
        (Some(FROM_POSITION), _) => Some(20),
        (Some(27), true) => Some(POOL),
        (Some(31), true) => Some(28),
        (Some(32), true) => Some(21),
        _ => number,
    };
    let named = NUMBERS.iter().find(|known| Some(known.0) == number).and_then(|known| by_id(known.1));
    named.or_else(|| by_id(&named_id(&tag.value))).ok_or_else(|| UnknownGame::of(tag, number))
}

fn by_name(tag: &Tag) -> Result<Option<&'static Rules>, UnknownGame> {
    let id = named_id(&tag.value);
    if ORDINARY.contains(&id.as_str()) {
        return Ok(None);
    }
    let short = ["-draughts", "-checkers"].iter().find_map(|word| id.strip_suffix(word)).map(named_id);
    let id = match id.as_str() {
        PLAYSTRATEGY_ENGLISH => "english",
        "international-giveaway" => ANTIDRAUGHTS,
        id => short.as_deref().unwrap_or(id),
    };
    let other = OTHER_GAMES.iter().find(|other| other.1 == id);
    by_id(id).map(Some).ok_or_else(|| UnknownGame::of(tag, other.map(|other| other.0)))
}

/// Whether the writer derives this tag from the game, so that a record's own copy could only contradict it.
///
/// `variant_is_rules` says that any `Variant` names a rule set, as beside house rules or on PlayStrategy.
pub(super) fn is_derived(name: &str, value: &str, variant_is_rules: bool) -> bool {
    if name.eq_ignore_ascii_case(VARIANT) {
        // A reader passes over a name that it does not know, such as that of an opening.
        let is_unknown = by_name(&Tag { name, value: value.into(), line: 1 }).is_err_and(|game| game.number.is_none());
        return variant_is_rules || value.trim().is_empty() || !is_unknown;
    }
    ["Result", "FEN", "SetUp", GAME_TYPE, HOUSE_RULES].iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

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
                other.straight_captures == spec.straight_captures,
                other.goal == spec.goal,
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
    let size = spec.board_size;
    let mirrored = u8::from(spec.numbering != Numbering::Standard);
    format!("{},{size},{size},{notation}{corner},{mirrored}", spec.first_move.letter())
}
