use damzero_arena::verify_games;
use damzero_models::{Bot, Origin};

use super::Run;
use super::layout::{CHECKPOINTS, GAMES_FILE, METRICS, SHARDS, STATES};
use crate::config::differences;
use crate::dataset::DataFile;
use crate::{TrainError, migrate};

impl Run {
    /// Checks every stored file that a job relies on, and returns the number checked and what is wrong.
    pub fn verify(&self) -> (usize, Vec<String>) {
        let (checkpoints, states) = (self.list(CHECKPOINTS), self.list(STATES));
        let mut checks: Vec<Result<(), TrainError>> =
            vec![self.parent().map(drop), self.rated().map(drop), self.starts().map(drop), self.opponent().map(drop)];
        // Once the data is learned, its copy may be deleted.
        if self.data_path().exists() || states.last().copied().unwrap_or(0) < self.lesson_count() {
            checks.push(DataFile::of(self).and_then(|data| data.map_or(Ok(()), |data| data.verify())));
        }
        // On a live run, a file that retention has removed meanwhile is no fault.
        let unless_gone = |series, generation, result: Result<(), TrainError>| {
            if self.file(series, generation).exists() { result } else { Ok(()) }
        };
        checks.extend(checkpoints.iter().map(|&kept| unless_gone(CHECKPOINTS, kept, self.check_checkpoint(kept))));
        checks.extend(states.iter().map(|&kept| unless_gone(STATES, kept, self.check_state(kept))));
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
        let rated = self.rated_generations().into_iter();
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
            Ok((lines, damaged)) if damaged.is_empty() => {
                let misplaced = lines.iter().zip(1..).find(|(line, number)| line.generation != *number);
                faults.extend(misplaced.map(|(line, number)| {
                    let (path, generation) = (self.path.join(METRICS), line.generation);
                    format!("{} line {number} is of generation {generation}: it mixes two runs", path.display())
                }));
            }
            Ok((_, damaged)) => faults.extend(damaged),
            Err(error) => faults.push(error.to_string()),
        }
        let games = Some(self.path.join(GAMES_FILE)).filter(|path| path.exists());
        faults.extend(games.iter().filter_map(|path| verify_games(path).err()).map(|error| error.to_string()));
        (2 + games.iter().len() + checkpoints.len() + states.len() + self.list(SHARDS).len(), faults)
    }

    /// A checkpoint records the run that made it, so one from another run or another generation does not pass.
    fn check_checkpoint(&self, generation: u32) -> Result<(), TrainError> {
        let bot = self.checkpoint(generation)?;
        let (origin, own) = (bot.origin(), self.config());
        let problem = if origin.generation != generation {
            format!("holds generation {}", origin.generation)
        } else if origin.seed != own.seed {
            format!("is from another run: its seed is {}, not {}", origin.seed, own.seed)
        } else if bot.rules() != self.rules() {
            format!("is from another run: it plays {}", bot.rules().name())
        } else if origin.parent.as_deref() != self.parent_id() {
            "is from another run: it started from other weights".into()
        } else if let Some(difference) = differences("", &migrate::stored_config(&origin.config), &own.recipe()).pop() {
            format!("is from another run: it has {difference}")
        } else {
            return Ok(());
        };
        Err(TrainError::bad_file(&self.file(CHECKPOINTS, generation), problem))
    }

    /// A state must give the weights of its generation's checkpoint. A fault of the checkpoint is reported on its own.
    fn check_state(&self, generation: u32) -> Result<(), TrainError> {
        let averaged = self.restore(generation)?.learner.average;
        let Ok(stored) = self.check_checkpoint(generation).and_then(|()| self.checkpoint(generation)) else {
            return Ok(());
        };
        let config = self.config();
        let bot = Bot::new(self.rules(), &config.network, &averaged, config.play, Origin::default());
        if bot.is_ok_and(|bot| bot.weights() == stored.weights()) {
            return Ok(());
        }
        let checkpoint = self.file(CHECKPOINTS, generation);
        let problem = format!("does not give the weights of {}: one is from another run", checkpoint.display());
        Err(TrainError::bad_file(&self.file(STATES, generation), problem))
    }
}
