//! An experiment's results as text, Markdown, CSV, JSON and a plot.

use std::fs;
use std::path::Path;

use damzero_arena::Estimate;
use damzero_search::Limits;
use damzero_train::{TrainError, csv_text, write_file};
use serde_json::{Value, json};

use super::design::Arm;
use super::game_statistics::{Statistic, statistics};
use super::good_openings::COUNTED_PLIES;
use super::results::{ratings, samples};
use super::{ArmResult, Experiment, Results};
use crate::LiveReport;
use crate::charts::{Axis, IntervalRow, csv, csv_number, interval_chart};
use crate::table::{Table, escape_markdown, short};

pub(super) const OPENINGS_COPY: &str = "rating-openings.txt";
pub(super) const RESULT_FILE: &str = "result.json";

impl Experiment {
    /// Writes `result.md`, `.csv`, `.json`, `.svg` and `.tex`, and a copy of any file of openings.
    pub(super) fn save(&self, results: &Results, directory: &Path) -> Result<(), TrainError> {
        let files = [
            ("result.md", self.markdown(results)),
            ("result.csv", results.csv()),
            ("result.tex", results.latex()),
            (RESULT_FILE, format!("{:#}\n", self.json(results))),
            ("result.svg", results.svg(&format!("{}: {} a run", self.name, self.quota))),
        ];
        if files.iter().any(|(name, text)| fs::read(directory.join(name)).is_ok_and(|old| old != text.as_bytes())) {
            set_result_aside(directory)?;
        }
        if let Some(openings) = self.scale.as_ref().and_then(|scale| scale.openings_file.as_ref()) {
            write_file(&directory.join(OPENINGS_COPY), openings)?;
        }
        files.iter().try_for_each(|(name, text)| write_file(&directory.join(name), text.as_bytes()))
    }

    pub fn summary(&self, results: &Results, as_markdown: bool) -> String {
        let rules = self.shared(|arm| arm.rules.name()).map(|name| format!("Rules: {name}. "));
        let start = self.shared(Arm::parent_id).flatten().map(|id| format!(", from the bot {}", &id[..12]));
        let terms = format!(
            "{}Each run had {}{}. Seeds for each arm: {}.\n{}",
            rules.unwrap_or_default(),
            self.quota,
            start.unwrap_or_default(),
            self.seeds.len(),
            results.explanation(self.limits),
        );
        let mut parts = vec![terms, if as_markdown { results.table().markdown() } else { results.table().plain() }];
        parts.extend(results.warnings.iter().map(|warning| format!("Warning: {warning}")));
        parts.join("\n\n")
    }

    pub fn json(&self, results: &Results) -> Value {
        let Self { name, limits, scale, .. } = self;
        let openings =
            scale.as_ref().map(|it| if it.openings_file.is_some() { OPENINGS_COPY } else { &it.openings_name });
        json!({
            "experiment": name, "program_version": self.program_version, "variant": self.shared(|arm| arm.rules.name()),
            "from": self.shared(Arm::parent_id), "seeds": self.seeds, "budget": self.quota, "anchor": results.anchor,
            "simulations": limits.simulations, "move_time_s": limits.time.map(|time| time.as_secs_f64()),
            "openings": openings, "games_per_pairing": self.games,
            "games": results.games, "arms": results.arms, "warnings": results.warnings,
        })
    }

    fn markdown(&self, results: &Results) -> String {
        let mut runs = Table::new(["Arm", "Seed", "Elo", "Generations", "Evaluations", "CPU seconds"]);
        for (arm, run) in results.arms.iter().flat_map(|arm| arm.runs.iter().map(move |run| (arm, run))) {
            let elo = run.elo.map(|elo| format!("{elo:+.0}")).unwrap_or_default();
            let (seed, generations) = (run.seed.to_string(), run.generation.to_string());
            runs.add([arm.name.clone(), seed, elo, generations, short(run.evaluations as f64), seconds(run.cpu_s)]);
        }
        let name = escape_markdown(&self.name);
        let summary = self.summary(results, true);
        let runs = runs.markdown();
        format!("# {name}\n\n{summary}\n\n![The results of each arm](result.svg)\n\n## Runs\n\n{runs}\n")
    }
}

/// Moves the result and its report to the next free `earlier/N`. The JSON goes last, so a move that was cut short is
/// taken up again in the same folder.
fn set_result_aside(directory: &Path) -> Result<(), TrainError> {
    let mut folders = (1..u32::MAX).map(|number| directory.join("earlier").join(number.to_string()));
    let folder = folders.find(|folder| !folder.join(RESULT_FILE).exists()).expect("some number is free");
    fs::create_dir_all(&folder).map_err(TrainError::io("create", &folder))?;
    let entries = fs::read_dir(directory).map_err(TrainError::io("read", directory))?;
    let mut names: Vec<String> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| ["result.", "curves-", LiveReport::PAGE, OPENINGS_COPY].iter().any(|it| name.starts_with(it)));
    names.sort_by_key(|name| name == RESULT_FILE);
    for name in names {
        let file = directory.join(&name);
        fs::rename(&file, folder.join(name)).map_err(TrainError::io("move", &file))?;
    }
    Ok(())
}

