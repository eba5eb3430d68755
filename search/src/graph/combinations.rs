//! Combinations: lines in which the opponent has nothing but compulsory captures.
//!
//! Each sacrifice looks like a loss, so PUCT gives the next one a tiny share of a tiny share. A well-visited node
//! therefore tries all such lines depth-first, with work in proportion to its visits, and sends PUCT down any that gains.
//! The point of a line may be a quiet move that the network does not see, so the ends of the lines get visits too.

use damzero_env::{Move, Position};

use super::score::Tally;
use super::search::Search;
use super::store::Node;

/// A node looks for combinations at this many visits, and again whenever they have doubled.
const FEWEST_VISITS: u32 = 2048;
/// A look enters one position for so many of the node's visits. Most need far fewer.
const VISITS_PER_POSITION: u32 = 2;
/// The ends of the lines share one visit for so many of the node's, if each then gets the fewest that are of use.
const VISITS_PER_END_VISIT: u32 = 64;
const FEWEST_END_VISITS: u32 = 16;
/// What a combination must add to the node's value.
const GAIN: f32 = 0.25;

/// One look for combinations. The attacker is the side to move at its start.
struct Hunt {
    ply: usize,
    /// The value that the attacker wants.
    goal: f32,
    /// With a smaller lead in material, the attacker is not worth an evaluation.
    least_lead: i32,
    positions_left: u32,
    sacrifices_left: u32,
    /// Whether a line needed more sacrifices.
    was_cut: bool,
    /// The quiet positions with enough material that this pass has met, and the visits that each gets.
    ends: u32,
    end_visits: u32,
}

/// A king counts as three men.
fn lead(position: &Position) -> i32 {
    let [men, kings, enemy_men, enemy_kings] = position.planes().map(|pieces| pieces.len() as i32);
    men + 3 * kings - enemy_men - 3 * enemy_kings
}

impl<'a> Search<'a> {
    /// Looks for combinations if the node's visits have passed a power of two since `before`, and then updates `tally`.
    #[inline(always)]
    pub(super) fn look_if_due(&mut self, node: Node<'a>, start: usize, before: u32, tally: &mut Tally) {
        if tally.visits >= FEWEST_VISITS && tally.visits.leading_zeros() != before.leading_zeros() {
            self.look_for_combinations(node, start);
            *tally = node.tally();
        }
    }

    /// The node is the current position's, and its moves are listed from `start`.
    #[cold]
    #[inline(never)]
    fn look_for_combinations(&mut self, node: Node<'a>, start: usize) {
        let rules = self.game.rules();
        if !self.settings.play_out_shots || !rules.spec().must_capture || !node.tally().can_grow() {
            return;
        }
        let mut hunt = Hunt {
            ply: self.game.moves().len(),
            goal: node.tally().value(self.settings.minimax) + GAIN,
            least_lead: if rules.is_giveaway() { i32::MIN } else { lead(self.game.position()) - 1 },
            positions_left: node.tally().visits / VISITS_PER_POSITION,
            sacrifices_left: 1,
            was_cut: true,
            ends: 0,
            end_visits: 1,
        };
        while std::mem::take(&mut hunt.was_cut) && hunt.positions_left > 0 {
            hunt.sacrifices_left += 1;
            self.try_lines(&mut hunt, node, start);
        }
        hunt.end_visits = (node.tally().visits / VISITS_PER_END_VISIT).checked_div(hunt.ends).unwrap_or(0);
        if hunt.end_visits >= FEWEST_END_VISITS {
            self.try_lines(&mut hunt, node, start);
        }
    }

    fn try_lines(&mut self, hunt: &mut Hunt, node: Node<'a>, start: usize) {
        hunt.ends = 0;
        for edge in node.edges().filter(|edge| !edge.tally().minimax.is_proven()) {
            if self.forces(hunt, self.scratch.moves[start + edge.place()]) {
                self.favour(node, start, edge.place(), hunt.goal);
            }
        }
    }

