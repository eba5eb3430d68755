//! Settings by dotted key, and grids of them.

use std::collections::BTreeMap;
use std::path::Path;

use damzero_env::input;
use damzero_lab::experiment::MAX_RUNS;
use damzero_train::parse_override;
use toml::{Table, Value};

use crate::settings::preset;
use crate::variant::MAX_TOML_BYTES;
use crate::{Error, Result, Settings};

/// Keys of an experiment that are no settings of training.
const OWN_KEYS: [&str; 8] = ["variant", "from", "data", "preset", "seed", "seeds", "budget", "rating"];

/// Values by dotted key, whether the file nests the key or quotes it.
#[derive(Clone, Default)]
pub(super) struct Changes(BTreeMap<String, Value>);

impl Changes {
    pub(super) fn new(table: Table) -> Result<Self> {
        let mut changes = Self::default();
        table.into_iter().try_for_each(|(key, value)| changes.insert(key, value))?;
        Ok(changes)
    }

    /// The keys whose values are the user's own once each preset and its changes have been applied in turn.
    pub(super) fn own_keys(layers: [(&str, &Self); 2], folder: &Path) -> Vec<String> {
        let parsed = |text: &str| input::parse_toml(text).ok().and_then(|all| Self::new(all).ok()).unwrap_or_default();
        let mut keys = Vec::new();
        for (name, changes) in layers {
            if let Ok(text) = input::read_file(&folder.join(name), MAX_TOML_BYTES, |_| ()) {
                keys.extend(parsed(&text).0.into_keys());
            } else if let Some(built_in) = preset(name).map(parsed) {
                keys.retain(|key| !built_in.0.contains_key(key));
            }
            keys.extend(changes.0.keys().cloned());
        }
        keys
    }

    pub(super) fn joined(mut self, other: &Self) -> Result<Self> {
        other.0.iter().try_for_each(|(key, value)| self.insert(key.clone(), value.clone()))?;
        Ok(self)
    }

    /// Takes each value as a list, and gives every combination. The first has the first value of each list.
    pub(super) fn grid(self) -> Result<Vec<Self>> {
        let mut points = vec![Self::default()];
        for (key, list) in self.0 {
            let Some(values) = list.as_array().filter(|values| !values.is_empty()) else {
                return Err(Error::BadInput(format!("{key} = {list}: list the values to try, as in [64, 256]")));
            };
            if points.len() * values.len() > MAX_RUNS {
                return Err(Error::BadInput(format!("it has more than {MAX_RUNS} combinations: split the experiment")));
            }
            let extended = |point: &Self, value: &Value| {
                let mut point = point.clone();
                point.0.insert(key.clone(), value.clone());
                point
            };
            points = points.iter().flat_map(|point| values.iter().map(|value| extended(point, value))).collect();
        }
        Ok(points)
    }

    /// Such as `width=64 reuse=2`. A key is written in full only if its last part is not enough.
    pub(super) fn label(&self) -> String {
        let last_part = |key: &'_ str| key.rsplit('.').next().unwrap_or_default().to_owned();
        let word = |(key, value): (&String, &Value)| {
            let is_clear = self.0.keys().filter(|other| last_part(other) == last_part(key)).count() == 1;
            let value = value.as_str().map_or_else(|| value.to_string().replace(' ', ""), str::to_owned);
            if key == "variant" {
                return value;
            }
            format!("{}={value}", if is_clear { last_part(key) } else { key.clone() })
        };
        self.0.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    /// Removes the text that `key` has.
    pub(super) fn take(&mut self, key: &str) -> Result<Option<String>> {
        match self.0.remove(key) {
            Some(Value::String(text)) => Ok(Some(text)),
            Some(other) => Err(Error::BadInput(format!("{key} = {other}: put that in quotes"))),
            None => Ok(None),
        }
    }

    /// A file that they name is looked for in `folder`.
    pub(super) fn apply(&self, settings: Settings, folder: &Path) -> Result<Settings> {
        let mut table = Table::new();
        for (key, value) in &self.0 {
            if let Some(own) = OWN_KEYS.iter().find(|&&own| key.split('.').next() == Some(own)) {
                return Err(Error::BadInput(format!(
                    "`{own}` does not belong here. Put seeds at the top of the file, before any [table], the budget \
                     and rating games in [budget] and [rating], and variant, preset, from and data at the top or in an arm"
                )));
            }
            parse_override(&format!("{key}={value}"), &mut table)?;
        }
        settings.with_table(table, folder)
    }

    fn insert(&mut self, key: String, value: Value) -> Result<()> {
        match value {
            Value::Table(inner) => {
                inner.into_iter().try_for_each(|(name, value)| self.insert(format!("{key}.{name}"), value))
            }
            _ if self.0.contains_key(&key) => Err(Error::BadInput(format!("`{key}` is set twice: keep one"))),
            _ => {
                self.0.insert(key, value);
                Ok(())
            }
        }
    }
}
