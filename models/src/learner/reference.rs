//! The whole network in plain burn, with dense inputs. The sparse training path and the inference kernel must match it.

use std::collections::BTreeMap;

use burn::tensor::activation::{relu, softmax};
use burn::tensor::{Device, Int, Tensor, TensorData};
use damzero_env::{Position, RULE_SETS, Rules, seeded};
use damzero_search::{Evaluator, Request};
use rand::RngExt;

use super::batch::Batch;
use super::head::{self, PADDING};
use super::*;
use crate::architecture::layer_names;
use crate::sparse::SparseNetwork;
use crate::sparse::features::PATTERN_WIDTH;
use crate::{Network, NetworkKind};

type Tensors = BTreeMap<String, Tensor<2>>;

/// Move logits, padded, and win/draw/loss logits.
fn forward(architecture: &Architecture, tensors: &Tensors, batch: &Batch, device: &Device) -> (Tensor<2>, Tensor<2>) {
    let ([inputs, width], [move_rows, _]) = (tensors[INPUTS].dims(), tensors[MOVES].dims());
    let (mut pieces, mut moves) = (vec![0.0; batch.len * inputs], vec![0.0; batch.len * batch.most_moves * move_rows]);
    let mut padding = vec![PADDING; batch.len * batch.most_moves];
    for sample in 0..batch.len {
        batch.input_rows.get(sample).iter().for_each(|&row| pieces[sample * inputs + row as usize] = 1.0);
        for &(row, place) in batch.move_rows.get(sample) {
            moves[place as usize * move_rows + row as usize] = 1.0;
            padding[place as usize] = 0.0;
        }
    }
    let mut sums = head::tensor(pieces, inputs, device).matmul(tensors[INPUTS].clone());
    for region in 0..batch.pattern_rows.get(0).len() {
        let rows: Vec<i32> = (0..batch.len).map(|sample| batch.pattern_rows.get(sample)[region].into()).collect();
        let rows = Tensor::<1, Int>::from_data(TensorData::new(rows, [batch.len]), device);
        let mut placement = vec![0.0; PATTERN_WIDTH * width];
        (0..PATTERN_WIDTH).for_each(|lane| placement[lane * width + (region * PATTERN_WIDTH + lane) % width] = 1.0);
        sums = sums + tensors[PATTERNS].clone().select(0, rows).matmul(head::tensor(placement, width, device));
    }
    let first_layer = relu(sums);
    let row_logits = first_layer.clone().matmul(tensors[MOVES].clone().transpose()).reshape([batch.len, move_rows, 1]);
    let moves = head::tensor(moves, move_rows, device).reshape([batch.len, batch.most_moves, move_rows]);
    let logits = moves.matmul(row_logits).reshape([batch.len, batch.most_moves]);
    let parameters: Vec<_> =
        (0..architecture.layers()).flat_map(layer_names).map(|name| tensors[&name].clone()).collect();
    (logits + head::tensor(padding, batch.most_moves, device), head::value_logits(first_layer, &parameters))
}

struct Case {
    rules: Rules,
    architecture: Architecture,
    weights: Weights,
    rows: Vec<(Position, Vec<u8>)>,
}

impl Case {
    /// The same positions, with a small ResNet.
    fn resnet(index: usize, positions: usize) -> Self {
        let (case, mut random) = (Self::new(index, positions), seeded(&[index as u64]));
        let architecture = Architecture { width: 8, blocks: 2, ..Architecture::of_kind(NetworkKind::Resnet) };
        let mut weights = architecture.initial_weights(case.rules.board(), &mut random);
        for value in weights.values_mut().flat_map(|array| &mut array.values) {
            *value += random.random_range(-0.05..0.05);
        }
        Self { architecture, weights, ..case }
    }

    /// Random weights of a trained network's size, and the positions of random games.
    fn new(index: usize, positions: usize) -> Self {
        let (rules, mut random) = (Rules::named(RULE_SETS[index]).unwrap(), seeded(&[index as u64]));
        let (width, hidden, patterns) =
            [(256, vec![32], true), (96, vec![16, 48], true), (32, vec![64, 16, 16], true), (128, vec![32], false)]
                [index % 4]
                .clone();
        let architecture = Architecture { width, hidden, patterns, ..Architecture::default() };
        let mut weights = architecture.initial_weights(rules.board(), &mut random);
        weights
            .values_mut()
            .flat_map(|array| &mut array.values)
            .for_each(|value| *value += random.random_range(-0.15..0.15));
        let (mut position, mut rows) = (rules.start(), Vec::new());
        while rows.len() < positions {
            let moves = rules.legal_moves(&position);
            if moves.is_empty() {
                position = rules.start();
                continue;
            }
            rows.push((position, moves.iter().map(|_| random.random_range(1..=255)).collect()));
            position = position.after(moves[random.random_range(0..moves.len())]);
        }
        Self { rules, architecture, weights, rows }
    }

    fn samples(&self) -> Vec<Sample<'_>> {
        let chances = |position: &Position| [[0.7, 0.2, 0.1], [0.0, 0.4, 0.6]][position.key() as usize % 2];
        self.rows
            .iter()
            .map(|(position, policy)| Sample { position: *position, chances: chances(position), policy })
            .collect()
    }

    fn batch(&self) -> Batch {
        Batch::new(&self.rules, &Features::new(self.rules.board(), self.architecture.patterns), &self.samples())
    }

    fn tensors(&self, device: &Device) -> Tensors {
        self.weights.iter().map(|(name, array)| (name.clone(), head::tensor_of(array, device))).collect()
    }

    fn learner(&self) -> Learner {
        Learner::new(&self.rules, &self.architecture, self.weights.clone()).unwrap()
    }
}

