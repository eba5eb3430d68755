//! Arithmetic between a vector and some rows of a table that is as wide. Widths are multiples of 16.
//!
//! The vector is taken in groups of columns that stay in registers while the rows go by.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

type Lanes = [f32; 16];

/// Sets `vector` to the sum of the rows, each times its factor.
#[inline(always)]
pub(super) fn gather<S: Simd>(
    simd: S,
    vector: &mut [f32],
    table: &[f32],
    rows: impl Iterator<Item = (usize, f32)> + Clone,
) {
    let (stride, table) = (vector.len() / 16, table.as_chunks().0);
    let (fours, ones) = vector.as_chunks_mut().0.as_chunks_mut::<4>();
    for (number, group) in fours.iter_mut().enumerate() {
        gather_group(simd, group, &table[4 * number..], stride, rows.clone());
    }
    for (number, group) in ones.as_chunks_mut::<1>().0.iter_mut().enumerate() {
        gather_group(simd, group, &table[4 * fours.len() + number..], stride, rows.clone());
    }
}

#[inline(always)]
fn gather_group<S: Simd, const N: usize>(
    simd: S,
    group: &mut [Lanes; N],
    table: &[Lanes],
    stride: usize,
    rows: impl Iterator<Item = (usize, f32)>,
) {
    let mut sums = [f32x16::splat(simd, 0.0); N];
    for (row, factor) in rows {
        for (sum, term) in sums.iter_mut().zip(&table[row * stride..][..N]) {
            *sum = f32x16::load_array_ref(simd, term).mul_add(factor, *sum);
        }
    }
    for (sum, lanes) in sums.into_iter().zip(group) {
        sum.store_array(lanes);
    }
}

/// Adds `vector` to each row, times that row's factor.
#[inline(always)]
pub(super) fn scatter<S: Simd>(
    simd: S,
    vector: &[f32],
    table: &mut [f32],
    rows: impl Iterator<Item = (usize, f32)> + Clone,
) {
    let (stride, table) = (vector.len() / 16, table.as_chunks_mut().0);
    let (fours, ones) = vector.as_chunks().0.as_chunks::<4>();
    for (number, group) in fours.iter().enumerate() {
        scatter_group(simd, *group, &mut table[4 * number..], stride, rows.clone());
    }
    for (number, &lanes) in ones.iter().enumerate() {
        scatter_group(simd, [lanes], &mut table[4 * fours.len() + number..], stride, rows.clone());
    }
}

#[inline(always)]
fn scatter_group<S: Simd, const N: usize>(
    simd: S,
    group: [Lanes; N],
    table: &mut [Lanes],
    stride: usize,
    rows: impl Iterator<Item = (usize, f32)>,
) {
    for (row, factor) in rows {
        for (sum, term) in table[row * stride..][..N].iter_mut().zip(&group) {
            f32x16::load_array_ref(simd, term).mul_add(factor, f32x16::load_array_ref(simd, sum)).store_array(sum);
        }
    }
}

/// The width is a multiple of 32 here, so that two sums can take turns.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [f32x16::splat(simd, 0.0); 2];
    for (left, right) in left.as_chunks().0.as_chunks::<2>().0.iter().zip(right.as_chunks().0.as_chunks::<2>().0) {
        for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
            *sum = f32x16::load_array_ref(simd, left).mul_add(f32x16::load_array_ref(simd, right), *sum);
        }
    }
    (sums[0] + sums[1]).reduce_sum()
}
