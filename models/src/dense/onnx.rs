//! A network that sees the board as an image, behind the same inputs and outputs as the sparse one.

use super::design::{Design, INPUT_PLANES};
use super::image::Image;
use crate::Array;
use crate::family::Model;
use crate::onnx::{Builder, interface};

pub(super) fn graph(design: &dyn Design, model: Model<'_>) -> Builder {
    let board = model.board;
    let image = Image::new(board);
    let rows = 4 * board.square_count();
    let mut graph = Builder::default();
    let pieces = interface::pieces(&mut graph, board);

    // Places without a piece read a zero that is appended to the pieces.
    let empty = Array { shape: vec![INPUT_PLANES, image.size, image.size], values: image.empty() };
    let mut sources = vec![rows; empty.values.len()];
    (0..rows).for_each(|row| sources[image.input_place(row)] = row);
    let padded = graph.pad(&pieces, 1);
    let placed = graph.pick(&padded, &empty.shape, |place| sources[place]);
    let empty = graph.weights("empty_board", &empty);
    let images = graph.op("Add", &[&placed, &empty]);

    let heads = design.export(model, &mut graph, &images);
    interface::value(&mut graph, &heads.value);
    let planes = graph.reshape(&heads.moves, &[image.move_places()]);
    interface::policy(&mut graph, board, &pieces, &planes, |row| image.move_place(row));
    graph
}
