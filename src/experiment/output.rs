//! An experiment's results as text, Markdown, CSV, JSON and a plot.

use std::path::Path;

use damzero_arena::Estimate;
use damzero_models::archive::write_atomically;
use damzero_search::Limits;
use damzero_train::ANCHOR_DEPTH;
use damzero_train::experiment::{Experiment, Results};
use serde_json::{Value, json};

use crate::text::short;
use crate::text::table::{Table, escape_markdown};
use crate::{Error, Result};

pub(crate) const OPENINGS_COPY: &str = "rating-openings.txt";
pub(crate) const RESULT_FILE: &str = "result.json";

/// An experiment's results, ready to show or to save.
#[derive(Clone, Copy, Debug)]
pub struct ExperimentOutput<'a> {
    pub(super) name: &'a str,
    pub(super) experiment: &'a Experiment,
    pub(super) openings: &'a str,
    pub(super) openings_file: Option<&'a [u8]>,
    pub(super) results: &'a Results,
}

impl ExperimentOutput<'_> {
    /// Writes `result.md`, `.csv`, `.json`, `.svg` and `.tex`, and a copy of any file of openings.
    ///
    /// # Errors
    /// If one cannot be written.
    pub fn save(&self, directory: &Path) -> Result<()> {
        let files = [
            ("result.md", self.markdown()),
            ("result.csv", self.results.csv()),
            ("result.tex", latex_table(self.results)),
            (RESULT_FILE, format!("{:#}\n", self.json())),
            ("result.svg", self.results.svg(&format!("{}: {} a run", self.name, self.experiment.quota))),
        ];
        let copy = self.openings_file.map(|content| (OPENINGS_COPY, content));
        copy.into_iter().chain(files.iter().map(|(name, text)| (*name, text.as_bytes()))).try_for_each(
            |(name, content)| {
                let path = directory.join(name);
                write_atomically(&path, content)
                    .map_err(|error| Error::Failed(format!("cannot write {}: {error}", path.display())))
            },
        )
    }

    /// The terms, the table of arms and any warnings.
    pub fn summary(&self, as_markdown: bool) -> String {
        let Self { experiment, results, .. } = self;
        let table = table_of_arms(results);
        let search = search_in_words(experiment.limits);
        let start = experiment.parent.as_ref().map(|bot| format!(", from the bot {}", &bot.id()[..12]));
        let terms = format!(
            "Rules: {}. Each run had {}{}. Seeds for each arm: {}.\n\
             Elo is above alphabeta:{ANCHOR_DEPTH}, from {} games at {search} a move. Intervals are 95%, \
             across seeds.\n\
             Evaluations and CPU seconds are what a run really used, on average.",
            experiment.openings.rules().name(),
            experiment.quota,
            start.unwrap_or_default(),
            experiment.seeds.len(),
            results.games,
        );
        let mut parts = vec![terms, if as_markdown { table.markdown() } else { table.plain() }];
        parts.extend(results.warnings.iter().map(|warning| format!("Warning: {warning}")));
        parts.join("\n\n")
    }

    /// The content of `result.json`.
    pub fn json(&self) -> Value {
        let Self { name, experiment, openings, results, .. } = self;
        let limits = experiment.limits;
        let from = experiment.parent.as_ref().map(|bot| bot.id());
        json!({
            "experiment": name, "program_version": env!("CARGO_PKG_VERSION"),
            "variant": experiment.openings.rules().name(), "from": from, "seeds": experiment.seeds,
            "budget": experiment.quota, "anchor": format!("alphabeta:{ANCHOR_DEPTH}"),
            "simulations": limits.simulations, "move_time_s": limits.time.map(|time| time.as_secs_f64()),
            "openings": openings, "games_per_pairing": experiment.games,
            "games": results.games, "arms": results.arms, "warnings": results.warnings,
        })
    }

    fn markdown(&self) -> String {
        let mut runs = Table::new(["Arm", "Seed", "Elo", "Generations", "Evaluations", "CPU seconds"]);
        for (arm, run) in self.results.arms.iter().flat_map(|arm| arm.runs.iter().map(move |run| (arm, run))) {
            let elo = format!("{:+.0}", run.elo);
            let evaluations = short(run.evaluations as f64);
            let seed = run.seed.to_string();
            let generations = run.generation.to_string();
            runs.add([arm.name.clone(), seed, elo, generations, evaluations, seconds(run.cpu_s)]);
        }
        let name = escape_markdown(self.name);
        let summary = self.summary(true);
        let runs = runs.markdown();
        format!("# {name}\n\n{summary}\n\n![The Elo of each arm](result.svg)\n\n## Runs\n\n{runs}\n")
    }
}

pub(crate) fn search_in_words(limits: Limits) -> String {
    match limits.time {
        Some(time) => format!("{} s", time.as_secs_f64()),
        None => format!("{} simulations", limits.simulations.unwrap_or_default()),
    }
}

pub(crate) fn latex_table(results: &Results) -> String {
    let terms = format!("% Elo is above alphabeta:{ANCHOR_DEPTH}. Intervals are 95%, across seeds.");
    format!("{terms}\n{}\n", table_of_arms(results).latex())
}

fn table_of_arms(results: &Results) -> Table<5> {
    let mut table = Table::new(["Arm", "Elo", "Lead over the first arm", "Evaluations", "CPU seconds"]);
    for arm in &results.arms {
        let lead = arm.difference.map(rounded).unwrap_or_default();
        table.add([arm.name.clone(), rounded(arm.elo), lead, short(arm.evaluations as f64), seconds(arm.cpu_s)]);
    }
    table
}

fn rounded(elo: Estimate) -> String {
    match elo {
        Estimate { value: Some(value), low: None, .. } => format!("{value:+.0}"),
        _ => format!("{elo:.0}"),
    }
}

fn seconds(time: f64) -> String {
    format!("{time:.1}")
}
