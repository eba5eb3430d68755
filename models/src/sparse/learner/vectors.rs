//! Arithmetic on short runs of numbers, which the compiler keeps in registers.
//!
//! Everything here is inlined into the function that `dispatch!` compiles for each instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};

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

/// Each of `left` times its fellow in `right`.
#[inline(always)]
pub(super) fn times<S: Simd>(simd: S, mut left: [f32; 16], right: &[f32; 16]) -> [f32; 16] {
    (f32x16::load_array_ref(simd, &left) * f32x16::load_array_ref(simd, right)).store_array(&mut left);
    left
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

/// The ReLU. A plain loop would compile to masked stores, which are slow on many CPUs.
#[inline(always)]
pub(super) fn rectify<S: Simd>(simd: S, units: &mut [f32]) {
    let zero = f32x8::splat(simd, 0.0);
    for units in units.as_chunks_mut().0 {
        let sums = f32x8::load_array_ref(simd, units);
        // Unlike a maximum, this keeps a NaN, so that it reaches the loss.
        sums.simd_lt(zero).select(zero, sums).store_array(units);
    }
}

/// Passes errors back through the ReLU that gave these activations.
#[inline(always)]
pub(super) fn gate<S: Simd>(simd: S, errors: &mut [f32], activations: &[f32]) {
    let zero = f32x8::splat(simd, 0.0);
    for (errors, activations) in errors.as_chunks_mut().0.iter_mut().zip(activations.as_chunks().0) {
        let is_active = f32x8::load_array_ref(simd, activations).simd_gt(zero);
        is_active.select(f32x8::load_array_ref(simd, errors), zero).store_array(errors);
    }
}

/// Rows of a matrix product that are computed together.
pub(super) const TILE_ROWS: usize = 4;
/// Columns of a matrix product that are computed together.
pub(super) const TILE_COLUMNS: usize = 16;

/// A matrix cut into panels of [`TILE_COLUMNS`] columns, so that a product reads each in order.
pub(super) struct Panels {
    rows: usize,
    cells: Vec<Cells<TILE_COLUMNS>>,
}

impl Panels {
    /// `columns` is a whole number of tiles.
    #[inline(always)]
    pub(super) fn new(matrix: &[f32], columns: usize) -> Self {
        let panels = columns / TILE_COLUMNS;
        let mut cells = Vec::with_capacity(matrix.len() / TILE_COLUMNS);
        for panel in 0..panels {
            cells.extend(matrix.as_chunks().0.chunks_exact(panels).map(|row| Cells(row[panel])));
        }
        Self { rows: matrix.len() / columns, cells }
    }

    fn columns(&self) -> usize {
        self.cells.len() / self.rows * TILE_COLUMNS
    }
}

/// `left * right`. The rows of `left` come in whole tiles.
#[inline(always)]
pub(super) fn product<S: Simd>(simd: S, left: &[f32], right: &Panels) -> Vec<f32> {
    let depth = right.rows;
    let mut result = vec![0.0; left.len() / depth * right.columns()];
    for (rows, left) in result.chunks_exact_mut(TILE_ROWS * right.columns()).zip(left.chunks_exact(TILE_ROWS * depth)) {
        let [a, b, c, d] =
            [&left[..depth], &left[depth..][..depth], &left[2 * depth..][..depth], &left[3 * depth..][..depth]];
        fill_tiles(simd, rows, right, |at| [&a[at], &b[at], &c[at], &d[at]]);
    }
    result
}

/// As [`product`], with `left` transposed.
#[inline(always)]
pub(super) fn transposed_product<S: Simd>(simd: S, left: &[f32], right: &Panels) -> Vec<f32> {
    let tiles = left.len() / right.rows / TILE_ROWS;
    let left = left.as_chunks::<TILE_ROWS>().0;
    let mut result = vec![0.0; tiles * TILE_ROWS * right.columns()];
    for (tile, rows) in result.chunks_exact_mut(TILE_ROWS * right.columns()).enumerate() {
        fill_tiles(simd, rows, right, |at| left[at * tiles + tile].each_ref());
    }
    result
}

/// Sets each of `rows` to the sum of the rows of `right`, each times the factor that `factors` gives for the two.
#[inline(always)]
fn fill_tiles<'a, S: Simd>(simd: S, rows: &mut [f32], right: &Panels, factors: impl Fn(usize) -> [&'a f32; TILE_ROWS]) {
    let rows = rows.as_chunks_mut::<TILE_COLUMNS>().0;
    let panels = rows.len() / TILE_ROWS;
    for panel in 0..panels {
        let mut sums = [f32x16::splat(simd, 0.0); TILE_ROWS];
        for (at, terms) in right.cells[panel * right.rows..][..right.rows].iter().enumerate() {
            let terms = f32x16::load_array_ref(simd, &terms.0);
            for (sum, &factor) in sums.iter_mut().zip(factors(at)) {
                *sum = terms.mul_add(factor, *sum);
            }
        }
        for (row, sum) in sums.into_iter().enumerate() {
            sum.store_array(&mut rows[row * panels + panel]);
        }
    }
}
