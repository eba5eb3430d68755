//! The whole network in plain burn, with dense inputs. The sparse training path and the inference kernel must match it.

use std::collections::BTreeMap;

use burn::tensor::activation::{relu, softmax};
use burn::tensor::{Device, Int, Tensor, TensorData};
use damzero_env::RULE_SETS;
use damzero_search::{Evaluator, Request};

use super::autodiff::value_logits;
use super::head::PADDING;
use crate::encoding::batch::Batch;
use crate::encoding::features::{Features, PHASES};
use crate::encoding::regions::PATTERN_WIDTH;
use crate::family::Model;
use crate::sparse::arrays::{GAINS, INPUTS, MOVES, PATTERNS, head_names};
use crate::sparse::inference::SparseNetwork;
use crate::sparse::mirror::{self, Mirror};
use crate::training::cases::{Case, STEP};
use crate::training::tensors::{cross_entropy, tensor, tensor_of, values};
use crate::{Architecture, Array, Gradients, Sample, Weights};

type Tensors = BTreeMap<String, Tensor<2>>;

fn select(table: Tensor<2>, rows: Vec<i32>, device: &Device) -> Tensor<2> {
    let count = rows.len();
    table.select(0, Tensor::<1, Int>::from_data(TensorData::new(rows, [count]), device))
}

/// A table with both its halves, if the network has it.
fn whole(case: &Case, tensors: &Tensors, name: &str, device: &Device) -> Option<Tensor<2>> {
    let stored = tensors.get(name)?.clone();
    let Some(mirror) = Mirror::of(name, case.rules.board(), &case.architecture) else { return Some(stored) };
    let [rows, columns] = stored.dims();
    let places = Array { shape: vec![rows, columns], values: (0..rows * columns).map(|at| at as f32).collect() };
    let places = mirror.unfold(&places).values.into_iter().map(|place| place as i32).collect();
    Some(select(stored.reshape([rows * columns, 1]), places, device).reshape([rows, 2 * columns]))
}

/// Move logits, padded, and win/draw/loss logits.
fn forward(case: &Case, tensors: &Tensors, batch: &Batch, device: &Device) -> (Tensor<2>, Tensor<2>) {
    let [table, patterns, gains] = [INPUTS, PATTERNS, GAINS].map(|name| whole(case, tensors, name, device));
    let table = table.unwrap();
    let ([inputs, width], [move_rows, _]) = (table.dims(), tensors[MOVES].dims());
    let (mut pieces, mut moves) = (vec![0.0; batch.len * inputs], vec![0.0; batch.len * batch.most_moves * move_rows]);
    let mut padding = vec![PADDING; batch.len * batch.most_moves];
    for sample in 0..batch.len {
        batch.input_rows.get(sample).iter().for_each(|&row| pieces[sample * inputs + row as usize] = 1.0);
        for &(row, place) in batch.move_rows.get(sample) {
            moves[place as usize * move_rows + row as usize] = 1.0;
            padding[place as usize] = 0.0;
        }
    }
    let mut sums = tensor(pieces, inputs, device).matmul(table);
    for region in 0..batch.pattern_rows.get(0).len() {
        let rows: Vec<i32> = (0..batch.len).map(|sample| batch.pattern_rows.get(sample)[region].into()).collect();
        let mut vectors = select(patterns.clone().unwrap(), rows, device);
        if let Some(gains) = &gains {
            vectors = vectors * (select(gains.clone(), vec![region as i32], device) + 1.0);
        }
        let mut placement = vec![0.0; PATTERN_WIDTH * width];
        (0..PATTERN_WIDTH).for_each(|lane| placement[lane * width + (region * PATTERN_WIDTH + lane) % width] = 1.0);
        sums = sums + vectors.matmul(tensor(placement, width, device));
    }
    let first_layer = relu(sums);
    let row_logits = first_layer.clone().matmul(tensors[MOVES].clone().transpose()).reshape([batch.len, move_rows, 1]);
    let moves = tensor(moves, move_rows, device).reshape([batch.len, batch.most_moves, move_rows]);
    let logits = moves.matmul(row_logits).reshape([batch.len, batch.most_moves]);
    let features = Features::of(case.rules.board(), &case.architecture);
    let heads = head_names(&case.architecture).into_iter().enumerate().map(|(phase, names)| {
        let parameters: Vec<_> = names.iter().flatten().map(|name| tensors[name].clone()).collect();
        let is_own = case.rows.iter().map(|(position, _)| f32::from(features.phase(position) == phase));
        value_logits(first_layer.clone(), &parameters) * tensor(is_own.collect(), 1, device)
    });
    (logits + tensor(padding, batch.most_moves, device), heads.reduce(|sum, head| sum + head).unwrap())
}

fn batch_of(case: &Case) -> Batch {
    Batch::new(&case.rules, &Features::of(case.rules.board(), &case.architecture), &case.samples())
}

fn tensors_of(weights: &Weights, device: &Device) -> Tensors {
    weights.iter().map(|(name, array)| (name.clone(), tensor_of(array, device))).collect()
}

