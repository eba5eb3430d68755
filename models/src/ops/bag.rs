//! The embedding bag.

use burn::tensor::{Tensor, TensorData};
use fearless_simd::Simd;

use super::rows::{gather, scatter};
use super::{Lists, Matrix, Operation};

/// `[bags, width]`: the sum of each bag's rows of `table`, whose width is a multiple of 16.
pub(crate) fn embedding_bag(table: Tensor<2>, bags: Lists<u16>) -> Tensor<2> {
    assert!(table.dims()[1].is_multiple_of(16), "the width of an embedding bag is a multiple of 16");
    bags.apply([table])
}

impl Operation<1> for Lists<u16> {
    fn plain(&self, [table]: [Tensor<2>; 1]) -> Tensor<2> {
        let shape = [self.len(), table.dims()[0]];
        let mut counts = vec![0.0f32; shape[0] * shape[1]];
        for (counts, rows) in counts.chunks_exact_mut(shape[1]).zip(self.iter()) {
            rows.iter().for_each(|&row| counts[usize::from(row)] += 1.0);
        }
        Tensor::from_data(TensorData::new(counts, shape), &table.device()).matmul(table)
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [table]: [Matrix<'_>; 1]) -> (Vec<f32>, usize) {
        let mut sums = vec![0.0; self.len() * table.columns];
        for (sum, rows) in sums.chunks_exact_mut(table.columns).zip(self.iter()) {
            gather(simd, sum, table.values, rows.iter().map(|&row| (row.into(), 1.0)));
        }
        (sums, table.columns)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, [table]: [Matrix<'_>; 1], gradient: Matrix<'_>) -> [Vec<f32>; 1] {
        let mut of_table = table.zeros();
        for (gradient, rows) in gradient.values.chunks_exact(table.columns).zip(self.iter()) {
            scatter(simd, gradient, &mut of_table, rows.iter().map(|&row| (row.into(), 1.0)));
        }
        [of_table]
    }
}
