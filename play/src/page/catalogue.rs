//! The rule sets and bots on offer. They are fixed at the start.

use std::sync::{Arc, Mutex, PoisonError};

use damzero_env::{Goal, RULE_SETS, Rules};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{BotPlayer, Host, NamedBot, PlayError, Result};

pub struct Catalogue {
    pub(super) host: Arc<dyn Host>,
    variants: Vec<Rules>,
    players: Vec<Box<dyn NamedBot>>,
    first_variant: usize,
    /// Its number, and its rating if it was chosen by one.
    first_level: (i64, Option<i32>),
    /// The bot of the last request, which the next will most likely want too.
    loaded: Mutex<Option<(usize, BotChoice, BotPlayer)>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BotChoice {
    index: usize,
    /// A checkpoint, if the bot is a whole run.
    generation: Option<u32>,
}

impl Catalogue {
    /// Offers `players` under the named rule sets and their own. The page opens with the rules `first`, at
    /// `first_level`.
    pub fn new(
        players: Vec<Box<dyn NamedBot>>,
        first: Rules,
        first_level: (i64, Option<i32>),
        host: Arc<dyn Host>,
    ) -> Result<Self> {
        if !players.iter().any(|player| plays(player.as_ref(), &first)) {
            let name = first.name();
            return Err(PlayError::BadInput(format!(
                "no bot here plays the house rules {name}: train one, which is quickest with `damzero train --from \
                 builtin`, and name its run"
            )));
        }
        let mut variants = RULE_SETS.iter().flat_map(|name| Rules::named(name)).collect::<Vec<_>>();
        for rules in players.iter().filter_map(|player| player.own_rules()).chain([&first]) {
            if !variants.contains(rules) {
                variants.push(rules.clone());
            }
        }
        let first_variant = variants.iter().position(|rules| *rules == first).unwrap_or(0);
        Ok(Self { host, variants, players, first_variant, first_level, loaded: Mutex::default() })
    }

    pub fn of_one(player: BotPlayer) -> Self {
        let variants = vec![player.bot.rules().clone()];
        let first_level = (player.settings.level.number().into(), player.settings.level.elo());
        let players: Vec<Box<dyn NamedBot>> = vec![Box::new(player)];
        Self { host: Arc::new(()), variants, players, first_variant: 0, first_level, loaded: Mutex::default() }
    }

    pub(super) fn rules(&self, variant: usize) -> Result<&Rules> {
        self.variants.get(variant).ok_or_else(|| PlayError::BadInput(format!("there is no rule set {variant}")))
    }

    pub(super) fn variant_of(&self, rules: &Rules) -> Result<usize> {
        let exact = self.variants.iter().position(|own| own == rules);
        exact.or_else(|| self.variants.iter().position(|own| own.is_same_game(rules))).ok_or_else(|| {
            PlayError::BadInput(match &self.variants[..] {
                [only] => format!("the game is of {}, and this page plays only {}", rules.name(), only.name()),
                _ => format!("the game has the house rules {}: serve a bot that plays them", rules.name()),
            })
        })
    }

    pub(super) fn bot(&self, variant: usize, choice: BotChoice) -> Result<BotPlayer> {
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., bot)) = loaded().as_ref().filter(|known| (known.0, known.1) == (variant, choice)) {
            return Ok(bot.clone());
        }
        let rules = self.rules(variant)?;
        let index = choice.index;
        let player = self.players.get(index).ok_or_else(|| PlayError::BadInput(format!("there is no bot {index}")))?;
        let bot = match choice.generation.map(|generation| player.checkpoint(generation)) {
            None => player.bot(rules)?,
            Some(Some(checkpoint)) => checkpoint?.bot(rules)?,
            Some(None) => {
                return Err(PlayError::BadInput(format!("{} has no other checkpoints on offer", player.name())));
            }
        };
        *loaded() = Some((variant, choice, bot.clone()));
        Ok(bot)
    }

    /// What the page needs to fill its menus and draw its boards.
    pub(super) fn describe(&self) -> Value {
        let variants: Vec<Value> = self.variants.iter().map(describe_rules).collect();
        let describe_player = |player: &dyn NamedBot| {
            let own: Vec<usize> = (0..variants.len()).filter(|&index| plays(player, &self.variants[index])).collect();
            json!({ "name": player.name(), "variants": own, "generations": player.generations() })
        };
        let bots: Vec<Value> = self.players.iter().map(Box::as_ref).map(describe_player).collect();
        let (level, elo) = self.first_level;
        json!({ "variants": variants, "bots": bots, "variant": self.first_variant, "level": level, "elo": elo })
    }
}

impl NamedBot for BotPlayer {
    fn name(&self) -> &str {
        "damzero"
    }

    fn own_rules(&self) -> Option<&Rules> {
        Some(self.bot.rules())
    }

    fn bot(&self, _: &Rules) -> Result<BotPlayer> {
        Ok(self.clone())
    }

    fn with_option(&self, key: &str, _: &str) -> Result<Box<dyn NamedBot>> {
        Err(PlayError::BadInput(format!("this bot takes no options, such as {key}=")))
    }

    fn option(&self, _: &str) -> Option<&str> {
        None
    }
}

fn plays(player: &dyn NamedBot, rules: &Rules) -> bool {
    match player.own_rules() {
        Some(own) => own.has_same_moves(rules),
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
        "breakthrough": rules.spec().goal == Goal::Breakthrough,
    })
}
