//! The sparse network as dense operations on the four planes.

use super::graph::{Builder, Value};
use super::proto::{Graph, INT64};
use crate::architecture::{INPUTS, MOVES, PATTERNS, layer_names};
use crate::sparse::features::{Features, PATTERN_WIDTH};
use crate::{Array, Bot};

pub(super) fn graph(bot: &Bot) -> Graph {
    let board = bot.rules().board();
    let features = Features::new(board, bot.architecture().patterns);
    let mut network = Network { graph: Builder::default(), bot, features, squares: board.square_count() };
    let meaning = "0 or 1: the mover's men, the mover's kings, the opponent's men, the opponent's kings";
    let planes = network.graph.input("planes", &[4, network.squares], meaning);
    let pieces = network.graph.reshape(&planes, &[4 * network.squares]);
    let first_layer = network.first_layer(&pieces);
    network.value_head(&first_layer);
    network.policy_head(&pieces, &first_layer);
    network.graph.finish("damzero")
}

struct Network<'a> {
    graph: Builder,
    bot: &'a Bot,
    features: Features,
    squares: usize,
}

impl Network<'_> {
    fn first_layer(&mut self, pieces: &Value) -> Value {
        let (rows, width) = (self.features.bias_row(), self.bot.architecture().width);
        let (weights, bias) = self.bot.weights()[INPUTS].values.split_at(rows * width);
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
        let Self { graph, bot, features, .. } = self;
        let (rows, regions, width) = (features.bias_row(), features.regions, bot.architecture().width);
        let terms = features.pattern_terms[..rows].iter().flat_map(|terms| &terms[..regions]);
        let terms = Array { shape: vec![rows, regions], values: terms.map(|&term| term.into()).collect() };
        let terms = graph.weights("pattern_terms", &terms);
        // Not a matrix product, which a GPU may round: these sums are row numbers.
        let column = graph.reshape(pieces, &[rows, 1]);
        let products = graph.op("Mul", &[&column, &terms]);
        let numbers = graph.sum(&products);
        let numbers = graph.op_with("Cast", &[&numbers], &[("to", INT64.into())]);
        let table = graph.weights(PATTERNS, &bot.weights()[PATTERNS]);
        let vectors = graph.op("Gather", &[&table, &numbers]);

        let length = regions * PATTERN_WIDTH;
        let laps = length.div_ceil(width);
        let in_line = graph.reshape(&vectors, &[length]);
        let padded = graph.pad(&in_line, laps * width - length);
        let wrapped = graph.reshape(&padded, &[laps, width]);
        graph.sum(&wrapped)
    }

    fn value_head(&mut self, first_layer: &Value) {
        let Self { graph, bot, .. } = self;
        let logits = (0..bot.architecture().layers()).fold(first_layer.clone(), |inputs, layer| {
            let inputs = if layer == 0 { inputs } else { graph.op("Relu", &[&inputs]) };
            let [weight, bias] = layer_names(layer).map(|name| graph.weights(&name, &bot.weights()[&name]));
            graph.op("Gemm", &[&inputs, &weight, &bias])
        });
        let chances = graph.op("Softmax", &[&logits]);
        graph.output("wdl", &[3], "the mover's chances of a win, a draw and a loss", &chances);
    }

    /// Scores every row of the move table, then adds up the rows of each pair of squares, so that users need not know
    /// the table's layout.
    fn policy_head(&mut self, pieces: &Value, first_layer: &Value) {
        let Self { graph, bot, features, squares } = self;
        let n = *squares;
        let table = graph.weights(MOVES, &bot.weights()[MOVES]);
        let scores = graph.op_with("Gemm", &[first_layer, &table], &[("transB", 1)]);
        let mut sum_of_rows = |rows: &dyn Fn(usize, usize) -> [usize; 2]| {
            let [first, second] = [0, 1].map(|row| graph.pick(&scores, &[n, n], |at| rows(at / n, at % n)[row]));
            graph.op("Add", &[&first, &second])
        };
        let by_king = sum_of_rows(&|from, to| features.king_step_rows(from, to));
        let capture = sum_of_rows(&|from, to| features.capture_rows(from, to));
        let by_man = graph.pick(&scores, &[n, n], |at| features.man_step_row(at / n, at % n));
        let victim = graph.pick(&scores, &[n], |square| features.victim_row(square));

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
}
