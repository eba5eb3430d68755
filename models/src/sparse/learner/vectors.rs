//! Arithmetic on short runs of numbers, which the compiler keeps in registers.
//!
//! Everything here is inlined into the function that `dispatch!` compiles for each instruction set.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// Numbers that fill whole cache lines. `N` is a multiple of 16.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Cells<const N: usize>(pub(super) [f32; N]);

impl<const N: usize> Cells<N> {
    pub(super) const ZERO: Self = Self([0.0; N]);
}

/// `sums += factor * terms`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd, const N: usize>(simd: S, sums: &mut [f32; N], terms: [f32; N], factor: f32) {
    for (sum, term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
        f32x8::load_array_ref(simd, term).mul_add(factor, f32x8::load_array_ref(simd, sum)).store_array(sum);
    }
}

/// Adds to `sums` each of the `rows` of `table` times its factor.
#[inline(always)]
pub(super) fn add_rows<S: Simd>(
    simd: S,
    sums: &mut [f32; 32],
    table: &[Cells<32>],
    rows: impl Iterator<Item = (u16, f32)>,
) {
    let mut partial = [f32x8::splat(simd, 0.0); 4];
    for (row, factor) in rows {
        for (partial, term) in partial.iter_mut().zip(table[usize::from(row)].0.as_chunks().0) {
            *partial = f32x8::load_array_ref(simd, term).mul_add(factor, *partial);
        }
    }
    for (sum, partial) in sums.as_chunks_mut().0.iter_mut().zip(partial) {
        (f32x8::load_array_ref(simd, sum) + partial).store_array(sum);
    }
}

#[inline(always)]
pub(super) fn dot<'a, S: Simd>(simd: S, pairs: impl Iterator<Item = (&'a [f32; 32], &'a [f32; 32])>) -> f32 {
    let mut sums = [f32x8::splat(simd, 0.0); 4];
    for (left, right) in pairs {
        for ((sum, left), right) in sums.iter_mut().zip(left.as_chunks().0).zip(right.as_chunks().0) {
            *sum = f32x8::load_array_ref(simd, left).mul_add(f32x8::load_array_ref(simd, right), *sum);
        }
    }
    (sums[0] + sums[1] + (sums[2] + sums[3])).reduce_sum()
}

/// Passes errors back through the ReLU that gave these activations.
#[inline(always)]
pub(super) fn gate(errors: &mut [f32], activations: &[f32]) {
    for (error, &activation) in errors.iter_mut().zip(activations) {
        *error = if activation > 0.0 { *error } else { 0.0 };
    }
}

/// Rows of a matrix product that are computed together.
pub(super) const TILE_ROWS: usize = 4;
/// Columns of a matrix product that are computed together.
pub(super) const TILE_COLUMNS: usize = 16;

/// `left * right`. The result has `columns` columns, and the rows and columns come in whole tiles.
#[inline(always)]
pub(super) fn product<S: Simd>(simd: S, left: &[f32], right: &[f32], columns: usize) -> Vec<f32> {
    let depth = right.len() / columns;
    let mut result = vec![0.0; left.len() / depth * columns];
    for (rows, left) in result.chunks_exact_mut(TILE_ROWS * columns).zip(left.chunks_exact(TILE_ROWS * depth)) {
        let [a, b, c, d] = std::array::from_fn(|row| &left[row * depth..][..depth]);
        let factors = a.iter().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| [*a, *b, *c, *d]);
        fill_tiles(simd, rows, factors, right);
    }
    result
}

/// As [`product`], with `left` transposed.
#[inline(always)]
pub(super) fn transposed_product<S: Simd>(simd: S, left: &[f32], right: &[f32], columns: usize) -> Vec<f32> {
    let tiles = left.len() / (right.len() / columns) / TILE_ROWS;
    let mut result = vec![0.0; tiles * TILE_ROWS * columns];
    for (tile, rows) in result.chunks_exact_mut(TILE_ROWS * columns).enumerate() {
        let factors = left.as_chunks().0.chunks_exact(tiles).map(|row| row[tile]);
        fill_tiles(simd, rows, factors, right);
    }
    result
}

/// Sets each of `rows` to the sum of the rows of `right`, each times that row's factor.
#[inline(always)]
fn fill_tiles<S: Simd>(
    simd: S,
    rows: &mut [f32],
    factors: impl Iterator<Item = [f32; TILE_ROWS]> + Clone,
    right: &[f32],
) {
    let rows = rows.as_chunks_mut::<TILE_COLUMNS>().0;
    let tiles = rows.len() / TILE_ROWS;
    for tile in 0..tiles {
        let mut sums = [[f32x8::splat(simd, 0.0); TILE_COLUMNS / 8]; TILE_ROWS];
        for (factors, terms) in factors.clone().zip(right.as_chunks::<TILE_COLUMNS>().0.chunks_exact(tiles)) {
            for (sums, factor) in sums.iter_mut().zip(factors) {
                for (sum, term) in sums.iter_mut().zip(terms[tile].as_chunks().0) {
                    *sum = f32x8::load_array_ref(simd, term).mul_add(factor, *sum);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            for (place, sum) in rows[row * tiles + tile].as_chunks_mut().0.iter_mut().zip(sums) {
                sum.store_array(place);
            }
        }
    }
}
