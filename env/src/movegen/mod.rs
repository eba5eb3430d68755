//! Legal moves. The code is specialised for each board size and side; the other rules are well-predicted branches.

mod captures;
mod generator;
mod king_limit;
mod layout;
mod shots;

pub(crate) use self::generator::Generator;
use self::layout::{Eight, Layout, Ten, Twelve, WithRare, Word, Words, each_direction, words};
use self::shots::first as first_shot;
use crate::direction::{forward, is_forward, reverse};
use crate::{Move, Position, Rules, Side, Square, SquareSet};

/// Calls the copy of `$function` that fits the board size, the rare switches and the side to move.
macro_rules! specialised {
    ($function:ident $arguments:tt) => {
        specialised!($function $arguments, $arguments)
    };
    ($function:ident($generator:expr, $position:expr $(, $rest:expr)*), $arguments:tt) => {
        match $generator.common_size {
            10 => specialised!($function::<Ten> $arguments, $position),
            8 => specialised!($function::<Eight> $arguments, $position),
            12 => specialised!($function::<Twelve> $arguments, $position),
            _ => out_of_line(move || match $generator.size {
                10 => specialised!($function::<WithRare<Ten>> $arguments, $position),
                8 => specialised!($function::<WithRare<Eight>> $arguments, $position),
                _ => specialised!($function::<WithRare<Twelve>> $arguments, $position),
            }),
        }
    };
    ($function:ident::<$layout:ty> $arguments:tt, $position:expr) => {
        match $position.turn() {
            Side::White => $function::<$layout, true> $arguments,
            Side::Black => $function::<$layout, false> $arguments,
        }
    };
}

/// Keeps the code for rare switches out of the callers' loops.
#[cold]
#[inline(never)]
fn out_of_line<T>(call: impl FnOnce() -> T) -> T {
    call()
}

impl Rules {
    /// The legal moves, whatever the draw rules say.
    pub fn legal_moves(&self, position: &Position) -> Vec<Move> {
        let mut moves = Vec::new();
        self.append_moves(position, &mut moves);
        moves
    }

    /// Appends the legal moves to `moves`, captures first. A reused vector makes this free of allocation.
    #[inline]
    pub fn append_moves(&self, position: &Position, moves: &mut Vec<Move>) {
        specialised!(all_moves(&self.generator, position, moves));
    }

    /// Appends only the legal captures.
    #[inline]
    pub fn append_captures(&self, position: &Position, moves: &mut Vec<Move>) {
        specialised!(only_captures(&self.generator, position, moves));
    }

    /// Whether the side to move has any capture.
    #[inline]
    pub fn can_capture(&self, position: &Position) -> bool {
        specialised!(can_capture(&self.generator, position))
    }

    /// A step that wins material by force, because every later move is a compulsory capture. A man counts 1 and a king
    /// 3, or in breakthrough more than all men. A flying king tries only its shortest steps, and a step that only opens
    /// the line from an enemy king to the next piece may be missed. There is none if a capture is open already, or if the
    /// rules make captures optional or material a burden. `stack` is working memory, and is left as it was.
    #[inline]
    pub fn find_shot(&self, position: &Position, stack: &mut Vec<Move>) -> Option<Move> {
        let applies = self.generator.must_capture && !self.is_giveaway() && !self.can_capture(position);
        if applies { specialised!(first_shot(&self.generator, position, stack)) } else { None }
    }

    /// Whether the side to move has any legal move.
    #[inline]
    pub fn can_move(&self, position: &Position) -> bool {
        specialised!(can_move(&self.generator, position))
    }

    /// The number of move sequences of exactly `depth` plies, draw rules ignored. Every move is really generated.
    pub fn perft(&self, position: &Position, depth: u32) -> u64 {
        let stack = &mut Vec::with_capacity(256);
        if depth == 0 { 1 } else { specialised!(count_leaves(&self.generator, position, depth, stack)) }
    }
}

