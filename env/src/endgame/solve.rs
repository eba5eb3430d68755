//! Retrograde analysis of one material, together with its swap.
//!
//! Captures and crownings are *exits*: they lead into finished tables, and one forward pass looks them all up. Results
//! then spread backward through the other moves, shortest distance first. Whatever is never reached is a draw. Each
//! result is the one exact value, so the order in which threads find them leaves no trace.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use rayon::prelude::*;

use super::index::{Material, Shape};
use super::retractions::Retractions;
use super::tables::MaterialTable;
use super::value::{Code, DRAW, NO_MOVE};
use super::{Tables, Value};
use crate::{Move, Position, Side};

/// Positions between two looks at the stop flag, and the least work worth handing to a thread.
const BATCH: usize = 2048;

/// What is known of one position.
#[derive(Clone, Copy)]
enum Cell {
    /// No step can change it: there is none, or it is decided.
    Settled(Code),
    /// An exit draws or wins as `code` says, but a step may do better.
    AtLeast(Code),
    /// Every move seen so far loses, the slowest as `code` says, and `steps` are still to be seen.
    Losing { steps: u16, code: Code },
}

impl Cell {
    #[inline]
    fn pack(self) -> u32 {
        let (tag, code) = match self {
            Self::Settled(code) => (0, code),
            Self::AtLeast(code) => (u16::MAX, code),
            Self::Losing { steps, code } => (steps, code),
        };
        u32::from(tag) << 16 | u32::from(code)
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        match ((word >> 16) as u16, word as Code) {
            (0, code) => Self::Settled(code),
            (u16::MAX, code) => Self::AtLeast(code),
            (steps, code) => Self::Losing { steps, code },
        }
    }

    /// The result if nothing more is learnt.
    #[inline]
    fn code(self) -> Code {
        match self {
            Self::Settled(code) | Self::AtLeast(code) => code,
            Self::Losing { .. } => DRAW,
        }
    }

    /// The cell once one of its steps is found to be `worth` this, unless that changes nothing.
    #[inline]
    fn learn(self, worth: Value) -> Option<Self> {
        let found = worth.code();
        match (self, worth) {
            (Self::AtLeast(code), Value::Win(_)) if code == DRAW || code > found => Some(Self::Settled(found)),
            (Self::Losing { .. }, Value::Win(_)) => Some(Self::Settled(found)),
            (Self::Losing { steps: 1, code }, _) => Some(Self::Settled(code.max(found))),
            (Self::Losing { steps, code }, _) => Some(Self::Losing { steps: steps - 1, code: code.max(found) }),
            _ => None,
        }
    }
}

/// The cells whose results have yet to spread, by code.
#[derive(Default)]
struct Agenda(Vec<Vec<u32>>);

impl Agenda {
    #[inline]
    fn add(&mut self, id: usize, cell: Cell) {
        if cell.code() != DRAW {
            self.at(usize::from(cell.code())).push(id as u32);
        }
    }

    #[inline]
    fn at(&mut self, code: usize) -> &mut Vec<u32> {
        if code >= self.0.len() {
            self.0.resize(code + 1, Vec::new());
        }
        &mut self.0[code]
    }
}

/// The tables of `material` and of its swap, or `None` if stopped. `tables` must hold all that their exits lead to.
pub(super) fn solve(tables: &Tables, material: Material, stop: &AtomicBool) -> Option<Vec<MaterialTable>> {
    let solver = Solver::new(tables, material, stop);
    let mut agenda = Agenda::default();
    solver.in_batches(solver.cells.len(), &mut agenda, |ids, found| solver.look_forward(ids, found))?;
    let mut code = NO_MOVE;
    while let Some(due) = agenda.0.get_mut(usize::from(code)).map(std::mem::take) {
        solver.in_batches(due.len(), &mut agenda, |batch, found| solver.spread(&due[batch], code, found))?;
        code += 1;
    }
    let parts = if material == material.swapped() { &solver.parts[..1] } else { &solver.parts };
    Some(parts.par_iter().map(|part| solver.finish(part)).collect())
}

/// The cells of one material.
struct Part {
    shape: Shape,
    first_id: usize,
}

struct Solver<'a> {
    tables: &'a Tables,
    stop: &'a AtomicBool,
    retractions: Retractions,
    /// A material and its swap. They are the same cells if both sides have the same pieces.
    parts: [Part; 2],
    cells: Vec<AtomicU32>,
}