pub(super) fn search_in_words(limits: Limits) -> String {
    match limits.time {
        Some(time) => format!("{} s", time.as_secs_f64()),
        None => format!("{} simulations", limits.simulations.unwrap_or_default()),
    }
}

impl Results {
    /// What the columns of its table mean.
    pub(super) fn explanation(&self, limits: Limits) -> String {
        let (games, search) = (self.games, search_in_words(limits));
        match &self.anchor {
            Some(anchor) => format!(
                "Elo is above {anchor}, from {games} games at {search} a move. Intervals are 95%.\n\
                 Evaluations and CPU seconds are what a run really used, on average."
            ),
            None => format!(
                "Each run's bot played itself from openings that it finds good, in {games} games in all.\n\
                 The first mover's score and the plies are at {search} a move, and draws at the simulations named.\n\
                 Good openings are positions after {COUNTED_PLIES} plies. Intervals are 95%, across seeds."
            ),
        }
    }

    /// There are none if the arms have an Elo.
    fn statistics(&self) -> Vec<Statistic> {
        if self.anchor.is_some() { Vec::new() } else { statistics(self.simulations.unwrap_or_default()) }
    }

    pub(super) fn table(&self) -> Table {
        let statistics = self.statistics();
        let mut header = vec!["Arm"];
        header.extend(statistics.iter().map(|statistic| statistic.heading.as_str()));
        if self.anchor.is_some() {
            header.extend(["Elo", "Lead over the first arm", "Evaluations", "CPU seconds"]);
        }
        let mut table = Table::new(header);
        for arm in &self.arms {
            let mut row = vec![arm.label()];
            row.extend(statistics.iter().map(|statistic| statistic.show(arm.statistic(statistic.key))));
            if self.anchor.is_some() {
                let lead = arm.difference.map(rounded).unwrap_or_default();
                row.extend([rounded(arm.elo), lead, short(arm.evaluations as f64), seconds(arm.cpu_s)]);
            }
            table.add(row);
        }
        table
    }

    pub(super) fn latex(&self) -> String {
        let scale = self.anchor.as_ref().map(|anchor| format!("Elo is above {anchor}. "));
        format!("% {}Intervals are 95%.\n{}\n", scale.unwrap_or_default(), self.table().latex())
    }

    pub(super) fn svg(&self, title: &str) -> String {
        let row = |arm: &ArmResult, mean, samples| IntervalRow { label: arm.label(), mean, samples };
        let mut panels = Vec::new();
        for statistic in self.statistics() {
            let rows =
                self.arms.iter().map(|arm| row(arm, arm.statistic(statistic.key), samples(&arm.runs, statistic.key)));
            panels.push((statistic.axis(), rows.collect()));
        }
        if let Some(anchor) = &self.anchor {
            let rows = self.arms.iter().map(|arm| row(arm, arm.elo, ratings(&arm.runs)));
            panels.push((Axis::new(format!("Elo above {anchor}"), "elo"), rows.collect()));
        }
        interval_chart(title, &panels)
    }

    fn csv(&self) -> String {
        let keys = match self.anchor {
            Some(_) => vec!["elo", "difference"],
            None => self.statistics().iter().map(|statistic| statistic.key).collect(),
        };
        let mut heading = vec!["arm".to_owned(), "seeds".into()];
        heading.extend(keys.iter().flat_map(|key| ["", "_low", "_high"].map(|end| format!("{key}{end}"))));
        heading.extend(["evaluations".into(), "cpu_s".into()]);
        let row = |arm: &ArmResult| {
            let estimate = |&key: &&str| match key {
                "elo" => arm.elo,
                "difference" => arm.difference.unwrap_or_default(),
                _ => arm.statistic(key),
            };
            let mut cells = vec![csv_text(&arm.name), arm.runs.len().to_string()];
            cells.extend(keys.iter().map(estimate).flat_map(|it| [it.value, it.low, it.high]).map(csv_number));
            cells.extend([arm.evaluations.to_string(), csv_number(Some(arm.cpu_s))]);
            cells
        };
        csv([heading].into_iter().chain(self.arms.iter().map(row)))
    }
}

fn rounded(elo: Estimate) -> String {
    match elo {
        Estimate { value: None, .. } => String::new(),
        Estimate { value: Some(value), low: None, .. } => format!("{value:+.0}"),
        _ => format!("{elo:.0}"),
    }
}

fn seconds(time: f64) -> String {
    format!("{time:.1}")
}