fn count_leaves<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    depth: u32,
    stack: &mut Vec<Move>,
) -> u64 {
    let start = stack.len();
    inlined_moves::<L, WHITE>(rules, position, stack);
    let end = stack.len();
    let mut leaves = if depth == 1 { (end - start) as u64 } else { 0 };
    if depth == 2 {
        for index in start..end {
            let next = &king_limit::after::<L>(position, stack[index]);
            if WHITE {
                inlined_moves::<L, false>(rules, next, stack)
            } else {
                inlined_moves::<L, true>(rules, next, stack)
            }
            leaves += (stack.len() - end) as u64;
            stack.truncate(end);
        }
    } else if depth > 2 {
        let count = if WHITE { count_leaves::<L, false> } else { count_leaves::<L, true> };
        for index in start..end {
            leaves += count(rules, &king_limit::after::<L>(position, stack[index]), depth - 1, stack);
        }
    }
    stack.truncate(start);
    leaves
}

fn only_captures<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position, moves: &mut Vec<Move>) {
    let jumpers = captures::jumpers::<L, WHITE>(rules, &words::<L>(position));
    if jumpers.any() {
        let start = moves.len();
        captures::append::<L, WHITE>(rules, position, jumpers, moves);
        king_limit::mark::<L>(rules, moves, start);
    }
}

fn can_capture<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position) -> bool {
    captures::jumpers::<L, WHITE>(rules, &words::<L>(position)).any()
}

fn can_move<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position) -> bool {
    let board = words::<L>(position);
    if captures::is_won_by_crowning::<L>(rules, &board) {
        return false;
    }
    let kings = king_limit::free_kings::<L>(rules, position, board.kings);
    let mut reached = L::Word::EMPTY;
    each_direction!(direction => {
        let movers = if is_forward(direction, WHITE) { board.men | kings } else { kings };
        reached = reached | L::shift(movers, direction);
    });
    (reached & board.empty).any() || captures::jumpers::<L, WHITE>(rules, &board).any()
}

fn all_moves<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position, moves: &mut Vec<Move>) {
    inlined_moves::<L, WHITE>(rules, position, moves);
}

#[inline(always)]
fn inlined_moves<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position, moves: &mut Vec<Move>) {
    let start = moves.len();
    unmarked_moves::<L, WHITE>(rules, position, moves);
    king_limit::mark::<L>(rules, moves, start);
}

#[inline(always)]
fn unmarked_moves<L: Layout, const WHITE: bool>(rules: &Generator, position: &Position, moves: &mut Vec<Move>) {
    let board = words::<L>(position);
    if captures::is_won_by_crowning::<L>(rules, &board) {
        return;
    }
    let jumpers = captures::jumpers::<L, WHITE>(rules, &board);
    if jumpers.any() {
        if rules.must_capture {
            return captures::append::<L, WHITE>(rules, position, jumpers, moves);
        }
        captures::append::<L, WHITE>(rules, position, jumpers, moves);
    }
    append_man_steps::<L, WHITE>(&board, moves);
    if board.kings.any() {
        append_king_steps::<L>(rules, king_limit::free_kings::<L>(rules, position, board.kings), board.empty, moves);
    }
}

/// The hottest loop. `push` would store the vector's length, and load its address and capacity, for every move.
#[inline(always)]
#[allow(unsafe_code)]
fn append_man_steps<L: Layout, const WHITE: bool>(board: &Words<L::Word>, moves: &mut Vec<Move>) {
    // In one direction, each step takes up a man and an empty square of its own.
    moves.reserve(L::SLOTS as usize);
    let room = moves.spare_capacity_mut();
    let mut count = 0;
    each_direction!(direction in [forward(WHITE)[0], forward(WHITE)[1]] => {
        let mut men = board.men & L::shift(board.empty, reverse(direction));
        let steps = &L::MAN_STEPS[usize::from(direction)];
        while men.any() {
            room[count].write(steps[men.first_slot() as usize % Square::SLOTS]);
            count += 1;
            men = men.without_first();
        }
    });
    // SAFETY: the first `count` places of the spare capacity were just written, each through a checked index.
    unsafe { moves.set_len(moves.len() + count) };
}

#[inline(never)]
fn append_king_steps<L: Layout>(rules: &Generator, kings: L::Word, empty: L::Word, moves: &mut Vec<Move>) {
    kings.each(|king| {
        let from = king.first_slot();
        each_direction!(direction => {
            let mut to = L::shift(king, direction) & empty;
            while to.any() {
                moves.push(Move::new(from, to.first_slot(), false, SquareSet::default()));
                if !rules.flying_kings {
                    break;
                }
                to = L::shift(to, direction) & empty;
            }
        });
    });
}
