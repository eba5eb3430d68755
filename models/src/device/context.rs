//! An open GPU: its memory, its compiled kernels, its queue, and whether it still works.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError, Weak};
use std::{fmt, panic};

use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

use crate::{Architecture, Traffic};

/// The shape of a GPU's hardware for small matrix products in half precision.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MatrixUnits {
    pub(crate) tile: usize,
    /// The threads of a subgroup, which multiply a tile together.
    pub(crate) lanes: usize,
}

/// Once it has failed, every call returns at once and no result arrives.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    queue: wgpu::Queue,
    /// With them activations have half precision, and without them full.
    pub(crate) units: Option<MatrixUnits>,
    failure: Arc<OnceLock<String>>,
    pipelines: Mutex<HashMap<String, ComputePipeline>>,
    scratch: Mutex<HashMap<(usize, usize), Weak<Buffer>>>,
    traffic: Mutex<Traffic>,
}

/// Results that are on their way back.
#[derive(Debug)]
pub(crate) struct Reading {
    buffer: Buffer,
    submission: wgpu::SubmissionIndex,
    is_mapped: Receiver<bool>,
}

/// What these locks guard is sound between any two statements.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue, units: Option<MatrixUnits>) -> Self {
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => OUT_OF_MEMORY.into(),
                _ => format!(
                    "failed ({}). Update its driver",
                    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
                ),
            });
        }));
        device.set_device_lost_callback(move |_, reason| {
            on_loss.get_or_init(|| {
                if reason.to_lowercase().contains("out of memory") { OUT_OF_MEMORY } else { LOST }.into()
            });
        });
        let (pipelines, scratch, traffic) = Default::default();
        Self { device, queue, units, failure, pipelines, scratch, traffic }
    }

    pub(crate) fn failure(&self) -> Option<String> {
        self.failure.get().map(|problem| format!("{self} {problem}"))
    }

    fn is_half(&self) -> bool {
        self.units.is_some()
    }

    /// The most positions in a batch. Wider networks fill a GPU with fewer, and need more of its memory for each.
    pub(crate) fn batch_size(&self, architecture: &Architecture) -> usize {
        match (self.device.adapter_info().device_type, architecture.width) {
            (wgpu::DeviceType::Cpu, _) => 16,
            (_, ..=64) => 1024,
            (_, ..=128) => 512,
            _ => 256,
        }
    }

    pub(crate) fn traffic(&self) -> Traffic {
        *lock(&self.traffic)
    }

    pub(crate) fn count(&self, add: impl FnOnce(&mut Traffic)) {
        add(&mut lock(&self.traffic));
    }

    /// The bytes of a weight or an activation.
    pub(crate) fn real_size(&self) -> usize {
        if self.is_half() { 2 } else { 4 }
    }

    pub(crate) fn buffer(&self, bytes: usize) -> Buffer {
        self.allocate(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    fn allocate(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        let size = bytes as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Buffer number `nth` of this size, for what lasts no longer than one submission. As submissions run in turn, all
    /// networks and learners share these.
    pub(crate) fn scratch(&self, bytes: usize, nth: usize) -> Arc<Buffer> {
        let mut scratch = lock(&self.scratch);
        scratch.get(&(bytes, nth)).and_then(Weak::upgrade).unwrap_or_else(|| {
            let buffer = Arc::new(self.buffer(bytes));
            scratch.insert((bytes, nth), Arc::downgrade(&buffer));
            buffer
        })
    }

    pub(crate) fn upload<T: bytemuck::Pod>(&self, values: &[T]) -> Buffer {
        let buffer = self.buffer(size_of_val(values));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        self.count(|traffic| traffic.bytes_sent += buffer.size());
        buffer
    }

    /// Uploads weights in the precision of the kernels.
    pub(crate) fn upload_reals(&self, values: &[f32]) -> Buffer {
        let halve = |&value: &f32| half::f16::from_f32(value).to_bits();
        if self.is_half() { self.upload(&values.iter().map(halve).collect::<Vec<_>>()) } else { self.upload(values) }
    }

    pub(crate) fn pipeline(&self, text: String) -> ComputePipeline {
        lock(&self.pipelines).entry(text).or_insert_with_key(|text| self.compile(text)).clone()
    }

    #[allow(unsafe_code)]
    fn compile(&self, text: &str) -> ComputePipeline {
        let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
        // SAFETY: the text is one of our kernels, for an architecture that was checked. Each compares its rows with the
        // number of positions, which `Passes` holds to the size of its buffers. Its other indices follow from the shape
        // or from a `Packet`, whose places lie on the board and whose moves each end. So every access is in bounds,
        // every loop ends and no divisor is zero. `tests.rs` covers shapes and batches that fill no whole tile.
        let module =
            unsafe { self.device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }

    /// A buffer's place in the list is its binding.
    pub(crate) fn bind(&self, pipeline: &ComputePipeline, buffers: &[Option<&Buffer>]) -> BindGroup {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .filter_map(|(binding, &buffer)| {
                Some(wgpu::BindGroupEntry { binding, resource: buffer?.as_entire_binding() })
            })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(crate) fn commands(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn submit(&self, commands: CommandEncoder) {
        self.queue.submit([commands.finish()]);
    }

    /// Submits `commands`, and then has `results` copied back, one after the other.
    pub(crate) fn submit_and_read(&self, mut commands: CommandEncoder, results: &[&Buffer]) -> Reading {
        let bytes: u64 = results.iter().map(|result| result.size()).sum();
        let buffer = self.allocate(bytes as usize, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut offset = 0;
        for result in results {
            commands.copy_buffer_to_buffer(result, 0, &buffer, offset, result.size());
            offset += result.size();
        }
        let (sender, is_mapped) = mpsc::channel();
        commands.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped.is_ok()));
        self.count(|traffic| traffic.bytes_received += bytes);
        Reading { buffer, submission: self.queue.submit([commands.finish()]), is_mapped }
    }

    /// Waits for results. `None` if the GPU has failed.
    pub(crate) fn wait(&self, Reading { buffer, submission, is_mapped }: Reading) -> Option<Vec<f32>> {
        self.count(|traffic| traffic.waits += 1);
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // Another thread's wait may be the one that maps the buffer.
        let has_arrived = self.failure.get().is_none()
            && quietly(|| self.device.poll(wait).is_ok()) == Some(true)
            && is_mapped.recv() == Ok(true);
        let bytes = has_arrived.then(|| buffer.get_mapped_range(..).ok()).flatten();
        if bytes.is_none() {
            self.failure.get_or_init(|| LOST.into());
        }
        Some(bytemuck::pod_collect_to_vec(&bytes.filter(|_| self.failure.get().is_none())?))
    }
}

const LOST: &str = "was lost, as after a reset of its driver. Try again, or use the device cpu";
const OUT_OF_MEMORY: &str =
    "is out of memory. Close other programs that use it, choose a smaller network, or use the device cpu";

/// Runs `call`, and turns a panic into `None` without a word. wgpu panics if a GPU is lost while it is waited for.
pub(crate) fn quietly<T>(call: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                report(panic);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(call));
    IS_QUIET.set(false);
    result.ok()
}

impl fmt::Display for Gpu {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.device.adapter_info();
        write!(out, "{} through {:?} in {}", info.name, info.backend, if self.is_half() { "f16" } else { "f32" })
    }
}
