//! Taking back the moves that keep the material: steps that do not crown.

use super::index::{Indexer, Material, holds_men};
use crate::direction::{forward, reverse};
use crate::{Rules, Side, Square, SquareSet};

/// The diagonals of a board, nearest square first.
pub(super) struct Retractions {
    /// By slot: the two towards White's back row, then the two towards Black's.
    rays: Vec<[Vec<Square>; 4]>,
    king_reach: usize,
}

impl Retractions {
    pub(super) fn new(rules: &Rules) -> Self {
        let board = rules.board();
        let mut rays = vec![<[Vec<Square>; 4]>::default(); Square::SLOTS];
        let [right, left] = forward(true);
        let directions = [reverse(right), reverse(left), right, left];
        for square in board.squares() {
            rays[square.slot()] = directions.map(|direction| board.ray(square, direction).collect());
        }
        Self { rays, king_reach: if rules.spec().flying_kings { board.size() } else { 1 } }
    }

    /// Calls `visit` with the ranks, in the swapped material, of each position that is one step before this one. That
    /// includes those in which a compulsory capture forbids the step.
    #[inline]
    pub(super) fn each(&self, indexer: &Indexer, material: Material, ranks: [u32; 4], mut visit: impl FnMut([u32; 4])) {
        let Some(position) = indexer.position(Side::Black, material, ranks) else { return };
        let occupied = position.occupied();
        for plane in [2, 3] {
            let pieces = position.planes()[plane];
            let (directions, reach) = if holds_men(plane) { (2, 1) } else { (4, self.king_reach) };
            let mut earlier = [ranks[2], ranks[3], ranks[0], ranks[1]];
            for to in pieces {
                let others = pieces - SquareSet::from(to);
                for ray in &self.rays[to.slot()][..directions] {
                    for &from in ray.iter().take(reach).take_while(|&&from| !occupied.contains(from)) {
                        earlier[plane - 2] = indexer.rank(Side::White, others | from.into(), material.0[plane]);
                        visit(earlier);
                    }
                }
            }
        }
    }
}
