//! An embedding bag in which each region of the board has its own gains and its own place.

use burn::tensor::{Int, Tensor, TensorData};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{Matrix, Operation};

/// `[bags, width]`. Each bag has one of the `rows` of `table` for each row of `gains`. Their products lie side by side,
/// and wrap round the result. The table is 8 or 16 wide.
pub(crate) fn pattern_bag(table: Tensor<2>, gains: Tensor<2>, rows: Vec<u16>, width: usize) -> Tensor<2> {
    if table.dims()[1] == 8 {
        return PatternBag { rows, width }.apply([table, gains]);
    }
    // A row of 16 is two rows of 8.
    let rows = rows.iter().flat_map(|row| [2 * row, 2 * row + 1]).collect();
    PatternBag { rows, width }.apply([table, gains].map(|matrix| matrix.reshape([-1, 8])))
}

#[derive(Clone, Debug)]
pub(super) struct PatternBag {
    pub(super) rows: Vec<u16>,
    pub(super) width: usize,
}

impl Operation<2> for PatternBag {
    fn plain(&self, [table, gains]: [Tensor<2>; 2]) -> Tensor<2> {
        let (length, device) = (gains.shape().num_elements(), table.device());
        let rows = TensorData::new(self.rows.iter().map(|&row| i32::from(row)).collect(), [self.rows.len()]);
        let vectors = table.select(0, Tensor::<1, Int>::from_data(rows, &device)).reshape([-1, length as i32]);
        let mut wrap = vec![0.0f32; length * self.width];
        (0..length).for_each(|place| wrap[place * self.width + place % self.width] = 1.0);
        let wrap = Tensor::from_data(TensorData::new(wrap, [length, self.width]), &device);
        (vectors * gains.reshape([1, length])).matmul(wrap)
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, inputs: [Matrix<'_>; 2]) -> (Vec<f32>, usize) {
        let [table, gains] = inputs.map(|matrix| matrix.values.as_chunks::<8>().0);
        let (places, mut sums) = (self.width / 8, vec![0.0; self.rows.len() / gains.len() * self.width]);
        for (sums, rows) in sums.as_chunks_mut().0.chunks_exact_mut(places).zip(self.rows.chunks_exact(gains.len())) {
            for (rows, gains) in rows.chunks(places).zip(gains.chunks(places)) {
                for ((sum, &row), gain) in sums.iter_mut().zip(rows).zip(gains) {
                    add_product(simd, sum, &table[usize::from(row)], gain);
                }
            }
        }
        (sums, self.width)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, inputs: [Matrix<'_>; 2], gradient: Matrix<'_>) -> [Vec<f32>; 2] {
        let [table, gains] = inputs.map(|matrix| matrix.values.as_chunks::<8>().0);
        let (places, mut found) = (self.width / 8, inputs.map(Matrix::zeros));
        let [of_table, of_gains] = found.each_mut().map(|values| values.as_chunks_mut::<8>().0);
        let bags = gradient.values.as_chunks().0.chunks_exact(places).zip(self.rows.chunks_exact(gains.len()));
        for (gradient, rows) in bags {
            for ((rows, gains), of_gains) in
                rows.chunks(places).zip(gains.chunks(places)).zip(of_gains.chunks_mut(places))
            {
                for (((gradient, &row), gain), of_gain) in gradient.iter().zip(rows).zip(gains).zip(of_gains) {
                    add_product(simd, &mut of_table[usize::from(row)], gradient, gain);
                    add_product(simd, of_gain, gradient, &table[usize::from(row)]);
                }
            }
        }
        found
    }
}

#[inline(always)]
fn add_product<S: Simd>(simd: S, sum: &mut [f32; 8], left: &[f32; 8], right: &[f32; 8]) {
    let (left, right) = (f32x8::load_array_ref(simd, left), f32x8::load_array_ref(simd, right));
    left.mul_add(right, f32x8::load_array_ref(simd, sum)).store_array(sum);
}
