//! Principal variation search of one position.

use std::num::NonZeroI16;

use damzero_env::{Game, Move, Square};

use super::score::{self, DECIDED, WIN};
use super::table::{Bound, Entry};
use super::{AlphaBeta, report};
use crate::engine::Watch;
use crate::{Evaluator, Line, Request};

const MAX_PLY: i32 = 200;
const POLL_INTERVAL: u64 = 256;
/// Nodes that cost no evaluation still use up a limit on evaluations, at this many to one.
const NODES_PER_EVALUATION: u64 = 16;
/// From this depth a shallow search that clears beta by a margin for each ply stands in for the full one.
const SHORTCUT_DEPTH: i32 = 3;
const SHORTCUT_MARGIN: i32 = 22;
/// Below that depth the network's own score does, by a wider margin.
const FUTILITY_MARGIN: i32 = 90;
const HISTORY_WEIGHT: f32 = 2.0;

/// One search.
pub(super) struct Search<'a, 'w, E> {
    pub(super) memory: &'a mut AlphaBeta,
    pub(super) game: Game,
    pub(super) evaluator: &'a mut E,
    pub(super) nodes: u64,
    pub(super) evaluations: u64,
    /// The last finished depth.
    pub(super) depth: u32,
    pub(super) best: Option<Line>,
    budget: u64,
    watch: &'a mut Watch<'w>,
    root_ply: usize,
    /// The moves of every position on the path, and how promising each is.
    moves: Vec<Move>,
    promise: Vec<f32>,
}

impl<'a, 'w, E: Evaluator> Search<'a, 'w, E> {
    pub(super) fn new(
        memory: &'a mut AlphaBeta,
        game: &Game,
        evaluator: &'a mut E,
        budget: u64,
        watch: &'a mut Watch<'w>,
    ) -> Self {
        Self {
            memory,
            game: game.clone(),
            evaluator,
            nodes: 0,
            evaluations: 0,
            depth: 0,
            best: None,
            budget,
            watch,
            root_ply: game.moves().len(),
            moves: Vec::new(),
            promise: Vec::new(),
        }
    }

    /// The score of the game's current position, or `None` if the search was stopped.
    pub(super) fn node(&mut self, depth: i32, alpha: i32, beta: i32) -> Option<i32> {
        self.nodes += 1;
        if self.best.is_some() && self.must_stop() {
            return None;
        }
        let start = self.moves.len();
        let score = self.list_and_search(depth, alpha, beta, start);
        self.moves.truncate(start);
        score
    }

    fn must_stop(&mut self) -> bool {
        self.evaluations.max(self.nodes / NODES_PER_EVALUATION) >= self.budget
            || self.nodes.is_multiple_of(POLL_INTERVAL)
                && !(self.watch)(&|| report(self.best.as_ref(), self.depth, self.evaluations))
    }

    fn ply(&self) -> i32 {
        (self.game.moves().len() - self.root_ply) as i32
    }

    #[inline]
    fn list_and_search(&mut self, depth: i32, alpha: i32, beta: i32, start: usize) -> Option<i32> {
        let (rules, position, ply) = (self.game.rules(), self.game.position(), self.ply());
        rules.append_moves(position, &mut self.moves);
        let count = self.moves.len() - start;
        if count == 0 {
            return Some(if rules.is_giveaway() { WIN - ply } else { ply - WIN });
        }
        if ply > 0 && (self.game.draw().is_some() || self.repeats()) {
            return Some(0);
        }
        if count == 1 && ply > 0 && ply < MAX_PLY {
            return self.child(self.moves[start], depth, alpha, beta);
        }
        let must_capture = rules.spec().must_capture && self.moves[start].is_capture();
        let mut entry = self.memory.table.get(position.key());
        let is_principal = beta - alpha > 1;
        let stored = score::shifted(i32::from(entry.score), -ply);
        let is_settled = match entry.bound {
            Bound::Unknown => false,
            Bound::AtLeast => stored >= beta,
            Bound::AtMost => stored <= alpha,
            Bound::Exact => true,
        };
        if !is_principal && is_settled && i32::from(entry.depth) >= depth {
            return Some(stored);
        }
        if depth <= 0 && !must_capture || ply >= MAX_PLY {
            return Some(self.estimate(&mut entry, start..start));
        }
        self.promise.truncate(start);
        self.promise.resize(start + count, 0.0);
        if !must_capture {
            let estimate = self.estimate(&mut entry, start..start + count);
            if !is_principal && beta.abs() < DECIDED && estimate >= beta {
                if depth < SHORTCUT_DEPTH && estimate >= beta + FUTILITY_MARGIN * depth {
                    return Some(estimate - FUTILITY_MARGIN * depth);
                }
                let margin = SHORTCUT_MARGIN * depth;
                if depth >= SHORTCUT_DEPTH {
                    let shallow = self.node(depth * 2 / 5, beta + margin - 1, beta + margin)?;
                    if shallow >= beta + margin {
                        return Some(if shallow > DECIDED { shallow } else { shallow - margin });
                    }
                }
            }
        }
        self.try_moves(depth, alpha, beta, start, entry, must_capture)
    }

