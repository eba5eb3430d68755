//! The forward and backward pass of a network that is wholly in burn, on the CPU.

use burn::tensor::{Device, Int, Tensor, TensorData};
use damzero_env::Rules;

use super::design::{CPU_BATCH, Design};
use super::image::Image;
use super::named_tensors::Tensors;
use crate::encoding::batch::Batch;
use crate::encoding::features::Features;
use crate::training::tensors::{cross_entropy, tensor, values};
use crate::training::{Method, Parameter, Training};
use crate::{Architecture, Losses, Sample, StepSettings};

/// The logit of the moves that pad a position's policy.
const ABSENT: f32 = -1e4;

/// Each finished slice of a batch holds a whole gradient, so only this many, or one for each thread, are kept at once.
const SLICES_AT_ONCE: usize = 16;

pub(super) struct DenseLearner {
    design: &'static dyn Design,
    rules: Rules,
    architecture: Architecture,
    features: Features,
    parameters: Vec<Parameter>,
}

/// The losses of some samples, and the gradient of each parameter if it was asked for.
struct Pass {
    losses: Losses,
    gradients: Vec<Vec<f32>>,
}

impl Training for DenseLearner {
    fn losses(&self, samples: &[Sample<'_>], method: Method) -> Losses {
        self.pass(samples, method, None).map(|pass| pass.losses).unwrap_or_default()
    }

    fn step(&mut self, samples: &[Sample<'_>], method: Method, number: u64, settings: &StepSettings) -> Losses {
        let Some(pass) = self.pass(samples, method, Some(settings.value_weight)) else { return Losses::default() };
        let updates = self.parameters.iter_mut().zip(pass.gradients);
        method.map(updates, |(parameter, gradient)| parameter.adamw(gradient, number, settings));
        pass.losses
    }

    fn pull_average(&mut self, share: f32) {
        self.parameters.iter_mut().for_each(|parameter| parameter.pull_average(share));
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone()
    }
}

impl DenseLearner {
    pub(super) fn new(
        design: &'static dyn Design,
        rules: &Rules,
        architecture: &Architecture,
        parameters: Vec<Parameter>,
    ) -> Self {
        let features = Features::new(rules.board());
        Self { design, rules: rules.clone(), architecture: architecture.clone(), features, parameters }
    }

    /// Slices have a fixed size and are added in order, so the number of threads cannot change any sum.
    fn pass(&self, samples: &[Sample<'_>], method: Method, value_weight: Option<f32>) -> Option<Pass> {
        let size = CPU_BATCH as usize;
        let share = 1.0 / samples.len() as f32;
        let slices =
            |wave: &[Sample<'_>]| method.map(wave.chunks(size), |slice| self.slice(slice, share, value_weight));
        samples.chunks(size * SLICES_AT_ONCE.max(rayon::current_num_threads())).flat_map(slices).reduce(
            |mut total, pass| {
                total.losses += pass.losses;
                for (sums, terms) in total.gradients.iter_mut().zip(&pass.gradients) {
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                }
                total
            },
        )
    }

    /// Each sample has a weight of `share` in the loss. Gradients need a `value_weight`.
    fn slice(&self, samples: &[Sample<'_>], share: f32, value_weight: Option<f32>) -> Pass {
        let device = if value_weight.is_some() { Device::flex().autodiff() } else { Device::flex() };
        let batch = Batch::new(&self.rules, &self.features, samples);
        let image = Image::new(self.rules.board());
        let weights =
            Tensors::new(self.parameters.iter().map(|parameter| (&parameter.name, &parameter.weights)), &device);
        let images = image.of(&self.features, samples.iter().map(|sample| &sample.position));
        let heads = self.design.forward(&self.architecture, &weights, Tensor::from_data(images, &device));
        let logits = move_logits(heads.moves.flatten(1, 3), &batch, image, &device);
        let policy = cross_entropy(logits, tensor(batch.policy_targets, batch.most_moves, &device)) * share;
        let value = cross_entropy(heads.value, tensor(batch.value_targets, 3, &device)) * share;

        let mut results = Vec::new();
        if let Some(value_weight) = value_weight {
            let mut gradients = (value.clone() * value_weight + policy.clone()).backward();
            let gradient = |name| weights.flat(name).grad_remove(&mut gradients).expect("every array has a part");
            results.extend(self.parameters.iter().map(|parameter| parameter.name.as_str()).map(gradient));
        }
        Pass {
            losses: Losses { policy: policy.into_scalar(), value: value.into_scalar() },
            gradients: results.into_iter().map(values).collect(),
        }
    }
}

/// For each legal move, the sum of its entries in `planes`.
fn move_logits(planes: Tensor<2>, batch: &Batch, image: Image, device: &Device) -> Tensor<2> {
    let moves = || (0..batch.len).flat_map(|sample| batch.move_rows.get(sample).chunk_by(|a, b| a.1 == b.1));
    let slots = batch.len * batch.most_moves;
    let most_terms = moves().map(<[_]>::len).fold(1, usize::max);
    let mut places = vec![0; slots * most_terms];
    let mut is_term = vec![0.0; slots * most_terms];
    let mut padding = vec![ABSENT; slots];
    for (term, &(row, slot)) in moves().flat_map(|terms| terms.iter().enumerate()) {
        let at = slot as usize * most_terms + term;
        places[at] = image.move_place(row.into()) as i32;
        is_term[at] = 1.0;
        padding[slot as usize] = 0.0;
    }
    let columns = batch.most_moves * most_terms;
    let places = Tensor::<2, Int>::from_data(TensorData::new(places, [batch.len, columns]), device);
    let terms = planes.gather(1, places) * tensor(is_term, columns, device);
    let sums = terms.reshape([slots, most_terms]).sum_dim(1).reshape([batch.len, batch.most_moves]);
    sums + tensor(padding, batch.most_moves, device)
}
