//! The sparse network: one wide layer that sums a learned vector for each piece and pattern.

mod arrays;
mod inference;
mod kernel;
#[cfg(feature = "burn")]
mod learner;
mod mirror;
#[cfg(feature = "onnx")]
mod onnx;
mod quantised;
mod resize;

use damzero_env::Board;
use damzero_env::input::check_range;

use crate::family::{Family, Inference, Model};
#[cfg(feature = "burn")]
use crate::training::{Parameter, Training};
use crate::weights::ArraySpec;
use crate::{Architecture, Device, Weights};

pub(crate) struct Sparse;

impl Family for Sparse {
    fn defaults(&self) -> Architecture {
        Architecture::default()
    }

    fn check(&self, &Architecture { width, blocks, .. }: &Architecture) -> Result<(), String> {
        check_range("width", width, 32..=4096)?;
        if !width.is_multiple_of(32) {
            return Err(format!("width = {width}: use a multiple of 32"));
        }
        if blocks == 0 { Ok(()) } else { Err(format!("blocks = {blocks}: the sparse network has none")) }
    }

    fn arrays(&self, architecture: &Architecture, board: Board) -> Vec<ArraySpec> {
        arrays::list(architecture, board)
    }

    fn resize(&self, old: Model<'_>, new: &Architecture, weights: &mut Weights) {
        resize::resize(old, new, weights);
    }

    fn needs_burn(&self) -> bool {
        false
    }

    fn batch_size(&self, _: &Architecture, device: &Device) -> Option<u32> {
        device.is_cpu().then_some(1)
    }

    fn inference(&self, model: Model<'_>, _: &Device) -> Box<dyn Inference> {
        Box::new(inference::SparseNetwork::new(model))
    }

    #[cfg(feature = "burn")]
    fn training(
        &self,
        rules: &damzero_env::Rules,
        architecture: &Architecture,
        parameters: Vec<Parameter>,
        _: &Device,
    ) -> Box<dyn Training> {
        Box::new(learner::SparseLearner::new(rules, architecture, parameters))
    }

    #[cfg(feature = "onnx")]
    fn graph(&self, model: Model<'_>) -> crate::onnx::Builder {
        onnx::graph(model)
    }
}
