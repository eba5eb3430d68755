//! The squares that a capture lands on. A move does not store them; only notation and user interfaces ask.

use crate::{Crowning, Move, Position, Priority, Rules, Side, Square, SquareSet};

/// Set-up positions can have millions of routes for one move, and no reader needs more than a few.
const MAX_ROUTES: usize = 512;

impl Rules {
    /// The ways to play a legal move, each as its landing squares: the last is the move's end, and a step has only
    /// that. A flying king that goes straight on may land anywhere between two victims; the first route has it land
    /// just behind each. At most 512 routes are listed.
    pub fn routes(&self, position: &Position, played: Move) -> Vec<Vec<Square>> {
        if !played.is_capture() {
            return vec![vec![played.to()]];
        }
        let mut walk =
            Walk { rules: self, position, played, landings: Vec::new(), kings: Vec::new(), found: Vec::new() };
        walk.jump_from(played.from(), played.victims(), position.kings().contains(played.from()));
        if self.spec().capture_priority.contains(&Priority::KingsEarliest) {
            let best = walk.found.iter().map(|route| route.1.clone()).max().unwrap_or_default();
            walk.found.retain(|route| route.1 == best);
        }
        walk.found.into_iter().map(|route| route.0).collect()
    }
}

struct Walk<'a> {
    rules: &'a Rules,
    position: &'a Position,
    played: Move,
    landings: Vec<Square>,
    /// For each victim so far, whether it is a king.
    kings: Vec<bool>,
    found: Vec<(Vec<Square>, Vec<bool>)>,
}

impl Walk<'_> {
    fn jump_from(&mut self, at: Square, left: SquareSet, is_king: bool) {
        if self.found.len() == MAX_ROUTES {
            return;
        }
        if left.is_empty() {
            if at == self.played.to() {
                self.found.push((self.landings.clone(), self.kings.clone()));
            }
            return;
        }
        let (spec, board, side) = (self.rules.spec(), self.rules.board(), self.position.turn());
        let on_far_row = self.rules.far_rows[side as usize].contains(at);
        if !is_king && on_far_row && spec.crowning_in_capture == Crowning::Stop {
            return;
        }
        let is_king = is_king || on_far_row && spec.crowning_in_capture == Crowning::ContinueAsKing;
        let reach = if is_king && spec.flying_kings { board.size() } else { 1 };
        let blockers = self.position.occupied() - self.played.from().into();
        let (file, rank) = board.coordinates(at);
        for (across, up) in [(-1, 1), (1, 1), (-1, -1), (1, -1)] {
            if !is_king && !spec.men_capture_backward && (up == 1) != (side == Side::White) {
                continue;
            }
            let mut ray = (1..).map_while(|distance: isize| {
                board.at(file.checked_add_signed(across * distance)?, rank.checked_add_signed(up * distance)?)
            });
            let victim = ray.by_ref().take(reach).find(|&square| blockers.contains(square));
            let Some(victim) = victim.filter(|&square| left.contains(square)) else { continue };
            self.kings.push(self.position.kings().contains(victim));
            for landing in ray.take(reach).take_while(|&square| !blockers.contains(square)) {
                self.landings.push(landing);
                self.jump_from(landing, left - victim.into(), is_king);
                self.landings.pop();
            }
            self.kings.pop();
        }
    }
}
