//! Samples as lists of table rows, with their targets.

use damzero_env::{Position, Rules};

use crate::sparse::features::{Features, MAX_REGIONS};

/// A position and what the network should say about it.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The position.
    pub position: Position,
    /// The chances of a win, a draw and a loss.
    pub chances: [f32; 3],
    /// For each legal move in sorted order, a number whose square is in proportion to its target probability.
    pub policy: &'a [u8],
}

/// A list of lists.
#[derive(Default)]
pub(super) struct Lists<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Lists<T> {
    #[inline(always)]
    pub(super) fn get(&self, list: usize) -> &[T] {
        &self.items[list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]]
    }

    fn end_list(&mut self) {
        self.ends.push(self.items.len());
    }
}

pub(super) struct Batch {
    pub(super) len: usize,
    pub(super) input_rows: Lists<u16>,
    pub(super) pattern_rows: Lists<u16>,
    /// Pairs of a row of the move table and the place of the logit that it adds to.
    pub(super) move_rows: Lists<(u16, u32)>,
    /// The most moves in any position. Policies are padded to this length.
    pub(super) most_moves: usize,
    pub(super) move_counts: Vec<usize>,
    pub(super) policy_targets: Vec<f32>,
    pub(super) value_targets: Vec<f32>,
}

impl Batch {
    pub(super) fn new(rules: &Rules, features: &Features, samples: &[Sample<'_>]) -> Self {
        let most_moves = samples.iter().map(|sample| sample.policy.len()).fold(1, usize::max);
        let mut batch = Self {
            len: samples.len(),
            input_rows: Lists::default(),
            pattern_rows: Lists::default(),
            move_rows: Lists::default(),
            most_moves,
            move_counts: samples.iter().map(|sample| sample.policy.len()).collect(),
            policy_targets: vec![0.0; samples.len() * most_moves],
            value_targets: samples.iter().flat_map(|sample| sample.chances).collect(),
        };
        let mut moves = Vec::new();
        for (index, Sample { position, policy, .. }) in samples.iter().enumerate() {
            batch.add_inputs(features, position);
            moves.clear();
            rules.append_moves(position, &mut moves);
            moves.sort_unstable();
            let share = 1.0 / policy.iter().map(|&root| f32::from(root).powi(2)).sum::<f32>().max(1.0);
            for ((&legal, &root), place) in moves.iter().zip(*policy).zip(index * most_moves..) {
                batch.policy_targets[place] = f32::from(root).powi(2) * share;
                features.each_move_row(position, legal, |row| batch.move_rows.items.push((row as u16, place as u32)));
            }
            batch.move_rows.end_list();
        }
        batch
    }

    fn add_inputs(&mut self, features: &Features, position: &Position) {
        let mut patterns = [0; MAX_REGIONS];
        self.input_rows.items.push(features.bias_row() as u16);
        for (plane, pieces) in position.planes().into_iter().enumerate() {
            for row in pieces.map(|square| features.input_row(position.turn(), plane, square)) {
                self.input_rows.items.push(row as u16);
                patterns.iter_mut().zip(&features.pattern_terms[row]).for_each(|(sum, term)| *sum += term);
            }
        }
        self.input_rows.end_list();
        self.pattern_rows.items.extend(patterns[..features.regions].iter().map(|&row| row as u16));
        self.pattern_rows.end_list();
    }
}
