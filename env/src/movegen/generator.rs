//! The switches of a rule set, in the form that move generation reads.

use super::layout::Layout;
use crate::{Crowning, Goal, Priority, RuleSpec};

/// No capture has more victims than the 12x12 board has inner squares.
const MAX_VICTIMS: u32 = 50;
/// A king is worth two men less one point, and no capture takes so many kings that these points add up to a man.
const MAN_VALUE: u64 = 64;
const KING_VALUE: u64 = 2 * MAN_VALUE - 1;

/// The switches that move generation reads, in a flat form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator {
    pub(super) size: u8,
    /// The size, or 0 if a switch of [`Rare`] is on. One test of this picks the code for the common rule sets.
    pub(super) common_size: u8,
    rare: Rare,
    pub(super) men_capture_backward: bool,
    pub(super) men_capture_kings: bool,
    pub(super) flying_kings: bool,
    pub(super) must_capture: bool,
    pub(super) crowning: Crowning,
    pub(super) ranking: Ranking,
}

/// The switches that few rule sets have. The others run a copy of the code that does not test them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rare {
    pub(super) straight_captures: bool,
    pub(super) halt_behind_king: bool,
    pub(super) king_step_limit: u8,
    pub(super) crowning_wins: bool,
}

impl Generator {
    pub(crate) fn new(spec: &RuleSpec) -> Self {
        let rare = Rare {
            straight_captures: spec.straight_captures,
            halt_behind_king: spec.halt_behind_king,
            king_step_limit: spec.king_step_limit,
            crowning_wins: spec.goal == Goal::Breakthrough,
        };
        Self {
            size: spec.board_size,
            common_size: if rare == Rare::default() { spec.board_size } else { 0 },
            rare,
            men_capture_backward: spec.men_capture_backward,
            men_capture_kings: spec.men_capture_kings,
            flying_kings: spec.flying_kings,
            must_capture: spec.must_capture,
            crowning: spec.crowning_in_capture,
            ranking: Ranking::new(&spec.capture_priority),
        }
    }

    /// In the copy of the code for the common rule sets, this is a constant.
    #[inline(always)]
    pub(super) fn rare<L: Layout>(&self) -> Rare {
        if L::IS_RARE { self.rare } else { Rare::default() }
    }
}

/// The priorities as weights. Each has its own bit field, so a higher sum is a capture that takes precedence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ranking {
    pub(super) per_victim: u64,
    pub(super) by_king: u64,
    pub(super) per_king: u64,
    /// Earned by a king taken first; halved for each later jump.
    pub(super) first_king: u64,
}

impl Ranking {
    fn new(priorities: &[Priority]) -> Self {
        let mut ranking = Self::default();
        let mut unit = 1u64;
        for priority in priorities.iter().rev() {
            let (weight, value, bits) = match priority {
                Priority::MostPieces => (&mut ranking.per_victim, unit, 6),
                Priority::ByKing => (&mut ranking.by_king, unit, 1),
                Priority::MostKings => (&mut ranking.per_king, unit, 6),
                Priority::KingsEarliest => (&mut ranking.first_king, unit << (MAX_VICTIMS - 1), MAX_VICTIMS),
                Priority::MostValue => {
                    ranking.per_victim = MAN_VALUE * unit;
                    (&mut ranking.per_king, (KING_VALUE - MAN_VALUE) * unit, 13)
                }
            };
            *weight = value;
            unit <<= bits;
        }
        ranking
    }
}
