//! Training the sparse network.
//!
//! A step is two rounds of tasks. First each slice of the batch goes forward and back. Then each strip of a table, and
//! the value head, adds up its gradient over the slices and takes its step. Slices have a fixed size and are added in
//! order, so the number of threads cannot change any sum.

mod autodiff;
mod direct;
mod embedding;
mod head;
#[cfg(test)]
mod reference;
mod slice;
mod vectors;

use damzero_env::Rules;
use fearless_simd::{Level, Simd, dispatch};

use self::embedding::{Embedding, Strip};
use self::head::Activations;
use self::slice::{Embeddings, STRIP, Slice};
use crate::encoding::batch::Batch;
use crate::encoding::features::{Features, PATTERN_WIDTH};
use crate::training::{Method, Parameter, Training};
use crate::{Architecture, Gradients, Losses, Sample, StepSettings};

/// A slice has about this many strips of the first layer in all, so that it is as long a task at any width.
const STRIPS_PER_SLICE: usize = 256;

pub(super) struct SparseLearner {
    rules: Rules,
    features: Features,
    embeddings: Embeddings,
    /// The weights and the bias of each layer of the value head.
    head: Vec<Parameter>,
    level: Level,
}

/// A task in the second round of a step.
enum Update<'a> {
    Patterns(&'a mut Strip<PATTERN_WIDTH>),
    Head(&'a mut [Parameter]),
    Inputs(usize, &'a mut Strip<STRIP>),
    Moves(usize, &'a mut Strip<STRIP>),
}

impl SparseLearner {
    pub(super) fn new(rules: &Rules, architecture: &Architecture, mut parameters: Vec<Parameter>) -> Self {
        let head = parameters.split_off(parameters.len() - 2 * architecture.layers());
        let embeddings = Embeddings {
            inputs: Embedding::new(&parameters[0]),
            moves: Embedding::new(&parameters[1]),
            patterns: parameters.get(2).map(Embedding::new),
        };
        let features = Features::new(rules.board(), architecture.patterns);
        Self { rules: rules.clone(), features, embeddings, head, level: Level::new() }
    }

    fn slices(&self, samples: &[Sample<'_>], method: Method, value_weight: f32) -> Vec<Slice> {
        let (size, layers) = match method.gradients {
            Gradients::Burn => (256, None),
            Gradients::Direct => (
                (STRIPS_PER_SLICE / self.embeddings.inputs.strips.len()).next_multiple_of(16),
                Some(direct::Layer::all_of(&self.head)),
            ),
        };
        let share = 1.0 / samples.len() as f32;
        method.map(samples.chunks(size), |samples| {
            dispatch!(self.level, simd => {
                let batch = Batch::new(&self.rules, &self.features, samples);
                let first_layer = self.embeddings.first_layer(simd, &batch);
                let logits = self.embeddings.logits(simd, &batch, &first_layer);
                let activations = Activations { batch: &batch, first_layer: &first_layer, logits, share, value_weight };
                let gradients = match &layers {
                    Some(layers) => direct::backward(simd, layers, activations),
                    None => autodiff::backward(&self.head, activations),
                };
                Slice::new(simd, &self.embeddings.moves, batch, first_layer, gradients)
            })
        })
    }

    /// The longest come first.
    fn updates(&mut self) -> impl Iterator<Item = Update<'_>> {
        let Embeddings { inputs, moves, patterns } = &mut self.embeddings;
        let patterns = patterns.iter_mut().flat_map(|patterns| &mut patterns.strips).map(Update::Patterns);
        let inputs = inputs.strips.iter_mut().enumerate().map(|(index, strip)| Update::Inputs(index, strip));
        let moves = moves.strips.iter_mut().enumerate().map(|(index, strip)| Update::Moves(index, strip));
        patterns.chain([Update::Head(&mut self.head)]).chain(inputs).chain(moves)
    }
}

impl Update<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, slices: &[Slice], step: u64, settings: &StepSettings) {
        match self {
            Self::Patterns(strip) => {
                for slice in slices {
                    slice.add_to_patterns(simd, strip);
                }
                strip.adamw(step, settings);
            }
            Self::Inputs(index, strip) => {
                for slice in slices {
                    slice.add_to_inputs(simd, index, strip);
                }
                strip.adamw(step, settings);
            }
            Self::Moves(index, strip) => {
                for slice in slices {
                    slice.add_to_moves(simd, index, strip);
                }
                strip.adamw(step, settings);
            }
            Self::Head(head) => {
                let Some((first, others)) = slices.split_first() else { return };
                for (index, parameter) in head.iter_mut().enumerate() {
                    let mut gradient = first.gradients.parameters[index].clone();
                    for terms in others.iter().map(|slice| &slice.gradients.parameters[index]) {
                        gradient.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    }
                    parameter.adamw(gradient, step, settings);
                }
            }
        }
    }
}

fn total_losses(slices: &[Slice]) -> Losses {
    let mut total = Losses::default();
    slices.iter().for_each(|slice| total += slice.gradients.losses);
    total
}

impl Training for SparseLearner {
    fn losses(&self, samples: &[Sample<'_>], method: Method) -> Losses {
        total_losses(&self.slices(samples, method, 1.0))
    }

    fn step(&mut self, samples: &[Sample<'_>], method: Method, number: u64, settings: &StepSettings) -> Losses {
        let slices = self.slices(samples, method, settings.value_weight);
        let level = self.level;
        method.map(self.updates(), |update| dispatch!(level, simd => update.run(simd, &slices, number, settings)));
        total_losses(&slices)
    }

    fn pull_average(&mut self, share: f32) {
        let Embeddings { inputs, moves, patterns } = &mut self.embeddings;
        inputs.pull_average(share);
        moves.pull_average(share);
        patterns.iter_mut().for_each(|patterns| patterns.pull_average(share));
        self.head.iter_mut().for_each(|parameter| parameter.pull_average(share));
    }

    fn parameters(&self) -> Vec<Parameter> {
        let Embeddings { inputs, moves, patterns } = &self.embeddings;
        let embeddings = [inputs.parameter(), moves.parameter()].into_iter();
        embeddings.chain(patterns.iter().map(Embedding::parameter)).chain(self.head.iter().cloned()).collect()
    }
}
