//! Finished captures, filtered by priority and merged.

use std::collections::HashSet;

use super::generator::Generator;
use super::layout::{Layout, Word, Words, each_direction, words};
use crate::direction::{Direction, is_forward, reverse};
use crate::{Crowning, Move, Position, SquareSet};

/// Above this many routes, sorting finds duplicates faster than comparing all pairs.
const FEW_ROUTES: usize = 24;
/// With straight captures, a king reaches one square with the same victims by a great many routes. From this many
/// jumps on, only the first of them is followed.
const MANY_JUMPS: u8 = 5;

/// The pieces that can start a capture.
#[inline(always)]
pub(super) fn jumpers<L: Layout, const WHITE: bool>(rules: &Generator, board: &Words<L::Word>) -> L::Word {
    if is_won_by_crowning::<L>(rules, board) {
        return L::Word::EMPTY;
    }
    let straight = rules.rare::<L>().straight_captures;
    let prey = prey_of_men(rules, board);
    let mut ahead = L::Word::EMPTY;
    let mut behind = L::Word::EMPTY;
    each_direction!(direction, straight: straight => {
        let starts = L::shift(prey & L::shift(board.empty, reverse(direction)), reverse(direction));
        if is_forward(direction, WHITE) { ahead = ahead | starts } else { behind = behind | starts }
    });
    let mut jumpers = board.men & if rules.men_capture_backward { ahead | behind } else { ahead };
    if board.kings.any() {
        each_direction!(direction, straight: straight => {
            let back = reverse(direction);
            let mut starts = L::shift(board.enemy & L::shift(board.empty, back), back);
            while starts.any() {
                jumpers = jumpers | starts & board.kings;
                starts = if rules.flying_kings { L::shift(starts & board.empty, back) } else { L::Word::EMPTY };
            }
        });
    }
    jumpers
}

/// Whether a king has ended the game, so that no move is legal.
#[inline(always)]
pub(super) fn is_won_by_crowning<L: Layout>(rules: &Generator, board: &Words<L::Word>) -> bool {
    rules.rare::<L>().crowning_wins && (board.kings | board.enemy_kings).any()
}

#[inline(always)]
fn prey_of_men<W: Word>(rules: &Generator, board: &Words<W>) -> W {
    if rules.men_capture_kings { board.enemy } else { board.enemy ^ board.enemy_kings }
}

/// Appends the legal captures, given the [`jumpers`].
///
/// Mostly, men take one man each and are not crowned. Such captures rank alike, and need no search of routes.
#[inline(always)]
pub(super) fn append<L: Layout, const WHITE: bool>(
    rules: &Generator,
    position: &Position,
    jumpers: L::Word,
    moves: &mut Vec<Move>,
) {
    let board = &words::<L>(position);
    let straight = rules.rare::<L>().straight_captures;
    let backward = if rules.men_capture_backward { !L::Word::EMPTY } else { L::Word::EMPTY };
    // By direction, the pieces that a man could jump.
    let mut open = [L::Word::EMPTY; 8];
    let mut starts = L::Word::EMPTY;
    let mut victims = L::Word::EMPTY;
    let mut landings = L::Word::EMPTY;
    each_direction!(direction, straight: straight => {
        let unguarded = board.enemy & L::shift(board.empty, reverse(direction));
        let prey = if is_forward(direction, WHITE) { unguarded } else { unguarded & backward };
        let taken = L::shift(jumpers, direction) & prey;
        open[usize::from(direction)] = prey;
        starts = starts | L::shift(prey, reverse(direction));
        victims = victims | taken;
        landings = landings | L::shift(taken, direction);
    });
    if (jumpers & board.kings | victims & board.enemy_kings | landings & (starts | L::far_row(WHITE))).any() {
        return append_best_routes::<L, WHITE>(rules, &words::<L>(position), jumpers, moves);
    }
    if !(victims.without_first() | jumpers.without_first()).any() {
        return moves.push(Move::new(jumpers.first_slot(), landings.first_slot(), false, victims.set()));
    }
    jumpers.each(|piece| {
        let from = piece.first_slot();
        let mut victims = L::Word::EMPTY;
        each_direction!(direction, straight: straight => {
            victims = victims | L::shift(piece, direction) & open[usize::from(direction)];
        });
        victims.each(|victim| moves.push(Move::new(from, 2 * victim.first_slot() - from, false, victim.set())));
    });
}

