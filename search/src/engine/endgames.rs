//! Endgame tables in a search. They ignore draws by move count, so only their draws are proofs.

use std::cmp::Reverse;

use damzero_env::endgame::{Tables, Value};
use damzero_env::{Move, Position, Rules};

use crate::{Analysis, Effort, Evaluation, Evaluator, Line, Proof, Request};

const LONGEST_LINE: usize = 16;

/// An evaluator whose forecasts the tables overrule.
pub(super) struct Informed<'a, E: ?Sized> {
    pub(super) evaluator: &'a mut E,
    pub(super) endgames: Option<&'a Tables>,
}

impl<E: Evaluator + ?Sized> Evaluator for Informed<'_, E> {
    #[inline]
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        let Some(value) = self.endgames.and_then(|tables| tables.probe(request.position)) else {
            return self.evaluator.evaluate(request);
        };
        if !request.moves.is_empty() {
            self.evaluator.rate_moves(request);
        }
        forecast(value)
    }

    #[inline]
    fn rate_moves(&mut self, request: Request<'_>) {
        self.evaluator.rate_moves(request);
    }
}

/// A quicker win is worth a little more, as it is safer from the move counts.
fn forecast(value: Value) -> Evaluation {
    let certainty = |plies: u16| 1.0 - f32::from(plies.min(500) + 1) * 1e-4;
    let value = value.plies().map_or(0.0, |plies| f32::from(value.sign()) * certainty(plies));
    Evaluation { value, draw: 1.0 - value.abs() }
}

/// Every move with its exact value, if the tables hold the position.
pub(super) fn look_up(tables: &Tables, rules: &Rules, position: &Position) -> Option<Analysis> {
    tables.probe(position)?;
    let line = |(first, value): (Move, Value)| {
        let (mut moves, mut position) = (vec![first], position.after(first));
        while value != Value::Draw
            && moves.len() < LONGEST_LINE
            && let Some(&(next, _)) = ranked_moves(tables, rules, &position).first()
        {
            moves.push(next);
            position = position.after(next);
        }
        Line { moves, forecast: Some(forecast(value)), proof: (value == Value::Draw).then_some(Proof::Draw), visits: 0 }
    };
    Some(Analysis::of_lines(ranked_moves(tables, rules, position).into_iter().map(line).collect(), Effort::default()))
}

fn ranked_moves(tables: &Tables, rules: &Rules, position: &Position) -> Vec<(Move, Value)> {
    let valued = |next: Move| Some((next, tables.probe(&position.after(next))?.one_ply_earlier()));
    let mut moves: Vec<_> = rules.legal_moves(position).into_iter().filter_map(valued).collect();
    moves.sort_by_key(|&(_, value)| Reverse(value));
    moves
}
