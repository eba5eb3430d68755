//! `damzero verify`.

use std::path::PathBuf;

use damzero::models::Bot;
use damzero::train::{Run, TrainError};
use damzero::{Error, Result};
use serde_json::json;

use super::console::{print_json, quoted};

/// Check the stored files of a run, or a bot file, for damage
#[derive(clap::Args)]
#[command(after_help = "It changes nothing, works on a live run, and exits with 2 if it finds damage.\n\n\
    Example:\n  damzero verify runs/international")]
pub(crate) struct Args {
    /// A run's directory, or a bot file
    #[arg(value_name = "RUN")]
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (path, mut remedy) = (self.path.display(), "restore it from a copy".to_owned());
        let (files, faults) = match Run::open(&self.path) {
            _ if self.path.is_file() => {
                (1, Vec::from_iter(Bot::load(&self.path).err().map(|it| format!("{path} {it}"))))
            }
            Ok(run) => {
                let resume = format!("damzero train --out {}", quoted(&self.path));
                remedy = format!("restore those files, or let `{resume}` go on from the newest sound generation");
                run.verify()
            }
            Err(damage @ TrainError::BadFile { .. }) => (1, vec![damage.to_string()]),
            Err(error) => return Err(error.into()),
        };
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
