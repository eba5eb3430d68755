//! Networks and samples for the tests of every family.

use damzero_env::{Position, RULE_SETS, Rules, seeded};
use rand::RngExt;

use crate::{Architecture, Learner, NetworkKind, Sample, StepSettings, Weights};

pub(crate) struct Case {
    pub(crate) rules: Rules,
    pub(crate) architecture: Architecture,
    pub(crate) weights: Weights,
    pub(crate) rows: Vec<(Position, Vec<u8>)>,
}

impl Case {
    /// The same positions, with a small ResNet.
    pub(crate) fn resnet(index: usize, positions: usize) -> Self {
        let (case, mut random) = (Self::new(index, positions), seeded(&[index as u64]));
        let architecture = Architecture { width: 8, blocks: 2, ..Architecture::of_kind(NetworkKind::Resnet) };
        let mut weights = architecture.initial_weights(case.rules.board(), &mut random);
        for value in weights.values_mut().flat_map(|array| &mut array.values) {
            *value += random.random_range(-0.05..0.05);
        }
        Self { architecture, weights, ..case }
    }

    /// Random weights of a trained network's size, and the positions of random games.
    pub(crate) fn new(index: usize, positions: usize) -> Self {
        let (rules, mut random) = (Rules::named(RULE_SETS[index]).unwrap(), seeded(&[index as u64]));
        let (width, hidden, patterns) =
            [(256, vec![32], true), (96, vec![16, 48], true), (32, vec![64, 16, 16], true), (128, vec![32], false)]
                [index % 4]
                .clone();
        let (mirrored, phases) = [(true, true), (true, false), (false, true), (true, true), (false, false)][index % 5];
        let architecture = Architecture { width, hidden, patterns, mirrored, phases, ..Architecture::default() };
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

    pub(crate) fn samples(&self) -> Vec<Sample<'_>> {
        let chances = |position: &Position| [[0.7, 0.2, 0.1], [0.0, 0.4, 0.6]][position.key() as usize % 2];
        self.rows
            .iter()
            .map(|(position, policy)| Sample { position: *position, chances: chances(position), policy })
            .collect()
    }

    pub(crate) fn learner(&self) -> Learner {
        Learner::new(&self.rules, &self.architecture, self.weights.clone()).unwrap()
    }
}

pub(crate) const STEP: StepSettings = StepSettings { learning_rate: 0.003, weight_decay: 0.01, value_weight: 8.0 };
