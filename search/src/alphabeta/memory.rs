use damzero_env::{Move, Square};

/// Few enough to stay in the CPU's cache: a look-up in main memory takes as long as an evaluation.
const LEAF_SLOTS: usize = 1 << 14;
const HISTORY_MEMORY: f32 = 32.0;

#[derive(Default)]
pub(crate) struct Memory {
    /// The moves of every position on the path, and how promising each is.
    pub(super) moves: Vec<Move>,
    pub(super) promise: Vec<f32>,
    /// For each start and end square, a running average of how often the move was the best.
    history: Vec<f32>,
    /// The network's scores of recent leaves, each in the low bits of its position's key.
    leaves: Vec<u64>,
}

impl Memory {
    pub(crate) fn clear(&mut self) {
        self.history.clear();
        self.leaves.clear();
    }

    /// Allocates on first use, as most engines never run alpha-beta.
    pub(crate) fn prepare(&mut self) {
        self.history.resize(Square::SLOTS * Square::SLOTS, 0.0);
        self.leaves.resize(LEAF_SLOTS, 0);
    }

    #[inline]
    pub(super) fn success_rate(&self, played: Move) -> f32 {
        self.history[history_slot(played)]
    }

    #[inline]
    pub(super) fn record(&mut self, played: Move, was_best: bool) {
        let rate = &mut self.history[history_slot(played)];
        *rate += (f32::from(was_best) - *rate) / HISTORY_MEMORY;
    }

    #[inline]
    pub(super) fn leaf_score(&mut self, key: u64, evaluate: impl FnOnce() -> i32) -> i32 {
        let slot = &mut self.leaves[key as usize % LEAF_SLOTS];
        if (*slot ^ key) >> 16 != 0 {
            *slot = key & !0xffff | u64::from(evaluate() as u16);
        }
        (*slot as i16).into()
    }
}

#[inline]
fn history_slot(played: Move) -> usize {
    played.from().slot() * Square::SLOTS + played.to().slot()
}
