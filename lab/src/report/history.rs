use std::path::PathBuf;

use damzero_train::durations::duration;
use damzero_train::{Metrics, Run, TrainError};

use super::past::Past;
use super::strength::{Curves, StoredGames};

#[derive(Clone, Debug)]
pub(super) struct History {
    pub(super) run: Run,
    pub(super) label: String,
    /// By rising generation.
    pub(super) lines: Vec<Metrics>,
    pub(super) strength: Curves,
    pub(super) past: Past,
    stored: StoredGames,
    /// One message for each damaged line.
    faults: Vec<String>,
}

impl History {
    /// `stores` are the files of games that `damzero rate` may have played with its checkpoints.
    pub(super) fn load(run: Run, label: String, stores: &[PathBuf]) -> Result<Self, TrainError> {
        let (mut lines, faults) = run.metrics()?;
        lines.sort_by_key(|line| line.generation);
        lines.dedup_by_key(|line| line.generation);
        let stored = StoredGames::load(&run, stores);
        Ok(Self { past: Past::of(&run), run, label, strength: stored.curves(&lines), stored, lines, faults })
    }

    pub(super) fn push(&mut self, metrics: &Metrics) {
        self.lines.push(metrics.clone());
        if !metrics.rating_matches.is_empty() {
            self.strength = self.stored.curves(&self.lines);
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.strength.note.clone());
        if let Some(last) = self.past.lines.last() {
            let (generation, time) = (last.generation, duration(last.totals.cpu_s));
            notes.push(format!(
                "It branched from generation {generation} of its parent, whose curves come first, up to {time}."
            ));
        }
        let lost = self.lines.last().map_or(0, |line| line.generation as usize).saturating_sub(self.lines.len());
        if let Some(fault) = self.faults.first() {
            let folder = self.run.path().join("");
            let fault = fault.strip_prefix(&*folder.to_string_lossy()).unwrap_or(fault);
            notes.push(format!("Left out {} line(s) that cannot be read. The first: {fault}.", self.faults.len()));
        } else if lost > 0 {
            notes.push(format!("metrics.jsonl lacks the lines of {lost} generation(s)."));
        }
        let note = match self.lines.len() {
            0 => "No generation is recorded in metrics.jsonl, so the charts are empty.",
            1 => "Only one generation is recorded, so there is no trend to see yet.",
            _ if !self.strength.own.is_empty() || self.strength.other.is_some() => return notes,
            _ if self.run.config().rating.share == 0.0 => {
                "The run plays no rating games (rating.share = 0), so it has no Elo curve. `damzero rate` adds one."
            }
            _ => {
                "No checkpoint is rated yet, so there is no Elo curve. Train for longer, or add one with `damzero rate`."
            }
        };
        notes.push(note.into());
        notes
    }
}

pub(super) fn is_one_game(runs: &[History]) -> bool {
    runs.iter().all(|history| history.run.rules().is_same_game(runs[0].run.rules()))
}

/// The simulations for each move of a rating game, if all rated runs agree.
pub(super) fn rating_simulations(runs: &[History]) -> Option<u32> {
    let rated = runs.iter().filter(|history| !history.strength.own.is_empty());
    let mut simulations = rated.map(|history| history.run.config().rating.simulations);
    let first = simulations.next().unwrap_or(runs[0].run.config().rating.simulations);
    simulations.all(|other| other == first).then_some(first)
}
