use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Rules;

use crate::Config;

/// All else that a generation's games depend on.
#[derive(Clone, Copy)]
pub(crate) struct SelfPlay<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) config: &'a Config,
    /// The rows of [`Starts`](super::Starts).
    pub(crate) starts: &'a [Box<str>],
    pub(crate) generation: u32,
    /// Generations before this one, those of a parent bot included.
    pub(crate) earlier: u32,
    /// Whether the rows are the network's own answers to the search, for a pupil to copy.
    pub(crate) is_lesson: bool,
    pub(crate) stop: &'a AtomicBool,
}

impl<'a> SelfPlay<'a> {
    /// The games of a run that has no parent and no starts.
    pub(crate) fn new(rules: &'a Rules, config: &'a Config, generation: u32, stop: &'a AtomicBool) -> Self {
        Self { rules, config, starts: &[], generation, earlier: generation - 1, is_lesson: false, stop }
    }

    pub(crate) fn games(&self) -> u32 {
        self.config.selfplay.games_after(self.earlier)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
