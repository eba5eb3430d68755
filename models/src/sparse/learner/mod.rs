//! Training the sparse network.
//!
//! A step is two rounds of tasks. First each slice of the batch goes forward and back. Then each strip of a table, and
//! each value head, adds up its gradient over the slices and takes its step. Slices have a fixed size and are added in
//! order, so the number of threads cannot change any sum.

mod autodiff;
mod direct;
mod embedding;
mod head;
#[cfg(test)]
mod reference;
mod slice;
mod vectors;

use std::sync::OnceLock;

use damzero_env::Rules;
use fearless_simd::{Level, Simd, dispatch};

use self::embedding::{Embedding, Strip};
use self::head::Activations;
use self::slice::{Embeddings, Factors, STRIP, Slice};
use super::arrays::head_names;
use super::mirror::Mirror;
use crate::encoding::batch::Batch;
use crate::encoding::features::Features;
use crate::encoding::regions::PATTERN_WIDTH;
use crate::training::{Method, Parameter, Training};
use crate::{Architecture, Gradients, Losses, Sample, StepSettings};

/// A slice has about this many strips of the first layer in all, so that it is as long a task at any width.
const STRIPS_PER_SLICE: usize = 256;

pub(super) struct SparseLearner {
    rules: Rules,
    features: Features,
    embeddings: Embeddings,
    /// For each phase, the weights and the bias of each layer of its value head.
    heads: Vec<Vec<Parameter>>,
    is_mirrored: bool,
    level: Level,
}

