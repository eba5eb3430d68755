//! The ResNet in ONNX.

use super::{Builder, Value, interface};
use crate::Array;
use crate::features::image::{self, INPUT_PLANES};
use crate::features::{MOVE_PLANES, plane_and_square};
use crate::weights::Checked;

pub(super) fn graph(model: Checked<'_>) -> Builder {
    let board = model.board;
    let size = board.size();
    let rows = 4 * board.square_count();
    let mut graph = Builder::default();
    let pieces = interface::pieces(&mut graph, board);

    // Places without a piece read a zero that is appended to the pieces.
    let empty = Array { shape: vec![INPUT_PLANES, size, size], values: image::empty(board) };
    let mut sources = vec![rows; empty.values.len()];
    (0..rows).for_each(|row| sources[image::input_place(board, row)] = row);
    let padded = graph.pad(&pieces, 1);
    let placed = graph.pick(&padded, &empty.shape, |place| sources[place]);
    let empty = graph.weights("empty_board", &empty);
    let images = graph.op("Add", &[&placed, &empty]);

    let (moves, value) = tower(model, &mut graph, &images);
    interface::value(&mut graph, &value);
    let planes = graph.reshape(&moves, &[MOVE_PLANES * size * size]);
    interface::policy(&mut graph, model, &pieces, &planes, |row| image::place(board, plane_and_square(board, row)));
    graph
}

/// The planes of the moves, and the logits of the value.
fn tower(model: Checked<'_>, graph: &mut Builder, images: &Value) -> (Value, Value) {
    let arrays = |graph: &mut Builder, layer: &str| {
        [format!("{layer}.weight"), format!("{layer}.bias")].map(|name| graph.weights(&name, &model.weights[&name]))
    };
    let convolve = |graph: &mut Builder, layer: &str, input: &Value| {
        let [weight, bias] = arrays(graph, layer);
        graph.convolve([input, &weight, &bias], model.weights[&format!("{layer}.weight")].shape[3] / 2)
    };
    let stem = convolve(graph, "stem", images);
    let mut trunk = graph.op("Relu", &[&stem]);
    for block in 0..model.architecture.blocks {
        let inner = convolve(graph, &format!("block.{block}.first"), &trunk);
        let inner = graph.op("Relu", &[&inner]);
        let change = convolve(graph, &format!("block.{block}.second"), &inner);
        let sum = graph.op("Add", &[&change, &trunk]);
        trunk = graph.op("Relu", &[&sum]);
    }
    let planes = convolve(graph, "value.planes", &trunk);
    let mut value = graph.op("Flatten", &[&planes]);
    for layer in 0..=model.architecture.hidden.len() {
        let [weight, bias] = arrays(graph, &format!("value.{layer}"));
        let inputs = graph.op("Relu", &[&value]);
        value = graph.op("Gemm", &[&inputs, &weight, &bias]);
    }
    (convolve(graph, "policy", &trunk), value)
}
