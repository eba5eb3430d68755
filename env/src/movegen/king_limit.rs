//! The limit on steps in a row by one king.

use super::generator::Generator;
use super::layout::{Layout, Word};
use crate::{Move, Position};

/// Those of the mover's `kings` that may step.
#[inline(always)]
pub(super) fn free_kings<L: Layout>(rules: &Generator, position: &Position, kings: L::Word) -> L::Word {
    let limit = rules.rare::<L>().king_step_limit;
    if limit == 0 {
        return kings;
    }
    let barred = position.king_runs()[position.turn() as usize].filter(|run| run.steps >= limit);
    barred.map_or(kings, |run| kings & !L::Word::of(run.square.into()))
}

/// Makes the moves from `start` on keep the count when they are played.
#[inline(always)]
pub(super) fn mark<L: Layout>(rules: &Generator, moves: &mut [Move], start: usize) {
    if rules.rare::<L>().king_step_limit > 0 {
        moves[start..].iter_mut().for_each(|legal| *legal = legal.counting_runs());
    }
}

/// [`Position::after`], without its test for runs where the rules cannot have any.
#[inline(always)]
pub(super) fn after<L: Layout>(position: &Position, played: Move) -> Position {
    if L::IS_RARE { position.after(played) } else { position.after_uncounted(played) }
}