impl<'a> Solver<'a> {
    fn new(tables: &'a Tables, material: Material, stop: &'a AtomicBool) -> Self {
        let [shape, swapped] = [material, material.swapped()].map(|material| Shape::new(&tables.rules, material));
        let first_id = if material == swapped.material { 0 } else { shape.len() };
        Self {
            tables,
            stop,
            retractions: Retractions::new(&tables.rules),
            parts: [Part { shape, first_id: 0 }, Part { shape: swapped, first_id }],
            cells: (0..first_id + swapped.len()).map(|_| AtomicU32::new(Cell::Settled(DRAW).pack())).collect(),
        }
    }

    /// Shares out `0..count` among the threads, and adds what they find to `agenda`.
    fn in_batches(
        &self,
        count: usize,
        agenda: &mut Agenda,
        work: impl Fn(Range<usize>, &mut Agenda) + Sync,
    ) -> Option<()> {
        let run = |mut found: Agenda, batch: usize| {
            (!self.stop.load(Relaxed)).then(|| {
                work(batch * BATCH..count.min((batch + 1) * BATCH), &mut found);
                found
            })
        };
        let found: Option<Vec<_>> = (0..count.div_ceil(BATCH)).into_par_iter().try_fold(Agenda::default, run).collect();
        for (code, ids) in found?.into_iter().flat_map(|found| found.0.into_iter().enumerate()) {
            agenda.at(code).extend(ids);
        }
        Some(())
    }

    /// The material and ranks of a cell, and the part that its steps lead to and come from.
    #[inline]
    fn place(&self, id: usize) -> (Material, [u32; 4], &Part) {
        let which = usize::from(id >= self.parts[1].first_id);
        let Part { shape, first_id } = &self.parts[which];
        (shape.material, shape.ranks(id - first_id), &self.parts[1 - which])
    }

    fn look_forward(&self, ids: Range<usize>, found: &mut Agenda) {
        let mut moves = Vec::new();
        for id in ids {
            let (material, ranks, _) = self.place(id);
            if let Some(position) = self.tables.indexer.position(Side::White, material, ranks) {
                moves.clear();
                self.tables.rules.append_moves(&position, &mut moves);
                let cell = self.first_cell(&position, &moves);
                self.cells[id].store(cell.pack(), Relaxed);
                found.add(id, cell);
            }
        }
    }

    fn first_cell(&self, position: &Position, moves: &[Move]) -> Cell {
        let mut steps = moves.len() as u16;
        let mut best_exit = None;
        for &exit in moves.iter().filter(|played| played.is_capture() || played.crowns()) {
            let value = self.tables.probe(&position.after(exit)).expect("exits lead to tables that are built earlier");
            best_exit = best_exit.max(Some(value.one_ply_earlier()));
            steps -= 1;
        }
        let code = best_exit.map_or(NO_MOVE, Value::code);
        match best_exit {
            _ if steps == 0 => Cell::Settled(code),
            None | Some(Value::Loss(_)) => Cell::Losing { steps, code },
            Some(_) => Cell::AtLeast(code),
        }
    }

    /// Tells the positions one step before each of `ids` that this step reaches `code`. One that has to capture
    /// instead is settled already, and so takes no notice.
    fn spread(&self, ids: &[u32], code: Code, found: &mut Agenda) {
        let worth = Value::from_code(code, self.tables.rules.is_giveaway()).one_ply_earlier();
        for id in ids.iter().map(|&id| id as usize) {
            // This position has since got a quicker win, which has already been propagated.
            if Cell::unpack(self.cells[id].load(Relaxed)).code() != code {
                continue;
            }
            let (material, ranks, other) = self.place(id);
            self.retractions.each(&self.tables.indexer, material, ranks, |ranks| {
                let earlier = other.first_id + other.shape.index(ranks);
                let learn = |word| Cell::unpack(word).learn(worth);
                let update = self.cells[earlier].try_update(Relaxed, Relaxed, |word| learn(word).map(Cell::pack));
                if let Some(cell) = update.ok().and_then(learn) {
                    found.add(earlier, cell);
                }
            });
        }
    }

    fn finish(&self, part: &Part) -> MaterialTable {
        let cells = &self.cells[part.first_id..][..part.shape.len()];
        MaterialTable::new(part.shape, cells.iter().map(|cell| Cell::unpack(cell.load(Relaxed)).code()))
    }
}
