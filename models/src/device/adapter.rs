//! Finding a GPU, and the arithmetic that it offers.

use std::sync::{Arc, Mutex};

use pollster::block_on;
use wgpu::{Adapter, Backend, Backends, CooperativeScalarType, DeviceType, Features};

use super::context::{Gpu, MatrixUnits, lock};
use super::terms::{Choice, Precision};

const REMEDY: &str = "Check its Vulkan, Metal or DirectX 12 driver, or use the device cpu";

/// Opening takes a good part of a second and kernels take longer to compile, so a sound GPU is opened only once.
pub(crate) fn open(choice: Choice, precision: Option<Precision>) -> Result<Arc<Gpu>, String> {
    type Opened = ((Choice, Option<Precision>), Arc<Gpu>);
    static OPENED: Mutex<Vec<Opened>> = Mutex::new(Vec::new());
    let mut opened = lock(&OPENED);
    opened.retain(|(_, gpu)| gpu.failure().is_none());
    if let Some((_, gpu)) = opened.iter().find(|known| known.0 == (choice, precision)) {
        return Ok(gpu.clone());
    }
    let gpu = open_anew(choice, precision)?;
    opened.push(((choice, precision), gpu.clone()));
    Ok(gpu)
}

pub(crate) fn open_anew(choice: Choice, precision: Option<Precision>) -> Result<Arc<Gpu>, String> {
    let adapter = find(choice)?;
    let info = adapter.get_info();
    let units = matrix_units(&adapter).filter(|_| precision != Some(Precision::Full));
    if units.is_none() && precision == Some(Precision::Half) {
        return Err(format!("{} offers no matrix units that damzero can use: leave out :f16", info.name));
    }
    let mut wanted = wgpu::DeviceDescriptor {
        required_features: Features::IMMEDIATES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    if units.is_some() {
        wanted.required_features |= HALF_FEATURES;
        wanted.experimental_features = allow_matrix_units();
    }
    let (device, queue) = block_on(adapter.request_device(&wanted))
        .map_err(|error| format!("{} does not open ({error}). It may be out of memory. {REMEDY}", info.name))?;
    Ok(Arc::new(Gpu::new(device, queue, units)))
}

fn find(choice: Choice) -> Result<Adapter, String> {
    let backends = Backends::VULKAN | Backends::METAL | Backends::DX12;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = block_on(instance.enumerate_adapters(backends));
    // Windows lists each GPU under two back ends.
    let backend = adapters.first().map(|adapter| adapter.get_info().backend);
    let of_type = |wanted| adapters.iter().filter(move |adapter| adapter.get_info().device_type == wanted);
    let found = match choice {
        Choice::Best => [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other]
            .into_iter()
            .flat_map(of_type)
            .next(),
        Choice::Discrete(index) => {
            of_type(DeviceType::DiscreteGpu).filter(|adapter| Some(adapter.get_info().backend) == backend).nth(index)
        }
        Choice::Software => of_type(DeviceType::Cpu).next(),
    };
    found.cloned().ok_or_else(|| match (choice, of_type(DeviceType::Cpu).next()) {
        (Choice::Best, Some(only)) => {
            format!("wgpu finds only {}, which is software and no GPU. {REMEDY}", only.get_info().name)
        }
        _ => format!("wgpu finds no such adapter. {REMEDY}"),
    })
}

const HALF_FEATURES: Features =
    Features::SHADER_F16.union(Features::SUBGROUP).union(Features::EXPERIMENTAL_COOPERATIVE_MATRIX);

/// The kernels need square tiles of half precision with sums in full, and subgroups of one known size.
fn matrix_units(adapter: &Adapter) -> Option<MatrixUnits> {
    let (info, offers) = (adapter.get_info(), adapter.cooperative_matrix_properties());
    let is_offered = |units: &MatrixUnits| {
        [info.subgroup_min_size, info.subgroup_max_size] == [units.lanes as u32; 2]
            && offers.iter().any(|offer| {
                [offer.m_size, offer.n_size, offer.k_size] == [units.tile as u32; 3]
                    && (offer.ab_type, offer.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
            })
    };
    // These are NVIDIA's shape and that of Mesa's software driver.
    let known = [MatrixUnits { tile: 16, lanes: 32 }, MatrixUnits { tile: 8, lanes: 8 }];
    known
        .into_iter()
        .find(is_offered)
        .filter(|_| info.backend == Backend::Vulkan && adapter.features().contains(HALF_FEATURES))
}

#[allow(unsafe_code)]
fn allow_matrix_units() -> wgpu::ExperimentalFeatures {
    // SAFETY: wgpu asks for this because it does not validate cooperative matrices. The kernels use only a shape and
    // types that the adapter lists, from control flow that is uniform in a subgroup, at places that are in bounds and
    // aligned to 16 bytes. naga does not mark shared memory as such in these shaders, so a driver could in theory let a
    // barrier pass stale numbers, though never an address. `tests.rs` holds them to the CPU's results.
    unsafe { wgpu::ExperimentalFeatures::enabled() }
}
