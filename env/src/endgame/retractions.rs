//! Taking back the moves that keep the material: steps that do not crown.

use super::index::{Indexer, Material, holds_men};
use crate::direction::{forward, reverse};
use crate::king_run::KingRun;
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
        let states = indexer.run_states(material, 3);
        let run = position.king_runs()[Side::White as usize];
        for plane in [2, 3] {
            // Where a side's runs count, its last move was by the king that has one, or else by a man.
            let pieces = position.planes()[plane];
            let movers = match run {
                Some(run) => pieces & run.square.into(),
                None if states > 1 && !holds_men(plane) => continue,
                None => pieces,
            };
            let (directions, reach) = if holds_men(plane) { (2, 1) } else { (4, self.king_reach) };
            let mut earlier = [ranks[2], ranks[3], ranks[0], ranks[1]];
            for to in movers {
                let others = pieces - SquareSet::from(to);
                for ray in &self.rays[to.slot()][..directions] {
                    for &from in ray.iter().take(reach).take_while(|&&from| !occupied.contains(from)) {
                        let moved = others | from.into();
                        let rank = indexer.rank(Side::White, moved, material.0[plane]);
                        if let Some(run) = run {
                            for before in runs_before(indexer, run, from, others) {
                                earlier[1] = rank * states + indexer.run_digit(Side::White, moved, before);
                                visit(earlier);
                            }
                        } else {
                            earlier[plane - 2] = rank;
                            // A man's step ends any run.
                            (0..states)
                                .for_each(|digit| visit([earlier[0], earlier[1] + digit, earlier[2], earlier[3]]));
                        }
                    }
                }
            }
        }
    }
}

/// The runs that a side can have had before a king stepped from `from` and so got `run`. `others` are its other kings.
fn runs_before(
    indexer: &Indexer,
    run: KingRun,
    from: Square,
    others: SquareSet,
) -> impl Iterator<Item = Option<KingRun>> {
    let own = (run.steps > 1).then_some(KingRun { square: from, steps: run.steps - 1 });
    let ended = indexer.runs(if own.is_none() { others } else { SquareSet::default() });
    std::iter::once(own).chain(ended.map(Some))
}
