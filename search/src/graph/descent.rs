//! PUCT. A well-visited move gets its visits in batches, so that the way down from the root is seldom walked.

use std::hint::select_unpredictable;

use super::score::{Score, Tally};
use super::search::{MAX_PLY, Search};
use super::store::{Edge, Node};

/// A batch adds up to this share to a move's visits: the first while they are few, the second in the long run.
const EARLY_BATCH: f32 = 0.42;
const LATE_BATCH: f32 = 0.025;
/// A side that has more than it expected only has to keep it, and one that has less must try everything. So exploration
/// changes by up to this share, and by half of it at the lead that follows.
const LEAD_EFFECT: f32 = 0.78;
const HALF_LEAD: f32 = 0.12;
/// How far what is expected moves to the value of each node on the way down.
const EXPECTATION_DRIFT: f32 = 0.11;
/// Exploration grows by this for each unit by which the search has changed a node's value.
const SURPRISE_EFFECT: f32 = 2.5;
/// A node's mean moves this share of the way to its minimax value, and that moves this share back.
const MEAN_PULL: f32 = 0.32;
const MINIMAX_PULL: f32 = 0.115;

impl<'a> Search<'a> {
    /// Gives one of the node's moves a batch of at most `room` visits, updates `tally`, and returns the visits made.
    /// The moves are listed from `start`. `expected` is the root's value, for this node's side.
    #[inline]
    pub(super) fn step(&mut self, node: Node<'a>, start: usize, tally: &mut Tally, room: u32, expected: f32) -> u32 {
        let visits = tally.visits;
        let edge = self.select(node, visits, tally.value(self.settings.minimax), expected);
        let made = self.follow(node, edge, start, tally, room, expected);
        self.look_if_due(node, start, visits, tally);
        made
    }

    /// As [`step`](Self::step), for a given move.
    #[inline(always)]
    pub(super) fn follow(
        &mut self,
        node: Node<'a>,
        edge: Edge<'a>,
        start: usize,
        tally: &mut Tally,
        room: u32,
        expected: f32,
    ) -> u32 {
        let value = tally.value(self.settings.minimax);
        let before = edge.tally();
        let visits = before.visits as f32;
        let mut batch = (1 + (EARLY_BATCH * visits).min(visits.sqrt() + LATE_BATCH * visits) as u32).min(room);
        let target = before.visits + batch;
        // Other threads see the visits at once, and so turn to other moves.
        edge.set(Tally { visits: target, ..if before.visits == 0 { *tally } else { before } });
        if !before.minimax.is_proven() {
            let expected = -(expected + EXPECTATION_DRIFT * (value - expected));
            let played = self.scratch.moves[start + edge.place()];
            let mut found = self.after(played, |search| search.visit(target, batch, expected));
            let now = edge.tally();
            let mut visits = now.visits;
            if found.visits < target && !found.minimax.is_proven() {
                // The search was stopped, or the position's node was dropped and has yet to catch up with its edge.
                // A move that was a sure draw repeated a position that is now before the root, and its value is void.
                let is_void = before.draw == u16::MAX && found.visits > 0;
                found = before.towards(found, if is_void { 1.0 } else { found.visits as f32 / target as f32 });
                if self.meter.is_stopped {
                    visits = before.visits;
                    batch = 0;
                }
            }
            // Another thread may have proven the move meanwhile.
            edge.set(if now.minimax.is_proven() { now } else { Tally { visits, ..found } });
        }
        *tally = self.sum_up(node);
        node.set(*tally, self.store.search);
        batch
    }

    /// Brings the current position up to `target` visits, with at most `batch` new ones. Where other paths have been
    /// here first, that takes no work.
    pub(super) fn visit(&mut self, target: u32, batch: u32, expected: f32) -> Tally {
        let start = self.scratch.moves.len();
        let rules = self.game.rules();
        let position = self.game.position();
        if self.game.moves().len() >= self.scratch.root_ply + MAX_PLY {
            return self.first_visit(expected).settled();
        }
        if target == 1 && !rules.can_capture(position) {
            return self.store.find(self.game.key()).map_or_else(|| self.first_visit(expected), Node::tally);
        }
        rules.append_moves(position, &mut self.scratch.moves);
        if self.scratch.moves.len() == start + 1 && self.settings.play_out_captures {
            return self.after(self.scratch.moves[start], |search| search.visit(target, batch, -expected));
        }
        let node = match self.find(start) {
            Some(node) => node,
            None if target == 1 => return self.first_visit(expected),
            None => {
                let Some(node) = self.expand(start) else { return Tally::default() };
                node
            }
        };
        let mut tally = node.tally();
        let goal = target.min(tally.visits + batch);
        while tally.visits < goal && tally.can_grow() && !self.must_stop() {
            let room = goal - tally.visits;
            self.step(node, start, &mut tally, room, expected);
        }
        tally
    }

    #[inline]
    fn select(&self, node: Node<'a>, visits: u32, value: f32, expected: f32) -> Edge<'a> {
        let settings = &self.settings;
        let lead = value - expected;
        let root_of_visits = (visits as f32).sqrt();
        let reach = (settings.exploration + settings.exploration_growth * root_of_visits)
            * root_of_visits
            * (1.0 - LEAD_EFFECT * lead / (lead.abs() + HALF_LEAD))
            * (1.0 + SURPRISE_EFFECT * (value - node.estimate().value()).abs());
        let mut best = (f32::MIN, node.edges().next().expect("a node has moves"));
        for edge in node.edges() {
            let tally = edge.tally();
            if tally.visits == 0 {
                return if value - settings.unvisited_penalty + reach * edge.prior() > best.0 { edge } else { best.1 };
            }
            let urge = tally.value(settings.minimax) + reach * edge.prior() / (tally.visits + 1) as f32;
            best = select_unpredictable((urge > best.0) & !tally.minimax.is_loss(), (urge, edge), best);
        }
        best.1
    }

    /// The node's tally as its moves now stand. One winning move proves it; otherwise all its moves must be proven.
    #[inline]
    fn sum_up(&self, node: Node<'_>) -> Tally {
        let estimate = node.estimate().value();
        let mut visits = 1;
        let mut best = Score::LOWEST;
        let mut is_proven = true;
        let mut weight = 1.0;
        let mut sum = estimate;
        let mut draws = f32::from(node.tally().draw);
        for tally in node.edges().map(Edge::tally) {
            if tally.visits == 0 {
                best = best.max(Score::near(estimate - self.settings.minimax_penalty));
                is_proven = false;
                break;
            }
            let share = if tally.minimax.is_loss() { 0.0 } else { tally.visits as f32 };
            visits += tally.visits;
            best = best.max(tally.minimax);
            is_proven &= tally.minimax.is_proven();
            weight += share;
            sum += share * tally.mean.value();
            draws += share * f32::from(tally.draw);
        }
        if let Some(proof) = best.proof().filter(|_| is_proven || best.is_win()) {
            return Tally { visits, ..Tally::of_proof(proof) };
        }
        let mean = sum / weight;
        let best = best.value();
        Tally {
            visits,
            mean: Score::near(mean + MEAN_PULL * (best - mean)),
            minimax: Score::near(best + MINIMAX_PULL * (mean - best)),
            draw: (draws / weight) as u16,
        }
    }
}
