//! The inputs and outputs that every exported network has.

use damzero_env::Board;

use super::graph::{Builder, Value};
use crate::features::Features;
use crate::weights::Checked;

/// The input, with its four planes in one row.
pub(crate) fn pieces(graph: &mut Builder, board: Board) -> Value {
    let meaning = "0 or 1: the mover's men, the mover's kings, the opponent's men, the opponent's kings";
    let planes = graph.input("planes", &[4, board.square_count()], meaning);
    graph.reshape(&planes, &[4 * board.square_count()])
}

pub(crate) fn value(graph: &mut Builder, logits: &Value) {
    let chances = graph.op("Softmax", &[logits]);
    graph.output("wdl", &[3], "the mover's chances of a win, a draw and a loss", &chances);
}

/// Adds up the move rows of each pair of squares, so that users need not know their layout. `place` says where a row
/// is in `scores`.
pub(crate) fn policy(
    graph: &mut Builder,
    model: Checked<'_>,
    pieces: &Value,
    scores: &Value,
    place: impl Fn(usize) -> usize,
) {
    let (features, n) = (Features::of(model.board, model.architecture), model.board.square_count());
    let mut sum_of_rows = |rows: &dyn Fn(usize, usize) -> [usize; 2]| {
        let [first, second] = [0, 1].map(|row| graph.pick(scores, &[n, n], |at| place(rows(at / n, at % n)[row])));
        graph.op("Add", &[&first, &second])
    };
    let by_king = sum_of_rows(&|from, to| features.king_step_rows(from, to));
    let capture = sum_of_rows(&|from, to| features.capture_rows(from, to));
    let by_man = graph.pick(scores, &[n, n], |at| place(features.man_step_row(at / n, at % n)));
    let victim = graph.pick(scores, &[n], |square| place(features.victim_row(square)));

    // The piece that stands on the first square selects the kind of step.
    let [by_man, by_king] = [(0, by_man), (1, by_king)].map(|(plane, logits)| {
        let is_there = graph.pick(pieces, &[n, 1], |from| plane * n + from);
        graph.op("Mul", &[&is_there, &logits])
    });
    let step = graph.op("Add", &[&by_man, &by_king]);
    graph.output("step", &[n, n], "[from, to]: the logit of a move that captures nothing", &step);
    graph.output("capture", &[n, n], "[from, to]: the logit of a capture, before its victims are added", &capture);
    graph.output("victim", &[n], "what a captured piece on this square adds to the logit", &victim);
}
