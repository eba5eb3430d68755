//! Where a network runs.

use std::fmt;
#[cfg(feature = "gpu")]
use std::sync::Arc;

use damzero_env::input::excerpt;
use serde::Serialize;

use crate::Architecture;
#[cfg(feature = "gpu")]
use crate::gpu::Gpu;

/// Small enough to stay in a core's cache, and to give every thread a batch of its own.
pub(crate) const CPU_BATCH: u32 = 16;

/// The CPU, which is the default, or an adapter of wgpu. It displays as the adapter's name and its precision.
#[derive(Clone, Debug, Default)]
pub struct Device {
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<Arc<Gpu>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Best,
    Discrete(usize),
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Half,
    Full,
}

/// Running totals of what has passed between this process and a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes copied to it.
    pub bytes_sent: u64,
    /// Bytes copied back.
    pub bytes_received: u64,
    /// The times that a thread waited for it.
    pub waits: u64,
    /// The positions that the batches of searches had room for.
    pub room: u64,
}

impl Device {
    /// Opens `cpu`, `gpu` (the most powerful), `gpu:N` (a discrete one, from 0) or `software` (a driver that imitates
    /// a GPU on the CPU, for tests). All but the first need the `gpu` feature. They work in half precision if they have
    /// matrix units for it, unless the name ends in `:f32`. With `:f16` they must.
    ///
    /// # Errors
    /// If the name is unknown, the feature is off, or there is no such device. No other device takes its place.
    pub fn open(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let (adapter, precision) = match lower.rsplit_once(':') {
            Some((adapter, "f16")) => (adapter, Some(Precision::Half)),
            Some((adapter, "f32")) => (adapter, Some(Precision::Full)),
            _ => (lower.as_str(), None),
        };
        let choice = match (adapter, adapter.strip_prefix("gpu:").and_then(|index| index.parse().ok())) {
            ("cpu", _) if precision != Some(Precision::Half) => return Ok(Self::default()),
            ("gpu", _) => Choice::Best,
            ("software", _) => Choice::Software,
            (_, Some(index)) => Choice::Discrete(index),
            _ => {
                let names = "use cpu, gpu, gpu:N or software. A GPU's name may end in :f16 or :f32";
                return Err(format!("{} is not a device: {names}", excerpt(name)));
            }
        };
        Self::open_gpu(choice, precision).map_err(|problem| format!("cannot use the device {lower}: {problem}"))
    }

    #[cfg(feature = "gpu")]
    fn open_gpu(choice: Choice, precision: Option<Precision>) -> Result<Self, String> {
        Ok(Self { gpu: Some(crate::gpu::open(choice, precision)?) })
    }

    #[cfg(not(feature = "gpu"))]
    fn open_gpu(_: Choice, _: Option<Precision>) -> Result<Self, String> {
        Err("this build has no GPU support. Build with `--features gpu`, or use the device cpu".into())
    }

    /// Whether this is the plain CPU.
    pub fn is_cpu(&self) -> bool {
        self.traffic().is_none()
    }

    /// Checks that such a network can run here.
    ///
    /// # Errors
    /// If it is the sparse network, and this is not the CPU.
    pub fn check(&self, architecture: &Architecture) -> Result<(), String> {
        if self.is_cpu() || architecture.kind.design().is_some() {
            return Ok(());
        }
        Err(format!("the sparse network cannot run on {self}: use the device cpu, or network.kind = \"resnet\""))
    }

    /// The positions that such a network evaluates together here. It is 1 where batches gain nothing.
    pub fn batch_size(&self, architecture: &Architecture) -> u32 {
        #[cfg(feature = "gpu")]
        if let (Some(gpu), Some(_)) = (&self.gpu, architecture.kind.design()) {
            return gpu.batch_size(architecture) as u32;
        }
        architecture.kind.design().map_or(1, |_| CPU_BATCH)
    }

    /// Why a GPU has stopped working, with the remedy. From then on its networks answer with zeros and its learners with
    /// NaN, so ask this before keeping any of their results.
    pub fn failure(&self) -> Option<String> {
        #[cfg(feature = "gpu")]
        return self.gpu.as_ref()?.failure();
        #[cfg(not(feature = "gpu"))]
        None
    }

    /// What has passed to and from a GPU so far. `None` for the CPU.
    pub fn traffic(&self) -> Option<Traffic> {
        #[cfg(feature = "gpu")]
        return self.gpu.as_deref().map(Gpu::traffic);
        #[cfg(not(feature = "gpu"))]
        None
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.fmt(out);
        }
        out.write_str("the CPU")
    }
}
