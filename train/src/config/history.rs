//! Runs that are older than a setting, or than today's defaults. They go on as they began.

use serde_json::Value as Json;
use toml::Table;

use super::{Config, differences};

/// The settings that a stored config may lack, as `(table, key)`.
pub(super) const OPTIONAL: [(&str, &str); 6] = [
    ("network", "mirrored"),
    ("network", "phases"),
    ("selfplay", "td_lambda_warmup"),
    ("selfplay", "endgame_pieces"),
    ("selfplay", "endgame_share"),
    ("learner", "gradients"),
];

/// Values that ask for no change in an earlier run, apart from today's defaults: those that a preset now gives, and those
/// that mean the same as a missing setting. Each is JSON, after its pointer.
const UNASKED: [(&str, &str); 5] = [
    ("/network/width", "512"),
    ("/selfplay/endgame_pieces", "4"),
    ("/selfplay/td_lambda_warmup", "0"),
    ("/learner/learning_rate", "0.006"),
    ("/learner/gradients", "\"burn\""),
];

const FIRST_DEFAULTS: &str = include_str!("first_defaults.toml");

impl Config {
    /// Whether this is the config of a run that began under earlier defaults.
    pub(super) fn is_earlier(&self) -> bool {
        let Self { selfplay, learner, .. } = self;
        selfplay.endgame_pieces.is_none() || selfplay.td_lambda_warmup.is_none() || learner.gradients.is_none()
    }

    /// This config with the default of each optional setting that `changes` names, since only a key that is there can
    /// be changed.
    pub(super) fn with_places_for(&self, changes: &Table) -> Self {
        let (mut own, defaults) = (self.to_json(), Self::default().to_json());
        for (table, key) in OPTIONAL {
            if changes.get(table).is_some_and(|changes| changes.get(key).is_some()) {
                own[table][key] = defaults[table][key].clone();
            }
        }
        serde_json::from_value(own).unwrap_or_else(|_| self.clone())
    }

    /// This config without the settings that `stored` lacks, and with the earlier defaults that it has. So the command
    /// that began a run still resumes it, although its preset has changed.
    pub(crate) fn for_resuming(&self, stored: &Self) -> Self {
        self.in_the_manner_of(stored, &[])
    }

    /// As [`for_resuming`](Self::for_resuming), apart from the settings in which it differs from any of the `rivals`.
    pub(crate) fn in_the_manner_of(&self, stored: &Self, rivals: &[&Self]) -> Self {
        if !stored.is_earlier() {
            return self.clone();
        }
        let (own, kept, defaults) = (self.to_json(), stored.to_json(), Self::default().to_json());
        let rivals: Vec<Json> = rivals.iter().map(|rival| rival.to_json()).collect();
        let gives_way = |path: &str| {
            let value = own.pointer(path);
            let is_unasked = value == defaults.pointer(path)
                || value.is_some_and(|value| UNASKED.contains(&(path, &value.to_string())));
            is_unasked && rivals.iter().all(|rival| rival.pointer(path) == value)
        };
        let mut settled = own.clone();
        for (table, key) in OPTIONAL {
            if kept[table].get(key).is_none() && gives_way(&format!("/{table}/{key}")) {
                settled[table].as_object_mut().map(|table| table.remove(key));
            }
        }
        for (path, first) in first_defaults() {
            if kept.pointer(&path) == Some(&first)
                && gives_way(&path)
                && let Some(value) = settled.pointer_mut(&path)
            {
                *value = first;
            }
        }
        serde_json::from_value(settled).unwrap_or_else(|_| self.clone())
    }

    /// A notice of the settings that a run with the config `used` does not take from this one.
    pub(crate) fn overruled_by(&self, used: &Self) -> Option<String> {
        let differences = differences("", &self.to_json(), &used.to_json());
        let keys: Vec<_> = differences.iter().filter_map(|difference| difference.split(' ').next()).collect();
        (!keys.is_empty()).then(|| format!("this run keeps the earlier defaults of {}", keys.join(", ")))
    }
}

/// Each with its JSON pointer.
fn first_defaults() -> Vec<(String, Json)> {
    let mut open: Vec<(String, Json)> = vec![(String::new(), toml::from_str(FIRST_DEFAULTS).unwrap_or_default())];
    let mut values = Vec::new();
    while let Some((path, value)) = open.pop() {
        match value {
            Json::Object(table) => open.extend(table.into_iter().map(|(key, inner)| (format!("{path}/{key}"), inner))),
            Json::Array(firsts) => values.extend(firsts.into_iter().map(|first| (path.clone(), first))),
            _ => {}
        }
    }
    values
}
