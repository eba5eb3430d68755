//! The forward pass, and the buffers that hold a batch on its way through the layers.

use std::sync::Arc;

use wgpu::{Buffer, ComputePass};

use super::kernels::{Dispatch, Finish, Kernel};
use super::packet::Packet;
use super::plan::{Plan, PlannedLayer};
use crate::device::context::Gpu;

/// Lends a GPU's scratch buffers. Using few keeps them in its cache.
#[derive(Debug)]
pub(super) struct Workspace {
    gpu: Arc<Gpu>,
    /// The most positions in a batch.
    pub(super) capacity: usize,
    /// With the size of each. One that nobody else holds is free.
    buffers: Vec<(usize, Loan)>,
}

/// A buffer that is in use until all clones of this are dropped.
pub(super) type Loan = Arc<Arc<Buffer>>;

impl Workspace {
    pub(super) fn new(gpu: &Arc<Gpu>, capacity: usize) -> Self {
        Self { gpu: gpu.clone(), capacity, buffers: Vec::new() }
    }

    pub(super) fn lend(&mut self, bytes: usize) -> Loan {
        let alike = || self.buffers.iter().filter(|buffer| buffer.0 == bytes);
        if let Some((_, free)) = alike().find(|buffer| Arc::strong_count(&buffer.1) == 1) {
            return free.clone();
        }
        let loan = Arc::new(self.gpu.scratch(bytes, alike().count()));
        self.buffers.push((bytes, loan.clone()));
        loan
    }

    /// Room for an activation of a whole batch, or for its errors.
    pub(super) fn lend_for(&mut self, plan: &Plan, activation: usize) -> Loan {
        self.lend(self.capacity * plan.activation_size(activation) * self.gpu.real_size())
    }
}

#[derive(Debug)]
pub(super) struct Forward {
    paint: Kernel,
    images: Arc<Buffer>,
    layers: Vec<Dispatch>,
    capacity: usize,
    /// The heads' activations, and all others if they were to be kept.
    activations: Vec<Option<Loan>>,
}

impl Forward {
    pub(super) fn new(plan: &Plan, weights: &[Buffer], workspace: &mut Workspace, keeps_all: bool) -> Self {
        let gpu = &workspace.gpu.clone();
        let images = workspace.lend_for(plan, 0);
        let mut forward = Self {
            paint: Kernel::paint(gpu, plan.stride),
            images: Arc::clone(&images),
            layers: Vec::new(),
            capacity: workspace.capacity,
            activations: vec![Some(images)],
        };
        for (index, (PlannedLayer { layer, shape, .. }, weights)) in plan.layers.iter().zip(weights).enumerate() {
            forward.activations.push(Some(workspace.lend_for(plan, index + 1)));
            let finish = if plan.is_head(index + 1) { Finish::Bias } else { Finish::BiasAndRectify };
            let [input, output] = [layer.input, index + 1].map(|activation| forward.activation(activation));
            let buffers = [Some(input), Some(weights), Some(output), layer.skip.map(|skip| forward.activation(skip))];
            let dispatch = Kernel::product(gpu, *shape, finish, layer.skip.is_some()).bind(gpu, &buffers);
            forward.layers.push(dispatch);
            for read in [layer.input].into_iter().chain(layer.skip).filter(|_| !keeps_all) {
                let reads = |later: &PlannedLayer| later.layer.input == read || later.layer.skip == Some(read);
                if !plan.layers[index + 1..].iter().any(reads) {
                    forward.activations[read] = None;
                }
            }
        }
        forward
    }

    pub(super) fn activation(&self, activation: usize) -> &Buffer {
        self.activations[activation].as_ref().expect("an activation is kept until its last reader")
    }

    /// Sends the packet, and returns its buffer.
    pub(super) fn record(&self, gpu: &Gpu, pass: &mut ComputePass<'_>, packet: &Packet) -> Buffer {
        let (positions, sent) = (packet.positions(), gpu.upload(&packet.words()));
        assert!((1..=self.capacity).contains(&positions), "the kernels rely on a batch fitting their buffers");
        self.paint.bind(gpu, &[Some(&sent), Some(&self.images)]).record(pass, positions, &[positions as u32, 0, 0]);
        self.layers.iter().for_each(|layer| layer.record(pass, positions, &[positions as u32]));
        sent
    }
}
