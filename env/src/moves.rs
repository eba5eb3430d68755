use std::fmt;

use crate::{Square, SquareSet};

/// A step or a finished capture. Routes with the same ends and victims are one move.
///
/// Moves sort by start square, then end square, then victims. That order never changes, so stored data may rely on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// From the top: whether its rules count the runs of kings, start, end, whether it crowns, and the victims past bit
    /// 63. One word makes a step one store.
    head: u64,
    low_victims: u64,
}

const COUNTS_RUNS: u64 = 1 << 40;
const FROM_SHIFT: u32 = 32;
const TO_SHIFT: u32 = 24;
const CROWNS_SHIFT: u32 = 16;

impl Move {
    #[inline(always)]
    pub(crate) const fn new(from: u32, to: u32, crowns: bool, victims: SquareSet) -> Self {
        let ends = (from as u64) << FROM_SHIFT | (to as u64) << TO_SHIFT;
        Self { head: ends | (crowns as u64) << CROWNS_SHIFT | victims.high as u64, low_victims: victims.low }
    }

    /// Where the piece starts.
    #[inline]
    pub fn from(self) -> Square {
        Square((self.head >> FROM_SHIFT) as u8)
    }

    /// Where the piece ends. A capture can end where it started.
    #[inline]
    pub fn to(self) -> Square {
        Square((self.head >> TO_SHIFT) as u8)
    }

    /// The pieces that it captures.
    #[inline]
    pub fn victims(self) -> SquareSet {
        SquareSet { low: self.low_victims, high: self.head as u16 }
    }

    /// Whether it captures anything.
    #[inline]
    pub fn is_capture(self) -> bool {
        !self.victims().is_empty()
    }

    /// Whether it makes a man a king.
    #[inline]
    pub fn crowns(self) -> bool {
        self.head >> CROWNS_SHIFT & 1 == 1
    }

    /// Every move of a rule set with a limit on king steps has this mark, because a position does not know its rules.
    #[inline(always)]
    pub(crate) fn counting_runs(self) -> Self {
        Self { head: self.head | COUNTS_RUNS, ..self }
    }

    #[inline(always)]
    pub(crate) fn counts_runs(self) -> bool {
        self.head & COUNTS_RUNS != 0
    }

    /// Whether it changes nothing but pieces in the first 64 bits.
    #[inline(always)]
    pub(crate) fn is_narrow(self) -> bool {
        self.head & (COUNTS_RUNS | 64 << FROM_SHIFT | 64 << TO_SHIFT | 0xffff) == 0
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let victims: Vec<Square> = self.victims().collect();
        write!(out, "Move({:?} to {:?} taking {victims:?})", self.from(), self.to())
    }
}
