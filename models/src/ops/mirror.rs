//! Joining the two sides' views of a position into one layer, in the order of units that bot files have.

use burn::tensor::Tensor;
use fearless_simd::Simd;

use super::{Matrix, Operation};

/// `[positions, 2 * width]`, from `views` that have a row for the mover and then one for the opponent. Every 16 units of
/// the opponent's are reversed, and the two take turns in runs of `run` units, which is 8 or 16.
pub(crate) fn mirror(views: Tensor<2>, run: usize) -> Tensor<2> {
    Mirror { run }.apply([views])
}

#[derive(Clone, Debug)]
pub(super) struct Mirror {
    pub(super) run: usize,
}

impl Mirror {
    /// Calls `visit` for every eight units, with their place in the views, their place in the layer, and whether they
    /// are the opponent's. Places count in eights.
    #[inline(always)]
    fn each_eight(&self, views: Matrix<'_>, mut visit: impl FnMut(usize, usize, bool)) {
        let eights = views.columns / 8;
        let [second_own, first_other] = if self.run == 16 { [1, 2] } else { [2, 1] };
        for start in (0..views.values.len() / 8).step_by(2 * eights) {
            for pair in (0..eights).step_by(2) {
                let (own, other, joined) = (start + pair, start + eights + pair, start + 2 * pair);
                visit(own, joined, false);
                visit(own + 1, joined + second_own, false);
                visit(other + 1, joined + first_other, true);
                visit(other, joined + 3, true);
            }
        }
    }
}

#[inline(always)]
fn turned(units: [f32; 8], is_reversed: bool) -> [f32; 8] {
    let [a, b, c, d, e, f, g, h] = units;
    if is_reversed { [h, g, f, e, d, c, b, a] } else { units }
}

impl Operation<1> for Mirror {
    fn plain(&self, [views]: [Tensor<2>; 1]) -> Tensor<2> {
        let width = views.dims()[1];
        let both = views.reshape([-1, 2 * width as i32]);
        let own = both.clone().narrow(1, 0, width).reshape([-1, self.run as i32]);
        let other = both.narrow(1, width, width).reshape([-1, 16]).flip([1]).reshape([-1, self.run as i32]);
        Tensor::cat(vec![own, other], 1).reshape([-1, 2 * width as i32])
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, _: S, [views]: [Matrix<'_>; 1]) -> (Vec<f32>, usize) {
        let mut layer = views.zeros();
        let (from, to) = (views.values.as_chunks().0, layer.as_chunks_mut().0);
        self.each_eight(views, |apart, joined, is_other| to[joined] = turned(from[apart], is_other));
        (layer, 2 * views.columns)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, _: S, [views]: [Matrix<'_>; 1], gradient: Matrix<'_>) -> [Vec<f32>; 1] {
        let mut of_views = views.zeros();
        let (from, to) = (gradient.values.as_chunks().0, of_views.as_chunks_mut().0);
        self.each_eight(views, |apart, joined, is_other| to[apart] = turned(from[joined], is_other));
        [of_views]
    }
}
