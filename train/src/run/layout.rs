use std::path::{Path, PathBuf};

/// Where a run or an experiment keeps the results of its rating games.
pub const GAMES_FILE: &str = "rating-games.log";
pub(super) const MANIFEST: &str = "run.json";
pub(super) const METRICS: &str = "metrics.jsonl";
pub(super) const RATED: &str = "rated.json";
pub(super) const PARENT: &str = "parent.safetensors";
/// What a branch keeps of the run that it comes from.
pub(super) const PARENT_RUN: &str = "parent";
pub(super) const DATA: &str = "data.rows";
pub(super) const CONFIG_COPY: &str = "config.toml";
pub(super) const RULES_COPY: &str = "rules.toml";
pub(super) const DAMAGED: &str = "damaged";

/// A kind of file that each generation has one of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Series {
    pub(super) folder: &'static str,
    pub(super) extension: &'static str,
}

impl Series {
    pub(super) fn file_in(self, run: &Path, generation: u32) -> PathBuf {
        run.join(self.folder).join(format!("{generation:06}.{}", self.extension))
    }
}

pub(super) const CHECKPOINTS: Series = Series { folder: "checkpoints", extension: "safetensors" };
pub(super) const STATES: Series = Series { folder: "state", extension: "safetensors" };
pub(super) const SHARDS: Series = Series { folder: "replay", extension: "rows" };
pub(super) const GAMES: Series = Series { folder: "games", extension: "pdn" };
