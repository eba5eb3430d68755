//! The sparse operations that burn lacks, as an extension of its CPU backend.
//!
//! Each is also stated in plain tensor operations. Those run on a GPU, and the tests hold the CPU's loops to them.

mod bag;
mod lists;
mod lookup;
mod mirror;
mod parts;
mod patterns;
mod product;
mod rows;
#[cfg(test)]
mod tests;

use std::fmt::Debug;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Device, Tensor, TensorData};
use fearless_simd::{Level, Simd, dispatch};

pub(crate) use self::bag::embedding_bag;
pub(crate) use self::lists::Lists;
pub(crate) use self::lookup::lookup;
pub(crate) use self::mirror::mirror;
pub(crate) use self::parts::sum_parts;
pub(crate) use self::patterns::pattern_bag;
pub(crate) use self::product::{Terms, sampled_product, sum_terms};

/// A matrix in row-major order.
#[derive(Clone, Copy)]
struct Matrix<'a> {
    values: &'a [f32],
    columns: usize,
}

impl<'a> Matrix<'a> {
    fn of(contiguous: &'a FlexTensor) -> Self {
        Self { values: contiguous.storage(), columns: contiguous.layout().shape()[1] }
    }

    fn zeros(self) -> Vec<f32> {
        vec![0.0; self.values.len()]
    }
}

fn flex_tensor(values: Vec<f32>, columns: usize) -> FlexTensor {
    let rows = values.len() / columns;
    FlexTensor::from_data(TensorData::new(values, [rows, columns]))
}

/// A function of `N` matrices. Its loops must be inlined, so that they are compiled for each instruction set.
trait Operation<const N: usize>: Clone + Debug + Send + 'static {
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;

    /// The result's values, and its number of columns.
    fn forward<S: Simd>(&self, simd: S, inputs: [Matrix<'_>; N]) -> (Vec<f32>, usize);

    /// The gradient of each input, from that of the result.
    fn backward<S: Simd>(&self, simd: S, inputs: [Matrix<'_>; N], gradient: Matrix<'_>) -> [Vec<f32>; N];

    fn apply(self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        const ON_CPU: &str = "the inputs are floats on the CPU";
        if inputs[0].device().without_autodiff() != Device::flex() {
            return self.plain(inputs);
        }
        let forward = |inputs: &[FlexTensor; N]| {
            let (values, columns) =
                dispatch!(Level::new(), simd => self.forward(simd, inputs.each_ref().map(Matrix::of)));
            flex_tensor(values, columns)
        };
        if !inputs.iter().any(Tensor::is_autodiff) {
            let inputs = inputs.map(|input| input.try_into_primitive::<Flex>().expect(ON_CPU).to_contiguous());
            return Tensor::from_primitive::<Flex>(forward(&inputs));
        }
        let inputs = inputs.map(|input| input.autodiff().try_into_primitive::<Autodiff<Flex>>().expect(ON_CPU));
        let nodes = inputs.each_ref().map(|input| input.node());
        let inputs = inputs.map(|input| input.into_primitive().to_contiguous());
        let result = forward(&inputs);
        let tracked = match Step(self).prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish(inputs, result),
            OpsKind::UnTracked(step) => step.finish(result),
        };
        Tensor::from_primitive::<Autodiff<Flex>>(tracked)
    }
}

/// An operation as a node of burn's autodiff.
#[derive(Debug)]
struct Step<O>(O);

impl<O: Operation<N>, const N: usize> Backward<Flex, N> for Step<O> {
    type State = [FlexTensor; N];

    fn backward(self, ops: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = gradients.consume::<Flex>(&ops.node).to_contiguous();
        let inputs = ops.state.each_ref().map(Matrix::of);
        let found = dispatch!(Level::new(), simd => self.0.backward(simd, inputs, Matrix::of(&gradient)));
        for ((parent, values), input) in ops.parents.into_iter().zip(found).zip(inputs) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, flex_tensor(values, input.columns));
            }
        }
    }
}