    /// Whether the attacker reaches its goal by `played`, which must be a capture or leave one.
    fn forces(&mut self, hunt: &mut Hunt, played: Move) -> bool {
        if played.is_capture() {
            return self.is_reached_after(hunt, played);
        }
        if !self.game.rules().can_capture(&self.game.position().after(played)) {
            return false;
        }
        if hunt.sacrifices_left == 0 {
            hunt.was_cut = true;
            return false;
        }
        hunt.sacrifices_left -= 1;
        let is_reached = self.is_reached_after(hunt, played);
        hunt.sacrifices_left += 1;
        is_reached
    }

    fn is_reached_after(&mut self, hunt: &mut Hunt, played: Move) -> bool {
        if hunt.positions_left == 0 || self.must_stop() {
            hunt.positions_left = 0;
            return false;
        }
        hunt.positions_left -= 1;
        let (plies, start) = (self.game.moves().len(), self.scratch.moves.len());
        self.meter.entries += 1;
        self.game.play(played);
        let is_attacker = (plies + 1 - hunt.ply).is_multiple_of(2);
        let is_reached = match self.ending() {
            Some(result) => hunt.is_met_by(result, is_attacker),
            None if is_attacker => self.attack(hunt, start),
            None => self.defend(hunt, start),
        };
        self.game.truncate(plies);
        self.scratch.moves.truncate(start);
        is_reached
    }

    fn attack(&mut self, hunt: &mut Hunt, start: usize) -> bool {
        self.game.rules().append_moves(self.game.position(), &mut self.scratch.moves);
        let count = self.scratch.moves.len() - start;
        if !self.scratch.moves[start].is_capture() && self.is_enough(hunt, true) {
            return true;
        }
        let Some(place) = (0..count).find(|&place| self.forces(hunt, self.scratch.moves[start + place])) else {
            return false;
        };
        if count > 1
            && let Some(node) = self.find(start).or_else(|| self.expand(start))
        {
            self.favour(node, start, place, hunt.goal);
        }
        true
    }

    fn defend(&mut self, hunt: &mut Hunt, start: usize) -> bool {
        self.game.rules().append_captures(self.game.position(), &mut self.scratch.moves);
        let mut captures = start..self.scratch.moves.len();
        if captures.is_empty() {
            return self.is_enough(hunt, false);
        }
        captures.all(|index| self.is_reached_after(hunt, self.scratch.moves[index]))
    }

    /// Whether the attacker can stop in this quiet position.
    fn is_enough(&mut self, hunt: &mut Hunt, is_attacker: bool) -> bool {
        let sign = if is_attacker { 1 } else { -1 };
        if sign * lead(self.game.position()) < hunt.least_lead {
            return false;
        }
        hunt.ends += 1;
        let listed = self.scratch.moves.len();
        let found = self.visit(hunt.end_visits, hunt.end_visits, sign as f32 * hunt.goal);
        self.scratch.moves.truncate(listed);
        !self.meter.is_stopped && hunt.is_met_by(found, is_attacker)
    }

    /// Gives a move the highest prior and a visit. The moves before it get their first visits, which must come in order.
    fn favour(&mut self, node: Node<'a>, start: usize, place: usize, expected: f32) {
        let mut tally = node.tally();
        for edge in node.edges() {
            let is_wanted = edge.place() == place;
            if (is_wanted || edge.tally().visits == 0) && tally.can_grow() && !self.must_stop() {
                self.follow(node, edge, start, &mut tally, 1, expected);
            }
            if is_wanted {
                return edge.favour();
            }
        }
    }
}

impl Hunt {
    /// `result` is for the side to move.
    fn is_met_by(&self, result: Tally, is_attacker: bool) -> bool {
        if is_attacker { result } else { result.for_parent() }.minimax.value() >= self.goal
    }
}
