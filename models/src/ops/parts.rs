//! The table of patterns, with the parts of each added to it.

use burn::tensor::{Int, Tensor, TensorData};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{Matrix, Operation};
use crate::features::regions::PARTS_OF;

/// For each pattern, the sum of its rows of `parts`, which is 8 or 16 wide.
pub(crate) fn sum_parts(parts: Tensor<2>) -> Tensor<2> {
    Parts.apply([parts])
}

#[derive(Clone, Debug)]
pub(super) struct Parts;

impl Operation<1> for Parts {
    fn plain(&self, [parts]: [Tensor<2>; 1]) -> Tensor<2> {
        let rows: Vec<i32> = PARTS_OF.as_flattened().iter().map(|&row| row.into()).collect();
        let (count, width) = (rows.len(), parts.dims()[1]);
        let rows = Tensor::<1, Int>::from_data(TensorData::new(rows, [count]), &parts.device());
        let terms = parts.select(0, rows).reshape([PARTS_OF.len(), PARTS_OF[0].len(), width]);
        terms.sum_dim(1).reshape([PARTS_OF.len(), width])
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [parts]: [Matrix<'_>; 1]) -> (Vec<f32>, usize) {
        let (eights, table) = (parts.columns / 8, parts.values.as_chunks().0);
        let mut sums = Vec::with_capacity(PARTS_OF.len() * eights);
        for rows in PARTS_OF.iter() {
            for eight in 0..eights {
                let mut sum = f32x8::splat(simd, 0.0);
                for &row in rows {
                    sum += f32x8::load_array_ref(simd, &table[usize::from(row) * eights + eight]);
                }
                sums.push(<[f32; 8]>::from(sum));
            }
        }
        (sums.into_flattened(), parts.columns)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, [parts]: [Matrix<'_>; 1], gradient: Matrix<'_>) -> [Vec<f32>; 1] {
        let (eights, mut of_parts) = (parts.columns / 8, parts.zeros());
        let table = of_parts.as_chunks_mut().0;
        for (gradient, rows) in gradient.values.as_chunks().0.chunks_exact(eights).zip(PARTS_OF.iter()) {
            for (eight, gradient) in gradient.iter().enumerate() {
                for &row in rows {
                    let sum = &mut table[usize::from(row) * eights + eight];
                    (f32x8::load_array_ref(simd, sum) + f32x8::load_array_ref(simd, gradient)).store_array(sum);
                }
            }
        }
        [of_parts]
    }
}
