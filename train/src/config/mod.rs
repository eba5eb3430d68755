mod inert;
mod seconds;
mod sections;

use std::time::Duration;

use damzero_env::input::{self, check_range};
use damzero_models::{Architecture, SearchDefaults};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use toml::{Table, Value};

pub use self::seconds::Seconds;
use self::sections::within;
pub use self::sections::{Budget, LearnerConfig, RatingConfig, RootSearch, SelfPlayConfig, StorageConfig};
use crate::{TrainError, migrate};

/// Every setting of a run but its rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// All randomness follows from this.
    pub seed: u64,
    /// Where to stop.
    pub budget: Budget,
    /// The network's shape.
    pub network: Architecture,
    /// How training games are played.
    pub selfplay: SelfPlayConfig,
    /// How the network learns.
    pub learner: LearnerConfig,
    /// The search defaults that checkpoints and exported bots carry.
    pub play: SearchDefaults,
    /// The games that measure progress.
    pub rating: RatingConfig,
    /// What is kept on disk.
    pub storage: StorageConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            seed: 1,
            budget: Budget { time: Seconds(Duration::from_secs(300)), ..Budget::default() },
            network: Architecture::default(),
            selfplay: SelfPlayConfig::default(),
            learner: LearnerConfig::default(),
            play: SearchDefaults::default(),
            rating: RatingConfig::default(),
            storage: StorageConfig::default(),
        }
    }
}

impl Config {
    /// This config with the keys of `changes` replaced. A `budget` table replaces the whole budget, and another
    /// `network.kind` starts from that kind's defaults.
    pub fn changed(&self, changes: Table) -> Result<Self, TrainError> {
        let change = |table: &str, key: &str| changes.get(table)?.get(key);
        let mut base = self.clone();
        if changes.contains_key("budget") {
            base.budget = Budget::default();
        }
        let kind = change("network", "kind").and_then(|kind| kind.clone().try_into().ok());
        if let Some(kind) = kind.filter(|kind| *kind != self.network.kind) {
            base.network = Architecture::of_kind(kind);
        }
        let config = input::overlay(&base, changes).map_err(TrainError::bad_input)?;
        config.validate()?;
        Ok(config)
    }

    pub fn validate(&self) -> Result<(), TrainError> {
        let checks = [
            // TOML's integers are signed.
            check_range("seed", self.seed, 0..=i64::MAX as u64),
            within("network", self.network.validate()),
            within("selfplay", self.selfplay.check()),
            within("learner", self.learner.check()),
            within("play", self.play.validate()),
            check_range("rating.share", self.rating.share, 0.0..=1.0),
            check_range("rating.simulations", self.rating.simulations, 0..=100_000),
            check_range("storage.recent_checkpoints", self.storage.recent_checkpoints, 2..=u32::MAX),
            check_range("storage.sample_games", self.storage.sample_games, 0..=10_000),
        ];
        checks.into_iter().try_for_each(|check| check.map_err(TrainError::BadInput))
    }

    /// The text of a config file that gives these settings.
    pub fn to_toml(&self) -> Result<String, TrainError> {
        toml::to_string(self).map_err(TrainError::bad_input)
    }

    /// The settings that a bot records: those that shape its bytes, apart from the seed.
    pub fn recipe(&self) -> Json {
        let mut all = self.to_json();
        if let Some(tables) = all.as_object_mut() {
            tables.retain(|key, _| ["network", "selfplay", "learner", "play"].contains(&key.as_str()));
        }
        all
    }

    /// The config that a bot's [`Origin::config`](damzero_models::Origin::config) records, with defaults for the rest.
    /// Its `selfplay.starts` names a file within the bot's run.
    pub fn from_recipe(recipe: &Json) -> Result<Self, TrainError> {
        let changes = Table::try_from(migrate::stored_config(recipe));
        Self::default().changed(changes.map_err(TrainError::bad_input)?)
    }

    /// Each setting that a resumed run may not change, and that `asked` does, as `key: old, not new`.
    pub fn contradictions(&self, asked: &Self) -> Vec<String> {
        let asked = Self { budget: self.budget, storage: self.storage.clone(), ..asked.clone() };
        differences("", &self.to_json(), &asked.to_json())
    }

    /// As JSON. It goes by way of text, so that `0.9f32` stays `0.9`.
    pub fn to_json(&self) -> Json {
        serde_json::to_string(self).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
    }
}

/// The values that differ between two JSON trees of one shape.
pub(crate) fn differences(key: &str, old: &Json, new: &Json) -> Vec<String> {
    match old {
        Json::Object(fields) => {
            let dot = if key.is_empty() { "" } else { "." };
            fields.iter().flat_map(|(name, old)| differences(&format!("{key}{dot}{name}"), old, &new[name])).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{key} = {old}, not {new}")],
    }
}

/// Reads `dotted.key=value` into a table for [`Config::changed`]. A value that is not TOML is taken as text.
pub fn parse_override(text: &str, into: &mut Table) -> Result<(), TrainError> {
    let parts = text.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    let Some((key, value)) = parts.filter(|(key, value)| !key.is_empty() && !value.is_empty()) else {
        let problem = format!("{} is not key=value: write it as network.width=128", input::excerpt(text));
        return Err(TrainError::BadInput(problem));
    };
    let value =
        value.parse().or_else(|_| value.to_lowercase().parse()).unwrap_or_else(|_| Value::String(value.to_owned()));
    let (tables, name) = key.rsplit_once('.').unwrap_or(("", key));
    let mut table = into;
    for part in tables.split('.').filter(|part| !part.is_empty()).take(8) {
        let inner = table.entry(part).or_insert_with(|| Table::new().into()).as_table_mut();
        table = inner
            .ok_or_else(|| TrainError::BadInput(format!("`{part}` is set both as a value and as a table: keep one")))?;
    }
    table.insert(name.to_owned(), value);
    Ok(())
}
