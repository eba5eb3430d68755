use damzero_env::Move;

use super::score::Score;
use super::store::Link;

/// Few enough to stay in the CPU's cache: a look-up in main memory takes as long as an evaluation.
const ESTIMATE_SLOTS: usize = 1 << 13;

/// The network's forecast of a recent position.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub(super) key: u64,
    pub(super) score: Score,
    pub(super) draw: u16,
    /// False once a look for one has found none.
    pub(super) may_have_shot: bool,
}

#[derive(Default)]
pub(crate) struct Scratch {
    /// The moves of every position on the path.
    pub(super) moves: Vec<Move>,
    pub(super) root_ply: usize,
    pub(super) logits: Vec<f32>,
    pub(super) links: Vec<Link>,
    estimates: Vec<Estimate>,
    /// The quiet positions that the current play-out has met.
    pub(super) leaves: u32,
}

impl Scratch {
    /// Its estimates, and as much again for its lists and the search's reports.
    pub(crate) const BYTES: usize = 2 * ESTIMATE_SLOTS * size_of::<Estimate>();

    pub(crate) fn clear(&mut self) {
        self.estimates.clear();
    }

    pub(super) fn prepare(&mut self, root_ply: usize) {
        self.estimates.resize(ESTIMATE_SLOTS, Estimate::default());
        self.moves.clear();
        self.root_ply = root_ply;
    }

    #[inline]
    pub(super) fn slot(&mut self, key: u64) -> &mut Estimate {
        &mut self.estimates[key as usize % ESTIMATE_SLOTS]
    }
}
