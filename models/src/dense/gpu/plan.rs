//! A network's layers as matrix products, and where its weights lie in them.

use damzero_env::Board;

use crate::dense::design::{Design, Heads, Layer};
use crate::{Architecture, Weights};

/// The fewest channels that a kernel takes. The images and both heads have this many, of which the last are zero.
pub(super) const NARROWEST: usize = 16;

/// The sizes of one layer's product, with channels padded to whole tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Rows for each position: the padded board's cells, or 1 in a dense layer.
    pub(super) cells: usize,
    /// The cells from one row of the board to the next.
    pub(super) stride: usize,
    pub(super) taps: usize,
    pub(super) inputs: usize,
    pub(super) outputs: usize,
}

impl Shape {
    /// A matrix of `inputs` rows for each tap, and then a row of biases.
    pub(super) fn parameters(self) -> usize {
        (self.taps * self.inputs + 1) * self.outputs
    }

    pub(super) fn backward(self) -> Self {
        Self { inputs: self.outputs, outputs: self.inputs, ..self }
    }

    /// The weights of the backward product: each tap's matrix transposed, and the taps reversed.
    pub(super) fn transpose(self, weights: &[f32]) -> Vec<f32> {
        let Self { taps, inputs, outputs, .. } = self;
        let pick = |place: usize| {
            let (tap, output, input) = (place / (outputs * inputs), place / inputs % outputs, place % inputs);
            weights[((taps - 1 - tap) * inputs + input) * outputs + output]
        };
        (0..taps * inputs * outputs).map(pick).collect()
    }
}

#[derive(Debug)]
pub(super) struct PlannedLayer {
    pub(super) layer: Layer,
    pub(super) shape: Shape,
    /// The place among the parameters of each number of the weights, and of the biases.
    places: [Vec<u32>; 2],
}

impl PlannedLayer {
    /// Its parameters. The padding is zero, and since it gets no gradient it stays so.
    pub(super) fn pack(&self, arrays: &Weights) -> Vec<f32> {
        let mut parameters = vec![0.0; self.shape.parameters()];
        for (name, places) in self.layer.arrays.iter().zip(&self.places) {
            places.iter().zip(&arrays[name].values).for_each(|(&place, &value)| parameters[place as usize] = value);
        }
        parameters
    }

    /// Overwrites its two arrays with what `parameter` gives for each place.
    pub(super) fn unpack(&self, parameter: impl Fn(usize) -> f32, arrays: &mut Weights) {
        for (name, places) in self.layer.arrays.iter().zip(&self.places) {
            let values = places.iter().map(|&place| parameter(place as usize)).collect();
            arrays.entry(name.clone()).and_modify(|array| array.values = values);
        }
    }
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) layers: Vec<PlannedLayer>,
    pub(super) heads: Heads<usize, usize>,
    pub(super) stride: usize,
}

fn padded(channels: usize) -> usize {
    if channels <= NARROWEST { NARROWEST } else { channels.next_multiple_of(2 * NARROWEST) }
}

impl Plan {
    pub(super) fn new(design: &dyn Design, architecture: &Architecture, board: Board) -> Self {
        let (size, stride) = (board.size(), board.size() + 1);
        let ((layers, heads), arrays) = (design.layers(architecture), design.arrays(architecture, size));
        let mut planned: Vec<PlannedLayer> = Vec::new();
        for layer in layers {
            let array =
                arrays.iter().find(|array| array.name == layer.arrays[0]).expect("a design has its layers' arrays");
            let (shape, weights, outputs) = match array.shape[..] {
                [outputs, inputs, edge, _] => {
                    let (taps, cells) = (edge * edge, stride * stride);
                    let shape = Shape { cells, stride, taps, inputs: padded(inputs), outputs: padded(outputs) };
                    let place = |at: usize| {
                        (at % taps * shape.inputs + at / taps % inputs) * shape.outputs + at / (taps * inputs)
                    };
                    (shape, (0..outputs * inputs * taps).map(|at| place(at) as u32).collect(), outputs)
                }
                _ => {
                    let (inputs, outputs, before) = (array.shape[0], array.shape[1], planned[layer.input - 1].shape);
                    let shape = Shape {
                        cells: 1,
                        stride,
                        taps: 1,
                        inputs: before.cells * before.outputs,
                        outputs: padded(outputs),
                    };
                    // The stored rows count through planes and then cells, and ours the other way around.
                    let row = |input: usize| match before.cells {
                        1 => input,
                        _ => (input / size % size * stride + input % size) * before.outputs + input / (size * size),
                    };
                    let place = |at: usize| row(at / outputs) * shape.outputs + at % outputs;
                    (shape, (0..inputs * outputs).map(|at| place(at) as u32).collect(), outputs)
                }
            };
            let biases = (shape.parameters() - shape.outputs..).take(outputs).map(|place| place as u32).collect();
            planned.push(PlannedLayer { layer, shape, places: [weights, biases] });
        }
        Self { layers: planned, heads, stride }
    }

    pub(super) fn is_head(&self, activation: usize) -> bool {
        [self.heads.moves, self.heads.value].contains(&activation)
    }

    /// The numbers that an activation holds for each position.
    pub(super) fn activation_size(&self, activation: usize) -> usize {
        match activation.checked_sub(1).map(|layer| self.layers[layer].shape) {
            None => self.stride * self.stride * NARROWEST,
            Some(shape) => shape.cells * shape.outputs,
        }
    }
}
