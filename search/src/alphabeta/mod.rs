//! Iterative deepening over an evaluator's value, with its policy to order and reduce moves.

mod node;
mod score;
mod table;

use damzero_env::{Game, Move, Square};

use self::node::Search;
use self::score::{DECIDED, WIN};
use self::table::Table;
use crate::engine::Watch;
use crate::{Analysis, Effort, Evaluation, Evaluator, Limits, Line, Request};

const MAX_DEPTH: u32 = 99;
const FIRST_WINDOW: i32 = 30;

/// What lasts from one search of a game to the next.
pub(crate) struct AlphaBeta {
    table: Table,
    /// For each start and end square, a running average of how often the move was the best.
    history: Vec<f32>,
}

impl AlphaBeta {
    pub(crate) fn new(memory: usize) -> Self {
        Self { table: Table::new(memory), history: vec![0.0; Square::SLOTS * Square::SLOTS] }
    }

    pub(crate) fn clear(&mut self) {
        self.table.clear();
        self.history.fill(0.0);
    }

    pub(crate) fn run(
        &mut self,
        game: &Game,
        limits: Limits,
        evaluator: &mut impl Evaluator,
        watch: &mut Watch<'_>,
    ) -> Analysis {
        if !game.rules().can_move(game.position()) {
            return Analysis::default();
        }
        self.table.new_search();
        let budget = [limits.simulations, limits.evaluations].into_iter().flatten().min().unwrap_or(u64::MAX);
        let mut search = Search::new(self, game, evaluator, budget, watch);
        let mut score = 0;
        for depth in 1..=limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
            search.memory.table.fit(search.nodes * 2);
            let mut window = if depth < 4 || i32::abs(score) > DECIDED { 2 * WIN } else { FIRST_WINDOW };
            loop {
                let (alpha, beta) = ((score - window).max(-WIN - 1), (score + window).min(WIN + 1));
                let Some(found) = search.node(depth as i32, alpha, beta) else { return search.report() };
                score = found;
                if alpha < score && score < beta {
                    break;
                }
                window *= 3;
            }
            search.depth = depth;
            if score.abs() > DECIDED && WIN - score.abs() <= depth as i32 {
                break;
            }
        }
        search.report()
    }
}

impl<E: Evaluator> Search<'_, '_, E> {
    /// Records a new best move at the root, with the line that the table expects after it.
    fn note_best(&mut self, best: Move, score: i32) {
        let (rules, mut position) = (self.game.rules(), self.game.position().after(best));
        let mut moves = vec![best];
        while moves.len() <= self.depth as usize {
            let index = usize::from(self.memory.table.get(position.key()).best).checked_sub(1);
            let Some(next) = index.and_then(|index| rules.legal_moves(&position).get(index).copied()) else { break };
            moves.push(next);
            position = position.after(next);
        }
        // The search carries no draw chance, so take the one at the end of the line.
        let draw =
            self.evaluator.evaluate(Request { position: &position, moves: &[], logits: &mut [] }).sanitised().draw;
        self.evaluations += 1;
        let forecast = Some(Evaluation { value: score::value(score), draw });
        self.best = Some(Line { moves, forecast, proof: score::proof(score), visits: 0 });
    }

    fn report(&self) -> Analysis {
        report(self.best.as_ref(), self.depth, self.evaluations)
    }
}

fn report(best: Option<&Line>, depth: u32, evaluations: u64) -> Analysis {
    Analysis {
        lines: best.cloned().into_iter().collect(),
        chosen: best.map(|line| line.moves[0]),
        depth,
        effort: Effort { simulations: 0, evaluations },
    }
}
