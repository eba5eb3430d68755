//! The forward and backward pass of part of a batch, through the tables of learned vectors.

use fearless_simd::Simd;

use super::embedding::{Embedding, Strip};
use super::head::{Backward, PADDING};
use super::vectors::{Cells, add_rows, add_scaled, dot, gate, rectify, times};
use crate::encoding::batch::Batch;
use crate::encoding::regions::PATTERN_WIDTH;

/// The columns in a strip of the input and move tables.
pub(super) const STRIP: usize = 32;

pub(super) struct Embeddings {
    pub(super) inputs: Embedding<STRIP>,
    pub(super) moves: Embedding<STRIP>,
    /// It is one strip wide.
    pub(super) patterns: Option<Embedding<PATTERN_WIDTH>>,
    /// It is one strip wide, with a row for each region.
    pub(super) gains: Option<Embedding<PATTERN_WIDTH>>,
}

/// What each region's pattern is multiplied by.
pub(super) type Factors = [Cells<PATTERN_WIDTH>];

impl Embeddings {
    pub(super) fn factors(&self, regions: usize) -> Vec<Cells<PATTERN_WIDTH>> {
        let gain = |region: usize| self.gains.as_ref().map_or(Cells::ZERO, |gains| gains.strips[0].weights[region]);
        (0..regions).map(|region| Cells(gain(region).0.map(|gain| 1.0 + gain))).collect()
    }

    /// The first layer's activations, with a row for each sample.
    #[inline(always)]
    pub(super) fn first_layer<S: Simd>(&self, simd: S, batch: &Batch, factors: &Factors) -> Vec<f32> {
        let strips = self.inputs.strips.len();
        let mut first_layers = vec![0.0; batch.len * strips * STRIP];
        for (sample, first_layer) in first_layers.chunks_exact_mut(strips * STRIP).enumerate() {
            let rows = batch.input_rows.get(sample).iter().map(|&row| (row, 1.0));
            for (sums, strip) in first_layer.as_chunks_mut().0.iter_mut().zip(&self.inputs.strips) {
                add_rows(simd, sums, &strip.weights, rows.clone());
            }
            if let Some(patterns) = &self.patterns {
                let patterns = &patterns.strips[0].weights[..];
                // The regions wrap round the layer.
                let places = first_layer.as_chunks_mut().0;
                for (lap, factors) in
                    batch.pattern_rows.get(sample).chunks(places.len()).zip(factors.chunks(places.len()))
                {
                    for ((sums, &row), factors) in places.iter_mut().zip(lap).zip(factors) {
                        add_scaled(simd, sums, times(simd, patterns[usize::from(row)].0, &factors.0), 1.0);
                    }
                }
            }
            rectify(simd, first_layer);
        }
        first_layers
    }

    /// The logits, padded to the batch's most moves.
    #[inline(always)]
    pub(super) fn logits<S: Simd>(&self, simd: S, batch: &Batch, first_layers: &[f32]) -> Vec<f32> {
        let mut logits = vec![0.0; batch.len * batch.most_moves];
        for (sample, first_layer) in first_layers.as_chunks().0.chunks_exact(self.moves.strips.len()).enumerate() {
            for &(row, place) in batch.move_rows.get(sample) {
                let weights = self.moves.strips.iter().map(|strip| &strip.weights[usize::from(row)].0);
                logits[place as usize] += dot(simd, first_layer.iter().zip(weights));
            }
            let own = &mut logits[sample * batch.most_moves..][..batch.most_moves];
            let (legal, padding) = own.split_at_mut(batch.move_counts[sample]);
            padding.fill(legal.iter().copied().fold(f32::MIN, f32::max) + PADDING);
        }
        logits
    }
}

/// Part of a batch, with all that the tables' gradients need of it.
pub(super) struct Slice {
    /// Its samples are all of this phase.
    pub(super) phase: usize,
    batch: Batch,
    first_layer: Vec<f32>,
    /// The gradient of the gains, which needs the patterns from before their step.
    gains: Vec<Cells<PATTERN_WIDTH>>,
    /// Its `first_layer` is with respect to that layer before its ReLU.
    pub(super) gradients: Backward,
}

