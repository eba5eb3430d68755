//! The forward and backward pass of a network that is wholly in burn, on the CPU.

use burn::tensor::{Device, Int, Tensor, TensorData};
use rayon::prelude::*;

use super::batch::Batch;
use super::{Learner, Losses, Sample, StepSettings, head};
use crate::dense::Design;
use crate::dense::device::CPU_BATCH;
use crate::dense::image::Image;
use crate::dense::tensors::{Tensors, values};

/// The logit of the moves that pad a position's policy.
const ABSENT: f32 = -1e4;

/// The losses of some samples, and the gradient of each parameter if it was asked for.
struct Pass {
    losses: Losses,
    gradients: Vec<Vec<f32>>,
}

impl Learner {
    pub(super) fn dense_losses(&self, design: &dyn Design, samples: &[Sample<'_>]) -> Losses {
        self.dense_pass(design, samples, None).map(|pass| pass.losses).unwrap_or_default()
    }

    pub(super) fn dense_step(
        &mut self,
        design: &dyn Design,
        samples: &[Sample<'_>],
        settings: &StepSettings,
    ) -> Losses {
        self.steps += 1;
        let Some(pass) = self.dense_pass(design, samples, Some(settings.value_weight)) else {
            return Losses::default();
        };
        self.head.par_iter_mut().zip(pass.gradients).for_each(|(parameter, gradient)| {
            let gradient = head::tensor(gradient, head::columns(&parameter.weights), &Device::flex());
            parameter.adamw(gradient, self.steps, settings);
        });
        pass.losses
    }

    /// Shards have a fixed size and are added in order, so the number of threads cannot change any sum.
    fn dense_pass(&self, design: &dyn Design, samples: &[Sample<'_>], value_weight: Option<f32>) -> Option<Pass> {
        let (shard_size, share) = (CPU_BATCH as usize, 1.0 / samples.len() as f32);
        // Each shard in progress holds its activations and a whole gradient.
        let at_once = rayon::current_num_threads();
        let shards = |wave: &[Sample<'_>]| -> Vec<Pass> {
            wave.par_chunks(shard_size).map(|shard| self.dense_shard(design, shard, share, value_weight)).collect()
        };
        samples.chunks(shard_size * at_once).flat_map(shards).reduce(|mut total, pass| {
            total.losses.policy += pass.losses.policy;
            total.losses.value += pass.losses.value;
            for (sums, terms) in total.gradients.iter_mut().zip(&pass.gradients) {
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            total
        })
    }

    /// Each sample has a weight of `share` in the loss. Gradients need a `value_weight`.
    fn dense_shard(&self, design: &dyn Design, samples: &[Sample<'_>], share: f32, value_weight: Option<f32>) -> Pass {
        let device = if value_weight.is_some() { Device::flex().autodiff() } else { Device::flex() };
        let (batch, image) = (Batch::new(&self.rules, &self.features, samples), Image::new(self.rules.board()));
        let weights = Tensors::new(self.head.iter().map(|parameter| (&parameter.name, &parameter.weights)), &device);
        let images = image.of(&self.features, samples.iter().map(|sample| &sample.position));
        let heads = design.forward(&self.architecture, &weights, Tensor::from_data(images, &device));
        let logits = move_logits(heads.moves.flatten(1, 3), &batch, image, &device);
        let policy = head::cross_entropy(logits, head::tensor(batch.policy_targets, batch.most_moves, &device)) * share;
        let value = head::cross_entropy(heads.value, head::tensor(batch.value_targets, 3, &device)) * share;

        let mut results = Vec::new();
        if let Some(value_weight) = value_weight {
            let mut gradients = (value.clone() * value_weight + policy.clone()).backward();
            let gradient = |name| weights.flat(name).grad_remove(&mut gradients).expect("every array has a part");
            results.extend(self.head.iter().map(|parameter| parameter.name.as_str()).map(gradient));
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
    let (slots, most_terms) = (batch.len * batch.most_moves, moves().map(<[_]>::len).fold(1, usize::max));
    let (mut places, mut is_term) = (vec![0; slots * most_terms], vec![0.0; slots * most_terms]);
    let mut padding = vec![ABSENT; slots];
    for (term, &(row, slot)) in moves().flat_map(|terms| terms.iter().enumerate()) {
        let at = slot as usize * most_terms + term;
        (places[at], is_term[at], padding[slot as usize]) = (image.move_place(row.into()) as i32, 1.0, 0.0);
    }
    let columns = batch.most_moves * most_terms;
    let places = Tensor::<2, Int>::from_data(TensorData::new(places, [batch.len, columns]), device);
    let terms = planes.gather(1, places) * head::tensor(is_term, columns, device);
    let sums = terms.reshape([slots, most_terms]).sum_dim(1).reshape([batch.len, batch.most_moves]);
    sums + head::tensor(padding, batch.most_moves, device)
}
