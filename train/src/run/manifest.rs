use damzero_env::Rules;
use damzero_models::Experience;
use serde::{Deserialize, Serialize};

use super::sealed::Sealed;
use crate::{Config, migrate};

/// What a run is. Only its budget and storage settings ever change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub(super) program_version: String,
    pub(super) rules: Rules,
    pub(super) config: Config,
    pub(super) parent: Option<Parent>,
    pub(super) lessons: Option<Lessons>,
    /// Whether it began under the defaults of an earlier release.
    pub(super) has_older_defaults: bool,
}

impl Sealed for Manifest {
    const VERSION: u32 = 5;

    fn migrate(content: &mut serde_json::Value) {
        migrate::manifest(content);
    }
}

/// The bot that a run started from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Parent {
    pub(crate) id: String,
    /// The training that the run's schedules go on from.
    pub(crate) experience: Experience,
    /// The steps of its optimiser, if the run took that over with its window.
    pub(crate) optimiser_steps: Option<u64>,
}

/// The first generations of a run that does not begin with its own self-play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lessons {
    pub(crate) generations: u32,
    pub(crate) source: Source,
}

/// Where their rows come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// The parent plays this many games for each.
    Teacher { games: u32 },
    Data {
        /// The CRC-32C of the user's file.
        file: u32,
        /// The CRC-32C of the checksums of the blocks that the run made of it.
        blocks: u32,
        rows: u64,
        held_out_rows: u64,
        /// The generations in which self-play would have made as many rows. Its schedules go on from there.
        head_start: u32,
    },
}
