use std::path::{Path, PathBuf};

use damzero_train::{GAMES_FILE, Run, TrainError, health};

use super::figures::{self, Figure};
use super::history::{self, History};
use crate::Work;
use crate::charts::STYLES;

/// One run, or several overlaid, as they were when it was loaded.
#[derive(Clone, Debug)]
pub struct Report {
    /// Never empty.
    pub(super) runs: Vec<History>,
    pub x_axis: Work,
}

impl Report {
    /// Reads the metrics of these runs, which may be in training. A run that is named twice counts once.
    pub fn load(runs: &[Run]) -> Result<Self, TrainError> {
        let mut runs = runs.to_vec();
        let mut seen = std::collections::HashSet::new();
        runs.retain(|run| seen.insert(run.path().canonicalize().unwrap_or_else(|_| run.path().into())));
        if !(1..=STYLES).contains(&runs.len()) {
            return Err(TrainError::BadInput(format!(
                "a report shows 1 to {STYLES} runs, not {}: name fewer, or compare them with `damzero rate`",
                runs.len()
            )));
        }
        let labels = labels(&runs.iter().map(Run::path).collect::<Vec<_>>());
        let stores: Vec<PathBuf> =
            runs.iter().map(|run| run.path().join(GAMES_FILE)).filter(|path| path.is_file()).collect();
        let runs = runs.into_iter().zip(labels).map(|(run, label)| History::load(run, label, &stores));
        Ok(Self { runs: runs.collect::<Result<_, _>>()?, x_axis: Work::default() })
    }

    /// Each chart as SVG and as CSV, by file name. These CSV files hold every generation, however long the run.
    pub fn chart_files(&self) -> Vec<(String, String)> {
        let picture = (figures::PICTURE.into(), figures::progress_svg(&self.runs, self.x_axis));
        figures::figures(&self.runs, self.x_axis).iter().flat_map(Figure::files).chain([picture]).collect()
    }

    /// Signs of divergence, a stall, collapsed openings or overfitting, each in plain words and with a remedy.
    pub fn warnings(&self) -> Vec<String> {
        self.of_each_run(|history| health::warnings(&history.lines, &history.strength.own, history.run.config()))
    }

    /// What the charts lack, and why the runs may not be comparable.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !history::is_one_game(&self.runs) {
            notes.push(
                "These runs play under different rules, so their Elo, losses and draw rates cannot be compared.".into(),
            );
        }
        if history::rating_simulations(&self.runs).is_none() {
            notes.push(
                "These runs differ in rating.simulations, so their Elo cannot be compared: use `damzero rate`.".into(),
            );
        }
        notes.extend(self.of_each_run(History::notes));
        notes
    }

    fn of_each_run(&self, messages: impl Fn(&History) -> Vec<String>) -> Vec<String> {
        let named = |history: &History| {
            let name = if self.runs.len() > 1 { format!("{}: ", history.label) } else { String::new() };
            messages(history).into_iter().map(move |message| format!("{name}{message}"))
        };
        self.runs.iter().flat_map(named).collect()
    }
}

/// The paths without the folders that all share, so that a page is short and tells nothing of the machine.
pub(super) fn labels(paths: &[&Path]) -> Vec<String> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| std::path::absolute(path).unwrap_or(path.into())).collect();
    let is_shared = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let shared = paths[0].ancestors().skip(1).find(is_shared).unwrap_or(Path::new(""));
    let label = |path: &PathBuf| match path.strip_prefix(shared).unwrap_or(path).to_string_lossy() {
        rest if rest.is_empty() => ".".into(),
        rest => rest.into_owned(),
    };
    paths.iter().map(label).collect()
}
