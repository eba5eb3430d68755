//! Where a network runs.

#[cfg(feature = "gpu")]
pub(crate) mod adapter;
#[cfg(feature = "gpu")]
pub(crate) mod context;
pub(crate) mod terms;

use std::fmt;
#[cfg(feature = "gpu")]
use std::sync::Arc;

use damzero_env::input::excerpt;

#[cfg(feature = "gpu")]
use self::context::Gpu;
use self::terms::{Choice, Precision, Traffic};
use crate::ModelError;

/// The CPU, which is the default, or an adapter of wgpu. It displays as the adapter's name and its precision.
#[derive(Clone, Debug, Default)]
pub struct Device {
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<Arc<Gpu>>,
}

// The `gpu` feature would take these away. A GPU's state is behind locks, and is sound after a panic.
impl std::panic::UnwindSafe for Device {}
impl std::panic::RefUnwindSafe for Device {}

impl Device {
    /// Opens `cpu`, `gpu` (the most powerful), `gpu:N` (a discrete one, from 0) or `software` (a driver that imitates
    /// a GPU on the CPU, for tests). All but the first need the `gpu` feature. They work in half precision if they have
    /// matrix units for it, unless the name ends in `:f32`. With `:f16` they must.
    ///
    /// # Errors
    /// If the name is unknown, the feature is off, or there is no such device. No other device takes its place.
    pub fn open(name: &str) -> Result<Self, ModelError> {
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
                return Err(ModelError::Unavailable(format!("{} is not a device: {names}", excerpt(name))));
            }
        };
        Self::open_gpu(choice, precision)
            .map_err(|problem| ModelError::Unavailable(format!("cannot use the device {lower}: {problem}")))
    }

    #[cfg(feature = "gpu")]
    fn open_gpu(choice: Choice, precision: Option<Precision>) -> Result<Self, String> {
        Ok(Self { gpu: Some(adapter::open(choice, precision)?) })
    }

    #[cfg(not(feature = "gpu"))]
    fn open_gpu(_: Choice, _: Option<Precision>) -> Result<Self, String> {
        Err("this build has no GPU support. Build with `--features gpu`, or use the device cpu".into())
    }

    /// Whether this is the plain CPU.
    pub fn is_cpu(&self) -> bool {
        self.traffic().is_none()
    }

    /// Why a GPU has stopped working, with the remedy. From then on its networks answer with zeros and its learners with
    /// NaN, so ask this before keeping any of their results.
    pub fn failure(&self) -> Option<String> {
        #[cfg(feature = "gpu")]
        return self.gpu.as_ref()?.failure();
        #[cfg(not(feature = "gpu"))]
        None
    }

    pub(crate) fn unless_lost<T>(&self, made: T) -> Result<T, ModelError> {
        self.failure().map(ModelError::DeviceLost).map_or(Ok(made), Err)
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
