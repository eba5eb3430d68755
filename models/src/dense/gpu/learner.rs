//! Training on a GPU. Weights, moments and averages stay there: a step sends its samples, and gets back their losses.

use std::sync::Arc;

use damzero_env::Rules;
use rayon::prelude::*;
use wgpu::{Buffer, CommandEncoder};

use super::kernels::{Dispatch, Finish, Kernel};
use super::packet::{Packer, Packet};
use super::passes::{Forward, Loan, Workspace};
use super::plan::{Plan, PlannedLayer};
use crate::dense::design::Design;
use crate::device::context::Gpu;
use crate::training::{BETA_1, BETA_2, Method, Parameter, Training};
use crate::{Architecture, Losses, Sample, StepSettings, Weights};

/// The largest error at a head. Errors shrink on their way down, and half precision would lose small ones.
const ERROR_SCALE: f32 = 256.0;
/// The GPU waits while a step's samples are packed, so several threads do that.
const SAMPLES_PER_TASK: usize = 128;

pub(crate) struct GpuLearner {
    gpu: Arc<Gpu>,
    /// The parameters as they arrived. Only their names and shapes still hold.
    uploaded: Vec<Parameter>,
    rules: Rules,
    plan: Plan,
    packer: Packer,
    workspace: Workspace,
    forward: Forward,
    loss: Kernel,
    /// The errors of the move planes and of the value.
    head_errors: [Loan; 2],
    /// From the last layer to the first.
    backward: Vec<BackwardLayer>,
    /// For each layer, every weight with its two moments and its average.
    parameters: Vec<Buffer>,
    averages: Vec<Dispatch>,
}

struct BackwardLayer {
    /// Makes the errors of its input, unless that is the images.
    errors: Option<Dispatch>,
    gradient: Dispatch,
    update: Dispatch,
}

/// The weights, their two moments and their averages, each by name.
fn by_part(parameters: &[Parameter]) -> [Weights; 4] {
    std::array::from_fn(|part| parameters.iter().map(|own| (own.name.clone(), own.arrays()[part].clone())).collect())
}

