use damzero_env::endgame::Tables;
use damzero_env::{Game, Move};

use super::score::Tally;
use super::scratch::Scratch;
use super::store::{Node, Store};
use crate::{Effort, Evaluator, TreeSettings};

/// Bounds the recursion. A position this far from the root stays a leaf.
pub(super) const MAX_PLY: usize = 200;
/// An evaluation counts as this many ticks, and entering a position as one.
pub(super) const EVALUATION_TICKS: u64 = 16;
/// Ticks between calls to the watcher. A ResNet needs a millisecond or more for each evaluation.
const POLL_TICKS: u64 = 128;

pub(crate) struct Search<'a> {
    pub(crate) store: &'a Store,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) settings: TreeSettings,
    /// It is played forward and taken back, and ends as it began.
    pub(crate) game: &'a mut Game,
    pub(crate) evaluator: &'a mut dyn Evaluator,
    pub(crate) endgames: Option<&'a Tables>,
    pub(crate) meter: &'a mut Meter,
    /// The most evaluations.
    pub(crate) budget: u64,
    /// Returning false stops the search.
    pub(crate) watch: &'a mut dyn FnMut(Effort) -> bool,
}

/// The work that a search has done, and whether it must stop.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meter {
    pub(crate) effort: Effort,
    pub(super) entries: u64,
    polled_at: u64,
    pub(super) is_stopped: bool,
}

impl<'a> Search<'a> {
    /// Searches until there are this many simulations, the root is proven, the store is full, or it is stopped.
    /// The best `lines` moves are all searched well.
    pub(crate) fn run(&mut self, simulations: u64, lines: usize) {
        self.meter.is_stopped = false;
        self.scratch.prepare(self.game.moves().len());
        self.game.rules().append_moves(self.game.position(), &mut self.scratch.moves);
        if self.scratch.moves.is_empty() {
            return;
        }
        let Some(root) = self.find(0).or_else(|| self.expand(0)) else { return };
        let mut tally = root.tally();
        while self.meter.effort.simulations < simulations && !self.must_stop() {
            let room = u32::try_from(simulations - self.meter.effort.simulations).unwrap_or(u32::MAX);
            let expected = tally.value(self.settings.minimax);
            let made = match lines {
                ..=1 => tally.can_grow().then(|| self.step(root, 0, &mut tally, room, expected)),
                _ => self.step_for_lines(root, &mut tally, room, lines),
            };
            let Some(made) = made else { break };
            self.meter.effort.simulations += u64::from(made);
        }
    }

    #[inline]
    pub(super) fn must_stop(&mut self) -> bool {
        let meter = &mut *self.meter;
        let ticks = meter.entries + EVALUATION_TICKS * meter.effort.evaluations;
        if ticks >= meter.polled_at + POLL_TICKS && !meter.is_stopped {
            meter.polled_at = ticks;
            meter.is_stopped = !(self.watch)(meter.effort) || self.store.is_full();
        }
        // Entering a node also uses budget, or a search that meets only draws and transpositions would never end.
        meter.is_stopped |= meter.effort.evaluations.max(meter.entries / EVALUATION_TICKS) >= self.budget;
        meter.is_stopped
    }

    /// Runs `search` on the position after `played`, and gives its result for the side that played.
    #[inline(always)]
    pub(super) fn after(&mut self, played: Move, search: impl FnOnce(&mut Self) -> Tally) -> Tally {
        let plies = self.game.moves().len();
        let listed = self.scratch.moves.len();
        self.meter.entries += 1;
        self.game.play(played);
        let mut tally = self.ending().unwrap_or_else(|| search(self));
        if self.game.is_repeated() {
            tally = tally.repeated(plies + 1 - self.scratch.root_ply);
        }
        self.game.truncate(plies);
        self.scratch.moves.truncate(listed);
        tally.for_parent()
    }

    /// The current position's node. Its moves are listed from `start`, and a node with another number of them belongs
    /// to another position with the same key.
    #[inline]
    pub(super) fn find(&self, start: usize) -> Option<Node<'a>> {
        self.store.find(self.game.key()).filter(|node| node.edges().len() == self.scratch.moves.len() - start)
    }
}
