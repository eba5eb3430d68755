//! The tables of a report. Each row has a name and a cell for each column.

use std::collections::{BTreeMap, BTreeSet};

use damzero_train::durations::duration;
use damzero_train::{ANCHOR_DEPTH, Config, Metrics};
use serde_json::Value as Json;

use super::history::History;

pub(super) type Rows = Vec<(String, Vec<String>)>;
type Settings = BTreeMap<String, String>;

const ABSENT: &str = "–";

/// A column for each run. Rows that no run has are left out.
pub(super) fn summary(runs: &[History]) -> Rows {
    let row = |name: &str, cell: &dyn Fn(&History) -> Option<String>| {
        let cells = runs.iter().map(|history| cell(history).unwrap_or(ABSENT.into())).collect();
        runs.iter().any(|history| cell(history).is_some()).then(|| (name.to_owned(), cells))
    };
    let newest = |name, cell: fn(&Metrics) -> String| row(name, &|history| history.lines.last().map(cell));
    let rows = [
        row("Rules", &|history| Some(history.run.rules().name().into())),
        row("Started from bot", &|history| history.run.parent_id().map(|id| id.chars().take(12).collect())),
        row(&format!("Elo over alphabeta:{ANCHOR_DEPTH}"), &|history| {
            history.strength.own.last().map(|point| format!("{:.0}", point.rating.estimate()))
        }),
        row("Rated at generation", &|history| history.strength.own.last().map(|point| point.generation.to_string())),
        newest("Generations", |line| line.generation.to_string()),
        newest("Games", |line| grouped(line.totals.games)),
        newest("Evaluations", |line| grouped(line.totals.evaluations)),
        newest("Wall time", |line| duration(line.totals.elapsed_s)),
        newest("CPU time", |line| duration(line.totals.cpu_s)),
        newest("Policy loss", |line| format!("{:.3}", line.policy_loss)),
        newest("Value loss", |line| format!("{:.3}", line.value_loss)),
        row("Held-out policy and value loss", &|history| {
            let losses = |line: &Metrics| line.held_out_policy_loss.zip(line.held_out_value_loss);
            history.lines.iter().rev().find_map(losses).map(|(policy, value)| format!("{policy:.3}, {value:.3}"))
        }),
    ];
    rows.into_iter().flatten().collect()
}

/// A column for each run. A single run is compared with the defaults, which are a second column.
pub(super) fn differing_settings(runs: &[History]) -> Rows {
    let mut columns: Vec<Settings> = runs.iter().map(|history| settings(history.run.config())).collect();
    if let [_] = runs {
        columns.push(settings(&Config::default()));
    } else {
        // Names tell rule sets apart in the summary, but two files of house rules may share one.
        let rules = || runs.iter().map(|history| history.run.rules());
        let names_mislead = rules().any(|one| rules().any(|other| one.name() == other.name() && one != other));
        for (column, history) in columns.iter_mut().zip(runs) {
            column.insert("damzero version".into(), history.run.program_version().into());
            if names_mislead {
                flatten("rules", &serde_json::to_value(history.run.rules()).unwrap_or_default(), column);
            }
        }
    }
    let keys: BTreeSet<&String> = columns.iter().flat_map(Settings::keys).collect();
    let row = |key: &String| {
        let cells: Vec<String> =
            columns.iter().map(|column| column.get(key).map_or(ABSENT, |cell| cell).into()).collect();
        cells.iter().any(|cell| *cell != cells[0]).then(|| (key.clone(), cells))
    };
    keys.into_iter().filter_map(row).collect()
}

/// All but the budget and storage, which a later call may have replaced, and which change no weights.
fn settings(config: &Config) -> Settings {
    let mut settings = Settings::new();
    let tables = config.to_json();
    for (key, value) in
        tables.as_object().into_iter().flatten().filter(|entry| !["budget", "storage"].contains(&&**entry.0))
    {
        flatten(key, value, &mut settings);
    }
    settings
}

fn flatten(key: &str, value: &Json, into: &mut Settings) {
    match value {
        Json::Object(fields) => fields.iter().for_each(|(name, value)| flatten(&format!("{key}.{name}"), value, into)),
        _ => drop(into.insert(key.into(), value.as_str().map_or_else(|| value.to_string(), String::from))),
    }
}

/// As in `1,234,567`.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
