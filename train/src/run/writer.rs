//! The one process that may write to a run.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::sync::atomic::AtomicBool;

use damzero_arena::shell;
use damzero_env::Rules;

use super::creation::{check_vacant, create, keep_copies};
use super::files::{read_if_present, write_file};
use super::layout::{
    CHECKPOINTS, CONFIG_COPY, DATA, GAMES, MANIFEST, METRICS, PARENT, PARENT_RUN, RULES_COPY, SHARDS, STATES,
};
use super::lock::{LOCK, Lock};
use super::sealed::Sealed;
use super::{Lessons, Run, Source, StateHeader, state};
use crate::config::differences;
use crate::job::Plan;
use crate::learner::LearnerState;
use crate::{Metrics, StorageConfig, TrainError, migrate};

pub(crate) struct Commit {
    pub(crate) header: StateHeader,
    pub(crate) learner: LearnerState,
    pub(crate) checkpoint: Vec<u8>,
    /// By generation.
    pub(crate) shards: Vec<(u32, Vec<u8>)>,
    /// The oldest shard that the state before this one needs.
    pub(crate) oldest_shard: u32,
    pub(crate) sample_games: String,
    pub(crate) metrics: Metrics,
}

pub(crate) struct RunWriter {
    pub(crate) run: Run,
    pub(crate) lock: Lock,
}

impl RunWriter {
    /// Starts the job's run, or takes it up again. Nothing is written unless the job fits the directory. There is no run
    /// if `stop` was set while its data was read.
    pub(crate) fn open(
        plan: &Plan<'_>,
        stop: &AtomicBool,
        notices: &mut Vec<String>,
    ) -> Result<Option<Self>, TrainError> {
        let path = &plan.job.directory;
        let is_new = !path.exists();
        if Run::exists_at(path) {
            let run = Run::open(path)?;
            run.check_versions()?;
            check_resume(&run, plan)?;
        } else {
            check_vacant(path)?;
            fs::create_dir_all(path).map_err(TrainError::io("create", path))?;
        }
        let lock = Lock::take(path)?;
        if !Run::exists_at(path) {
            let created = create(plan, stop, notices);
            if !matches!(created, Ok(true)) {
                // Refused data leaves nothing behind.
                if is_new && fs::read_dir(path).is_ok_and(|entries| entries.count() == 1) {
                    let _ = fs::remove_file(path.join(LOCK));
                    // On NFS and Windows, a deleted file stays in its directory for as long as it is open.
                    drop(lock);
                    let _ = fs::remove_dir(path);
                }
                return created.map(|_| None);
            }
        }
        // Another trainer may have made the run between the first look and the lock.
        let mut run = Run::open(path)?;
        check_resume(&run, plan)?;
        if !matches!(run.starts_text(), Ok(Some(_))) || run.opponent().is_err() {
            keep_copies(plan)?;
        }
        if *run.config() != plan.config {
            // Only the budget or the storage differs. The copy goes first, so that it is never taken for an edit.
            let _ = fs::remove_file(path.join(CONFIG_COPY));
            run.manifest.config = plan.config.clone();
            write_file(&path.join(MANIFEST), run.manifest.seal().as_bytes())?;
        }
        Ok(Some(Self { run, lock }))
    }

    /// Stores a generation. All that precedes the state is made again, byte for byte, if the state never arrives.
    pub(crate) fn commit(&self, commit: &Commit, storage: &StorageConfig) -> Result<(), TrainError> {
        let run = &self.run;
        let generation = commit.header.generation;
        for (generation, bytes) in &commit.shards {
            self.lock.write(&run.file(SHARDS, *generation), bytes)?;
        }
        if !commit.sample_games.is_empty() {
            self.lock.write(&run.file(GAMES, generation), commit.sample_games.as_bytes())?;
        }
        self.lock.write(&run.file(CHECKPOINTS, generation), &commit.checkpoint)?;
        let path = run.path.join(METRICS);
        let mut metrics = self.lock.open(&path, |path| OpenOptions::new().create(true).append(true).open(path))?;
        let appended = metrics.write_all(commit.metrics.seal().as_bytes()).and_then(|()| metrics.sync_data());
        appended.map_err(TrainError::io("write", &path))?;
        self.lock.write(&run.file(STATES, generation), &state::encode(&commit.header, &commit.learner))?;
        self.trim(storage, &commit.header, commit.oldest_shard);
        Ok(())
    }

    /// Writes the config and any house rules as files that `damzero train` accepts.
    pub(super) fn write_copies(&self, notices: &mut Vec<String>) -> Result<(), TrainError> {
        let rules = self.run.rules();
        let is_named = Rules::named(rules.name()).is_ok_and(|named| named == *rules);
        let parent =
            self.run.heritage().map(|parent| if parent.optimiser_steps.is_some() { PARENT_RUN } else { PARENT });
        let mut from = parent.map(|parent| format!(" --from RUN/{parent}")).unwrap_or_default();
        if self.run.has_data() {
            from += &format!(" --data RUN/{DATA}");
        }
        let heading = format!(
            "# This run's settings. Editing them changes nothing. To repeat the run up to generation N:\n\
             # damzero train RUN/{CONFIG_COPY}{from} --out NEW --generations N"
        );
        let variant = if is_named { rules.name() } else { RULES_COPY };
        let settings = self.run.config().to_toml()?;
        let mut copies = vec![(CONFIG_COPY, format!("{heading}\nvariant = \"{variant}\"\n{settings}"))];
        if !is_named {
            let switches = toml::to_string(rules).map_err(|error| TrainError::Failed(error.to_string()))?;
            copies.push((RULES_COPY, format!("base = \"international\"\n{switches}")));
        }
        for (name, text) in copies {
            let path = self.run.path.join(name);
            match read_if_present(&path)? {
                None => write_file(&path, text.as_bytes())?,
                Some(found) if settings_in(&found) != settings_in(&text) => {
                    let path = path.display();
                    notices.push(format!("{path} was edited, but a run keeps the settings that it started with"));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}

/// What a copy of the config or the rules means, whichever release wrote it.
fn settings_in(text: &str) -> Option<serde_json::Value> {
    Some(migrate::stored_config(&toml::from_str(text).ok()?))
}

fn check_resume(run: &Run, Plan { job, config, data, .. }: &Plan<'_>) -> Result<(), TrainError> {
    let mut conflicts = run.config().contradictions(config);
    match (data, run.lessons()) {
        (None, _) => {}
        (Some(given), Some(Lessons { source: Source::Data { file, .. }, .. })) if given == file => {}
        (Some(_), _) => conflicts.push("other data than that of --data".into()),
    }
    if run.rules().name() != job.rules.name() {
        conflicts.push(format!("variant = {}, not {}", run.rules().name(), job.rules.name()));
    } else if let (Ok(old), Ok(new)) = (serde_json::to_value(run.rules()), serde_json::to_value(&job.rules)) {
        conflicts.extend(differences("rules", &old, &new));
    }
    if job.parent.as_ref().is_some_and(|bot| run.manifest.parent.as_ref().is_none_or(|parent| parent.id != bot.id())) {
        conflicts.push("other starting weights than those of --from".into());
    }
    if conflicts.is_empty() {
        return Ok(());
    }
    let (path, conflicts) = (shell::quote(&run.path), conflicts.join("; "));
    Err(TrainError::BadInput(format!(
        "the run in {path} has {conflicts}. Resume it as it is with `damzero train --out {path}`, or choose another \
         --out (with --from {path} to keep its weights)"
    )))
}
