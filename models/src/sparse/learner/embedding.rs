//! A table of learned vectors, of which one batch uses few rows. burn has no sparse gradients, so they are kept here.

use fearless_simd::Simd;

use super::vectors::{Cells, add_scaled};
use crate::sparse::mirror::Mirror;
use crate::training::{BETA_1, BETA_2, EPSILON, Parameter, flush, pull};
use crate::{Array, StepSettings};

/// It is cut into strips of `N` columns. A strip suits a core's cache, and a thread can update it alone.
pub(super) struct Embedding<const N: usize> {
    name: String,
    pub(super) strips: Vec<Strip<N>>,
}

/// Some columns of every row of an [`Embedding`].
pub(super) struct Strip<const N: usize> {
    pub(super) weights: Vec<Cells<N>>,
    /// Adam's mean and mean square.
    moments: Vec<[Cells<N>; 2]>,
    average: Vec<Cells<N>>,
    /// It is zero between steps.
    gradient: Vec<Cells<N>>,
    is_used: Vec<bool>,
    /// The twin of each row of a [`Mirror`]ed table, whose runs are the strips. Otherwise it is empty.
    twins: Vec<u16>,
}

impl<const N: usize> Embedding<N> {
    pub(super) fn new(parameter: &Parameter, mirror: Option<Mirror>) -> Self {
        let arrays =
            parameter.arrays().map(|array| mirror.as_ref().map_or_else(|| array.clone(), |it| it.unfold(array)));
        let twins = mirror.map(|mirror| mirror.twins).unwrap_or_default();
        let [rows, width] = [0, 1].map(|dimension| arrays[0].shape[dimension]);
        let strip = |index: usize| {
            let cut = |array: &Array| -> Vec<Cells<N>> {
                array.values.as_chunks().0[index..].iter().step_by(width / N).copied().map(Cells).collect()
            };
            let [weights, mean, square, average] = arrays.each_ref().map(cut);
            let moments = mean.into_iter().zip(square).map(Into::into).collect();
            let (gradient, is_used) = (vec![Cells::ZERO; rows], vec![false; rows]);
            Strip { weights, moments, average, gradient, is_used, twins: twins.clone() }
        };
        Self { name: parameter.name.clone(), strips: (0..width / N).map(strip).collect() }
    }

    pub(super) fn parameter(&self) -> Parameter {
        let rows = self.strips[0].weights.len();
        let stored = if self.strips[0].twins.is_empty() { N } else { N / 2 };
        let join = |part: fn(&Strip<N>, usize) -> &Cells<N>| {
            let mut values = Vec::with_capacity(rows * self.strips.len() * stored);
            for row in 0..rows {
                self.strips.iter().for_each(|strip| values.extend_from_slice(&part(strip, row).0[..stored]));
            }
            Array { shape: vec![rows, self.strips.len() * stored], values }
        };
        Parameter {
            name: self.name.clone(),
            weights: join(|strip, row| &strip.weights[row]),
            mean: join(|strip, row| &strip.moments[row][0]),
            square: join(|strip, row| &strip.moments[row][1]),
            average: join(|strip, row| &strip.average[row]),
        }
    }

    pub(super) fn pull_average(&mut self, share: f32) {
        for Strip { weights, average, .. } in &mut self.strips {
            average.iter_mut().zip(&*weights).for_each(|(average, weights)| pull(&mut average.0, &weights.0, share));
        }
    }
}

impl<const N: usize> Strip<N> {
    /// Adds each term, times its factor, to the gradient of its row.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, terms: impl Iterator<Item = (u16, [f32; N], f32)>) {
        let gradient = &mut self.gradient[..];
        let is_used = &mut self.is_used[..gradient.len()];
        for (row, term, factor) in terms {
            is_used[usize::from(row)] = true;
            add_scaled(simd, &mut gradient[usize::from(row)].0, term, factor);
        }
    }

    /// Step number `step` of AdamW, on the rows that were used.
    #[inline(always)]
    pub(super) fn adamw<S: Simd>(&mut self, simd: S, step: u64, settings: &StepSettings) {
        let step = step.min(1 << 30) as i32;
        let rate = settings.learning_rate / (1.0 - BETA_1.powi(step));
        let spread = 1.0 / (1.0 - BETA_2.powi(step));
        let kept_share = 1.0 - settings.learning_rate * settings.weight_decay;
        for row in self.take_used_rows() {
            let row = usize::from(row);
            let twin = self.twins.get(row).map(|&twin| usize::from(twin));
            let mut gradient = self.gradient[row].0;
            if let Some(twin) = twin {
                add_scaled(simd, &mut gradient, reversed(self.gradient[twin].0).0, 1.0);
                self.gradient[twin] = Cells::ZERO;
            }
            self.gradient[row] = Cells::ZERO;
            let [Cells(mut mean), Cells(mut square)] = self.moments[row];
            let Cells(mut weights) = self.weights[row];
            for at in 0..N {
                mean[at] = flush(BETA_1 * mean[at] + (1.0 - BETA_1) * gradient[at]);
                square[at] = flush(BETA_2 * square[at] + (1.0 - BETA_2) * gradient[at] * gradient[at]);
                weights[at] = kept_share * weights[at] - rate * mean[at] / ((square[at] * spread).sqrt() + EPSILON);
            }
            self.moments[row] = [Cells(mean), Cells(square)];
            self.weights[row] = Cells(weights);
            if let Some(twin) = twin {
                self.moments[twin] = [reversed(mean), reversed(square)];
                self.weights[twin] = reversed(weights);
            }
        }
    }

    /// It has no branch on whether a row was used, which the CPU could not predict. Of twins it gives the first.
    fn take_used_rows(&mut self) -> Vec<u16> {
        for (row, &twin) in self.twins.iter().enumerate() {
            let is_used = std::mem::take(&mut self.is_used[row]);
            self.is_used[row.min(twin.into())] |= is_used;
        }
        let mut rows = vec![0; self.is_used.len()];
        let mut count = 0;
        for (row, is_used) in self.is_used.iter_mut().enumerate() {
            rows[count] = row as u16;
            count += usize::from(std::mem::take(is_used));
        }
        rows.truncate(count);
        rows
    }
}

#[inline(always)]
fn reversed<const N: usize>(cells: [f32; N]) -> Cells<N> {
    Cells(std::array::from_fn(|at| cells[N - 1 - at]))
}
