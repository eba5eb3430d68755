//! Samples as lists of table rows, with their targets.

use damzero_env::{Position, Rules};

use super::features::Features;
use super::regions::MAX_REGIONS;
use super::rows::Sample;

/// A list of lists.
pub(crate) struct Lists<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Lists<T> {
    fn with_room(lists: usize, items: usize) -> Self {
        Self { items: Vec::with_capacity(items), ends: Vec::with_capacity(lists) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, list: usize) -> &[T] {
        &self.items[list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]]
    }

    fn end_list(&mut self) {
        self.ends.push(self.items.len());
    }
}

pub(crate) struct Batch {
    pub(crate) len: usize,
    pub(crate) input_rows: Lists<u16>,
    pub(crate) pattern_rows: Lists<u16>,
    /// Pairs of a row of the move table and the place of the logit that it adds to.
    pub(crate) move_rows: Lists<(u16, u32)>,
    /// The most moves in any position. Policies are padded to this length.
    pub(crate) most_moves: usize,
    pub(crate) move_counts: Vec<usize>,
    pub(crate) policy_targets: Vec<f32>,
    pub(crate) value_targets: Vec<f32>,
}

impl Batch {
    /// It is inlined so that the sums of the patterns use the caller's instruction set.
    #[inline(always)]
    pub(crate) fn new(rules: &Rules, features: &Features, samples: &[Sample<'_>]) -> Self {
        let len = samples.len();
        let most_moves = samples.iter().map(|sample| sample.policy.len()).fold(1, usize::max);
        let mut batch = Self {
            len,
            input_rows: Lists::with_room(len, len * rules.board().square_count()),
            pattern_rows: Lists::with_room(len, len * features.regions),
            move_rows: Lists::with_room(len, len * most_moves),
            most_moves,
            move_counts: samples.iter().map(|sample| sample.policy.len()).collect(),
            policy_targets: vec![0.0; len * most_moves],
            value_targets: samples.iter().flat_map(|sample| sample.chances).collect(),
        };
        let mut moves = Vec::new();
        for (index, sample) in samples.iter().enumerate() {
            batch.add_inputs(features, &sample.position);
            sample.list_moves(rules, &mut moves);
            for ((&legal, target), place) in moves.iter().zip(sample.probabilities()).zip(index * most_moves..) {
                batch.policy_targets[place] = target;
                let add = |row| batch.move_rows.items.push((row as u16, place as u32));
                features.each_move_row(&sample.position, legal, add);
            }
            batch.move_rows.end_list();
        }
        batch
    }

    #[inline(always)]
    fn add_inputs(&mut self, features: &Features, position: &Position) {
        let first = self.input_rows.items.len();
        self.input_rows.items.push(features.bias_row() as u16);
        for (plane, pieces) in position.planes().into_iter().enumerate() {
            for square in pieces {
                self.input_rows.items.push(features.input_row(position.turn(), plane, square) as u16);
            }
        }
        let mut patterns = [0; MAX_REGIONS];
        for &row in &self.input_rows.items[first..] {
            let terms = &features.pattern_terms[usize::from(row)];
            patterns.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term as u16);
        }
        self.input_rows.end_list();
        self.pattern_rows.items.extend_from_slice(&patterns[..features.regions]);
        self.pattern_rows.end_list();
    }
}
