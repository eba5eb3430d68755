//! The `,key=value` options after a player's name.

use std::str::FromStr;

use damzero_arena::dxp::DxpSettings;
use damzero_arena::hub::HubSettings;
use damzero_env::input::{self, check_range};
use damzero_models::Bot;
use damzero_play::casual::parse_level;
use damzero_search::{Algorithm, EngineSettings, Level, Limits};
use damzero_train::{Seconds, parse_override};

const BOT_KEYS: &[&str] = &[
    "sims",
    "nodes",
    "move-time",
    "depth",
    "search",
    "level",
    "elo",
    "variety",
    "memory",
    "threads",
    "endgames",
    "tree.KEY",
];
const HUB_KEYS: &[&str] = &["depth", "nodes", "move-time", "dir", "timeout", "name", "param.NAME"];
const DXP_KEYS: &[&str] = &["move-time", "minutes", "moves", "timeout", "name"];

/// Keys and values, in the order written.
#[derive(Clone, Debug, Default)]
pub(super) struct Options(pub(super) Vec<(String, String)>);

pub(super) struct BotOptions {
    pub(super) settings: EngineSettings,
    pub(super) limits: Option<Limits>,
    pub(super) threads: usize,
    /// The pieces in its endgame tables; 0 for none.
    pub(super) endgames: usize,
}

impl Options {
    /// Reads `key=value,key=value`. A comma that no `key=` follows is part of the value, as in a directory's name.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut options: Vec<(String, String)> = Vec::new();
        for part in text.split(',').filter(|part| !part.trim().is_empty()) {
            match (part.split_once('=').filter(|_| starts_option(part)), options.last_mut()) {
                (Some((key, value)), _) => options.push((key.trim().to_owned(), value.trim().to_owned())),
                (None, Some((_, value))) => *value = format!("{value},{part}"),
                (None, None) => return Err(format!("{} is not an option: write it as sims=800", input::excerpt(part))),
            }
        }
        Ok(Self(options))
    }

    /// Applies the options to a bot's own settings. Without a bot, a level or rating is checked only for its form.
    pub(super) fn for_bot(&self, bot: Option<&Bot>) -> Result<BotOptions, String> {
        let has = |key: &str| self.0.iter().any(|option| plain(&option.0) == key);
        if has("level") && has("elo") {
            return Err("level= and elo= both set its strength: give only one".into());
        }
        let mut settings = bot.map_or_else(EngineSettings::default, Bot::settings);
        let mut threads = 1;
        let mut endgames = 0;
        let mut limits = Limits::default();
        let mut tree = toml::Table::new();
        for (key, value) in &self.0 {
            match plain(key).as_str() {
                "sims" | "simulations" => limits.simulations = Some(number(key, value, 0..=1_000_000_000)?),
                "nodes" => limits.evaluations = Some(number(key, value, 1..=100_000_000_000)?),
                "move-time" => limits.time = Some(duration(key, value)?),
                "depth" => limits.depth = Some(number(key, value, 1..=99)?),
                "variety" => settings.variety = Some(number(key, value, 0.0..=1.0)?),
                "memory" => settings.memory_mb = number(key, value, 1..=32_768)?,
                "threads" => threads = number(key, value, 1..=256)?,
                "endgames" => endgames = number(key, value, 0..=5)?,
                "level" => {
                    let number = match plain(value).as_str() {
                        "beginner" => 1,
                        "full" | "max" => Level::FULL.number().into(),
                        _ => parse_level(value).map_err(|error| error.to_string())?,
                    };
                    let level = bot.map(|bot| bot.level(number)).transpose().map_err(|error| error.to_string())?;
                    settings.level = level.unwrap_or(settings.level);
                }
                "elo" => {
                    let elo = value.parse().map_err(|_| format!("elo={value}: use a whole number, such as -200"))?;
                    let level = bot.map(|bot| bot.level_at(elo)).transpose().map_err(|error| error.to_string())?;
                    settings.level = level.unwrap_or(settings.level);
                }
                "search" if plain(value) == "mcts" => settings.algorithm = Algorithm::Mcts,
                "search" if plain(value).replace('-', "") == "alphabeta" => settings.algorithm = Algorithm::AlphaBeta,
                "search" => return Err(format!("search={value}: use mcts or alphabeta")),
                _ => match key.strip_prefix("tree.") {
                    Some(name) => {
                        parse_override(&format!("{name}={value}"), &mut tree).map_err(|error| error.to_string())?
                    }
                    None => return Err(unknown(key, BOT_KEYS)),
                },
            }
        }
        settings.tree = input::overlay(&settings.tree, tree).map_err(|error| format!("tree: {error}"))?;
        settings.tree.validate().map_err(|problem| format!("tree.{problem}"))?;
        let by_level = (has("level") || has("elo")).then(Level::limits);
        // A level that the bot was exported with is as much its own as one in its options.
        let by_level = by_level.or(bot.filter(|_| settings.level != Level::FULL).map(Bot::limits));
        Ok(BotOptions {
            settings,
            limits: (limits != Limits::default()).then_some(limits).or(by_level),
            threads,
            endgames,
        })
    }

    /// An outside engine's settings. The limits of `flags` apply unless an option sets one.
    pub(super) fn for_hub(&self, flags: Option<Limits>) -> Result<HubSettings, String> {
        let mut settings = HubSettings::default();
        for (key, value) in &self.0 {
            match plain(key).as_str() {
                "depth" => settings.depth = Some(number(key, value, 1..=99)?),
                "nodes" => settings.nodes = Some(number(key, value, 1..=100_000_000_000)?),
                "move-time" => settings.move_time = Some(duration(key, value)?),
                "timeout" => settings.timeout = Some(duration(key, value)?),
                "name" => settings.name = Some(value.clone()),
                "dir" => settings.dir = Some(value.into()),
                _ => match key.strip_prefix("param.") {
                    Some(name) => settings.params.push((name.to_owned(), value.clone())),
                    None => return Err(unknown(key, HUB_KEYS)),
                },
            }
        }
        if (settings.depth, settings.nodes, settings.move_time) == (None, None, None) {
            // Simulations mean nothing to another engine; its nodes are the nearest thing.
            let flags = flags.unwrap_or(Limits::time(std::time::Duration::from_millis(100)));
            settings.move_time = flags.time;
            settings.nodes = flags.simulations.or(flags.evaluations).map(|nodes| nodes.max(1));
        }
        Ok(settings)
    }

    /// The clock of an engine over DXP. The time of `flags` applies unless an option sets one.
    pub(super) fn for_dxp(&self, flags: Option<Limits>) -> Result<DxpSettings, String> {
        let mut settings = DxpSettings::default();
        let mut move_time = None;
        let mut minutes = None;
        for (key, value) in &self.0 {
            match plain(key).as_str() {
                "move-time" => move_time = Some(duration(key, value)?),
                "minutes" => minutes = Some(number(key, value, 0.01..=999.0)?),
                "moves" => settings.moves = number(key, value, 0..=999)?,
                "timeout" => settings.timeout = Some(duration(key, value)?),
                "name" => settings.name = Some(value.clone()),
                _ => return Err(unknown(key, DXP_KEYS)),
            }
        }
        if move_time.is_some() && minutes.is_some() {
            return Err("move-time= and minutes= both set its clock: give only one".into());
        }
        if let Some(time) = move_time.or(flags.and_then(|flags| flags.time)) {
            settings = settings.with_move_time(time);
        }
        if let Some(minutes) = minutes {
            settings = settings.with_minutes(minutes);
        }
        Ok(settings)
    }
}

