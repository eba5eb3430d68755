//! The engine's parameters, and the player that they add up to.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use damzero_arena::hub::{Dialect, Line, variant_name};
use damzero_env::endgame::Tables;
use damzero_env::input::excerpt;
use damzero_env::{RULE_SETS, Rules};
use damzero_search::{Algorithm, Limits};

use super::lidraughts;
use crate::{BotPlayer, Host, NamedBot, PlayError, Result};

/// The parameters that are player options too.
const PLAYER_OPTIONS: [&str; 7] = ["level", "elo", "variety", "search", "memory", "threads", "endgames"];
/// The parameters that only the engine has.
const OWN: [&str; 5] = ["variant", "numbering", "move-overhead", "ponder", "seed"];
/// The player options that limit a search.
const LIMITS: [&str; 4] = ["sims", "nodes", "move-time", "depth"];
const NUMBERINGS: [(&str, Option<Dialect>); 4] = [
    ("auto", None),
    ("standard", Some(Dialect::Standard)),
    ("turned", Some(Dialect::Turned)),
    ("from-a1", Some(Dialect::FromA1)),
];
const OVERHEAD_MS: RangeInclusive<u32> = 0..=10_000;
const SEEDS: RangeInclusive<u32> = 0..=i32::MAX as u32;

pub struct Setup {
    player: Box<dyn NamedBot>,
    pub(super) host: Arc<dyn Host>,
    /// The value of `variant`. It is judged only in [`apply`](Self::apply), when the client is listening.
    variant: String,
    /// Whether `rules` and `bot` lag behind `variant` and `player`.
    is_stale: bool,
    is_on_lidraughts: bool,
    /// The rules that it was started with. They answer to their Hub name, even if another rule set shares it.
    first_rules: Rules,
    pub(super) rules: Rules,
    pub(super) bot: BotPlayer,
    /// `None` leaves it to the client's lines.
    pub(super) numbering: Option<Dialect>,
    pub(super) move_overhead: Duration,
    pub(super) names_ponder_move: bool,
    /// 0 makes each game different.
    pub(super) seed: u32,
}

impl Setup {
    /// The default parameters for `player` under `rules`.
    pub fn new(player: Box<dyn NamedBot>, rules: Rules, host: Arc<dyn Host>) -> Result<Self> {
        Ok(Self {
            bot: player.bot(&rules)?.varied(),
            player,
            host,
            variant: variant_name(&rules).to_owned(),
            is_stale: false,
            is_on_lidraughts: false,
            first_rules: rules.clone(),
            rules,
            numbering: None,
            move_overhead: Duration::from_millis(30),
            names_ponder_move: true,
            seed: 0,
        })
    }

    pub(super) fn is_parameter(name: &str) -> bool {
        PLAYER_OPTIONS.contains(&name) || OWN.contains(&name)
    }

    pub(super) fn declarations(&self) -> Vec<Line> {
        let param = |name: &str, value: &dyn std::fmt::Display, kind: &str| {
            Line::new("param").with("name", name).with("value", value).with("type", kind)
        };
        let whole = |name, value: u32, range: RangeInclusive<u32>| {
            param(name, &value, "int").with("min", range.start()).with("max", range.end())
        };
        let settings = self.bot.settings;
        let search = if settings.algorithm == Algorithm::AlphaBeta { "alphabeta" } else { "mcts" };
        let numbering = NUMBERINGS.iter().find(|named| named.1 == self.numbering).map_or("auto", |named| named.0);
        let own_pieces = self.bot.endgames.as_ref().map_or(0, |tables| tables.pieces());
        let pieces = if self.bot.has_endgames_option { own_pieces } else { Tables::usual_pieces(&self.rules) };
        vec![
            param("variant", &self.variant, "enum").with("values", self.variants().join(" ")),
            whole("level", settings.level.number().into(), 1..=10),
            param("variety", &settings.variety.unwrap_or(0.0), "real").with("min", 0).with("max", 1),
            param("search", &search, "enum").with("values", "mcts alphabeta"),
            whole("memory", settings.memory_mb, 1..=32_768),
            whole("threads", self.bot.threads as u32, 1..=256),
            whole("endgames", pieces as u32, 0..=4),
            param("numbering", &numbering, "enum").with("values", NUMBERINGS.map(|named| named.0).join(" ")),
            whole("move-overhead", self.move_overhead.as_millis() as u32, OVERHEAD_MS),
            param("ponder", &self.names_ponder_move, "bool"),
            whole("seed", self.seed, SEEDS),
        ]
    }

