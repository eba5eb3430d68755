//! The fixed baseline. Ratings are anchored to it, so its play must never change.

use damzero_env::{Move, Position, Random, Rules};
use rand::RngExt;

const WIN: i32 = 10_000;
/// A subtree of fewer plies is searched in milliseconds, so it need not ask whether it is still wanted.
const PLIES_WORTH_CANCELLING: u32 = 8;

/// `alphabeta:DEPTH`: a full-width search that then plays out captures and counts material, a man 1 and a king 3.
/// It prefers quicker wins and ignores draw rules.
#[derive(Clone, Debug)]
pub struct Yardstick {
    depth: u32,
    stack: Vec<Move>,
    nodes: u64,
}

impl Yardstick {
    /// A baseline that searches `depth` plies, at least one.
    pub fn new(depth: u32) -> Self {
        Self { depth: depth.max(1), stack: Vec::new(), nodes: 0 }
    }

    /// Positions visited so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// One of the best moves, each as likely as the others; `None` if there is no move.
    /// Once `is_cancelled` is true it returns some legal move at once.
    pub fn choose(
        &mut self,
        rules: &Rules,
        position: &Position,
        random: &mut Random,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Option<Move> {
        let mut moves = rules.legal_moves(position);
        if moves.len() <= 1 {
            return moves.pop();
        }
        // Sorted first, so that the choice does not depend on the order of generation.
        moves.sort_unstable();
        for index in 1..moves.len() {
            moves.swap(index, random.random_range(0..=index as u32) as usize);
        }
        let mut best = None;
        let mut alpha = -WIN - 1;
        for candidate in moves {
            let score = -self.search(rules, &position.after(candidate), 1, -WIN - 1, -alpha, is_cancelled);
            if score > alpha {
                best = Some(candidate);
                alpha = score;
            }
        }
        best
    }

    /// The searched score for the side to move, in men. A forced result is beyond ±9,000.
    pub fn score(&mut self, rules: &Rules, position: &Position) -> i32 {
        self.search(rules, position, 0, -WIN - 1, WIN + 1, &|| false)
    }

    fn search(
        &mut self,
        rules: &Rules,
        position: &Position,
        ply: u32,
        mut alpha: i32,
        beta: i32,
        is_cancelled: &dyn Fn() -> bool,
    ) -> i32 {
        if ply + PLIES_WORTH_CANCELLING <= self.depth && is_cancelled() {
            return 0;
        }
        self.nodes += 1;
        let start = self.stack.len();
        if ply < self.depth {
            rules.append_moves(position, &mut self.stack);
        } else {
            rules.append_captures(position, &mut self.stack);
        }
        let end = self.stack.len();
        if end == start
            && let Some(winner) = rules.winner(position)
        {
            return if winner == position.turn() { WIN - ply as i32 } else { ply as i32 - WIN };
        }
        let mut best = -WIN - 1;
        if ply >= self.depth && (end == start || !rules.spec().must_capture) {
            let [men, kings, enemy_men, enemy_kings] = position.planes().map(|plane| plane.len() as i32);
            let sign = if rules.is_giveaway() { -1 } else { 1 };
            best = sign * (men - enemy_men + 3 * (kings - enemy_kings));
        }
        for index in start..end {
            alpha = alpha.max(best);
            if alpha >= beta {
                break;
            }
            best =
                best.max(-self.search(rules, &position.after(self.stack[index]), ply + 1, -beta, -alpha, is_cancelled));
        }
        self.stack.truncate(start);
        best
    }
}