impl GpuLearner {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        design: &dyn Design,
        rules: &Rules,
        architecture: &Architecture,
        uploaded: Vec<Parameter>,
    ) -> Self {
        let state = by_part(&uploaded);
        let plan = Plan::new(design, architecture, rules.board());
        let mut workspace = Workspace::new(gpu, gpu.batch_size(architecture));
        let (mut parameters, mut weights, mut backward_weights) = (Vec::new(), Vec::new(), Vec::new());
        for layer in &plan.layers {
            let parts = state.each_ref().map(|part| layer.pack(part));
            let interleaved: Vec<_> = (0..parts[0].len()).map(|at| parts.each_ref().map(|part| part[at])).collect();
            parameters.push(gpu.upload(&interleaved));
            weights.push(gpu.upload_reals(&parts[0]));
            backward_weights.push(gpu.upload_reals(&layer.shape.transpose(&parts[0])));
        }
        let average = |(layer, own): (&PlannedLayer, _)| Kernel::average(gpu, layer.shape).bind(gpu, &[Some(own)]);
        let mut learner = Self {
            gpu: gpu.clone(),
            uploaded,
            rules: rules.clone(),
            packer: Packer::new(rules.board()),
            forward: Forward::new(&plan, &weights, &mut workspace, true),
            loss: Kernel::loss(gpu, plan.stride),
            head_errors: [plan.heads.moves, plan.heads.value].map(|head| workspace.lend_for(&plan, head)),
            backward: Vec::new(),
            averages: plan.layers.iter().zip(&parameters).map(average).collect(),
            parameters,
            plan,
            workspace,
        };
        learner.plan_backward(&weights, &backward_weights);
        learner
    }

    fn plan_backward(&mut self, weights: &[Buffer], backward_weights: &[Buffer]) {
        let Self { gpu, plan, workspace, forward, parameters, .. } = self;
        // For each activation, the errors that its readers so far have passed down.
        let mut passed: Vec<Option<Loan>> = vec![None; plan.layers.len() + 1];
        [passed[plan.heads.moves], passed[plan.heads.value]] = self.head_errors.clone().map(Some);
        for (index, PlannedLayer { layer, shape, .. }) in plan.layers.iter().enumerate().rev() {
            let own = passed[index + 1].take().expect("every layer takes part in a head");
            let input = forward.activation(layer.input);
            if let Some(skip) = layer.skip {
                assert!(passed[skip].replace(own.clone()).is_none(), "a skip is an activation's last reader");
            }
            let errors = (layer.input > 0).then(|| {
                let below = workspace.lend_for(plan, layer.input);
                let earlier = passed[layer.input].replace(below.clone());
                let earlier = earlier.as_ref().map(|loan| &***loan);
                let buffers = [Some(&**own), Some(&backward_weights[index]), Some(&**below), earlier, Some(input)];
                Kernel::product(gpu, shape.backward(), Finish::Gate, earlier.is_some()).bind(gpu, &buffers)
            });
            let (gradient, count) = Kernel::gradient(gpu, *shape, workspace.capacity);
            let (parts, sums) = (workspace.lend(4 * count * shape.parameters()), gpu.buffer(4 * shape.parameters()));
            let updated = [&**parts, &sums, &parameters[index], &weights[index], &backward_weights[index]];
            self.backward.push(BackwardLayer {
                errors,
                gradient: gradient.bind(gpu, &[input, &**own, &**parts].map(Some)),
                update: Kernel::update(gpu, *shape, count).bind(gpu, &updated.map(Some)),
            });
        }
    }

    /// The mean losses, and then step number `step` if there is one. They are NaN if the GPU has failed.
    fn pass(&self, samples: &[Sample<'_>], step: Option<(u64, &StepSettings)>) -> Losses {
        let value_weight = step.map_or(1.0, |(_, settings)| settings.value_weight);
        let (scale, share) = (ERROR_SCALE / value_weight.max(1.0), 1.0 / samples.len() as f32);
        let (slices, mut answers) = (samples.len().div_ceil(self.workspace.capacity), Vec::new());
        for (index, slice) in samples.chunks(self.workspace.capacity).enumerate() {
            let mut commands = self.gpu.commands();
            answers.push(self.record_losses(&mut commands, slice, [scale, scale * value_weight]));
            if let Some((step, settings)) = step {
                let correction = |beta: f32| 1.0 - beta.powi(step.min(1 << 30) as i32);
                let kept_share = 1.0 - settings.learning_rate * settings.weight_decay;
                let rates = [share / scale, settings.learning_rate, kept_share, correction(BETA_1), correction(BETA_2)];
                let update = [&[index == 0, index + 1 == slices].map(u32::from)[..], &rates.map(f32::to_bits)].concat();
                self.record_backward(&mut commands, slice.len(), &update);
            }
            if index + 1 == slices {
                return self.mean_losses(commands, &answers);
            }
            // The GPU runs this part while the CPU packs the next.
            self.gpu.submit(commands);
        }
        Losses::default()
    }

    fn mean_losses(&self, commands: CommandEncoder, answers: &[Buffer]) -> Losses {
        let reading = self.gpu.submit_and_read(commands, &answers.iter().collect::<Vec<_>>());
        let pairs = self.gpu.wait(reading).unwrap_or(vec![f32::NAN; 2]);
        let mean = |first| pairs.iter().skip(first).step_by(2).sum::<f32>() / (pairs.len() / 2) as f32;
        Losses { policy: mean(0), value: mean(1) }
    }

    /// Returns the buffer of each sample's two losses. `scales` multiply the errors of the two heads.
    fn record_losses(&self, commands: &mut CommandEncoder, samples: &[Sample<'_>], scales: [f32; 2]) -> Buffer {
        let Self { gpu, plan, forward, head_errors: [move_errors, value_errors], .. } = self;
        let parts: Vec<_> = samples.par_chunks(SAMPLES_PER_TASK).map(|part| self.pack(part)).collect();
        let mut packet = Packet::default();
        parts.iter().for_each(|part| packet.append(part));
        commands.clear_buffer(move_errors, 0, None);
        let (mut pass, answers) = (commands.begin_compute_pass(&Default::default()), gpu.buffer(4 * packet.answers()));
        let sent = forward.record(gpu, &mut pass, &packet);
        let [move_planes, values] = [plan.heads.moves, plan.heads.value].map(|head| forward.activation(head));
        let loss = self.loss.bind(gpu, &[&sent, move_planes, values, &answers, move_errors, value_errors].map(Some));
        loss.record(&mut pass, samples.len(), &[samples.len() as u32, scales[0].to_bits(), scales[1].to_bits()]);
        answers
    }

    fn pack(&self, samples: &[Sample<'_>]) -> Packet {
        let (mut packet, mut moves) = (Packet::default(), Vec::new());
        for sample in samples {
            sample.list_moves(&self.rules, &mut moves);
            self.packer.add_sample(&mut packet, sample, &moves);
        }
        packet
    }

    fn record_backward(&self, commands: &mut CommandEncoder, positions: usize, update: &[u32]) {
        let mut pass = commands.begin_compute_pass(&Default::default());
        for layer in &self.backward {
            for dispatch in layer.errors.iter().chain([&layer.gradient]) {
                dispatch.record(&mut pass, positions, &[positions as u32]);
            }
            layer.update.record(&mut pass, positions, update);
        }
    }
}

impl Training for GpuLearner {
    fn losses(&self, samples: &[Sample<'_>], _: Method) -> Losses {
        self.pass(samples, None)
    }

    fn step(&mut self, samples: &[Sample<'_>], _: Method, number: u64, settings: &StepSettings) -> Losses {
        self.pass(samples, Some((number, settings)))
    }

    fn pull_average(&mut self, share: f32) {
        let mut commands = self.gpu.commands();
        let mut pass = commands.begin_compute_pass(&Default::default());
        self.averages.iter().for_each(|average| average.record(&mut pass, 0, &[share.to_bits()]));
        drop(pass);
        self.gpu.submit(commands);
    }

    /// They are NaN if the GPU has failed.
    fn parameters(&self) -> Vec<Parameter> {
        let mut state = by_part(&self.uploaded);
        let reading = self.gpu.submit_and_read(self.gpu.commands(), &self.parameters.iter().collect::<Vec<_>>());
        let (numbers, mut start) = (self.gpu.wait(reading).unwrap_or_default(), 0);
        for layer in &self.plan.layers {
            for (part, arrays) in state.iter_mut().enumerate() {
                layer.unpack(|place| numbers.get(4 * (start + place) + part).copied().unwrap_or(f32::NAN), arrays);
            }
            start += layer.shape.parameters();
        }
        let take = |Parameter { name, .. }: &Parameter| {
            Parameter::new(name.clone(), state.each_mut().map(|part| part.remove(name).unwrap_or_default()))
        };
        self.uploaded.iter().map(take).collect()
    }
}
