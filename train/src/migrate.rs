//! The configs and training states of earlier releases, brought to today's form as it is read.
//!
//! A new setting needs an entry in [`UNSTORED`], with the value that does what was done without it.

use damzero_models::{Array, SearchDefaults, Weights};
use serde_json::{Map, Value as Json, json};
use toml::{Table, Value};

use crate::{Config, Run};

/// What a setting means where a stored config lacks it.
const UNSTORED: &str = r#"
budget = { games = 0 }
network = { blocks = 0, mirrored = false, phases = false, parts = false, surroundings = false, opposition = false }
learner = { epochs = 2.0, held_out = 0.05 }
rating = { exam = false }
storage = { keep_rows = false, curve_checkpoints = false }

[selfplay]
starts = ""
starts_share = 0.5
random_endings = 0.0
opponent = ""
opponent_share = 0.5
td_lambda_warmup = 0
endgame_pieces = 0
endgame_share = 0.05
"#;

/// How a run's `config.toml` began while it lacked some of today's settings. The last had play's in other units.
const OLD_COPY_HEADINGS: [&str; 2] = ["# The settings of this run.", "# A record of this run's settings."];

/// Values that the presets `smoke` and `hour` have gained since the first release.
const PRESET_CHANGES: [(&str, f64); 3] =
    [("/learner/learning_rate", 0.006), ("/network/width", 512.0), ("/selfplay/endgame_pieces", 4.0)];

/// Removes the settings that no longer exist, and returns a warning for each.
pub fn drop_retired(config: &mut Table) -> Vec<String> {
    let gradients = config.get_mut("learner").and_then(|learner| learner.as_table_mut()?.remove("gradients"));
    let warning = "learner.gradients is ignored, because there is only one learner now: remove it";
    if gradients.is_some() { vec![warning.into()] } else { Vec::new() }
}

/// Completes the `config` that was parsed from `text`, if that is an older run's `config.toml`. In any other file, a
/// missing setting has its default. Returns whether it is 0.1.0's, whose settings of play are converted.
pub fn config_file(text: &str, config: &mut Table) -> bool {
    let [later, first] = OLD_COPY_HEADINGS.map(|heading| text.starts_with(heading));
    if first || later {
        complete(config, first);
    }
    first
}

/// The config that `run.json` or a bot holds. Anything else is left for its reader to refuse.
pub(crate) fn stored_config(stored: &Json) -> Json {
    let Ok(mut config) = Table::try_from(stored) else { return stored.clone() };
    complete(&mut config, false);
    json!(config)
}

/// The content of `run.json`.
pub(crate) fn manifest(manifest: &mut Json) {
    let Some(manifest) = manifest.as_object_mut() else { return };
    let Some(config) = manifest.get_mut("config") else { return };
    let has_older_defaults = config["network"]["surroundings"].is_null();
    *config = stored_config(config);
    manifest.entry("has_older_defaults").or_insert(has_older_defaults.into());
}

/// The `arrays` of a training state. Version 1 has AdamW's moments under names of its own, and no `scalars`.
pub(crate) fn training_state(arrays: &mut Weights, scalars: &mut Map<String, Json>, steps: u64) {
    for (prefix, moment) in [("mean/", "moment_1"), ("square/", "moment_2")] {
        for (name, Array { shape, values }) in
            arrays.extract_if(.., |name, _| name.starts_with(prefix)).collect::<Vec<_>>()
        {
            let (parameter, rows) = (&name[prefix.len()..], shape.first().copied().unwrap_or(1).max(1));
            let matrix = Array { shape: vec![rows, values.len() / rows], values };
            arrays.insert(format!("optimiser/{parameter}.momentum.{moment}"), matrix);
            scalars.insert(format!("{parameter}.momentum.time"), json!({ "UInt": steps }));
        }
    }
}

fn complete(config: &mut Table, has_old_units: bool) {
    drop_retired(config);
    // These settings came when play began to use its own as they are.
    let lacks = |key: &str| config.get("network").is_some_and(|network| network.get(key).is_none());
    if (has_old_units || lacks("parts") && lacks("surroundings"))
        && let Some(play) = config.get_mut("play")
        && let Ok(stored) = play.clone().try_into::<SearchDefaults>()
    {
        // By way of text, so that `0.02f32` stays `0.02`.
        let text = serde_json::to_string(&stored.upgraded()).expect("settings are plain data");
        *play = serde_json::from_str(&text).expect("settings are plain data");
    }
    for (table, unstored) in UNSTORED.parse::<Table>().expect("it is valid TOML") {
        if let (Some(Value::Table(settings)), Value::Table(unstored)) = (config.get_mut(&table), unstored) {
            for (key, value) in unstored {
                settings.entry(key).or_insert(value);
            }
        }
    }
}

/// The configs of an experiment's `arms`. Each comes with the dotted keys that it sets, and any one of its runs.
///
/// An experiment of an earlier release goes on under that release's defaults, or its runs could not be compared. So
/// where an arm leaves today's default, it gets the value of its own run, or else of another arm's that does the same.
pub fn arm_configs<'a>(arms: &[(Config, &'a [String], Option<Run>)]) -> Vec<Config> {
    if !arms.iter().filter_map(|arm| arm.2.as_ref()).any(Run::has_older_defaults) {
        return arms.iter().map(|arm| arm.0.clone()).collect();
    }
    let defaults = Config::default().to_json();
    let sets = |keys: &[String], path: &str| keys.contains(&path[1..].replace('/', "."));
    let with_run =
        |arm: &(Config, &'a [String], Option<Run>)| Some((arm.0.to_json(), arm.1, arm.2.as_ref()?.config().to_json()));
    let started: Vec<_> = arms.iter().filter_map(with_run).collect();
    let settle = |arm| {
        let own = with_run(arm);
        let mut config = arm.0.to_json();
        for_each_setting("", &mut config, &mut |path, value| {
            let is_default = defaults.pointer(path) == Some(&*value)
                || value.as_f64().is_some_and(|number| PRESET_CHANGES.contains(&(path, number)));
            let mut alike = own.iter().chain(&started).filter(|other| other.0.pointer(path) == Some(&*value));
            let stored = alike.find(|other| !sets(other.1, path)).and_then(|other| other.2.pointer(path));
            if let Some(stored) = stored.filter(|_| is_default && !sets(arm.1, path)) {
                *value = stored.clone();
            }
        });
        serde_json::from_value(config).unwrap_or_else(|_| arm.0.clone())
    };
    arms.iter().map(settle).collect()
}

/// Visits each value that is no table, with its JSON pointer.
fn for_each_setting(path: &str, value: &mut Json, visit: &mut dyn FnMut(&str, &mut Json)) {
    match value {
        Json::Object(table) => {
            for (key, inner) in table {
                for_each_setting(&format!("{path}/{key}"), inner, visit);
            }
        }
        _ => visit(path, value),
    }
}
