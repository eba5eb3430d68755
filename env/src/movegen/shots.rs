//! Shots: a step that forces the opponent to capture, after which the compulsory captures win material.

use super::generator::Generator;
use super::layout::{Layout, Word, Words, each_direction, words};
use super::{captures, king_limit};
use crate::direction::{is_forward, reverse};
use crate::{Move, Position, SquareSet};

/// A king is worth this many men more than a man.
const KING_BONUS: i32 = 2;
/// Where crowning wins, it outweighs every man on the board.
const WINNING_BONUS: i32 = 100;

/// The first shot of a position in which the side to move has no capture. A flying king tries only single steps.
pub(super) fn first<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    stack: &mut Vec<Move>,
) -> Option<Move> {
    let board = words::<L>(position);
    if captures::is_won_by_crowning::<L>(rules, &board) {
        return None;
    }
    let own = board.men | board.kings;
    let kings = king_limit::free_kings::<L>(rules, position, board.kings);
    let turned = Words {
        men: board.enemy ^ board.enemy_kings,
        kings: board.enemy_kings,
        enemy: own,
        enemy_kings: board.kings,
        empty: board.empty,
    };
    let threats = if WHITE {
        captures::jumpers::<L, false>(rules, &turned)
    } else {
        captures::jumpers::<L, true>(rules, &turned)
    };
    // Squares to which a step can be jumped, and squares that open a jump when they are left.
    let mut exposed = L::Word::EMPTY;
    let mut guarding = L::Word::EMPTY;
    let mut attacked = [L::Word::EMPTY; 8];
    each_direction!(direction, straight: rules.rare::<L>().straight_captures => {
        let men_jump = rules.men_capture_backward || is_forward(direction, !WHITE);
        let mut next = L::shift(if men_jump { board.enemy } else { board.enemy_kings }, direction);
        let mut flight = if rules.flying_kings { L::shift(board.enemy_kings, direction) } else { L::Word::EMPTY };
        while flight.any() {
            flight = L::shift(flight & board.empty, direction);
            next = next | flight;
        }
        attacked[usize::from(direction)] = next;
        exposed = exposed | next & L::shift(board.empty, reverse(direction));
        guarding = guarding | L::shift(next & own, direction);
    });
    each_direction!(direction => {
        let back = reverse(direction);
        let movers = if is_forward(direction, WHITE) { board.men | kings } else { kings };
        let offers = guarding | L::shift(exposed | attacked[usize::from(back)], back);
        let mut starts = movers & L::shift(board.empty, back) & if threats.any() { own } else { offers };
        while starts.any() {
            let start = starts ^ starts.without_first();
            starts = starts ^ start;
            let to = L::shift(start, direction).first_slot();
            let crowns = L::is_far_row(to, WHITE) && (start & board.men).any();
            let step = Move::new(start.first_slot(), to, crowns, SquareSet::default());
            if !reply_gains::<L, WHITE>(rules, &position.after_uncounted(step), 0, stack) {
                return Some(if rules.rare::<L>().king_step_limit > 0 { step.counting_runs() } else { step });
            }
        }
    });
    None
}

/// [`gains`] for the opponent of `WHITE`.
#[inline(always)]
fn reply_gains<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    goal: i32,
    stack: &mut Vec<Move>,
) -> bool {
    if WHITE { gains::<L, false>(rules, position, goal, stack) } else { gains::<L, true>(rules, position, goal, stack) }
}

/// Whether the side to move is at least `goal` men better off once the captures are over.
#[inline(always)]
fn gains<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    goal: i32,
    stack: &mut Vec<Move>,
) -> bool {
    let jumpers = captures::jumpers::<L, WHITE>(rules, &words::<L>(position));
    if jumpers.any() { capture_gains::<L, WHITE>(rules, position, jumpers, goal, stack) } else { goal <= 0 }
}

#[inline(never)]
fn capture_gains<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    jumpers: L::Word,
    goal: i32,
    stack: &mut Vec<Move>,
) -> bool {
    let start = stack.len();
    captures::append::<L, WHITE>(rules, position, jumpers, stack);
    let crowning_bonus = if rules.rare::<L>().crowning_wins { WINNING_BONUS } else { KING_BONUS };
    let mut found = false;
    for index in start..stack.len() {
        let capture = stack[index];
        let mut gain = capture.victims().len() as i32 + crowning_bonus * i32::from(capture.crowns());
        if !position.kings().is_empty() {
            gain += KING_BONUS * (capture.victims() & position.kings()).len() as i32;
        }
        found = !reply_gains::<L, WHITE>(rules, &position.after_uncounted(capture), gain - goal + 1, stack);
        if found {
            break;
        }
    }
    stack.truncate(start);
    found
}
