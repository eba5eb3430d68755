use std::path::{Path, PathBuf};

use damzero::{Error, Result};
use damzero_arena::{FileProblem, shell, verify_games};
use damzero_lab::experiment::Members;
use damzero_models::Bot;
use damzero_models::archive::ArchiveError;
use damzero_train::{GAMES_FILE, Run, TrainError};
use serde_json::json;

use super::console::{found_bad_input, print_json};

/// Check the stored files of a run, an experiment, a bot or a match for damage
#[derive(clap::Args)]
#[command(after_help = "It changes nothing, works on a live run, and exits with 2 if it finds damage.\n\n\
    Example:\n  damzero verify runs/international")]
pub(crate) struct Args {
    /// The directory of a run or an experiment, a bot file, or the --out file of `eval` or `rate`
    #[arg(value_name = "RUN")]
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The number of files checked, and what is wrong with them.
type Findings = (usize, Vec<String>);

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let path = self.path.display();
        let members = Members::of(&self.path);
        let ((files, faults), remedy) = if self.path.is_file() {
            (check_file(&self.path), "if it is a bot or a file of games, restore it from a copy".to_owned())
        } else if members.is_empty() {
            let resume = format!("damzero train --out {}", shell::quote(&self.path));
            let remedy =
                format!("restore those files. Those of the newest generation are also made again by `{resume}`");
            (check_run(&self.path)?, remedy)
        } else {
            (check_experiment(&self.path, &members), "restore those files, or run the experiment again".to_owned())
        };
        if !faults.is_empty() {
            found_bad_input();
        }
        if self.json {
            print_json(&json!({ "files": files, "faults": faults }))?;
        } else if faults.is_empty() {
            say!("{path} is sound. Files checked: {files}")?;
        } else {
            faults.iter().try_for_each(|fault| say!("{fault}"))?;
        }
        if faults.is_empty() { Ok(()) } else { Err(Error::BadInput(format!("{path} is not sound: {remedy}"))) }
    }
}

fn check_file(path: &Path) -> Findings {
    let fault = match Bot::load(path) {
        Ok(_) => None,
        Err(_) if is_empty(path) => Some(format!("{} is empty", path.display())),
        Err(ArchiveError::Foreign(_)) => verify_games(path).err().map(|error| match error.problem {
            FileProblem::Foreign(_) => {
                format!("{} is not a kind of file that `verify` checks, or its start is damaged", path.display())
            }
            _ => error.to_string(),
        }),
        Err(error) => Some(format!("{} {error}", path.display())),
    };
    (1, Vec::from_iter(fault))
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.len() == 0)
}

fn check_run(path: &Path) -> Result<Findings> {
    match Run::open(path) {
        Ok(run) => Ok(run.verify()),
        Err(damage @ TrainError::BadFile { .. }) => Ok((1, vec![damage.to_string()])),
        Err(error) => Err(error.into()),
    }
}

fn check_experiment(path: &Path, members: &Members) -> Findings {
    let inside = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let journals = inside(path.join("games")).flat_map(inside).flat_map(inside);
    let files = journals.chain([path.join(GAMES_FILE)]).filter(|games| games.exists() && !is_empty(games));
    let runs = members.present().map(|run| check_run(run).unwrap_or_else(|error| (1, vec![error.to_string()])));
    runs.chain(files.map(|file| check_file(&file)))
        .fold((0, members.faults()), |all, one| (all.0 + one.0, [all.1, one.1].concat()))
}