/// Whether the text begins with `key=`.
pub(super) fn starts_option(text: &str) -> bool {
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    text.split_once('=').is_some_and(|(key, _)| is_key(key.trim()))
}

/// What follows a dot is another program's or table's name, and stays as it is.
pub(super) fn usual_key(key: &str) -> String {
    match plain(key) {
        _ if key.contains('.') => key.to_owned(),
        key if key == "simulations" => "sims".into(),
        key => key,
    }
}

/// Whether an option takes the place of another.
pub(super) fn replaces(key: &str, other: &str) -> bool {
    let sets_strength = |key: &str| matches!(usual_key(key).as_str(), "level" | "elo");
    usual_key(key) == usual_key(other) || sets_strength(key) && sets_strength(other)
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace('_', "-")
}

fn unknown(key: &str, known: &[&str]) -> String {
    format!(
        "unknown option `{key}`.{} The options are: {}",
        input::suggestion(key, known.iter().copied()),
        known.join(", ")
    )
}

fn number<T>(key: &str, value: &str, range: std::ops::RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Copy + std::fmt::Display,
{
    let not_a_number = |_| format!("{key}={value}: use a number from {} to {}", range.start(), range.end());
    let number = value.replace('_', "").parse().map_err(not_a_number)?;
    check_range(key, number, range).map(|()| number)
}

fn duration(key: &str, value: &str) -> Result<std::time::Duration, String> {
    let Seconds(time) = value.parse().map_err(|problem| format!("{key}: {problem}"))?;
    if time.is_zero() { Err(format!("{key}={value}: use a time above zero")) } else { Ok(time) }
}