impl Slice {
    /// Adds the policy's part to the head's gradient of the first layer.
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        Embeddings { moves, patterns, gains, .. }: &Embeddings,
        phase: usize,
        batch: Batch,
        first_layer: Vec<f32>,
        mut gradients: Backward,
    ) -> Self {
        let Backward { first_layer: errors, logits, .. } = &mut gradients;
        for (sample, errors) in errors.as_chunks_mut().0.chunks_exact_mut(moves.strips.len()).enumerate() {
            let rows = batch.move_rows.get(sample).iter().map(|&(row, place)| (row, logits[place as usize]));
            for (sums, strip) in errors.iter_mut().zip(&moves.strips) {
                add_rows(simd, sums, &strip.weights, rows.clone());
            }
        }
        gate(simd, errors, &first_layer);
        let mut slice = Self { phase, batch, first_layer, gains: Vec::new(), gradients };
        if let (Some(patterns), Some(_)) = (patterns, gains) {
            slice.gains = slice.gradient_of_gains(simd, &patterns.strips[0].weights);
        }
        slice
    }

    #[inline(always)]
    fn gradient_of_gains<S: Simd>(&self, simd: S, patterns: &[Cells<PATTERN_WIDTH>]) -> Vec<Cells<PATTERN_WIDTH>> {
        let mut gradient = vec![Cells::ZERO; self.batch.pattern_rows.get(0).len()];
        for (sample, errors) in self.by_sample(&self.gradients.first_layer) {
            for (lap, sums) in
                self.batch.pattern_rows.get(sample).chunks(errors.len()).zip(gradient.chunks_mut(errors.len()))
            {
                for ((&row, errors), sums) in lap.iter().zip(errors).zip(sums) {
                    add_scaled(simd, &mut sums.0, times(simd, patterns[usize::from(row)].0, errors), 1.0);
                }
            }
        }
        gradient
    }

    /// The rows of a matrix that is as wide as the first layer, in runs of `N` columns.
    #[inline(always)]
    fn by_sample<'a, const N: usize>(&self, matrix: &'a [f32]) -> impl Iterator<Item = (usize, &'a [[f32; N]])> {
        matrix.as_chunks().0.chunks_exact(matrix.len() / N / self.batch.len).enumerate()
    }

    /// Adds to the gradient of strip number `index` of the input table.
    #[inline(always)]
    pub(super) fn add_to_inputs<S: Simd>(&self, simd: S, index: usize, strip: &mut Strip<STRIP>) {
        for (sample, errors) in self.by_sample(&self.gradients.first_layer) {
            let errors = errors[index];
            strip.add(simd, self.batch.input_rows.get(sample).iter().map(|&row| (row, errors, 1.0)));
        }
    }

    /// Adds to the gradient of strip number `index` of the move table.
    #[inline(always)]
    pub(super) fn add_to_moves<S: Simd>(&self, simd: S, index: usize, strip: &mut Strip<STRIP>) {
        let errors = &self.gradients.logits[..];
        for (sample, units) in self.by_sample(&self.first_layer) {
            let units = units[index];
            let rows = self.batch.move_rows.get(sample).iter();
            strip.add(simd, rows.map(|&(row, place)| (row, units, errors[place as usize])));
        }
    }

    /// Adds to the gradient of the pattern table.
    #[inline(always)]
    pub(super) fn add_to_patterns<S: Simd>(&self, simd: S, factors: &Factors, strip: &mut Strip<PATTERN_WIDTH>) {
        for (sample, errors) in self.by_sample(&self.gradients.first_layer) {
            for (lap, factors) in
                self.batch.pattern_rows.get(sample).chunks(errors.len()).zip(factors.chunks(errors.len()))
            {
                for ((&row, &errors), factors) in lap.iter().zip(errors).zip(factors) {
                    strip.add(simd, [(row, times(simd, errors, &factors.0), 1.0)].into_iter());
                }
            }
        }
    }

    /// Adds to the gradient of the gains.
    #[inline(always)]
    pub(super) fn add_to_gains<S: Simd>(&self, simd: S, strip: &mut Strip<PATTERN_WIDTH>) {
        strip.add(simd, self.gains.iter().zip(0..).map(|(terms, region)| (region, terms.0, 1.0)));
    }
}
