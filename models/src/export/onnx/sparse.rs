//! The sparse network as dense operations on the four planes.

use std::borrow::Cow;

use super::proto::INT64;
use super::{Builder, Value, interface};
use crate::Array;
use crate::export::kernel::arrays::{GAINS, INPUTS, MOVES, OPPOSITION, PATTERNS, SURROUNDINGS, head_names, whole};
use crate::features::regions::PATTERN_WIDTH;
use crate::features::{ENDING_PIECES, Features, OPPOSITION_ROWS, move_rows};
use crate::weights::Checked;

pub(super) fn graph(model: Checked<'_>) -> Builder {
    let (mut graph, features) = (Builder::default(), Features::of(model.board, model.architecture));
    let pieces = interface::pieces(&mut graph, model.board);
    let first_layer = first_layer(&mut graph, model, &features, &pieces);
    value_heads(&mut graph, model, &features, &pieces, &first_layer);
    policy_head(&mut graph, model, &features, &pieces, &first_layer);
    graph
}

fn first_layer(graph: &mut Builder, model: Checked<'_>, features: &Features, pieces: &Value) -> Value {
    let (rows, width) = (features.bias_row(), model.architecture.width);
    let table = whole(model, INPUTS).unwrap_or_default();
    let (weights, rest) = table.values.split_at(rows * width);
    let (bias, opposition_rows) = rest.split_at(width);
    let weights = graph.weights("inputs.weight", &Array { shape: vec![rows, width], values: weights.into() });
    let bias = graph.weights("inputs.bias", &Array { shape: vec![width], values: bias.into() });
    let mut sums = graph.op("Gemm", &[pieces, &weights, &bias]);
    if model.architecture.opposition {
        let opposition = opposition(graph, model, pieces, opposition_rows);
        sums = graph.op("Add", &[&sums, &opposition]);
    }
    if features.regions > 0 {
        let patterns = patterns(graph, model, features, pieces);
        sums = graph.op("Add", &[&sums, &patterns]);
    }
    graph.op("Relu", &[&sums])
}

/// The one of `rows` that applies. A table has its place for every count of the pieces on even and on odd ranks.
fn opposition(graph: &mut Builder, model: Checked<'_>, pieces: &Value, rows: &[f32]) -> Value {
    let (n, per_rank) = (model.board.square_count(), model.board.size() / 2);
    // The counts are two digits in this base, which is even, so that the second is as odd as the whole number.
    let base = (n / 2 + 1).next_multiple_of(2);
    let term = |row: usize| if (row % n / per_rank).is_multiple_of(2) { base as f32 } else { 1.0 };
    let terms = Array { shape: vec![4 * n, 1], values: (0..4 * n).map(term).collect() };
    let choice =
        |counts: usize| (0..OPPOSITION_ROWS).map(move |row| f32::from(row == counts / base % 2 * 2 + counts % 2));
    let choices =
        Array { shape: vec![base * base, OPPOSITION_ROWS], values: (0..base * base).flat_map(choice).collect() };
    let chosen = look_up(graph, "opposition.choices", &choices, pieces, &terms, &[0.0]);
    let chosen = graph.reshape(&chosen, &[OPPOSITION_ROWS]);
    let rows = Array { shape: vec![OPPOSITION_ROWS, model.architecture.width], values: rows.into() };
    let rows = graph.weights(OPPOSITION, &rows);
    graph.op("Gemm", &[&chosen, &rows])
}

/// Each region's learned vector, laid side by side and wrapped round the first layer.
fn patterns(graph: &mut Builder, model: Checked<'_>, features: &Features, pieces: &Value) -> Value {
    let (rows, regions, width) = (features.bias_row(), features.regions, model.architecture.width);
    let terms = features.pattern_terms[..rows].iter().flat_map(|terms| &terms[..regions]);
    let terms = Array { shape: vec![rows, regions], values: terms.map(|&term| term.into()).collect() };
    let table = whole(model, PATTERNS).unwrap_or_default();
    let mut vectors = look_up(graph, PATTERNS, &table, pieces, &terms, &vec![0.0; regions]);
    if let Some(mut gains) = whole(model, GAINS).map(Cow::into_owned) {
        gains.values.iter_mut().for_each(|gain| *gain += 1.0);
        let gains = graph.weights(GAINS, &gains);
        vectors = graph.op("Mul", &[&vectors, &gains]);
    }

    let length = regions * PATTERN_WIDTH;
    let laps = length.div_ceil(width);
    let in_line = graph.reshape(&vectors, &[length]);
    let padded = graph.pad(&in_line, laps * width - length);
    let wrapped = graph.reshape(&padded, &[laps, width]);
    graph.sum(&wrapped)
}

