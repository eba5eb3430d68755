//! Networks that see the board as an image, and run in batches: through burn on the CPU, or on a GPU.
//!
//! Each is one [`Design`]. They share their inference, their learner and the outside of their ONNX graph.

mod design;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(any(feature = "burn", feature = "onnx"))]
mod image;
#[cfg(feature = "burn")]
mod inference;
#[cfg(feature = "burn")]
mod learner;
#[cfg(feature = "burn")]
mod named_tensors;
#[cfg(feature = "onnx")]
mod onnx;
mod resnet;

use damzero_env::Board;

use self::design::{CPU_BATCH, Design};
use crate::family::{Family, Inference, Model};
#[cfg(feature = "burn")]
use crate::training::{Parameter, Training};
use crate::weights::ArraySpec;
use crate::{Architecture, Device};

pub(crate) const RESNET: Dense = Dense(&resnet::Resnet);

/// The family of one design.
pub(crate) struct Dense(&'static dyn Design);

#[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "the only device is the CPU"))]
impl Family for Dense {
    fn defaults(&self) -> Architecture {
        self.0.defaults()
    }

    fn check(&self, architecture: &Architecture) -> Result<(), String> {
        self.0.check(architecture)
    }

    fn arrays(&self, architecture: &Architecture, board: Board) -> Vec<ArraySpec> {
        self.0.arrays(architecture, board.size())
    }

    fn needs_burn(&self) -> bool {
        true
    }

    fn batch_size(&self, architecture: &Architecture, device: &Device) -> Option<u32> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &device.gpu {
            return Some(gpu.batch_size(architecture) as u32);
        }
        Some(CPU_BATCH)
    }

    fn inference(&self, model: Model<'_>, device: &Device) -> Box<dyn Inference> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &device.gpu {
            return Box::new(gpu::SharedNetwork::new(gpu, self.0, model));
        }
        #[cfg(feature = "burn")]
        return Box::new(inference::DenseNetwork::new(self.0, model));
        #[cfg(not(feature = "burn"))]
        unreachable!("without burn, the check of these weights fails")
    }

    #[cfg(feature = "burn")]
    fn training(
        &self,
        rules: &damzero_env::Rules,
        architecture: &Architecture,
        parameters: Vec<Parameter>,
        device: &Device,
    ) -> Box<dyn Training> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &device.gpu {
            return Box::new(gpu::GpuLearner::new(gpu, self.0, rules, architecture, parameters));
        }
        Box::new(learner::DenseLearner::new(self.0, rules, architecture, parameters))
    }

    #[cfg(feature = "onnx")]
    fn graph(&self, model: Model<'_>) -> crate::onnx::Builder {
        onnx::graph(self.0, model)
    }
}