    fn try_moves(
        &mut self,
        depth: i32,
        floor: i32,
        beta: i32,
        start: usize,
        mut entry: Entry,
        forced: bool,
    ) -> Option<i32> {
        let (end, ply, is_principal) = (self.moves.len(), self.ply(), beta - floor > 1);
        for index in start..end {
            self.promise[index] += HISTORY_WEIGHT * self.memory.history[history_slot(self.moves[index])];
            if index + 1 == start + usize::from(entry.best) {
                self.promise[index] = f32::MAX;
            }
        }
        let (mut alpha, mut best) = (floor, -WIN - 1);
        for tried in 0..end - start {
            let index = self.take_most_promising(start, end);
            let played = self.moves[index];
            let mut score = alpha + 1;
            if tried > 0 {
                let reduction = if forced { 0 } else { reduction(depth, tried, is_principal) };
                score = self.child(played, depth - 1 - reduction, alpha, alpha + 1)?;
                if score > alpha && reduction > 0 {
                    score = self.child(played, depth - 1, alpha, alpha + 1)?;
                }
            }
            if score > alpha && (tried == 0 || is_principal && score < beta) {
                score = self.child(played, depth - 1, alpha, beta)?;
            }
            best = best.max(score);
            if !forced && (score > alpha || tried == 0) {
                let history = &mut self.memory.history[history_slot(played)];
                *history += (f32::from(score > alpha) - *history) / 32.0;
            }
            if score > alpha {
                alpha = score;
                entry.best = u8::try_from(index - start + 1).unwrap_or(0);
                if ply == 0 {
                    self.note_best(played, score);
                }
                if alpha >= beta {
                    break;
                }
            }
        }
        entry.bound = match best {
            _ if best >= beta => Bound::AtLeast,
            _ if best <= floor => Bound::AtMost,
            _ => Bound::Exact,
        };
        (entry.score, entry.depth) = (score::shifted(best, ply) as i16, depth.max(0) as u8);
        self.memory.table.put(entry);
        Some(best)
    }

    #[inline]
    fn take_most_promising(&mut self, start: usize, end: usize) -> usize {
        let index = start + crate::softmax::best_index(self.promise[start..end].iter().copied());
        self.promise[index] = f32::NEG_INFINITY;
        index
    }

    #[inline]
    fn child(&mut self, played: Move, depth: i32, alpha: i32, beta: i32) -> Option<i32> {
        let plies = self.game.moves().len();
        self.game.play(played);
        let score = self.node(depth, -beta, -alpha);
        self.game.truncate(plies);
        score.map(|score| -score)
    }

    /// The network's score. It also rates the moves in `rated`; if there are none, a stored score will do.
    #[inline]
    fn estimate(&mut self, entry: &mut Entry, rated: std::ops::Range<usize>) -> i32 {
        if let Some(known) = entry.estimate.filter(|_| rated.is_empty()) {
            return i32::from(known.get() >> 1);
        }
        let logits = self.promise.get_mut(rated.clone()).unwrap_or_default();
        let request = Request { position: self.game.position(), moves: &self.moves[rated], logits };
        let score = score::of_value(self.evaluator.evaluate(request).sanitised().value);
        logits.iter_mut().for_each(|logit| *logit = if logit.is_finite() { *logit } else { 0.0 });
        self.evaluations += 1;
        if entry.estimate.is_none() {
            entry.estimate = NonZeroI16::new((score as i16) << 1 | 1);
            self.memory.table.put(*entry);
        }
        score
    }

    /// Whether the position has occurred before. What can be repeated once can be repeated until it is a draw.
    #[inline]
    fn repeats(&self) -> bool {
        self.game.rules().spec().draws.repetition > 0 && self.game.occurrences() > 1
    }
}

fn history_slot(played: Move) -> usize {
    played.from().slot() * Square::SLOTS + played.to().slot()
}

/// Plies taken off a late move's first search.
fn reduction(depth: i32, tried: usize, is_principal: bool) -> i32 {
    let late = tried as i32 - 2 * i32::from(is_principal);
    match (depth, late) {
        (..2, _) | (_, ..1) => 0,
        (..4, _) | (_, ..4) => 1,
        _ => 2,
    }
}
