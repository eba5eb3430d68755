//! The squares that a capture lands on. A move does not store them; only notation and user interfaces ask.

use std::collections::HashSet;

use crate::direction::{DIAGONALS, Direction, STRAIGHTS, is_forward};
use crate::{Crowning, Move, Position, Priority, Rules, Side, Square, SquareSet};

/// Set-up positions can have millions of routes for one move, and no reader needs more than a few.
const MAX_ROUTES: usize = 512;

/// The landing squares that a route must have before its end.
#[derive(Clone, Copy)]
pub(crate) enum Stops<'a> {
    /// These and no others.
    Exactly(&'a [Square]),
    /// These in order, with any others among them.
    Including(&'a [Square]),
}

impl Rules {
    /// The ways to play a legal move, each as its landing squares: the last is the move's end, and a step has only
    /// that. A flying king that goes straight on may land anywhere between two victims; the first route has it land
    /// just behind each. At most 512 routes are listed.
    pub fn routes(&self, position: &Position, played: Move) -> Vec<Vec<Square>> {
        if !played.is_capture() {
            return vec![vec![played.to()]];
        }
        self.capture_routes(position, played, Stops::Including(&[]), MAX_ROUTES)
    }

    /// The first `limit` routes that make these stops.
    pub(crate) fn capture_routes(
        &self,
        position: &Position,
        played: Move,
        stops: Stops,
        limit: usize,
    ) -> Vec<Vec<Square>> {
        let search = |order: &[bool], stops: Stops, limit: usize| {
            let (landings, dead_ends, found) = Default::default();
            let mut walk = Walk { rules: self, position, played, order, limit, landings, dead_ends, found };
            walk.go_on(played.from(), position.kings().contains(played.from()), played.victims(), stops);
            walk.found
        };
        // The move is legal, so the routes that meet kings earliest among its own are the legal ones.
        let mut order = Vec::new();
        if self.spec().capture_priority.contains(&Priority::KingsEarliest) {
            let victims = played.victims().len();
            let kings = (played.victims() & position.kings()).len();
            while order.len() < victims && order.iter().filter(|&&is_king| is_king).count() < kings {
                let is_possible = !search(&[&order[..], &[true]].concat(), Stops::Including(&[]), 1).is_empty();
                order.push(is_possible);
            }
        }
        search(&order, stops, limit)
    }
}

struct Walk<'a> {
    rules: &'a Rules,
    position: &'a Position,
    played: Move,
    /// For each of the first victims, whether it has to be a king.
    order: &'a [bool],
    limit: usize,
    landings: Vec<Square>,
    /// Many routes reach the same square with the same victims left, so a failure is remembered.
    dead_ends: HashSet<(Square, bool, SquareSet, usize)>,
    found: Vec<Vec<Square>>,
}

impl Walk<'_> {
    /// Finds the ways to take the victims that are `left`.
    fn go_on(&mut self, at: Square, is_king: bool, left: SquareSet, stops: Stops) {
        let (Stops::Exactly(wanted) | Stops::Including(wanted)) = stops;
        let state = (at, is_king, left, wanted.len());
        let found_before = self.found.len();
        if self.found.len() == self.limit || wanted.len() >= left.len() || self.dead_ends.contains(&state) {
            return;
        }
        for (victim, run) in self.jumps(at, is_king, left) {
            if self.order.get(self.landings.len()).is_some_and(|&king| king != self.position.kings().contains(victim)) {
                continue;
            }
            let left = left - victim.into();
            if left.is_empty() {
                self.finish(victim, run, is_king);
                continue;
            }
            for landing in run {
                let stops = match stops {
                    Stops::Exactly([next, rest @ ..]) if *next == landing => Stops::Exactly(rest),
                    Stops::Exactly(_) => continue,
                    Stops::Including([next, rest @ ..]) if *next == landing => Stops::Including(rest),
                    Stops::Including(_) => stops,
                };
                self.landings.push(landing);
                self.go_on(landing, self.is_king_on(landing, is_king), left, stops);
                self.landings.pop();
            }
        }
        if self.found.len() == found_before {
            self.dead_ends.insert(state);
        }
    }

    /// A route may end only if no landing square of its last jump lets the piece go on.
    fn finish(&mut self, victim: Square, run: Vec<Square>, is_king: bool) {
        let others = self.position.enemy() - self.played.victims();
        let goes_on = |&landing: &Square| !self.jumps(landing, self.is_king_on(landing, is_king), others).is_empty();
        let halts = self.rules.spec().halt_behind_king && self.position.kings().contains(victim);
        let ends = if halts { &run[..1] } else { &run };
        if self.found.len() < self.limit && ends.contains(&self.played.to()) && !run.iter().any(goes_on) {
            self.found.push([&self.landings[..], &[self.played.to()]].concat());
        }
    }

    fn is_king_on(&self, landing: Square, was_king: bool) -> bool {
        was_king || self.is_far_row(landing) && self.rules.spec().crowning_in_capture == Crowning::ContinueAsKing
    }

    fn is_far_row(&self, square: Square) -> bool {
        self.rules.far_rows[self.position.turn() as usize].contains(square)
    }

    /// Each piece among `prey` that can be jumped, and the landing squares behind it, nearest first.
    fn jumps(&self, at: Square, is_king: bool, prey: SquareSet) -> Vec<(Square, Vec<Square>)> {
        let spec = self.rules.spec();
        let board = self.rules.board();
        let position = self.position;
        if !is_king && self.is_far_row(at) && spec.crowning_in_capture == Crowning::Stop {
            return Vec::new();
        }
        let prey = if is_king || spec.men_capture_kings { prey } else { prey - position.kings() };
        let reach = if is_king && spec.flying_kings { board.size() } else { 1 };
        let blockers = position.occupied() - self.played.from().into();
        let jump = |direction: Direction| {
            if !is_king && !spec.men_capture_backward && !is_forward(direction, position.turn() == Side::White) {
                return None;
            }
            let mut ray = board.ray(at, direction);
            let victim = ray
                .by_ref()
                .take(reach)
                .find(|&square| blockers.contains(square))
                .filter(|&square| prey.contains(square))?;
            let run: Vec<Square> = ray.take(reach).take_while(|&square| !blockers.contains(square)).collect();
            (!run.is_empty()).then_some((victim, run))
        };
        let straights = STRAIGHTS.into_iter().filter(|_| spec.straight_captures);
        DIAGONALS.into_iter().chain(straights).filter_map(jump).collect()
    }
}