/// Every head is computed, and a later phase overrules an earlier one.
fn value_heads(graph: &mut Builder, model: Checked<'_>, features: &Features, pieces: &Value, first_layer: &Value) {
    let heads = head_names(model.architecture);
    let mut logits = value_head(graph, model, &heads[0], first_layer);
    let at_most = |pieces: usize| ([-1.0; 4], pieces as f32 + 1.0);
    let tests = [at_most(features.few_men()), ([0.0, 1.0, 0.0, 1.0], 0.0), at_most(ENDING_PIECES)];
    for (phase, (names, (by_plane, bias))) in heads[1..].iter().zip(tests).enumerate() {
        let own = value_head(graph, model, names, first_layer);
        let rows = features.bias_row();
        let mut constant = |name: &str, shape: &[usize], values: Vec<f32>| {
            graph.weights(&format!("phase.{}.{name}", phase + 1), &Array { shape: shape.into(), values })
        };
        let counted = constant("counted", &[rows, 1], (0..rows).map(|row| by_plane[4 * row / rows]).collect());
        let bias = constant("bias", &[1], vec![bias]);
        let [no, yes] = [("no", 0.0), ("yes", 1.0)].map(|(name, value)| constant(name, &[], vec![value]));
        let margin = graph.op("Gemm", &[pieces, &counted, &bias]);
        let holds = graph.op("Clip", &[&margin, &no, &yes]);
        let gap = graph.op("Sub", &[&own, &logits]);
        let change = graph.op("Mul", &[&gap, &holds]);
        logits = graph.op("Add", &[&logits, &change]);
    }
    interface::value(graph, &logits);
}

fn value_head(graph: &mut Builder, model: Checked<'_>, names: &[[String; 2]], first_layer: &Value) -> Value {
    names.iter().enumerate().fold(first_layer.clone(), |inputs, (layer, names)| {
        let inputs = if layer == 0 { inputs } else { graph.op("Relu", &[&inputs]) };
        let [weight, bias] = names.each_ref().map(|name| graph.weights(name, &model.weights[name]));
        graph.op("Gemm", &[&inputs, &weight, &bias])
    })
}

/// Scores every row of the move table.
fn policy_head(graph: &mut Builder, model: Checked<'_>, features: &Features, pieces: &Value, first_layer: &Value) {
    let table = graph.weights(MOVES, &model.weights[MOVES]);
    let mut scores = graph.op_with("Gemm", &[first_layer, &table], &[("transB", 1)]);
    if let Some(table) = model.weights.get(SURROUNDINGS) {
        let surroundings = surroundings(graph, model, features, pieces, table);
        scores = graph.op("Add", &[&scores, &surroundings]);
    }
    interface::policy(graph, model, pieces, &scores, |row| row);
}

/// What the pieces round each man's step add to its row of the move table.
fn surroundings(graph: &mut Builder, model: Checked<'_>, features: &Features, pieces: &Value, table: &Array) -> Value {
    let squares: Vec<_> = model.board.squares().collect();
    let rows_with = |square, digit| -> Vec<f32> {
        let of_set = |set: usize| features.steps.iter().map(move |step| step.rows_with(square, digit)[set] as f32);
        (0..3).flat_map(of_set).collect()
    };
    let first_rows = rows_with(squares[0], 0);
    let mut terms = Array { shape: vec![features.bias_row(), first_rows.len()], values: Vec::new() };
    for digit in [1, 1, 2, 2] {
        for &square in &squares {
            terms.values.extend(rows_with(square, digit).iter().zip(&first_rows).map(|(row, first)| row - first));
        }
    }
    let numbers = look_up(graph, SURROUNDINGS, table, pieces, &terms, &first_rows);
    let by_set = graph.reshape(&numbers, &[3, features.steps.len()]);
    let sums = graph.sum(&by_set);
    graph.pad(&sums, move_rows(model.board) - features.steps.len())
}

/// Rows of `table`. Their numbers are the `first_rows` plus the `terms` of each piece.
fn look_up(graph: &mut Builder, name: &str, table: &Array, pieces: &Value, terms: &Array, first_rows: &[f32]) -> Value {
    let column = graph.reshape(pieces, &[terms.shape[0], 1]);
    let mut constant = |part: &str, shape: &[usize], values: &[f32]| {
        graph.weights(&format!("{name}.{part}"), &Array { shape: shape.into(), values: values.into() })
    };
    let first_rows = constant("first_rows", &[first_rows.len()], first_rows);
    let terms = constant("terms", &terms.shape, &terms.values);
    let [lowest, highest] =
        [("lowest", 0), ("highest", table.shape[0] - 1)].map(|(part, row)| constant(part, &[], &[row as f32]));
    // Not a matrix product, which a GPU may round: these sums are row numbers.
    let products = graph.op("Mul", &[&column, &terms]);
    let sums = graph.sum(&products);
    let numbers = graph.op("Add", &[&sums, &first_rows]);
    // Runtimes are warmed up on ones or noise, which are no position. They must still name rows of the table.
    // The cast comes first, since NaN passes through a clip of floats.
    let [numbers, lowest, highest] =
        [numbers, lowest, highest].map(|floats| graph.op_with("Cast", &[&floats], &[("to", INT64.into())]));
    let numbers = graph.op("Clip", &[&numbers, &lowest, &highest]);
    let table = graph.weights(name, table);
    graph.op("Gather", &[&table, &numbers])
}