/// A task in the second round of a step.
enum Update<'a> {
    Patterns(&'a mut Strip<PATTERN_WIDTH>),
    Head(usize, &'a mut [Parameter]),
    Gains(&'a mut Strip<PATTERN_WIDTH>),
    Inputs(usize, &'a mut Strip<STRIP>),
    Moves(usize, &'a mut Strip<STRIP>),
}

impl SparseLearner {
    pub(super) fn new(rules: &Rules, architecture: &Architecture, mut parameters: Vec<Parameter>) -> Self {
        let per_head = 2 * architecture.layers();
        let heads = parameters.split_off(parameters.len() - head_names(architecture).len() * per_head);
        let mirror = |table: &Parameter| Mirror::of(&table.name, rules.board(), architecture);
        let [inputs, moves] = [0, 1].map(|index| Embedding::new(&parameters[index], mirror(&parameters[index])));
        let [patterns, gains] = [2, 3].map(|index| parameters.get(index).map(|it| Embedding::new(it, mirror(it))));
        Self {
            rules: rules.clone(),
            features: Features::of(rules.board(), architecture),
            embeddings: Embeddings { inputs, moves, patterns, gains },
            heads: heads.chunks(per_head).map(<[_]>::to_vec).collect(),
            is_mirrored: architecture.mirrored,
            level: Level::new(),
        }
    }

    fn slices(&self, samples: &[Sample<'_>], factors: &Factors, method: Method, value_weight: f32) -> Vec<Slice> {
        let size = match method.gradients {
            Gradients::Burn => 256,
            Gradients::Direct => (STRIPS_PER_SLICE / self.embeddings.inputs.strips.len()).next_multiple_of(16),
        };
        let mut phases = vec![Vec::new(); self.heads.len()];
        samples.iter().for_each(|&sample| phases[self.features.phase(&sample.position)].push(sample));
        let layers = self.heads.iter().map(|_| OnceLock::new()).collect::<Vec<_>>();
        let parts = phases.iter().enumerate().flat_map(|(phase, own)| own.chunks(size).map(move |part| (phase, part)));
        let share = 1.0 / samples.len() as f32;
        method.map(parts, |(phase, samples)| {
            let head = &self.heads[phase];
            dispatch!(self.level, simd => {
                let batch = Batch::new(&self.rules, &self.features, samples);
                let first_layer = self.embeddings.first_layer(simd, &batch, factors);
                let logits = self.embeddings.logits(simd, &batch, &first_layer);
                let activations = Activations { batch: &batch, first_layer: &first_layer, logits, share, value_weight };
                let gradients = match method.gradients {
                    Gradients::Direct => {
                        direct::backward(simd, layers[phase].get_or_init(|| direct::Layer::all_of(head)), activations)
                    }
                    Gradients::Burn => autodiff::backward(head, activations),
                };
                Slice::new(simd, &self.embeddings, phase, batch, first_layer, gradients)
            })
        })
    }

    /// The longest come first.
    fn updates(&mut self) -> impl Iterator<Item = Update<'_>> {
        let Embeddings { inputs, moves, patterns, gains } = &mut self.embeddings;
        let patterns = patterns.iter_mut().flat_map(|patterns| &mut patterns.strips).map(Update::Patterns);
        let heads = self.heads.iter_mut().enumerate().map(|(phase, head)| Update::Head(phase, head));
        let inputs = inputs.strips.iter_mut().enumerate().map(|(index, strip)| Update::Inputs(index, strip));
        let moves = moves.strips.iter_mut().enumerate().map(|(index, strip)| Update::Moves(index, strip));
        let gains = gains.iter_mut().flat_map(|gains| &mut gains.strips).map(Update::Gains);
        patterns.chain(heads).chain(inputs).chain(moves).chain(gains)
    }
}

impl Update<'_> {
    /// Its share of the learning rate in a mirrored network. A head overfits first, and the gains start slowest.
    fn pace(&self) -> f32 {
        match self {
            Self::Head(..) => 0.5,
            Self::Patterns(_) | Self::Inputs(..) => 1.0,
            Self::Moves(..) => 1.3,
            Self::Gains(_) => 2.0,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, slices: &[Slice], factors: &Factors, step: u64, settings: &StepSettings) {
        match self {
            Self::Patterns(strip) => {
                for slice in slices {
                    slice.add_to_patterns(simd, factors, strip);
                }
                strip.adamw(simd, step, settings);
            }
            Self::Gains(strip) => {
                for slice in slices {
                    slice.add_to_gains(simd, strip);
                }
                strip.adamw(simd, step, settings);
            }
            Self::Inputs(index, strip) => {
                for slice in slices {
                    slice.add_to_inputs(simd, index, strip);
                }
                strip.adamw(simd, step, settings);
            }
            Self::Moves(index, strip) => {
                for slice in slices {
                    slice.add_to_moves(simd, index, strip);
                }
                strip.adamw(simd, step, settings);
            }
            Self::Head(phase, head) => {
                let own: Vec<_> = slices.iter().filter(|slice| slice.phase == phase).collect();
                let Some((first, others)) = own.split_first() else { return };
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
        total_losses(&self.slices(samples, &self.embeddings.factors(self.features.regions), method, 1.0))
    }

    fn step(&mut self, samples: &[Sample<'_>], method: Method, number: u64, settings: &StepSettings) -> Losses {
        let (factors, level) = (self.embeddings.factors(self.features.regions), self.level);
        let slices = self.slices(samples, &factors, method, settings.value_weight);
        let is_mirrored = self.is_mirrored;
        method.map(self.updates(), |update| {
            let pace = if is_mirrored { update.pace() } else { 1.0 };
            let settings = &StepSettings { learning_rate: pace * settings.learning_rate, ..*settings };
            dispatch!(level, simd => update.run(simd, &slices, &factors, number, settings));
        });
        total_losses(&slices)
    }

    fn pull_average(&mut self, share: f32) {
        let Embeddings { inputs, moves, patterns, gains } = &mut self.embeddings;
        inputs.pull_average(share);
        moves.pull_average(share);
        patterns.iter_mut().chain(gains).for_each(|table| table.pull_average(share));
        self.heads.iter_mut().flatten().for_each(|parameter| parameter.pull_average(share));
    }

    fn parameters(&self) -> Vec<Parameter> {
        let Embeddings { inputs, moves, patterns, gains } = &self.embeddings;
        let narrow = patterns.iter().chain(gains).map(Embedding::parameter);
        let tables = [inputs.parameter(), moves.parameter()].into_iter().chain(narrow);
        tables.chain(self.heads.iter().flatten().cloned()).collect()
    }
}
