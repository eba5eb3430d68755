//! A weight table of which one batch uses few rows. burn has no sparse gradients, so these are kept here.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{BETA_1, BETA_2, EPSILON, Parameter, StepSettings};

/// The gradient of the rows that a batch used.
pub(super) struct SparseGradient {
    width: usize,
    pub(super) values: Vec<f32>,
    used: Vec<bool>,
}

impl SparseGradient {
    pub(super) fn new(table: &Parameter) -> Self {
        let shape = &table.weights.shape;
        Self { width: shape[1], values: vec![0.0; shape[0] * shape[1]], used: vec![false; shape[0]] }
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, row: usize, gradient: &[f32], factor: f32) {
        self.used[row] = true;
        add_scaled(simd, &mut self.values[row * self.width..][..self.width], gradient, factor);
    }

    /// AdamW on the rows that were used, which leaves the gradient at zero.
    #[inline(always)]
    pub(super) fn apply(&mut self, table: &mut Parameter, step: u64, settings: &StepSettings) {
        let step = step.min(1 << 30) as i32;
        let (rate, spread) = (settings.learning_rate / (1.0 - BETA_1.powi(step)), 1.0 / (1.0 - BETA_2.powi(step)));
        let keep = 1.0 - settings.learning_rate * settings.weight_decay;
        for row in (0..self.used.len()).filter(|&row| std::mem::take(&mut self.used[row])) {
            let range = row * self.width..(row + 1) * self.width;
            let moments = table.mean.values[range.clone()].iter_mut().zip(&mut table.square.values[range.clone()]);
            let weights = table.weights.values[range.clone()].iter_mut().zip(&mut self.values[range]);
            for ((weight, gradient), (mean, square)) in weights.zip(moments) {
                let gradient = std::mem::take(gradient);
                *mean = flush(BETA_1 * *mean + (1.0 - BETA_1) * gradient);
                *square = flush(BETA_2 * *square + (1.0 - BETA_2) * gradient * gradient);
                *weight = keep * *weight - rate * *mean / ((*square * spread).sqrt() + EPSILON);
            }
        }
    }
}

/// A dead unit's moments decay into subnormal numbers, on which many CPUs are a hundred times slower.
#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}

/// `sums += factor * terms`, over the shorter of the two.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sums: &mut [f32], terms: &[f32], factor: f32) {
    for (sums, terms) in sums.as_chunks_mut::<16>().0.iter_mut().zip(terms.as_chunks::<16>().0) {
        for (sum, term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
            f32x8::load_array_ref(simd, term).mul_add(factor, f32x8::load_array_ref(simd, sum)).store_array(sum);
        }
    }
}

/// Adds to `sums` each of the `rows` of `table` times its factor. Partial sums stay in registers.
#[inline(always)]
pub(super) fn add_rows<S: Simd>(
    simd: S,
    sums: &mut [f32],
    table: &[f32],
    rows: impl Iterator<Item = (u16, f32)> + Clone,
) {
    let (blocks, table) = (sums.len() / 32, table.as_chunks::<32>().0);
    for (block, sums) in sums.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let mut partial = [f32x8::splat(simd, 0.0); 4];
        for (row, factor) in rows.clone() {
            for (partial, term) in partial.iter_mut().zip(table[usize::from(row) * blocks + block].as_chunks().0) {
                *partial = f32x8::load_array_ref(simd, term).mul_add(factor, *partial);
            }
        }
        for (sum, partial) in sums.as_chunks_mut().0.iter_mut().zip(partial) {
            (f32x8::load_array_ref(simd, sum) + partial).store_array(sum);
        }
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [f32x8::splat(simd, 0.0); 4];
    for (left, right) in left.as_chunks::<32>().0.iter().zip(right.as_chunks::<32>().0) {
        for ((sum, left), right) in sums.iter_mut().zip(left.as_chunks().0).zip(right.as_chunks().0) {
            *sum = f32x8::load_array_ref(simd, left).mul_add(f32x8::load_array_ref(simd, right), *sum);
        }
    }
    (sums[0] + sums[1] + (sums[2] + sums[3])).reduce_sum()
}
