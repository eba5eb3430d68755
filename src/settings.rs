//! Presets, config files and `--set`.

use std::path::Path;

use damzero_env::{Rules, input};
use damzero_train::{Budget, Config, migrate, parse_override};
use toml::{Table, Value};

use crate::text::{shadowing, warn};
use crate::variant::{MAX_TOML_BYTES, load_rules_near, looks_like_path};
use crate::{Error, Result};

/// The built-in configs: each one's name and its commented TOML.
pub const PRESETS: &[(&str, &str)] = &[
    ("default", include_str!("../configs/default.toml")),
    ("smoke", include_str!("../configs/smoke.toml")),
    ("hour", include_str!("../configs/hour.toml")),
    ("classic", include_str!("../configs/classic.toml")),
    ("resnet", include_str!("../configs/resnet.toml")),
    ("gpu", include_str!("../configs/gpu.toml")),
];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub rules: Option<Rules>,
    /// From all other keys.
    pub config: Config,
}

impl Settings {
    /// Applies a config file or a preset.
    pub fn with_config(self, name: &str) -> Result<Self> {
        let path = Path::new(name);
        let text = match preset(name) {
            Some(text) => text.to_owned(),
            None if path.is_file() || looks_like_path(name) && !path.is_dir() => {
                if PRESETS.iter().any(|preset| preset.0.eq_ignore_ascii_case(name)) {
                    warn(&shadowing(name, "the preset"));
                }
                input::read_file(path, MAX_TOML_BYTES, warn)?
            }
            None => return Err(unknown_preset(name)),
        };
        let in_file = |error: &dyn std::fmt::Display| Error::BadInput(format!("{name}: {error}"));
        let mut table = input::parse_toml(&text).map_err(|error| in_file(&error))?;
        if migrate::config_file(&text, &mut table) {
            warn(&format!(
                "{name} is from 0.1.0, so [play.tree] is converted. Remove its first line to use it as written"
            ));
        }
        self.with_table(table, path.parent().unwrap_or(path)).map_err(|error| in_file(&error))
    }

    /// As [`with_config`](Self::with_config), for settings that may be those of a bot to start from. A preset's
    /// network suits its budget, so it replaces such a parent's only if it is of another kind.
    pub(crate) fn with_config_over(self, name: &str, has_parent: bool) -> Result<Self> {
        let network = self.config.network.clone();
        let mut settings = self.with_config(name)?;
        if has_parent && preset(name).is_some() && settings.config.network.kind == network.kind {
            settings.config.network = network;
        }
        Ok(settings)
    }

    /// Applies overrides of the form `dotted.key=value`.
    pub fn with_overrides(self, overrides: &[String]) -> Result<Self> {
        let mut table = Table::new();
        let parsed = overrides.iter().try_for_each(|text| parse_override(text, &mut table)).map_err(Error::from);
        parsed
            .and_then(|()| self.with_table(table, Path::new("")))
            .map_err(|error| Error::BadInput(format!("--set: {error}")))
    }

    /// Applies the keys of a config. A file that it names is looked for in `folder`.
    pub fn with_table(self, mut table: Table, folder: &Path) -> Result<Self> {
        if table.contains_key("base") {
            return Err(Error::bad_input("the key `base` belongs in a rules file: pass that with --variant"));
        }
        let rules = match table.remove("variant") {
            None => self.rules,
            Some(Value::String(variant)) => Some(load_rules_near(&variant, folder)?),
            Some(other) => {
                return Err(Error::BadInput(format!("variant = {other}: name a rule set or a rules file, in quotes")));
            }
        };
        if let Some(key) = table.keys().find(|key| !input::suggestion(key, ["variant"]).is_empty()) {
            return Err(Error::BadInput(format!("unknown key `{key}`. Did you mean `variant`?")));
        }
        if let Some(Value::String(starts)) = table.get_mut("selfplay").and_then(|table| table.get_mut("starts"))
            && !starts.is_empty()
        {
            *starts = folder.join(&*starts).to_string_lossy().into_owned();
        }
        if let Some(Value::String(opponent)) = table.get_mut("selfplay").and_then(|table| table.get_mut("opponent"))
            && folder.join(&*opponent).is_file()
        {
            *opponent = folder.join(&*opponent).to_string_lossy().into_owned();
        }
        migrate::drop_retired(&mut table).iter().for_each(|warning| warn(warning));
        let config = self.config.changed(table)?;
        if config.budget == Budget::default() {
            return Err(Error::bad_input(
                "the budget has no limit: set budget.time, cpu_time, generations, games or evaluations",
            ));
        }
        Ok(Self { rules, config })
    }
}

/// The text of the preset of this name, unless a file has that name too.
pub(crate) fn preset(name: &str) -> Option<&'static str> {
    let (_, text) = PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(name))?;
    (!Path::new(name).is_file()).then_some(text)
}

fn unknown_preset(name: &str) -> Error {
    let names: Vec<&str> = PRESETS.iter().map(|preset| preset.0).collect();
    let hint = if Rules::named(name).is_ok() {
        format!(" For the rule set, write --variant {name}.")
    } else if Path::new(name).is_dir() {
        format!(" To resume a run, write --out {name}.")
    } else {
        input::suggestion(name, names.iter().copied())
    };
    Error::BadInput(format!(
        "{name:?} is neither a config file nor a preset.{hint} The presets are: {}",
        names.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_preset_spells_out_every_default() {
        let written: Table = PRESETS[0].1.parse().unwrap();
        assert_eq!(written, Config::default().to_toml().unwrap().parse().unwrap());
        assert_eq!(Settings::default().with_config("default").unwrap().config, Config::default());
    }

    #[test]
    fn every_preset_loads() {
        for (name, _) in &PRESETS[1..] {
            assert_ne!(Settings::default().with_config(name).unwrap().config, Config::default());
        }
    }
}