#[inline(never)]
fn append_best_routes<L: Layout, const WHITE: bool>(
    rules: &Generator,
    board: &Words<L::Word>,
    jumpers: L::Word,
    moves: &mut Vec<Move>,
) {
    let start = moves.len();
    let mut followed = rules.rare::<L>().straight_captures.then(HashSet::new);
    let followed = followed.as_mut();
    let mut hunt =
        Hunt::<L, WHITE> { rules, board, moves, start, best: 0, from: 0, empty: board.empty, long: false, followed };
    jumpers.each(|piece| {
        hunt.from = piece.first_slot();
        hunt.empty = board.empty | piece;
        let mut trail = Trail { victims: L::Word::EMPTY, rank: 0, jumps: 0, crowned: false };
        if (piece & board.kings).any() {
            trail.rank = rules.ranking.by_king;
            hunt.king_jumps(piece, trail, None);
        } else {
            hunt.man_takes(hunt.from, hunt.next_victims(piece, trail.victims), trail);
        }
    });
    if hunt.long && moves.len() > start + 1 {
        merge_routes(moves, start);
    }
}

#[derive(Clone, Copy)]
struct Trail<W> {
    victims: W,
    rank: u64,
    jumps: u8,
    crowned: bool,
}

/// All that the rest of a king's capture depends on: its start, its first landing square and direction, its victims
/// and their rank.
type Stage = (u32, u32, Direction, SquareSet, u64);

struct Hunt<'a, L: Layout, const WHITE: bool> {
    rules: &'a Generator,
    board: &'a Words<L::Word>,
    moves: &'a mut Vec<Move>,
    start: usize,
    best: u64,
    from: u32,
    /// Victims stay on the board until the move ends, so this is fixed for one piece.
    empty: L::Word,
    /// Whether any capture has several jumps; only those can share ends and victims.
    long: bool,
    /// The long captures of kings that have been followed.
    followed: Option<&'a mut HashSet<Stage>>,
}

