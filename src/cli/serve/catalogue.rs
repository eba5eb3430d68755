//! The rule sets and bots on offer. They are fixed when the server starts.

use std::sync::{Mutex, PoisonError};

use damzero::env::{RULE_SETS, Rules};
use damzero::search::Level;
use damzero::{BotPlayer, Error, Player, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cli::flags::Variant;
use crate::cli::view::casual_level;

pub(super) struct Catalogue {
    variants: Vec<Rules>,
    players: Vec<Player>,
    first_variant: usize,
    first_level: Level,
    /// The bot of the last request, which the next will most likely want too.
    loaded: Mutex<Option<(usize, BotChoice, BotPlayer)>>,
}

/// One of the bots on offer.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BotChoice {
    index: usize,
    /// A checkpoint, if the bot is a whole run.
    generation: Option<u32>,
}

impl Catalogue {
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a String>, variant: &Variant) -> Result<Self> {
        let mut players = names.map(|name| Player::parse(name)).collect::<Result<Vec<_>>>()?;
        if let Some(other) = players.iter().find(|player| !player.is_bot()) {
            let remedy = "name a run, a bot file or builtin, or meet it in `damzero play`";
            return Err(Error::BadInput(format!("player {}: the page needs a network: {remedy}", other.name())));
        }
        let first = variant.rules(players.iter().find(|player| player.stored_bot().is_some()))?;
        let first_level = match players.first() {
            Some(player) => player.bot(player.stored_bot().map_or(&first, |bot| bot.rules()))?.settings.level,
            None => casual_level(),
        };
        if players.iter().all(|player| player.stored_bot().is_some()) {
            players.push(Player::parse("builtin")?);
        }
        if !players.iter().any(|player| plays(player, &first)) {
            let name = first.name();
            return Err(Error::BadInput(format!(
                "no bot here plays the house rules {name}: train one, and name its run"
            )));
        }
        let mut variants = RULE_SETS.iter().flat_map(|name| Rules::named(name)).collect::<Vec<_>>();
        for rules in players.iter().filter_map(|player| Some(player.stored_bot()?.rules())).chain([&first]) {
            if !variants.contains(rules) {
                variants.push(rules.clone());
            }
        }
        let first_variant = variants.iter().position(|rules| *rules == first).unwrap_or(0);
        Ok(Self { variants, players, first_variant, first_level, loaded: Mutex::default() })
    }

    pub(super) fn rules(&self, variant: usize) -> Result<&Rules> {
        self.variants.get(variant).ok_or_else(|| Error::BadInput(format!("there is no rule set {variant}")))
    }

    pub(super) fn variant_of(&self, rules: &Rules) -> Result<usize> {
        let exact = self.variants.iter().position(|own| own == rules);
        exact.or_else(|| self.variants.iter().position(|own| own.is_same_game(rules))).ok_or_else(|| {
            Error::BadInput(format!("the game has the house rules {}: serve a bot that plays them", rules.name()))
        })
    }

    pub(super) fn bot(&self, variant: usize, choice: BotChoice) -> Result<BotPlayer> {
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., bot)) = loaded().as_ref().filter(|known| (known.0, known.1) == (variant, choice)) {
            return Ok(bot.clone());
        }
        let (rules, index) = (self.rules(variant)?, choice.index);
        let player = self.players.get(index).ok_or_else(|| Error::BadInput(format!("there is no bot {index}")))?;
        let bot = match choice.generation {
            None => player.bot(rules)?,
            Some(generation) if player.is_whole_run() => player.at_generation(generation)?.bot(rules)?,
            Some(_) => return Err(Error::BadInput(format!("{} has no other checkpoints on offer", player.name()))),
        };
        *loaded() = Some((variant, choice, bot.clone()));
        Ok(bot)
    }

    /// What the page needs to fill its menus and draw its boards.
    pub(super) fn describe(&self) -> Value {
        let variants: Vec<Value> = self.variants.iter().map(describe_rules).collect();
        let describe_player = |player: &Player| {
            let own: Vec<usize> = (0..variants.len()).filter(|&index| plays(player, &self.variants[index])).collect();
            let generations = player.run().filter(|_| player.is_whole_run()).map(|run| run.generations());
            json!({ "name": player.name(), "variants": own, "generations": generations.unwrap_or_default() })
        };
        let bots: Vec<Value> = self.players.iter().map(describe_player).collect();
        json!({ "variants": variants, "bots": bots, "variant": self.first_variant, "level": self.first_level.number() })
    }
}

fn plays(player: &Player, rules: &Rules) -> bool {
    match player.stored_bot() {
        Some(bot) => bot.rules().has_same_moves(rules),
        None => RULE_SETS.iter().flat_map(|name| Rules::named(name)).any(|named| named.has_same_moves(rules)),
    }
}

/// Everywhere in the API, a square is its place in this list of squares.
fn describe_rules(rules: &Rules) -> Value {
    let board = rules.board();
    let describe = |square| {
        let (file, rank) = board.coordinates(square);
        json!({ "name": rules.square_name(square), "file": file, "rank": rank })
    };
    json!({
        "name": rules.name(), "size": board.size(), "squares": board.squares().map(describe).collect::<Vec<_>>(),
        "first": rules.spec().first_move, "giveaway": rules.is_giveaway(),
    })
}