const STEP: StepSettings = StepSettings { learning_rate: 0.003, weight_decay: 0.01, value_weight: 8.0 };

#[test]
fn the_kernel_matches_burn_on_every_instruction_set() {
    for case in (0..RULE_SETS.len()).map(|index| Case::new(index, 200)) {
        let (batch, device) = (case.batch(), Device::flex());
        let (logits, value_logits) = forward(&case.architecture, &case.tensors(&device), &batch, &device);
        let (logits, chances) = (head::values(logits), head::values(softmax(value_logits, 1)));
        let mut networks = SparseNetwork::new(case.rules.board(), &case.architecture, &case.weights).on_every_level();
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

#[test]
fn a_sparse_step_matches_burns_gradients_and_optimiser() {
    for case in (0..4).map(|index| Case::new(index, SHARD_SIZE + 50)) {
        let (batch, device) = (case.batch(), Device::flex().autodiff());
        let tensors: Tensors =
            case.tensors(&device).into_iter().map(|(name, tensor)| (name, tensor.require_grad())).collect();
        let (logits, value_logits) = forward(&case.architecture, &tensors, &batch, &device);
        let policy = head::cross_entropy(logits, head::tensor(batch.policy_targets.clone(), batch.most_moves, &device));
        let value = head::cross_entropy(value_logits, head::tensor(batch.value_targets.clone(), 3, &device));
        let loss = (policy + value * STEP.value_weight) / batch.len as f32;
        let gradients = loss.backward();

        let (mut sparse, mut dense) = (case.learner(), case.learner());
        let losses = sparse.step(&case.samples(), &STEP);
        assert!((losses.policy + STEP.value_weight * losses.value - loss.into_scalar::<f32>()).abs() < 1e-3);
        let parameters = dense.tables.iter_mut().map(|table| &mut table.0).chain(&mut dense.head);
        for (expected, found) in parameters.zip(sparse.parameters()) {
            expected.adamw(tensors[&expected.name].grad(&gradients).unwrap(), 1, &STEP);
            let differ = |a: &Array, b: &Array, by: f32| {
                a.values.iter().zip(&b.values).filter(|(a, b)| (*a - *b).abs() > by).count()
            };
            assert!(found.mean.values.iter().any(|mean| mean.abs() > 1e-4), "{} has no gradient", found.name);
            assert_eq!(differ(&expected.mean, &found.mean, 1e-6), 0, "gradient of {}", found.name);
            assert_eq!(differ(&expected.weights, &found.weights, 2e-4), 0, "update of {}", found.name);
        }
    }
}

#[test]
fn a_resumed_learner_goes_on_identically_and_learns() {
    resume_and_learn(&Case::new(0, 300), 30, 0.2);
    resume_and_learn(&Case::resnet(1, 24), 150, 0.1);
}

fn resume_and_learn(case: &Case, steps: usize, gain: f32) {
    let (samples, mut learner) = (case.samples(), case.learner());
    let before = learner.step(&samples, &STEP);
    learner.pull_average(0.5);
    let mut resumed = Learner::resume(&case.rules, &case.architecture, &learner.state(), learner.steps()).unwrap();
    for _ in 0..steps {
        assert_eq!(learner.step(&samples, &STEP), resumed.step(&samples, &STEP));
    }
    assert_eq!(learner.state(), resumed.state());
    let after = learner.losses(&samples);
    assert!(after.policy < before.policy - gain && after.value < before.value - gain, "{before:?} to {after:?}");
}

#[test]
fn a_resnet_is_trained_on_the_answers_that_it_gives_alone_or_in_a_batch() {
    for case in (0..RULE_SETS.len()).map(|index| Case::resnet(index, 150)) {
        let mut network = Network::new(case.rules.board(), &case.architecture, &case.weights).unwrap();
        let mut moves: Vec<_> = case.rows.iter().map(|row| case.rules.legal_moves(&row.0)).collect();
        moves.iter_mut().for_each(|moves| moves.sort());
        let mut logits: Vec<_> = moves.iter().map(|moves| vec![0.0; moves.len()]).collect();
        let rows = case.rows.iter().zip(&moves).zip(&mut logits);
        let mut requests: Vec<_> =
            rows.map(|((row, moves), logits)| Request { position: &row.0, moves, logits }).collect();
        let forecasts = network.evaluate_batch(&mut requests);

        let (samples, mut expected) = (case.samples(), Losses::default());
        for ((sample, request), forecast) in samples.iter().zip(requests).zip(forecasts) {
            let mut logits = vec![0.0; request.moves.len()];
            let alone = network.evaluate(Request { logits: &mut logits, ..request });
            assert!((alone.value - forecast.value).abs() + (alone.draw - forecast.draw).abs() < 1e-4);
            assert!(logits.iter().zip(&*request.logits).all(|(alone, batched)| (alone - batched).abs() < 1e-4));
            let normaliser = logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            let shares = || sample.policy.iter().map(|&root| f32::from(root).powi(2));
            let surprise = shares().zip(logits).map(|(share, logit)| share * (normaliser - logit));
            expected.policy += surprise.sum::<f32>() / shares().sum::<f32>() / samples.len() as f32;
            let surprise = sample.chances.iter().zip(alone.chances()).map(|(target, chance)| -target * chance.ln());
            expected.value += surprise.sum::<f32>() / samples.len() as f32;
        }
        let found = case.learner().losses(&samples);
        let error = (found.policy - expected.policy).abs() + (found.value - expected.value).abs();
        assert!(error < 1e-4, "{}: {found:?} is not {expected:?}", case.rules.name());
    }
}