impl<L: Layout, const WHITE: bool> Hunt<'_, L, WHITE> {
    #[inline(always)]
    fn take(&self, trail: Trail<L::Word>, victim: L::Word) -> Trail<L::Word> {
        let ranking = &self.rules.ranking;
        let mut rank = trail.rank + ranking.per_victim;
        if (victim & self.board.enemy_kings).any() {
            rank += ranking.per_king + (ranking.first_king >> trail.jumps);
        }
        Trail { victims: trail.victims | victim, rank, jumps: trail.jumps + 1, crowned: trail.crowned }
    }

    #[inline(always)]
    fn finish(&mut self, at: L::Word, trail: Trail<L::Word>) {
        if trail.rank < self.best {
            return;
        }
        if trail.rank > self.best {
            self.best = trail.rank;
            self.moves.truncate(self.start);
        }
        self.long |= trail.jumps > 1;
        self.moves.push(Move::new(self.from, at.first_slot(), trail.crowned, trail.victims.set()));
    }

    /// The victims that a man on `at` can jump. Tested without branches, as most jumps are the last of their move.
    #[inline(always)]
    fn next_victims(&self, at: L::Word, taken: L::Word) -> L::Word {
        let mut ahead = L::Word::EMPTY;
        let mut behind = L::Word::EMPTY;
        each_direction!(direction, straight: self.rules.rare::<L>().straight_captures => {
            let victim = L::shift(at, direction) & L::shift(self.empty, reverse(direction));
            if is_forward(direction, WHITE) { ahead = ahead | victim } else { behind = behind | victim }
        });
        let reachable = if self.rules.men_capture_backward { ahead | behind } else { ahead };
        reachable & prey_of_men(self.rules, self.board) & !taken
    }

    /// The recursive copy of [`man_takes`](Self::man_takes). The first jump, often the only one, is inlined.
    #[inline(never)]
    fn man_goes_on(&mut self, from: u32, victims: L::Word, trail: Trail<L::Word>) {
        self.man_takes(from, victims, trail);
    }

    #[inline(always)]
    fn man_takes(&mut self, from: u32, mut victims: L::Word, trail: Trail<L::Word>) {
        while victims.any() {
            let victim = victims ^ victims.without_first();
            victims = victims ^ victim;
            let to = 2 * victim.first_slot() - from;
            let landing = L::Word::ONE << to;
            let trail = self.take(trail, victim);
            let crowned = Trail { crowned: L::is_far_row(to, WHITE), ..trail };
            if crowned.crowned && self.rules.crowning != Crowning::ContinueAsMan {
                if self.rules.crowning == Crowning::Stop || !self.king_jumps(landing, crowned, None) {
                    self.finish(landing, crowned);
                }
                continue;
            }
            let next = self.next_victims(landing, trail.victims);
            if next.any() { self.man_goes_on(to, next, trail) } else { self.finish(landing, crowned) }
        }
    }

    /// Follows every jump of a king on `at`, except in direction `skip`, and tells whether there was one.
    fn king_jumps(&mut self, at: L::Word, trail: Trail<L::Word>, skip: Option<Direction>) -> bool {
        let mut jumped = false;
        each_direction!(direction, straight: self.rules.rare::<L>().straight_captures => {
            let mut victim = L::shift(at, direction);
            while self.rules.flying_kings && (victim & self.empty).any() {
                victim = L::shift(victim, direction);
            }
            let landing = L::shift(victim & self.board.enemy & !trail.victims, direction) & self.empty;
            if landing.any() && skip != Some(direction) {
                jumped = true;
                self.king_lands(landing, self.take(trail, victim), direction);
            }
        });
        jumped
    }

    #[inline(always)]
    fn king_lands(&mut self, first: L::Word, trail: Trail<L::Word>, direction: Direction) {
        if L::IS_RARE && trail.jumps >= MANY_JUMPS && !self.is_new(first, trail, direction) {
            return;
        }
        let mut landings = first;
        let mut goes_on = self.king_jumps(first, trail, None);
        let mut landing = L::shift(first, direction) & self.empty;
        while self.rules.flying_kings && landing.any() {
            // Going straight on is the same from every landing square, and was tried from the first.
            goes_on |= self.king_jumps(landing, trail, Some(direction));
            landings = landings | landing;
            landing = L::shift(landing, direction) & self.empty;
        }
        if !goes_on {
            let is_behind_king = (L::shift(first, reverse(direction)) & self.board.enemy_kings).any();
            let ends = if self.rules.rare::<L>().halt_behind_king && is_behind_king { first } else { landings };
            ends.each(|landing| self.finish(landing, trail));
        }
    }

    fn is_new(&mut self, first: L::Word, trail: Trail<L::Word>, direction: Direction) -> bool {
        let stage = (self.from, first.first_slot(), direction, trail.victims.set(), trail.rank);
        self.followed.as_mut().is_none_or(|followed| followed.insert(stage))
    }
}

fn merge_routes(moves: &mut Vec<Move>, start: usize) {
    let sorted = moves.len() - start > FEW_ROUTES;
    if sorted {
        moves[start..].sort_unstable();
    }
    let mut kept = start + 1;
    for index in start + 1..moves.len() {
        let route = moves[index];
        if !moves[if sorted { kept - 1 } else { start }..kept].contains(&route) {
            moves[kept] = route;
            kept += 1;
        }
    }
    moves.truncate(kept);
}
