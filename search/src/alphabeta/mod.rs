//! Alpha-beta over an evaluator's value, with its policy to order, reduce and skip moves.

mod memory;
mod moves;
mod node;
pub(crate) mod score;
mod table;

use damzero_env::endgame::Tables;
use damzero_env::{Game, Move};

pub(crate) use self::memory::Memory;
use self::score::{DECIDED, UNBOUNDED};
pub(crate) use self::table::HashTable;
use crate::Evaluator;

pub(crate) const MAX_DEPTH: u32 = 99;
const FIRST_WINDOW: i32 = 18;
/// Nodes between calls to the watcher. A ResNet needs up to a millisecond for each.
const POLL_INTERVAL: u64 = 32;
/// Nodes that cost no evaluation still use up a limit on evaluations, at this many to one.
const NODES_PER_EVALUATION: u64 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Findings {
    pub(crate) nodes: u64,
    pub(crate) evaluations: u64,
    /// The last finished depth, and its score.
    pub(crate) depth: u32,
    pub(crate) score: i32,
    /// The best move at the root so far, and its score.
    pub(crate) best: Option<(Move, i32)>,
}

pub(crate) struct Search<'a> {
    pub(crate) table: &'a HashTable,
    pub(crate) memory: &'a mut Memory,
    /// It is played forward and taken back, and ends as it began.
    pub(crate) game: &'a mut Game,
    pub(crate) evaluator: &'a mut dyn Evaluator,
    pub(crate) endgames: Option<&'a Tables>,
    pub(crate) findings: &'a mut Findings,
    /// The most evaluations. It and `watch` apply only once there is a best move.
    pub(crate) budget: u64,
    /// Returning false stops the search.
    pub(crate) watch: &'a mut dyn FnMut(&Findings) -> bool,
}

impl Search<'_> {
    /// Searches to `depth`, in windows around the last score. Returns false if it was stopped.
    pub(crate) fn deepen(&mut self, depth: u32) -> bool {
        let guess = self.findings.score;
        let mut window = if depth < 3 || guess.abs() > DECIDED { 2 * UNBOUNDED } else { FIRST_WINDOW };
        let (mut alpha, mut beta) = ((guess - window).max(-UNBOUNDED), (guess + window).min(UNBOUNDED));
        while let Some(score) = self.node(0, depth as i32, alpha, beta) {
            window = (2 * window).min(2 * UNBOUNDED);
            if score <= alpha {
                alpha = (score - window).max(-UNBOUNDED);
            } else if score >= beta {
                beta = (score + window).min(UNBOUNDED);
            } else {
                self.findings.depth = depth;
                self.findings.score = score;
                return true;
            }
        }
        false
    }

    #[inline]
    fn must_stop(&mut self) -> bool {
        let Findings { nodes, evaluations, .. } = *self.findings;
        self.findings.best.is_some()
            && (evaluations.max(nodes / NODES_PER_EVALUATION) >= self.budget
                || nodes.is_multiple_of(POLL_INTERVAL) && !(self.watch)(self.findings))
    }
}
