//! Principal variation search of a position's moves.

use std::ops::Range;

use super::Search;
use super::score::{DECIDED, UNBOUNDED};
use super::table::Entry;
use crate::softmax::{best_index, log2};

/// A move's promise is its logit plus this much of its rate of success.
const HISTORY_WEIGHT: f32 = 2.0;
/// Up to this depth a move that offers nothing is skipped if its promise trails the best by more than the depth.
const SKIP_DEPTH: i32 = 4;

/// A position whose moves are listed.
pub(super) struct Node {
    pub(super) ply: i32,
    pub(super) depth: i32,
    pub(super) alpha: i32,
    pub(super) beta: i32,
    /// Their places in the [`Memory`](super::Memory).
    pub(super) moves: Range<usize>,
    pub(super) entry: Entry,
    pub(super) must_capture: bool,
    /// Whether the moves have their logits, or need none.
    pub(super) is_rated: bool,
}

impl Node {
    #[inline]
    pub(super) fn is_principal(&self) -> bool {
        self.beta - self.alpha > 1
    }

    /// Plies taken off a late move's first search, whose promise is `gap` below the best. One ply always remains, or a
    /// sacrifice could not be followed by another.
    #[inline]
    fn reduction(&self, tried: usize, gap: f32, is_sacrifice: bool) -> i32 {
        // The policy cannot see what a sacrifice leads to, so its dislike of one counts for less.
        let doubt = 0.07 + gap * if is_sacrifice { 0.14 } else { 0.24 } + 0.14 * log2(tried as f32);
        let plies = 0.8 + doubt * log2(self.depth as f32) - f32::from(self.is_principal());
        (plies as i32).min(self.depth - 2).max(0)
    }
}

impl Search<'_> {
    #[inline]
    pub(super) fn try_moves(&mut self, mut node: Node) -> Option<i32> {
        let Node { ply, depth, beta, .. } = node;
        let Range { start, end } = node.moves.clone();
        let stored = node.entry.best_place().map(|place| start + place).filter(|&index| index < end);
        let mut alpha = node.alpha;
        let mut best = -UNBOUNDED;
        let mut top_promise = 0.0;
        for tried in 0..end - start {
            // The stored move often ends the search, so the others are ranked only after it.
            if tried == usize::from(stored.is_some()) {
                top_promise = self.rank_moves(&mut node, stored);
            }
            let (index, promise) = match stored {
                Some(index) if tried == 0 => (index, 0.0),
                _ => self.take_most_promising(start, end),
            };
            let played = self.memory.moves[index];
            let gap = top_promise - promise;
            let mut score = alpha + 1;
            if tried > 0 {
                let mut reduction = 0;
                if !node.must_capture {
                    let is_sacrifice = self.game.rules().can_capture(&self.game.position().after(played));
                    let may_skip = ply > 0 && !node.is_principal() && depth <= SKIP_DEPTH && best > -DECIDED;
                    if may_skip && !is_sacrifice && gap > depth as f32 {
                        continue;
                    }
                    reduction = node.reduction(tried, gap, is_sacrifice);
                }
                score = self.child(played, ply, depth - 1 - reduction, alpha, alpha + 1)?;
                if score > alpha && reduction > 0 {
                    score = self.child(played, ply, depth - 1, alpha, alpha + 1)?;
                }
            }
            if score > alpha && (tried == 0 || score < beta) {
                score = self.child(played, ply, depth - 1, alpha, beta)?;
            }
            best = best.max(score);
            if !node.must_capture && (score > alpha || tried == 0) {
                self.memory.record(played, score > alpha);
            }
            if score > alpha {
                alpha = score;
                node.entry.set_best_place(index - start);
                if ply == 0 {
                    self.findings.best = Some((played, score));
                }
                if alpha >= beta {
                    break;
                }
            }
        }
        if depth > 0 {
            self.table.put(node.entry.with_result(best, ply, depth, node.alpha, beta));
        }
        Some(best)
    }

    /// Gives every move but the `stored` one its promise, and returns the highest of all.
    #[inline]
    fn rank_moves(&mut self, node: &mut Node, stored: Option<usize>) -> f32 {
        if !node.is_rated {
            self.rate_moves(node);
        }
        let mut top = f32::MIN;
        for index in node.moves.clone() {
            let promise =
                self.memory.promise[index] + HISTORY_WEIGHT * self.memory.success_rate(self.memory.moves[index]);
            self.memory.promise[index] = if stored == Some(index) { f32::NEG_INFINITY } else { promise };
            top = if promise > top { promise } else { top };
        }
        top
    }

    #[inline]
    fn take_most_promising(&mut self, start: usize, end: usize) -> (usize, f32) {
        let index = start + best_index(self.memory.promise[start..end].iter().copied());
        (index, std::mem::replace(&mut self.memory.promise[index], f32::NEG_INFINITY))
    }
}
