//! Making a new run. Its manifest comes last, so a kill leaves a directory that counts as vacant.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::files::{intended_name, remove_partial_files, write_file, write_with_folders};
use super::layout::{DATA, MANIFEST, PARENT, PARENT_RUN};
use super::lock::LOCK;
use super::manifest::{Manifest, Parent};
use super::sealed::Sealed;
use crate::job::Plan;
use crate::selfplay::{STARTS_FOLDER, Starts};
use crate::{OPPONENT_FOLDER, TrainError, lessons};

const FIRST_FILES: [&str; 7] = [LOCK, MANIFEST, PARENT, PARENT_RUN, DATA, STARTS_FOLDER, OPPONENT_FOLDER];

/// Returns false if `stop` was set while the data was read.
pub(super) fn create(plan: &Plan<'_>, stop: &AtomicBool, notices: &mut Vec<String>) -> Result<bool, TrainError> {
    let Plan { job, config, .. } = plan;
    let path = &job.directory;
    remove_partial_files(path, |name| FIRST_FILES.contains(&name));
    // An earlier try may have had another parent.
    let _ = fs::remove_dir_all(path.join(PARENT_RUN));
    let lessons = match (&job.data, job.teacher()) {
        (Some(file), _) => match lessons::from_data(file, &path.join(DATA), plan, stop, notices)? {
            None => return Ok(false),
            lessons => lessons,
        },
        (None, teacher) => teacher.map(|teacher| lessons::from_teacher(teacher, config)),
    };
    let mut parent = None;
    if let Some(bot) = &job.parent {
        write_file(&path.join(PARENT), &bot.to_bytes())?;
        let generation = bot.origin().generation;
        if job.parent_run.as_ref().is_some_and(|run| (1..run.lesson_count()).contains(&generation)) {
            notices.push("the starting bot has not had all its lessons, and this run does not go on with them".into());
        }
        let is_same = *bot.architecture() == config.network && bot.rules().is_same_game(&job.rules);
        let is_branch = lessons.is_none() && generation > 0 && is_same;
        let optimiser_steps = match &job.parent_run {
            Some(run) if is_branch => run.copy_into(path, generation)?,
            _ => None,
        };
        parent = Some(Parent { id: bot.id().to_owned(), experience: job.inherited(), optimiser_steps });
    }
    keep_copies(plan)?;
    let program_version = job.program_version.into();
    let (rules, config) = (job.rules.clone(), config.clone());
    let manifest = Manifest { program_version, rules, config, parent, lessons, has_older_defaults: false };
    write_file(&path.join(MANIFEST), manifest.seal().as_bytes()).map(|()| true)
}

/// Copies the opponent and the starts into the run.
pub(super) fn keep_copies(Plan { job, config, starts, opponent, .. }: &Plan<'_>) -> Result<(), TrainError> {
    if let Some(bot) = opponent {
        write_with_folders(&job.directory.join(&config.selfplay.opponent), &bot.to_bytes())?;
    }
    if starts.0.is_empty() {
        return Ok(());
    }
    write_with_folders(&job.directory.join(&config.selfplay.starts), Starts::text(&starts.0).as_bytes())
}

/// A directory is vacant if it holds nothing, or only what a trainer killed in its first moments leaves.
pub(super) fn check_vacant(path: &Path) -> Result<(), TrainError> {
    let refuse = |problem: String| {
        Err(TrainError::BadInput(format!("{} {problem}: choose a new or empty --out", path.display())))
    };
    if let Some(file) = path.ancestors().find(|ancestor| ancestor.exists() && !ancestor.is_dir()) {
        return refuse(format!("cannot be a directory, because {} is a file", file.display()));
    }
    let was_started = path.join(LOCK).exists();
    let is_leftover = |name: &str| was_started && FIRST_FILES.contains(&intended_name(name).unwrap_or(name));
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
