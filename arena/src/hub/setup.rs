//! How an outside engine is started, and what it is asked for.

use std::path::{self, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use damzero_env::Rules;

use super::{Dialect, Line};

/// How an engine is run. It needs at least one of `depth`, `nodes` and `move_time`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HubSettings {
    /// Its working directory, in which a relative program is also found. The default is the current one.
    pub dir: Option<PathBuf>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub move_time: Option<Duration>,
    /// Names and values of parameters that the engine declares. `variant` is set by itself unless it is given here.
    pub params: Vec<(String, String)>,
    /// How long any answer may take. The default is 30 seconds, but 10 for the greeting, and for a timed move twice
    /// its time plus 3 seconds.
    pub timeout: Option<Duration>,
    /// Tells it in stored results from an engine that differs only in data that it loads unasked.
    pub name: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Setup {
    pub(super) words: Vec<String>,
    pub(super) rules: Rules,
    pub(super) dialect: Dialect,
    pub(super) level: Line,
    pub(super) settings: HubSettings,
    /// What it said of itself when it first started.
    pub(super) greeting: Arc<OnceLock<Vec<Line>>>,
}

impl Setup {
    pub(super) fn command(&self) -> Command {
        let mut program = PathBuf::from(&self.words[0]);
        // Platforms differ on whether a relative program is found before or after the change of directory.
        if let Some(dir) = self.settings.dir.as_ref().filter(|_| program.components().count() > 1) {
            program = path::absolute(dir.join(&program)).unwrap_or(program);
        }
        let mut command = Command::new(program);
        command.args(&self.words[1..]);
        if let Some(dir) = &self.settings.dir {
            command.current_dir(dir);
        }
        command
    }
}
