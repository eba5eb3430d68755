//! Where burn runs.

use std::fmt;

use damzero_env::input::excerpt;

use crate::Architecture;

/// Small enough to stay in a core's cache, and to give every thread a batch of its own.
const CPU_BATCH: u32 = 16;
const GPU_BATCH: u32 = 512;

/// The CPU, which is the default, or an adapter of wgpu. It displays as the adapter's name.
#[derive(Clone, Debug, Default)]
pub struct Device(Option<Adapter>);

#[derive(Clone, Debug)]
struct Adapter {
    device: burn::tensor::Device,
    name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Best,
    Discrete(usize),
    Software,
}

impl Device {
    /// Opens `cpu`, `gpu` (the most powerful), `gpu:N` (a discrete one, from 0) or `software` (a driver that imitates
    /// a GPU on the CPU, for tests). All but the first need the `gpu` feature.
    ///
    /// # Errors
    /// If the name is unknown, the feature is off, or there is no such device. No other device takes its place.
    pub fn open(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let choice = match (lower.as_str(), lower.strip_prefix("gpu:").and_then(|index| index.parse().ok())) {
            ("cpu", _) => return Ok(Self(None)),
            ("gpu", _) => Choice::Best,
            ("software", _) => Choice::Software,
            (_, Some(index)) => Choice::Discrete(index),
            _ => return Err(format!("{} is not a device: use cpu, gpu, gpu:N or software", excerpt(name))),
        };
        let adapter = Adapter::open(choice).map_err(|problem| format!("cannot use the device {lower}: {problem}"))?;
        Ok(Self(Some(adapter)))
    }

    /// Whether this is the plain CPU.
    pub fn is_cpu(&self) -> bool {
        self.0.is_none()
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
        match architecture.kind.design() {
            None => 1,
            Some(_) if self.is_cpu() => CPU_BATCH,
            Some(_) => GPU_BATCH,
        }
    }

    pub(crate) fn burn(&self) -> burn::tensor::Device {
        self.0.as_ref().map_or_else(burn::tensor::Device::flex, |adapter| adapter.device.clone())
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.as_ref().map_or("the CPU", |adapter| &adapter.name))
    }
}

#[cfg(not(feature = "gpu"))]
impl Adapter {
    fn open(_: Choice) -> Result<Self, String> {
        Err("this build has no GPU support. Build with `--features gpu`, or use the device cpu".into())
    }
}

#[cfg(feature = "gpu")]
impl Adapter {
    /// burn opens each choice only once in a process, so the outcomes are kept.
    fn open(choice: Choice) -> Result<Self, String> {
        use std::sync::{Mutex, PoisonError};

        static OPENED: Mutex<Vec<(Choice, Result<Adapter, String>)>> = Mutex::new(Vec::new());
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, outcome)) = opened.iter().find(|known| known.0 == choice) {
            return outcome.clone();
        }
        let outcome = Self::find(choice);
        opened.push((choice, outcome.clone()));
        outcome
    }

    fn find(choice: Choice) -> Result<Self, String> {
        use burn::tensor::DeviceKind;
        use burn::tensor::wgpu::WgpuInitError;
        use burn::tensor::wgpu::wgpu::DeviceType;

        const REMEDY: &str = "Check its Vulkan, Metal or DirectX 12 driver, or use the device cpu";
        let kind = match choice {
            Choice::Best => DeviceKind::DefaultDevice,
            Choice::Discrete(index) => DeviceKind::DiscreteGpu(index),
            Choice::Software => DeviceKind::Cpu,
        };
        let opened = burn::tensor::Device::wgpu_options().device_kind(kind).init_with_setup();
        let (device, setup) = opened.map_err(|error| match error {
            WgpuInitError::AdapterUnavailable { .. } => format!("wgpu finds no such adapter. {REMEDY}"),
            _ => format!("{error}. {REMEDY}"),
        })?;
        let info = setup.adapter.get_info();
        let name = format!("{} through {:?}", info.name, info.backend);
        if info.device_type == DeviceType::Cpu && choice != Choice::Software {
            return Err(format!("wgpu finds only {name}, which is software and no GPU. {REMEDY}"));
        }
        Ok(Self { device, name })
    }
}
