//! Finding a GPU by its name.

use std::sync::{Arc, Mutex, PoisonError};

use burn::tensor::DType;
use damzero_env::input::excerpt;

use super::faults::quietly;
use super::{Device, Gpu};
use crate::{ModelError, probe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Best,
    Discrete(usize),
    Software,
    Cuda(usize),
}

impl Device {
    /// Opens `cpu`, `gpu` (the most powerful), `gpu:N` (a discrete one, from 0), `software` (a driver that imitates a
    /// GPU on the CPU, for tests), `cuda` or `cuda:N`. With `:f16` at the end of its name, a GPU plays in half precision.
    ///
    /// # Errors
    /// If the name is unknown, its feature is off, there is no such device, or the device's answers for a batch differ
    /// from the CPU's. No other device takes its place.
    pub fn open(name: &str) -> Result<Self, ModelError> {
        let lower = name.to_lowercase();
        let is_half = lower.ends_with(":f16");
        let bare = lower.strip_suffix(":f16").or(lower.strip_suffix(":f32")).unwrap_or(&lower);
        let choice = match bare.split_once(':').map_or((bare, None), |(kind, index)| (kind, Some(index.parse()))) {
            ("cpu", None) if !is_half => return Ok(Self::default()),
            ("gpu", None) => Choice::Best,
            ("gpu", Some(Ok(index))) => Choice::Discrete(index),
            ("software", None) => Choice::Software,
            ("cuda", None) => Choice::Cuda(0),
            ("cuda", Some(Ok(index))) => Choice::Cuda(index),
            _ => {
                let names = "use cpu, gpu, gpu:N, cuda, cuda:N or software. A GPU's name may end in :f16 or :f32";
                return Err(ModelError::Unavailable(format!("{} is not a device: {names}", excerpt(name))));
            }
        };
        open_checked(choice, is_half)
            .map_err(|problem| ModelError::Unavailable(format!("cannot use the device {lower}: {problem}")))
    }
}

/// burn opens a GPU once in a process, and the check takes a while, so both are remembered.
fn open_checked(choice: Choice, is_half: bool) -> Result<Device, String> {
    type Opened = Result<Arc<Gpu>, String>;
    static OPENED: Mutex<Vec<(Choice, Opened)>> = Mutex::new(Vec::new());
    static CHECKED: Mutex<Vec<(Choice, bool)>> = Mutex::new(Vec::new());
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let place = opened.iter().position(|known| known.0 == choice).unwrap_or_else(|| {
        let gpu = quietly(|| if let Choice::Cuda(index) = choice { cuda(index) } else { wgpu(choice) });
        opened.push((choice, gpu.flatten().map(Arc::new)));
        opened.len() - 1
    });
    let device = Device { gpu: Some(opened[place].1.clone()?), is_half };
    let mut checked = CHECKED.lock().unwrap_or_else(PoisonError::into_inner);
    if !checked.contains(&(choice, is_half)) {
        if is_half && !device.burn().supports_dtype(DType::F16) {
            return Err("it has no half precision: leave out :f16".into());
        }
        probe::check_device(&device).map_err(|error| error.to_string())?;
        checked.push((choice, is_half));
    }
    Ok(device)
}

#[cfg(feature = "gpu")]
fn wgpu(choice: Choice) -> Result<Gpu, String> {
    use burn::tensor::wgpu::wgpu::DeviceType;
    use burn::tensor::{self, DeviceKind};

    const REMEDY: &str = "Check its Vulkan, Metal or DirectX 12 driver, or use the device cpu";
    let kind = match choice {
        Choice::Discrete(index) => DeviceKind::DiscreteGpu(index),
        Choice::Software => DeviceKind::Cpu,
        _ => DeviceKind::DefaultDevice,
    };
    let opened = tensor::Device::wgpu_options().device_kind(kind).init_with_setup();
    let (device, setup) = opened.map_err(|error| format!("wgpu finds no such adapter ({error}). {REMEDY}"))?;
    let adapter = setup.adapter.get_info();
    let is_software = adapter.device_type == DeviceType::Cpu;
    if is_software && choice != Choice::Software {
        return Err(format!("wgpu finds only {}, which is software and no GPU. {REMEDY}", adapter.name));
    }
    setup.device.set_device_lost_callback(|_, message| super::faults::record(&message));
    let name = format!("{} through {:?}", adapter.name, adapter.backend);
    Ok(Gpu { device, name, is_software, room: 0.into() })
}

#[cfg(not(feature = "gpu"))]
fn wgpu(_: Choice) -> Result<Gpu, String> {
    Err("this build has no GPU support. Build with `--features gpu`, or use the device cpu".into())
}

#[cfg(feature = "cuda")]
fn cuda(index: usize) -> Result<Gpu, String> {
    let device = burn::tensor::Device::cuda(index);
    let identity = device.identity().ok_or("CUDA finds no such GPU. Check its driver, or use the device cpu")?;
    let name = format!("{} through CUDA", identity.name);
    Ok(Gpu { device, name, is_software: false, room: 0.into() })
}

#[cfg(not(feature = "cuda"))]
fn cuda(_: usize) -> Result<Gpu, String> {
    Err("this build has no CUDA support. Build with `--features cuda`, or use another device".into())
}
