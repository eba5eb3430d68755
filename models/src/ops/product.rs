//! The sampled product: only those entries of a matrix product that the legal moves need.

use burn::tensor::{Int, Tensor, TensorData};
use fearless_simd::Simd;

use super::rows::{dot, gather, scatter};
use super::{Lists, Matrix, Operation};

/// What each entry of a result is the sum of.
#[derive(Clone, Debug)]
pub(crate) struct Terms {
    /// For each row, pairs of a source and the column that it adds to, in the order of the columns.
    pub(crate) lists: Lists<(u32, u32)>,
    pub(crate) columns: usize,
}

/// [`sum_terms`] of `layer` times the transposed `table`. Their width is a multiple of 32.
pub(crate) fn sampled_product(layer: Tensor<2>, table: Tensor<2>, terms: Terms) -> Tensor<2> {
    assert!(table.dims()[1].is_multiple_of(32), "the width of a sampled product is a multiple of 32");
    terms.apply([layer, table])
}

/// `[rows, terms.columns]`: in each row, the sums of the `scores` that the terms name.
pub(crate) fn sum_terms(scores: Tensor<2>, Terms { lists, columns }: &Terms) -> Tensor<2> {
    let same_column = |a: &(u32, u32), b: &(u32, u32)| a.1 == b.1;
    // A GPU tunes its kernels again for each new shape.
    let depth =
        lists.iter().flat_map(|row| row.chunk_by(same_column)).map(<[_]>::len).fold(1, usize::max).next_power_of_two();
    let shape = [lists.len(), columns * depth];
    let (mut sources, mut is_term) = (vec![0i32; shape[0] * shape[1]], vec![0.0f32; shape[0] * shape[1]]);
    for (row, terms) in lists.iter().enumerate() {
        for (number, &(source, column)) in terms.chunk_by(same_column).flat_map(|sum| sum.iter().enumerate()) {
            let at = (row * columns + column as usize) * depth + number;
            (sources[at], is_term[at]) = (source as i32, 1.0);
        }
    }
    let device = scores.device();
    let is_term = Tensor::<2>::from_data(TensorData::new(is_term, shape), &device).cast(scores.dtype());
    let terms = scores.gather(1, Tensor::<2, Int>::from_data(TensorData::new(sources, shape), &device)) * is_term;
    terms.reshape([shape[0], *columns, depth]).sum_dim(2).reshape([shape[0], *columns])
}

impl Operation<2> for Terms {
    fn plain(&self, [layer, table]: [Tensor<2>; 2]) -> Tensor<2> {
        sum_terms(layer.matmul(table.transpose()), self)
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [layer, table]: [Matrix<'_>; 2]) -> (Vec<f32>, usize) {
        let (width, mut sums) = (layer.columns, vec![0.0; self.lists.len() * self.columns]);
        let rows = sums.chunks_exact_mut(self.columns).zip(layer.values.chunks_exact(width));
        for ((sums, units), terms) in rows.zip(self.lists.iter()) {
            for &(row, column) in terms {
                sums[column as usize] += dot(simd, units, &table.values[row as usize * width..][..width]);
            }
        }
        (sums, self.columns)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, [layer, table]: [Matrix<'_>; 2], gradient: Matrix<'_>) -> [Vec<f32>; 2] {
        let (width, mut of_layer, mut of_table) = (layer.columns, layer.zeros(), table.zeros());
        for (sample, terms) in self.lists.iter().enumerate() {
            let gradient = &gradient.values[sample * self.columns..];
            let rows = terms.iter().map(|&(row, column)| (row as usize, gradient[column as usize]));
            gather(simd, &mut of_layer[sample * width..][..width], table.values, rows.clone());
            scatter(simd, &layer.values[sample * width..][..width], &mut of_table, rows);
        }
        [of_layer, of_table]
    }
}
