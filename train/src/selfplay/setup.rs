use std::sync::atomic::{AtomicBool, Ordering};

use damzero_arena::Entrant;
use damzero_env::Rules;

use crate::Config;

/// What the games are played for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Games,
    /// The rows are the network's own answers to the search, for a pupil to copy.
    Lesson,
    /// Each start has a game of one search, which gives one row.
    Reanalysis,
}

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
    pub(crate) purpose: Purpose,
    pub(crate) opponent: Option<&'a dyn Entrant>,
    pub(crate) stop: &'a AtomicBool,
}

impl<'a> SelfPlay<'a> {
    /// The games of a run that has no parent, no starts and no opponent.
    pub(crate) fn new(rules: &'a Rules, config: &'a Config, generation: u32, stop: &'a AtomicBool) -> Self {
        let earlier = generation - 1;
        Self { rules, config, starts: &[], generation, earlier, purpose: Purpose::Games, opponent: None, stop }
    }

    pub(crate) fn games(&self) -> u32 {
        let scheduled = self.config.selfplay.games_after(self.earlier);
        if self.purpose == Purpose::Reanalysis { self.starts.len() as u32 } else { scheduled }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
