//! Experiment files, and their results.

mod changes;
mod file;
mod output;

use std::path::{Path, PathBuf};

use damzero_train::experiment::{Experiment, Results};

pub use self::output::ExperimentOutput;
pub(crate) use self::output::{OPENINGS_COPY, RESULT_FILE, latex_table, search_in_words};
use crate::Result;

/// An experiment that was read from a file.
#[derive(Clone, Debug)]
pub struct ExperimentFile {
    /// What the file asks for.
    pub experiment: Experiment,
    name: String,
    /// The name of its openings in the results.
    openings: String,
    /// What their file held, if they have one. Its curves are rated later, and must have the same.
    openings_file: Option<Vec<u8>>,
}

impl ExperimentFile {
    /// Reads the file. `warn` hears of openings that were skipped.
    ///
    /// # Errors
    /// If it cannot be read, or has an unknown key or a bad value.
    pub fn read(path: &Path, warn: impl FnMut(&str)) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (experiment, openings) = file::read(path, warn)?;
        let openings_file = std::fs::read(&openings).ok();
        let openings = if openings_file.is_some() { OPENINGS_COPY.into() } else { openings };
        Ok(Self { experiment, name, openings, openings_file })
    }

    /// `runs/` and the file's name.
    pub fn default_directory(&self) -> PathBuf {
        Path::new("runs").join(&self.name)
    }

    /// Its results, with the terms that they were reached on.
    pub fn output<'a>(&'a self, results: &'a Results) -> ExperimentOutput<'a> {
        ExperimentOutput {
            name: &self.name,
            experiment: &self.experiment,
            openings: &self.openings,
            openings_file: self.openings_file.as_deref(),
            results,
        }
    }
}
