//! Alpha-beta as the player: iterative deepening.

use damzero_env::{Game, Position};

use super::helpers::{Helper, beside};
use super::task::Task;
use crate::alphabeta::score::{self, DECIDED, WIN};
use crate::alphabeta::{Findings, HashTable, MAX_DEPTH, Memory, Search};
use crate::evaluator::forecast;
use crate::{Analysis, Effort, Evaluation, Line};

/// A thread takes longer to start than a search of fewer nodes.
const NODES_FOR_HELP: u64 = 500;
/// Where captures are optional, a line could go round in circles with one open.
const LONGEST_LINE: usize = MAX_DEPTH as usize;

/// What lasts from one search of a game to the next.
pub(super) struct Deepening {
    table: HashTable,
    memory: Memory,
}

impl Deepening {
    pub(super) fn new(memory: usize) -> Self {
        Self { table: HashTable::new(memory), memory: Memory::default() }
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.memory.clear();
    }

    pub(super) fn run(&mut self, Task { game, evaluator, helpers, endgames, limits, watch }: Task<'_>) -> Analysis {
        let Self { table, memory } = self;
        let budget = [limits.simulations, limits.evaluations].into_iter().flatten().min().unwrap_or(u64::MAX);
        let findings = &mut Findings::default();
        let path = &mut game.clone();
        let mut helped = 0;
        let root_draw = forecast(evaluator, game.position()).draw;
        table.new_search();
        memory.prepare();
        for depth in 1..=limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
            // The table can grow only here, while no other thread has it.
            table.fit(findings.nodes * (1 + helpers.len() as u64));
            let table = &*table;
            let lead = *findings;
            let helpers = if lead.nodes < NODES_FOR_HELP { &mut [] } else { &mut helpers[..] };
            let watch = &mut |findings: &Findings| watch(&|| report(findings, helped, game, table, |_| root_draw));
            // Each helper searches the whole position, every other one a ply deeper. They meet in the table.
            let help = |helper: &mut Helper, number: u32, goes_on: &dyn Fn() -> bool| {
                let memory = &mut helper.memory;
                let evaluator = &mut *helper.evaluator;
                let game = &mut game.clone();
                let findings = &mut Findings { nodes: 0, evaluations: 0, ..lead };
                let watch = &mut |_: &_| goes_on();
                memory.prepare();
                let mut search = Search { table, memory, game, evaluator, endgames, findings, budget: u64::MAX, watch };
                (lead.depth + 1 + number % 2..=MAX_DEPTH).all(|depth| search.deepen(depth));
                findings.evaluations
            };
            let mut search = Search { table, memory, game: path, evaluator, endgames, findings, budget, watch };
            let (is_finished, evaluations) = beside(helpers, help, || search.deepen(depth));
            helped += evaluations;
            let lead = findings.score.abs();
            if !is_finished || lead > DECIDED && WIN - lead <= depth as i32 {
                break;
            }
        }
        report(findings, helped, game, table, |position| forecast(evaluator, position).draw)
    }
}

/// The best move, with the line that the table expects after it. The search carries no chance of a draw, so that is
/// asked of the position at the line's end.
fn report(
    findings: &Findings,
    helped: u64,
    game: &Game,
    table: &HashTable,
    draw_chance: impl FnOnce(&Position) -> f32,
) -> Analysis {
    let line = findings.best.map(|(best, score)| {
        let mut moves = vec![best];
        let mut position = game.position().after(best);
        while (moves.len() <= findings.depth as usize || game.rules().can_capture(&position))
            && moves.len() < LONGEST_LINE
            && let Some(next) = table.best_move(game.rules(), &position)
        {
            moves.push(next);
            position = position.after(next);
        }
        let forecast = Some(Evaluation { value: score::value(score), draw: draw_chance(&position) });
        Line { moves, forecast, proof: score::proof(score), visits: 0 }
    });
    let effort = Effort { simulations: 0, evaluations: findings.evaluations + helped };
    Analysis { depth: findings.depth, ..Analysis::of_lines(line.into_iter().collect(), effort) }
}
