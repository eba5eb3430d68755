//! The switches of a rule set, in the form that move generation reads.

use crate::{Crowning, Priority, RuleSpec};

/// No capture has more victims than the 12x12 board has inner squares.
const MAX_VICTIMS: u32 = 50;

/// The switches that move generation reads, in a flat form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator {
    pub(super) size: u8,
    pub(super) men_capture_backward: bool,
    pub(super) men_capture_kings: bool,
    pub(super) flying_kings: bool,
    pub(super) must_capture: bool,
    pub(super) crowning: Crowning,
    pub(super) ranking: Ranking,
}

impl Generator {
    pub(crate) fn new(spec: &RuleSpec) -> Self {
        Self {
            size: spec.board_size,
            men_capture_backward: spec.men_capture_backward,
            men_capture_kings: spec.men_capture_kings,
            flying_kings: spec.flying_kings,
            must_capture: spec.must_capture,
            crowning: spec.crowning_in_capture,
            ranking: Ranking::new(&spec.capture_priority),
        }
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
            };
            *weight = value;
            unit <<= bits;
        }
        ranking
    }
}
