//! What self-play is given.

use std::sync::atomic::AtomicBool;

use damzero_env::Rules;
use damzero_models::Network;

use crate::Config;

/// All that a generation's games depend on.
pub(crate) struct SelfPlay<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) config: &'a Config,
    pub(crate) network: &'a Network,
    pub(crate) generation: u32,
    /// Generations before this one, those of a parent bot included.
    pub(crate) earlier: u32,
    pub(crate) stop: &'a AtomicBool,
}

impl SelfPlay<'_> {
    /// The number of games in the generation.
    pub(crate) fn games(&self) -> u32 {
        self.config.selfplay.games_after(self.earlier)
    }
}
