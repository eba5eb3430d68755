//! Checking a run without changing it.

use damzero_arena::verify_games;

use super::{CHECKPOINTS, GAMES_FILE, METRICS, Run, SHARDS, STATES};
use crate::TrainError;

impl Run {
    /// Checks every stored file that a job relies on, and returns the number checked and what is wrong.
    pub fn verify(&self) -> (usize, Vec<String>) {
        let (checkpoints, states) = (self.list(CHECKPOINTS), self.list(STATES));
        let mut checks: Vec<Result<(), TrainError>> = vec![self.parent().map(drop), self.rated().map(drop)];
        // On a live run, a file that retention has removed meanwhile is no fault.
        let unless_gone = |series, generation, result: Result<(), TrainError>| {
            if self.file(series, generation).exists() { result } else { Ok(()) }
        };
        checks.extend(checkpoints.iter().map(|&kept| unless_gone(CHECKPOINTS, kept, self.checkpoint(kept).map(drop))));
        checks.extend(states.iter().map(|&kept| unless_gone(STATES, kept, self.restore(kept).map(drop))));
        let committed = states.last().copied().unwrap_or(0);
        let missing = |series, generation| Err(TrainError::bad_file(&self.file(series, generation), "is missing"));
        match checkpoints.last().copied().unwrap_or(0) {
            // One checkpoint ahead of the state is what a kill in mid-commit leaves, beside two states.
            newest if newest > committed + 1 || newest > committed && committed > 1 && states.len() == 1 => {
                checks.push(missing(STATES, newest))
            }
            _ if committed > 0 && !self.file(CHECKPOINTS, committed).exists() => {
                checks.push(missing(CHECKPOINTS, committed))
            }
            _ => {}
        }
        let rated = self.rated().unwrap_or_default().generations.into_iter();
        checks.extend(
            rated.filter(|&kept| !self.file(CHECKPOINTS, kept).exists()).map(|lost| missing(CHECKPOINTS, lost)),
        );
        let mut faults: Vec<String> =
            checks.into_iter().filter_map(Result::err).map(|error| error.to_string()).collect();
        faults.dedup();
        match self.metrics() {
            Ok((lines, damaged)) if damaged.is_empty() && lines.len() < committed as usize => {
                let path = self.path.join(METRICS);
                faults.push(format!("{} has {} of its {committed} lines", path.display(), lines.len()));
            }
            Ok((_, damaged)) => faults.extend(damaged),
            Err(error) => faults.push(error.to_string()),
        }
        let games = Some(self.path.join(GAMES_FILE)).filter(|path| path.exists());
        faults.extend(games.iter().filter_map(|path| verify_games(path).err()).map(|error| error.to_string()));
        (2 + games.iter().len() + checkpoints.len() + states.len() + self.list(SHARDS).len(), faults)
    }
}
