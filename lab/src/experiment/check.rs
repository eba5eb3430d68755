//! All that can be found wrong with an experiment before any work.

use std::fs;
use std::path::Path;

use damzero_env::input::{check_range, excerpt};
use damzero_search::Limits;
use damzero_train::{Budget, Config, Job, LOCK, Run, TrainError};

use super::design::{Arm, Experiment, MAX_RUNS, folder};

/// An arm's name is also that of a folder.
const MAX_NAME_BYTES: usize = 200;

impl Experiment {
    /// Checks the experiment, and that it can start or go on in `directory`. It changes nothing.
    pub fn check(&self, directory: &Path) -> Result<(), TrainError> {
        self.check_design(directory).and_then(|()| check_directory(directory)).map_err(TrainError::BadInput)?;
        for (label, job) in self.jobs(directory) {
            let in_arm = |problem| TrainError::BadInput(format!("arm {}: {problem}", excerpt(label.arm)));
            let config = job.checked_config().map_err(|error| in_arm(error.to_string()))?;
            if Run::exists_at(&job.directory)
                && let Some(conflict) = self.conflict(&Run::open(&job.directory)?, &job, &config)?
            {
                let remedy = "Undo the change, give the arm a new name, or choose another --out";
                return Err(in_arm(format!("its run in {} has {conflict}. {remedy}", job.directory.display())));
            }
        }
        Ok(())
    }

    fn check_design(&self, directory: &Path) -> Result<(), String> {
        let arms = self.arms.len();
        let seeds = self.seeds.len();
        if !(1..=MAX_RUNS).contains(&arms.saturating_mul(seeds)) {
            return Err(format!("{arms} arms and {seeds} seeds: an experiment needs 1 to {MAX_RUNS} runs"));
        }
        if let Some((seed, _)) = find_twins(&self.seeds, |&seed| seed) {
            return Err(format!("seeds lists {seed} twice: a repeated run is no new sample"));
        }
        if self.quota.budget() == Budget::default() || self.limits == Limits::default() {
            return Err("the budget and the search of rating games each need a limit above zero".into());
        }
        check_range("rating.games", self.games, 2..=1_000_000)?;
        let is_unusable = |arm: &&Arm| {
            folder(&arm.name).is_empty() || arm.name.len() > MAX_NAME_BYTES || arm.name.contains(char::is_control)
        };
        if let Some(arm) = self.arms.iter().find(is_unusable) {
            let name = excerpt(&arm.name);
            return Err(format!("{name} cannot name an arm: use one line of words, of at most {MAX_NAME_BYTES} bytes"));
        }
        let refuse = |twins: Option<(&Arm, &Arm)>, problem: &str| {
            twins.map_or(Ok(()), |(a, b)| {
                Err(format!("the arms {} and {} {problem}", excerpt(&a.name), excerpt(&b.name)))
            })
        };
        let configs: Vec<_> = self.arms.iter().zip(self.configs(directory)).collect();
        let twins = find_twins(&configs, |&(arm, ref config)| {
            (&arm.rules, arm.parent_id(), &arm.data, config.recipe_without(&inert(arm, config)))
        });
        if let Some(((a, first), (b, second))) = twins {
            let mut reasons = first.changes_in_vain(second, &inert(a, first));
            reasons.push("change or remove one".into());
            return refuse(Some((*a, *b)), &format!("come to the same settings: {}", reasons.join(", so ")));
        }
        refuse(find_twins(&self.arms, |arm| folder(&arm.name).to_lowercase()), "have names too much alike: rename one")
    }

    fn conflict(&self, run: &Run, job: &Job, config: &Config) -> Result<Option<String>, TrainError> {
        let mut conflicts = run.config().contradictions(config);
        if *run.rules() != job.rules {
            conflicts.push(format!("other rules, called {}", run.rules().name()));
        }
        if run.parent_id() != job.parent.as_ref().map(|bot| bot.id()) {
            conflicts.push("other starting weights than `from` gives".into());
        }
        if !job.has_data_of(run)? {
            conflicts.push("other data than `data` gives".into());
        }
        if run.metrics()?.0.iter().rev().skip(1).any(|line| self.quota.is_reached(line.generation, line.totals)) {
            conflicts.push(format!("trained beyond the budget of {}", self.quota));
        }
        Ok((!conflicts.is_empty()).then(|| conflicts.join("; ")))
    }
}

/// The settings that cannot change the result of an arm, each with what it would need.
fn inert(arm: &Arm, config: &Config) -> Vec<(&'static str, &'static str)> {
    let mut settings = config.inert_settings();
    settings.push(("play.simulations", "games outside the experiment, whose own have rating.simulations"));
    if arm.data.is_none() {
        settings.push(("learner.held_out", "`data`"));
        if arm.parent.as_ref().is_none_or(|bot| config.network.extends(bot.architecture())) {
            settings.push(("learner.epochs", "`data` or a teacher"));
        }
    }
    settings
}

fn find_twins<T, K: PartialEq>(items: &[T], key: impl Fn(&T) -> K) -> Option<(&T, &T)> {
    let keys: Vec<K> = items.iter().map(key).collect();
    let twin_of =
        |later: usize| Some((&items[keys[..later].iter().position(|key| *key == keys[later])?], &items[later]));
    (0..items.len()).find_map(twin_of)
}

fn check_directory(path: &Path) -> Result<(), String> {
    let names = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let problem = if path.ancestors().any(|ancestor| ancestor.exists() && !ancestor.is_dir()) {
        "is a file, or lies under one"
    } else if Run::exists_at(path) {
        "is a training run"
    } else if !path.join(LOCK).exists() && names.into_iter().any(|name| name != ".DS_Store") {
        "holds files that are not those of an experiment"
    } else {
        return Ok(());
    };
    Err(format!("{} {problem}: choose a new or empty --out", path.display()))
}
