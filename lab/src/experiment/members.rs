//! Whether an experiment's directory holds the runs that belong there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use damzero_train::{Run, TrainError};
use serde_json::{Value, json};

use super::design::{Quota, folder};
use super::output::RESULT_FILE;
use super::results::{Results, RunResult};

/// The runs that are there and those that the last results name, each with its entry in those results.
pub struct Members(BTreeMap<PathBuf, Option<RunResult>>);

impl Members {
    /// There are none if `path` is no experiment.
    pub fn of(path: &Path) -> Self {
        let inside = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let found = inside(path.join("runs")).flat_map(inside).filter(|run| seed_in_name(run).is_some());
        let results = fs::read(path.join(RESULT_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let runs = results.into_iter().flat_map(|results: Results| results.arms).flat_map(|arm| arm.runs);
        let rated = runs.map(|run| (path.join(&run.path), Some(run)));
        Self(found.map(|run| (run, None)).chain(rated).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The directories of those that are there.
    pub fn present(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path).filter(|run| run.exists())
    }

    /// Those of the arm with this name that open.
    pub fn runs_of(&self, arm: &str) -> impl Iterator<Item = Run> {
        let folder = folder(arm);
        self.present().filter(move |run| run.parent().is_some_and(|home| home.ends_with(&folder))).flat_map(Run::open)
    }

    /// Spares the checkpoints of the last results from retention, in the runs that a larger `quota` will train on.
    pub(super) fn keep_rated_checkpoints(&self, quota: Quota) -> Result<(), TrainError> {
        for (path, entry) in &self.0 {
            if let Some(rated) = entry
                && !quota.is_reached(rated.generation, rated.totals())
                && let Ok(run) = Run::open(path)
            {
                run.mark_rated(&[rated.generation], None)?;
            }
        }
        Ok(())
    }

    /// The runs that are missing or foreign. One that does not open is left to the check of its files.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut first_of_arm = BTreeMap::new();
        for (path, entry) in &self.0 {
            let name = path.display();
            if !path.exists() {
                faults.push(format!("{name} is missing, although {RESULT_FILE} has its rating"));
            }
            let Ok(run) = Run::open(path) else { continue };
            if let Some(reason) = wrong_seed(&run).or_else(|| not_the_rated_one(&run, entry.as_ref()?)) {
                faults.push(format!("{name} is a foreign run: {reason}"));
                continue;
            }
            let (first, usual) = first_of_arm.entry(path.parent()).or_insert_with(|| (path, arm_settings(&run)));
            if *usual != arm_settings(&run) {
                faults.push(format!("{name} and {} have different settings, so one is a foreign run", first.display()));
            }
        }
        faults
    }
}

fn seed_in_name(run: &Path) -> Option<&str> {
    run.file_name()?.to_str()?.strip_prefix("seed-")
}

fn wrong_seed(run: &Run) -> Option<String> {
    let seed = run.config().seed;
    (seed_in_name(run.path())?.parse::<u64>().ok()? != seed).then(|| format!("it was trained with seed {seed}"))
}

/// Two arms may use the same evaluations, but hardly the same CPU time to the nanosecond.
fn not_the_rated_one(run: &Run, &RunResult { generation, evaluations, cpu_s, .. }: &RunResult) -> Option<String> {
    let (lines, damaged) = run.metrics().ok()?;
    let own = lines.iter().filter(|line| line.generation == generation);
    let is_rated =
        own.map(|line| line.totals).any(|it| it.evaluations == evaluations && (it.cpu_s - cpu_s).abs() < 1e-9);
    (!is_rated && damaged.is_empty())
        .then(|| format!("{RESULT_FILE} rates a generation {generation} that it did not train"))
}

/// What all runs of one arm share.
fn arm_settings(run: &Run) -> Value {
    json!([run.rules(), run.config().recipe()])
}
