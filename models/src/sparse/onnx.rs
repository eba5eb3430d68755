//! The sparse network as dense operations on the four planes.

use super::arrays::{INPUTS, MOVES, PATTERNS};
use crate::Array;
use crate::architecture::layer_names;
use crate::encoding::features::{Features, PATTERN_WIDTH};
use crate::family::Model;
use crate::onnx::proto::INT64;
use crate::onnx::{Builder, Value, interface};

pub(super) fn graph(model: Model<'_>) -> Builder {
    let board = model.board;
    let features = Features::new(board, model.architecture.patterns);
    let mut network = Network { graph: Builder::default(), model, features };
    let pieces = interface::pieces(&mut network.graph, board);
    let first_layer = network.first_layer(&pieces);
    network.value_head(&first_layer);
    network.policy_head(&pieces, &first_layer);
    network.graph
}

struct Network<'a> {
    graph: Builder,
    model: Model<'a>,
    features: Features,
}

impl Network<'_> {
    fn first_layer(&mut self, pieces: &Value) -> Value {
        let (rows, width) = (self.features.bias_row(), self.model.architecture.width);
        let (weights, bias) = self.model.weights[INPUTS].values.split_at(rows * width);
        let weights = self.graph.weights("inputs.weight", &Array { shape: vec![rows, width], values: weights.into() });
        let bias = self.graph.weights("inputs.bias", &Array { shape: vec![width], values: bias.into() });
        let mut sums = self.graph.op("Gemm", &[pieces, &weights, &bias]);
        if self.features.regions > 0 {
            let patterns = self.patterns(pieces);
            sums = self.graph.op("Add", &[&sums, &patterns]);
        }
        self.graph.op("Relu", &[&sums])
    }

    /// Each region's learned vector, laid side by side and wrapped round the first layer.
    fn patterns(&mut self, pieces: &Value) -> Value {
        let Self { graph, model, features, .. } = self;
        let (rows, regions, width) = (features.bias_row(), features.regions, model.architecture.width);
        let terms = features.pattern_terms[..rows].iter().flat_map(|terms| &terms[..regions]);
        let terms = Array { shape: vec![rows, regions], values: terms.map(|&term| term.into()).collect() };
        let terms = graph.weights("pattern_terms", &terms);
        // Not a matrix product, which a GPU may round: these sums are row numbers.
        let column = graph.reshape(pieces, &[rows, 1]);
        let products = graph.op("Mul", &[&column, &terms]);
        let numbers = graph.sum(&products);
        // Runtimes are warmed up on ones or noise, which are no position. They must still name rows of the table.
        // The cast comes first, since NaN passes through a clip of floats.
        let last_row = model.weights[PATTERNS].shape[0] - 1;
        let [lowest, highest] = [("first_pattern", 0), ("last_pattern", last_row)]
            .map(|(name, row)| graph.weights(name, &Array { shape: Vec::new(), values: vec![row as f32] }));
        let [numbers, lowest, highest] =
            [numbers, lowest, highest].map(|floats| graph.op_with("Cast", &[&floats], &[("to", INT64.into())]));
        let numbers = graph.op("Clip", &[&numbers, &lowest, &highest]);
        let table = graph.weights(PATTERNS, &model.weights[PATTERNS]);
        let vectors = graph.op("Gather", &[&table, &numbers]);

        let length = regions * PATTERN_WIDTH;
        let laps = length.div_ceil(width);
        let in_line = graph.reshape(&vectors, &[length]);
        let padded = graph.pad(&in_line, laps * width - length);
        let wrapped = graph.reshape(&padded, &[laps, width]);
        graph.sum(&wrapped)
    }

    fn value_head(&mut self, first_layer: &Value) {
        let Self { graph, model, .. } = self;
        let logits = (0..model.architecture.layers()).fold(first_layer.clone(), |inputs, layer| {
            let inputs = if layer == 0 { inputs } else { graph.op("Relu", &[&inputs]) };
            let [weight, bias] = layer_names(layer).map(|name| graph.weights(&name, &model.weights[&name]));
            graph.op("Gemm", &[&inputs, &weight, &bias])
        });
        interface::value(graph, &logits);
    }

    /// Scores every row of the move table.
    fn policy_head(&mut self, pieces: &Value, first_layer: &Value) {
        let Self { graph, model, .. } = self;
        let table = graph.weights(MOVES, &model.weights[MOVES]);
        let scores = graph.op_with("Gemm", &[first_layer, &table], &[("transB", 1)]);
        interface::policy(graph, model.board, pieces, &scores, |row| row);
    }
}
