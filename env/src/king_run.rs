//! The steps in a row that one king has made, where the rules limit them.

use crate::Square;

/// A king that has made the last moves of its side, all of them steps, while that side has a man.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KingRun {
    pub(crate) square: Square,
    /// From 1 to the rule set's limit.
    pub(crate) steps: u8,
}

impl KingRun {
    pub(crate) const LONGEST: u8 = 3;
    /// Every [`code`](Self::code) is below this on boards up to 10x10, which have 54 slots. So two fit in 15 bits.
    pub(crate) const CODES: u16 = 54 * Self::LONGEST as u16 + 1;

    /// 0 for no run.
    #[inline]
    pub(crate) fn code(run: Option<Self>) -> u8 {
        run.map_or(0, |run| run.square.0 * Self::LONGEST + run.steps)
    }

    #[inline]
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        let rest = code.checked_sub(1)?;
        Some(Self { square: Square(rest / Self::LONGEST), steps: rest % Self::LONGEST + 1 })
    }
}
