//! Where burn runs a network.

mod faults;
mod open;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use burn::tensor::{self, DType, Tensor, TensorData};

use crate::{Architecture, ModelError};

/// Small enough to stay in a core's cache, and to give every thread a batch of its own.
const SMALL_BATCH: usize = 16;

/// The CPU, which is the default, or a GPU. It displays as the GPU's name and the precision in which it plays.
#[derive(Clone, Debug, Default)]
pub struct Device {
    gpu: Option<Arc<Gpu>>,
    pub(crate) is_half: bool,
}

#[derive(Debug)]
struct Gpu {
    device: tensor::Device,
    name: String,
    is_software: bool,
    room: AtomicU64,
}

impl Device {
    /// Whether this is the plain CPU.
    pub fn is_cpu(&self) -> bool {
        self.gpu.is_none()
    }

    /// burn's own handle of it.
    pub fn burn(&self) -> &tensor::Device {
        static CPU: LazyLock<tensor::Device> = LazyLock::new(tensor::Device::flex);
        self.gpu.as_ref().map_or(&CPU, |gpu| &gpu.device)
    }

    pub(crate) fn precision(&self) -> DType {
        if self.is_half { DType::F16 } else { DType::F32 }
    }

    /// Numbers in row-major order, as a tensor here.
    pub fn upload<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values, shape), self.burn())
    }

    /// A tensor's numbers in row-major order.
    ///
    /// # Panics
    /// If its GPU has failed, so call this within [`guard`](Self::guard).
    pub fn download<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
        tensor.try_into_vec_as().unwrap_or_else(|error| panic!("{error}"))
    }

    /// The positions that such a network evaluates together here. It is 1 where batches gain nothing.
    pub fn batch_size(&self, architecture: &Architecture) -> u32 {
        match architecture.width {
            _ if architecture.has_kernel() => 1,
            _ if self.gpu.as_ref().is_none_or(|gpu| gpu.is_software) => SMALL_BATCH as u32,
            ..=64 => 1024,
            65..=128 => 512,
            _ => 256,
        }
    }

    /// The size of the batch that will hold these positions. A GPU tunes its kernels again for each size, so it has few.
    pub(crate) fn make_room(&self, positions: usize, full: usize) -> usize {
        let Some(gpu) = &self.gpu else { return positions };
        let smaller = [full / 16, full / 4].into_iter().find(|&size| size >= positions.max(SMALL_BATCH));
        let size = smaller.unwrap_or(positions.next_multiple_of(full));
        gpu.room.fetch_add(size as u64, Ordering::Relaxed);
        size
    }

    /// The positions that a GPU's batches have had room for so far. `None` for the CPU.
    pub fn room(&self) -> Option<u64> {
        self.gpu.as_ref().map(|gpu| gpu.room.load(Ordering::Relaxed))
    }

    /// Does work that uses this device. burn reports a GPU's faults by panicking, and this makes them errors.
    ///
    /// # Errors
    /// If the GPU has stopped working, now or earlier.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, ModelError> {
        if self.is_cpu() {
            return Ok(work());
        }
        if faults::FAILURE.get().is_none() {
            match faults::quietly(work) {
                Ok(result) if faults::FAILURE.get().is_none() => return Ok(result),
                Ok(_) => {}
                Err(problem) => faults::record(&problem),
            }
        }
        Err(ModelError::DeviceLost(self.failure().unwrap_or_default()))
    }

    /// Why a GPU has stopped working, with the remedy. From then on its networks answer with zeros, so ask this before
    /// keeping any of their results.
    pub fn failure(&self) -> Option<String> {
        self.gpu.as_ref().and(faults::FAILURE.get()).cloned()
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.gpu {
            Some(gpu) => write!(out, "{} in {}", gpu.name, if self.is_half { "f16" } else { "f32" }),
            None => out.write_str("the CPU"),
        }
    }
}
