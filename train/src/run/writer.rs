//! The one process that may write to a run.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use damzero_env::Rules;
use damzero_models::{Experience, Weights};

use super::layout::{CHECKPOINTS, CONFIG_COPY, GAMES, MANIFEST, METRICS, PARENT, RULES_COPY, SHARDS, STATES};
use super::lock::{LOCK, Lock};
use super::partial::intended_name;
use super::reader::{Manifest, Parent, read_if_present, write};
use super::state::FORMAT;
use super::{Run, StateHeader, sealed};
use crate::config::differences;
use crate::{Job, Metrics, StorageConfig, TrainError};

/// A finished generation, ready to store.
pub(crate) struct Commit {
    pub(crate) header: StateHeader,
    pub(crate) learner: Weights,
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
    /// Starts the job's run, or takes it up again. Nothing is written unless the job fits the directory.
    pub(crate) fn open(job: &Job) -> Result<Self, TrainError> {
        let path = &job.directory;
        if Run::exists_at(path) {
            check_resume(&Run::open(path)?, job)?;
        } else {
            check_vacant(path)?;
            fs::create_dir_all(path).map_err(TrainError::io("create", path))?;
        }
        let lock = Lock::take(path)?;
        if !Run::exists_at(path) {
            create(job)?;
        }
        // Another trainer may have made the run between the first look and the lock.
        let mut run = Run::open(path)?;
        check_resume(&run, job)?;
        let config = job.config.for_resuming(run.config());
        if *run.config() != config {
            // Only the budget or the storage differs. The copy goes first, so that it is never taken for an edit.
            let _ = fs::remove_file(path.join(CONFIG_COPY));
            run.manifest.config = config;
            write(&path.join(MANIFEST), sealed::seal(&run.manifest).as_bytes())?;
        }
        Ok(Self { run, lock })
    }

    /// The training that the run's schedules go on from.
    pub(crate) fn inherited(&self) -> (Option<String>, Experience) {
        self.run.manifest.parent.clone().map_or_else(Default::default, |parent| (Some(parent.id), parent.experience))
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
        let appended = metrics.write_all(sealed::seal(&commit.metrics).as_bytes()).and_then(|()| metrics.sync_data());
        appended.map_err(TrainError::io("write", &path))?;
        self.lock.write(&run.file(STATES, generation), &FORMAT.encode(&commit.header, &commit.learner))?;
        self.trim(storage, &commit.header, commit.oldest_shard);
        Ok(())
    }

    /// Writes the config and any house rules as files that `damzero train` accepts.
    pub(super) fn write_copies(&self, notices: &mut Vec<String>) -> Result<(), TrainError> {
        let rules = self.run.rules();
        let unwritable = |error: toml::ser::Error| TrainError::Failed(error.to_string());
        let is_named = Rules::named(rules.name()).is_ok_and(|named| named == *rules);
        let from = if self.run.manifest.parent.is_some() { format!(" --from RUN/{PARENT}") } else { String::new() };
        let heading = format!(
            "# A record of this run's settings. Editing it changes nothing. To repeat the run up to generation N:\n\
             # damzero train RUN/{CONFIG_COPY}{from} --out NEW --generations N"
        );
        let variant = if is_named { rules.name() } else { RULES_COPY };
        let settings = toml::to_string(self.run.config()).map_err(unwritable)?;
        let mut copies = vec![(CONFIG_COPY, format!("{heading}\nvariant = \"{variant}\"\n{settings}"))];
        if !is_named {
            copies.push((
                RULES_COPY,
                format!("base = \"international\"\n{}", toml::to_string(rules).map_err(unwritable)?),
            ));
        }
        for (name, text) in copies {
            let path = self.run.path.join(name);
            match read_if_present(&path)? {
                None => write(&path, text.as_bytes())?,
                Some(found) if found != text && self.run.program_version() == env!("CARGO_PKG_VERSION") => {
                    notices.push(format!(
                        "{} was edited, but a run keeps the settings that it started with",
                        path.display()
                    ));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}

fn create(job: &Job) -> Result<(), TrainError> {
    let parent = job.parent.as_ref().map(|bot| Parent { id: bot.id().to_owned(), experience: job.inherited() });
    if let Some(bot) = &job.parent {
        write(&job.directory.join(PARENT), &bot.to_bytes())?;
    }
    let manifest = Manifest {
        program_version: env!("CARGO_PKG_VERSION").into(),
        rules: job.rules.clone(),
        config: job.config.clone(),
        parent,
    };
    write(&job.directory.join(MANIFEST), sealed::seal(&manifest).as_bytes())
}

/// A directory is vacant if it holds nothing, or only what a trainer killed in its first moments leaves.
fn check_vacant(path: &Path) -> Result<(), TrainError> {
    let refuse = |problem: String| {
        Err(TrainError::BadInput(format!("{} {problem}: choose a new or empty --out", path.display())))
    };
    if let Some(file) = path.ancestors().find(|ancestor| ancestor.exists() && !ancestor.is_dir()) {
        return refuse(format!("cannot be a directory, because {} is a file", file.display()));
    }
    let was_started = path.join(LOCK).exists();
    let is_leftover =
        |name: &str| was_started && [LOCK, MANIFEST, PARENT].contains(&intended_name(name).unwrap_or(name));
    let names = fs::read_dir(path)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    match names.filter(|name| !is_leftover(name) && name != ".DS_Store").min() {
        Some(_) if was_started => {
            refuse(format!("is a run whose {MANIFEST} is missing. Restore that, or pass a checkpoint to --from"))
        }
        Some(name) => refuse(format!("is not a training run, and holds other files, such as {name:?}")),
        None => Ok(()),
    }
}

fn check_resume(run: &Run, job: &Job) -> Result<(), TrainError> {
    let mut conflicts = run.config().contradictions(&job.config);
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
    let (path, conflicts) = (run.path.display(), conflicts.join("; "));
    Err(TrainError::BadInput(format!(
        "the run in {path} has {conflicts}. Leave these settings out to resume it, or choose another --out \
         (with --from {path} to keep its weights)"
    )))
}
