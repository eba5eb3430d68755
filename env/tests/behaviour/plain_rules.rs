//! A slow move generator on a plain grid. It shares nothing with the real one but the names of squares.

use std::collections::{BTreeMap, BTreeSet};

use damzero_env::{Crowning, Goal, Piece, Position, Priority, RuleSpec, Rules, Side};

/// File and rank.
pub type Cell = (i32, i32);
pub type Grid = BTreeMap<Cell, Piece>;
/// Start, end and victims.
pub type Identity = (Cell, Cell, BTreeSet<Cell>);

#[derive(Debug, PartialEq)]
pub struct Effect {
    pub routes: BTreeSet<Vec<Cell>>,
    pub after: Grid,
}

pub fn cell(rules: &Rules, square: damzero_env::Square) -> Cell {
    let (file, rank) = rules.board().coordinates(square);
    (file as i32, rank as i32)
}

pub fn grid(rules: &Rules, position: &Position) -> Grid {
    rules.board().squares().filter_map(|square| Some((cell(rules, square), position.piece_at(square)?))).collect()
}

/// The king that made the last moves of `side`, all of them steps, and their number. The FEN is what shows it.
pub fn king_run(rules: &Rules, position: &Position, side: Side) -> Option<(Cell, u8)> {
    let fen = rules.fen(position);
    let (steps, square) = fen.split('+').nth(if side == Side::Black { 1 } else { 2 })?.split_at(1);
    Some((cell(rules, rules.board().parse_square(square)?), steps.parse().unwrap()))
}

#[derive(Clone)]
struct Path {
    /// The start, then each landing square.
    cells: Vec<Cell>,
    victims: Vec<Cell>,
    is_king: bool,
}

struct Mover<'a> {
    spec: &'a RuleSpec,
    side: Side,
    /// Without the piece that moves.
    others: Grid,
}

impl Mover<'_> {
    fn is_free(&self, cell: Cell) -> bool {
        let on_board = 0..i32::from(self.spec.board_size);
        on_board.contains(&cell.0) && on_board.contains(&cell.1) && !self.others.contains_key(&cell)
    }

    fn is_far_row(&self, cell: Cell) -> bool {
        cell.1 == if self.side == Side::White { i32::from(self.spec.board_size) - 1 } else { 0 }
    }

    fn directions(&self, backward_too: bool) -> impl Iterator<Item = Cell> {
        let ahead = if self.side == Side::White { 1 } else { -1 };
        [(1, ahead), (-1, ahead), (1, -ahead), (-1, -ahead)].into_iter().take(if backward_too { 4 } else { 2 })
    }

    fn free_run(&self, from: Cell, step: Cell, is_king: bool) -> Vec<Cell> {
        let reach = if is_king && self.spec.flying_kings { 12 } else { 1 };
        (1..=reach).map(|n| (from.0 + n * step.0, from.1 + n * step.1)).take_while(|&cell| self.is_free(cell)).collect()
    }

    /// Every finished capture that adds at least one jump to `path`.
    fn extensions(&self, path: &Path) -> Vec<Path> {
        let at = *path.cells.last().unwrap();
        let mut finished = Vec::new();
        let straights = [(2, 0), (-2, 0), (0, 2), (0, -2)].into_iter().filter(|_| self.spec.straight_captures);
        for step in self.directions(path.is_king || self.spec.men_capture_backward).chain(straights) {
            let flies = path.is_king && self.spec.flying_kings;
            let last_free = if flies { self.free_run(at, step, true).pop().unwrap_or(at) } else { at };
            let target = (last_free.0 + step.0, last_free.1 + step.1);
            let Some(victim) = self.others.get(&target) else { continue };
            let is_immune = victim.king && !path.is_king && !self.spec.men_capture_kings;
            if victim.side == self.side || is_immune || path.victims.contains(&target) {
                continue;
            }
            let mut longer = Vec::new();
            let mut ending_here = Vec::new();
            for landing in self.free_run(target, step, path.is_king) {
                let mut next = path.clone();
                next.cells.push(landing);
                next.victims.push(target);
                let arrives = !path.is_king && self.is_far_row(landing);
                next.is_king |= arrives && self.spec.crowning_in_capture == Crowning::ContinueAsKing;
                if !(arrives && self.spec.crowning_in_capture == Crowning::Stop) {
                    longer.extend(self.extensions(&next));
                }
                ending_here.push(next);
            }
            if self.spec.halt_behind_king && victim.king {
                ending_here.truncate(1);
            }
            finished.extend(if longer.is_empty() { ending_here } else { longer });
        }
        finished
    }
}

pub fn moves(rules: &Rules, position: &Position) -> BTreeMap<Identity, Effect> {
    let spec = rules.spec();
    let side = position.turn();
    let pieces = grid(rules, position);
    if spec.goal == Goal::Breakthrough && pieces.values().any(|piece| piece.king) {
        return BTreeMap::new();
    }
    let run = king_run(rules, position, side);
    let mover = |from: Cell| {
        let mut others = pieces.clone();
        others.remove(&from);
        Mover { spec, side, others }
    };
    let mut captures = Vec::new();
    let mut steps = Vec::new();
    for (&from, piece) in pieces.iter().filter(|(_, piece)| piece.side == side) {
        let mover = mover(from);
        let start = Path { cells: vec![from], victims: Vec::new(), is_king: piece.king };
        captures.extend(mover.extensions(&start));
        if run == Some((from, spec.king_step_limit)) {
            continue;
        }
        for step in mover.directions(piece.king) {
            let run = mover.free_run(from, step, piece.king);
            steps.extend(run.into_iter().map(|to| Path { cells: vec![from, to], ..start.clone() }));
        }
    }
    for priority in &spec.capture_priority {
        let merit = |path: &Path| -> Vec<usize> {
            let kings = path.victims.iter().map(|victim| usize::from(pieces[victim].king));
            match priority {
                Priority::MostPieces => vec![path.victims.len()],
                Priority::ByKing => vec![usize::from(pieces[&path.cells[0]].king)],
                Priority::MostKings => vec![kings.sum()],
                Priority::KingsEarliest => kings.chain(std::iter::repeat(0)).take(50).collect(),
                Priority::MostValue => vec![kings.map(|king| if king == 1 { 199 } else { 100 }).sum()],
            }
        };
        let best = captures.iter().map(merit).max();
        captures.retain(|path| Some(merit(path)) == best);
    }
    if spec.must_capture && !captures.is_empty() {
        steps.clear();
    }
    let mut merged = BTreeMap::new();
    for Path { cells, victims, is_king } in captures.into_iter().chain(steps) {
        let from = cells[0];
        let to = cells[cells.len() - 1];
        let mover = mover(cells[0]);
        let mut after = mover.others.clone();
        after.retain(|cell, _| !victims.contains(cell));
        after.insert(to, Piece { side, king: is_king || mover.is_far_row(to) });
        let identity = (from, to, victims.into_iter().collect());
        let effect = merged.entry(identity).or_insert_with(|| Effect { routes: BTreeSet::new(), after: after.clone() });
        assert_eq!(effect.after, after, "two routes of one move end differently");
        effect.routes.insert(cells[1..].to_vec());
    }
    merged
}