    /// Sets a parameter, or else a player option. A refused value changes nothing.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let word = value.trim().to_lowercase();
        let refuse = |remedy: &str| PlayError::BadInput(format!("{name} cannot be {}: use {remedy}", excerpt(value)));
        let whole = |range: RangeInclusive<u32>| {
            let number = word.parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| refuse(&format!("a whole number from {} to {}", range.start(), range.end())))
        };
        match name {
            "numbering" => {
                let named = NUMBERINGS.iter().find(|named| named.0 == word);
                self.numbering = named.ok_or_else(|| refuse("auto, standard, turned or from-a1"))?.1;
            }
            "move-overhead" => self.move_overhead = Duration::from_millis(whole(OVERHEAD_MS)?.into()),
            "ponder" => self.names_ponder_move = word.parse().map_err(|_| refuse("true or false"))?,
            "seed" => self.seed = whole(SEEDS)?,
            // A GUI may send back the number that stood for a rating.
            "level" if self.is_rated_like(&word) => {}
            "variant" if word == self.variant.to_lowercase() => {}
            "variant" => {
                self.variant = word;
                self.is_stale = true;
            }
            _ => {
                let player = self.player.with_option(name, value.trim())?;
                // Only the bot knows its ratings.
                if name == "elo" {
                    player.with_option("endgames", "0")?.bot(&self.rules)?;
                }
                self.player = player;
                self.is_stale = true;
            }
        }
        Ok(())
    }

    fn is_rated_like(&self, number: &str) -> bool {
        let level = self.bot.settings.level;
        level.elo().is_some() && self.player.option("level").is_none() && number == level.number().to_string()
    }

    /// From now on, games are drawn as that server draws them.
    pub(super) fn play_on_lidraughts(&mut self) {
        self.is_stale |= !std::mem::replace(&mut self.is_on_lidraughts, true);
    }

    /// Brings the rules and the bot up to date with what was set, and tells whether they needed it.
    pub fn apply(&mut self) -> Result<bool> {
        if !self.is_stale {
            return Ok(false);
        }
        let cannot_play = |why: &str| {
            let asked = excerpt(&self.variant);
            let known = self.variants().join(", ");
            PlayError::BadInput(format!("cannot play the variant {asked}: {why}. This engine plays {known}"))
        };
        let rules = self.rules_named(&self.variant).ok_or_else(|| cannot_play("there is no such rule set"))?;
        let rules = if self.is_on_lidraughts { lidraughts::with_its_draws(rules) } else { rules };
        let train = format!("it needs a bot from `damzero train --variant {}`", rules.name());
        let plain = self.player.with_option("endgames", "0")?;
        plain.with_option("level", "10")?.bot(&rules).map_err(|_| cannot_play(&train))?;
        // It is no error to ask for more pieces than this board's tables can have, as the variant may change.
        let most = Tables::max_pieces(&rules);
        let bot = if self.player.option("endgames").and_then(|pieces| pieces.parse().ok()) > Some(most) {
            plain.with_option("endgames", &most.to_string())?.bot(&rules)?
        } else {
            self.player.bot(&rules)?
        };
        self.bot = bot.varied();
        self.rules = rules;
        self.is_stale = false;
        Ok(true)
    }

    /// The limits that the player's options put on every move. Here `level=` sets none: the client's clock does.
    pub(super) fn cap(&self) -> Limits {
        let is_capped = LIMITS.iter().any(|key| self.player.option(key).is_some());
        self.bot.own_limits.filter(|_| is_capped).unwrap_or_default()
    }

    /// A client names rule sets, never files.
    fn rules_named(&self, variant: &str) -> Option<Rules> {
        match variant {
            _ if variant.to_lowercase() == variant_name(&self.first_rules).to_lowercase() => {
                Some(self.first_rules.clone())
            }
            "normal" | "standard" => Rules::named("international").ok(),
            // In Hub this is the 10x10 game.
            "losing" => Rules::named("antidraughts").ok(),
            "international-giveaway" => self.host.house_rules(variant),
            _ => Rules::named(variant).ok(),
        }
    }

    /// The values of `variant` that the player can serve, starting with the one in force.
    fn variants(&self) -> Vec<String> {
        let can_play = |rules: &Rules| self.player.own_rules().is_none_or(|own| own.has_same_moves(rules));
        let named = RULE_SETS.iter().filter_map(|name| Rules::named(name).ok()).filter(can_play);
        let own = variant_name(&self.rules);
        // Frysk is played as frisian in Hub, so only its own name can ask for its bot.
        let value = |rules: Rules| if rules.name() == "frysk" { rules.name() } else { variant_name(&rules) }.to_owned();
        let others = named.map(value).filter(|name| name != own);
        [own.to_owned()].into_iter().chain(others).collect()
    }
}