#[test]
fn the_kernel_matches_burn_on_every_instruction_set() {
    for case in (0..RULE_SETS.len()).map(|index| Case::new(index, 200)) {
        let (batch, device) = (batch_of(&case), Device::flex());
        let (logits, value_logits) = forward(&case, &tensors_of(&case.weights, &device), &batch, &device);
        let (logits, chances) = (values(logits), values(softmax(value_logits, 1)));
        let model = Model { board: case.rules.board(), architecture: &case.architecture, weights: &case.weights };
        let mut networks = SparseNetwork::new(model).on_every_level();
        for (index, (position, _)) in case.rows.iter().enumerate() {
            let mut moves = case.rules.legal_moves(position);
            moves.sort();
            let answer = |network: &mut SparseNetwork| {
                let mut found = vec![0.0; moves.len()];
                let evaluation = network.evaluate(Request { position, moves: &moves, logits: &mut found });
                [evaluation.chances().to_vec(), found].concat()
            };
            let answers: Vec<_> = networks.iter_mut().map(answer).collect();
            let expected = chances[3 * index..][..3].iter().chain(&logits[index * batch.most_moves..]);
            for (found, expected) in answers[0].iter().zip(expected) {
                assert!((found - expected).abs() < 0.015, "{}: {found} is not {expected}", case.rules.name());
            }
            assert!(answers.iter().all(|answer| *answer == answers[0]), "instruction sets differ: {answers:?}");
        }
    }
}

/// Up to 77 positions of each phase, so that every head has a gradient, and slices end with no whole tile.
fn in_every_phase(index: usize) -> Case {
    let (mut case, mut counts) = (Case::new(index, 10_000), [0; PHASES]);
    let features = Features::of(case.rules.board(), &Architecture::default());
    case.rows.retain(|(position, _)| {
        let count = &mut counts[features.phase(position)];
        *count += 1;
        *count <= 77
    });
    case
}

#[test]
fn both_ways_to_the_gradients_match_burns() {
    for case in (0..6).map(in_every_phase) {
        let (batch, device) = (batch_of(&case), Device::flex().autodiff());
        let tensors: Tensors = tensors_of(&case.weights, &device)
            .into_iter()
            .map(|(name, tensor)| (name, tensor.require_grad()))
            .collect();
        let (logits, value_logits) = forward(&case, &tensors, &batch, &device);
        let policy = cross_entropy(logits, tensor(batch.policy_targets.clone(), batch.most_moves, &device));
        let value = cross_entropy(value_logits, tensor(batch.value_targets.clone(), 3, &device));
        let loss = (policy + value * STEP.value_weight) / batch.len as f32;
        let gradients = loss.backward();

        for way in [Gradients::Burn, Gradients::Direct] {
            let mut learner = case.learner().with_gradients(way);
            let losses = learner.step(&case.samples(), &STEP);
            assert!(
                (losses.policy + STEP.value_weight * losses.value - loss.clone().into_scalar::<f32>()).abs() < 1e-3
            );
            let state = learner.state();
            for (name, tensor) in &tensors {
                // After one step, Adam's first moment is a tenth of the gradient.
                let found = &state[&format!("mean/{name}")].values;
                let expected = values(tensor.grad(&gradients).unwrap());
                let error =
                    found.iter().zip(expected).map(|(mean, due)| (10.0 * mean - due).abs() / due.abs().max(1.0));
                assert!(found.iter().any(|mean| mean.abs() > 1e-4), "{name} has no gradient");
                assert!(error.fold(0.0, f32::max) < 1e-5, "{way:?}: the gradient of {name}");
            }
        }
    }
}

#[test]
fn a_mirrored_layer_is_reversed_when_the_other_side_is_to_move() {
    let case = Case::new(0, 200);
    let mut learner = case.learner();
    learner.step(&case.samples(), &STEP);
    learner.pull_average(1.0);
    let (weights, board) = (learner.averaged(), case.rules.board());
    let features = Features::of(board, &case.architecture);
    let model = Model { board, architecture: &case.architecture, weights: &weights };
    let [inputs, patterns, gains] = [INPUTS, PATTERNS, GAINS].map(|name| mirror::whole(model, name).unwrap());
    let width = case.architecture.width;
    let layer = |turn: &str, fen: &str| {
        let position = case.rules.parse_fen(&format!("{turn}{}", &fen[1..])).unwrap();
        let batch = Batch::new(&case.rules, &features, &[Sample { position, chances: [0.0; 3], policy: &[] }]);
        let mut sums = vec![0.0; width];
        for (&row, unit) in batch.input_rows.get(0).iter().flat_map(|row| (0..width).map(move |unit| (row, unit))) {
            sums[unit] += inputs.values[usize::from(row) * width + unit];
        }
        for (at, gain) in gains.values.iter().enumerate() {
            let row = usize::from(batch.pattern_rows.get(0)[at / PATTERN_WIDTH]);
            sums[at % width] += (1.0 + gain) * patterns.values[row * PATTERN_WIDTH + at % PATTERN_WIDTH];
        }
        sums
    };
    for fen in case.rows.iter().map(|(position, _)| case.rules.fen(position)) {
        let (white, black) = (layer("W", &fen), layer("B", &fen));
        let turned = black.chunks(2 * PATTERN_WIDTH).flat_map(|run| run.iter().rev());
        assert!(white != black && white.iter().zip(turned).all(|(a, b)| (a - b).abs() < 1e-4), "{fen}");
    }
}
