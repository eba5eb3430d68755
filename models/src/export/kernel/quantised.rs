//! Weights in the form that the kernel reads.
//!
//! Scales are the largest with which no sum can overflow in any position, so training needs no clipping and integer
//! sums are exact: the same on every CPU and in any order.

use super::arrays::{GAINS, INPUTS, MOVES, PATTERNS, SURROUNDINGS, head_names, whole};
use crate::features::Features;
use crate::features::regions::{MAX_REGIONS, PATTERN_ROWS, PATTERN_WIDTH};
use crate::weights::Checked;
use crate::{Array, Weights};

pub(super) const LANES: usize = 32;
/// Outputs of the value head's first layer in one vector.
pub(super) const HEAD_BLOCK: usize = LANES / 2;
/// The pattern table is padded with zeros to a power of two, so that a look-up needs no bounds check.
pub(super) const PATTERN_SLOTS: usize = PATTERN_ROWS.next_power_of_two();

/// One vector of weights or sums.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [i16; LANES]);

/// One row of the pattern table, within one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Pattern(pub(super) [i16; PATTERN_WIDTH]);

/// A later layer of the value head, in blocks of eight outputs.
#[derive(Debug)]
pub(super) struct FloatLayer {
    /// By block, then input.
    pub(super) weights: Vec<[f32; 8]>,
    pub(super) bias: Vec<[f32; 8]>,
    /// Zero makes a ReLU. The last layer has none.
    pub(super) floor: f32,
}

/// A value head.
#[derive(Debug)]
pub(super) struct Head {
    /// Its first layer, by block of 16 outputs, then pair of inputs. The lanes interleave the pair.
    pub(super) weights: Vec<Lanes>,
    pub(super) bias: Vec<f32>,
    pub(super) unit: f32,
    pub(super) later_layers: Vec<FloatLayer>,
}

#[derive(Debug)]
pub(super) struct Quantised {
    pub(super) features: Features,
    /// Vectors in the first layer.
    pub(super) vectors: usize,
    /// Each row is the first layer's weights, followed by the row's pattern terms.
    pub(super) inputs: Vec<Lanes>,
    pub(super) input_stride: usize,
    pub(super) patterns: Box<[Pattern; PATTERN_SLOTS]>,
    /// For each pair of regions, what their patterns are multiplied by, in units of 2^-16. It may be empty.
    pub(super) gains: Vec<Lanes>,
    pub(super) moves: Vec<Lanes>,
    pub(super) logit_unit: f32,
    /// It may be empty.
    pub(super) surroundings: Vec<f32>,
    /// By phase.
    pub(super) heads: Vec<Head>,
}

impl Quantised {
    pub(super) fn new(model: Checked<'_>) -> Self {
        let Checked { board, architecture, weights } = model;
        let (features, width) = (Features::of(board, architecture), architecture.width);
        let tables = [INPUTS, PATTERNS, GAINS].map(|name| whole(model, name).unwrap_or_default());
        let [inputs, patterns, gains] = tables.each_ref().map(|table| &table.values);
        let mut gains: Vec<f32> = gains.iter().map(|gain| 1.0 + gain).collect();
        let reach = first_layer_reach(&features, inputs, patterns, &gains, width);
        // The gap below i16::MAX leaves room for rounding each of up to 120 terms.
        let mut scale = 32_000.0 / reach.iter().fold(1.0, |most, &(low, high)| high.max(-low).max(most));
        let mut pattern_scale = scale;
        if !gains.is_empty() {
            pattern_scale = 32_000.0 / largest(patterns);
            scale = scale.min(pattern_scale * 32_000.0 / largest(&gains) / 65_536.0);
            gains.resize((MAX_REGIONS + LANES) * PATTERN_WIDTH, 0.0);
        }
        let ceilings: Vec<f32> = reach.iter().map(|&(_, high)| high * scale + 100.0).collect();

        let mut terms = features.pattern_terms.clone();
        // The kernel reads regions in groups, and those past the last get a row of zeros.
        terms[features.bias_row()][features.regions..].fill(PATTERN_ROWS as i16);
        let mut pattern_table = Box::new([Pattern::default(); PATTERN_SLOTS]);
        for (slot, row) in pattern_table.iter_mut().zip(patterns.as_chunks().0) {
            *slot = Pattern(row.map(|value| round(value * pattern_scale)));
        }
        let rows = inputs.chunks_exact(width).zip(&terms);
        let term_vectors = features.regions.div_ceil(LANES);
        let mut inputs: Vec<Lanes> = rows
            .flat_map(|(row, terms)| {
                to_lanes(row, scale)
                    .into_iter()
                    .chain(terms.as_chunks().0[..term_vectors].iter().map(|&terms| Lanes(terms)))
            })
            .collect();
        let (vectors, input_stride) = (width / LANES, width / LANES + term_vectors);
        if !gains.is_empty() {
            // A product with a gain is rounded down, so the bias makes up half a step for each.
            for (place, bias) in inputs[features.bias_row() * input_stride..][..vectors].iter_mut().enumerate() {
                let products = (place..features.regions / 2).step_by(vectors).len() as i16;
                bias.0.iter_mut().for_each(|bias| *bias += products / 2);
            }
        }

        let moves = &weights[MOVES].values;
        let move_scale = dot_scale(moves, &ceilings);
        Self {
            vectors,
            inputs,
            input_stride,
            patterns: pattern_table,
            gains: to_lanes(&gains, 65_536.0 * scale / pattern_scale),
            moves: to_lanes(moves, move_scale),
            logit_unit: 1.0 / (scale * move_scale),
            surroundings: weights.get(SURROUNDINGS).map_or_else(Vec::new, |table| table.values.clone()),
            heads: head_names(architecture).iter().map(|names| Head::new(weights, names, scale, &ceilings)).collect(),
            features,
        }
    }
}

impl Head {
    /// `scale` and `ceilings` are those of the first layer's activations.
    fn new(weights: &Weights, names: &[[String; 2]], scale: f32, ceilings: &[f32]) -> Self {
        let layer = |index: usize| names[index].each_ref().map(|name| &weights[name]);
        let [first, bias] = layer(0).map(|array| &array.values);
        let (outputs, pairs) = (bias.len(), ceilings.len() / 2);
        let columns: Vec<f32> =
            (0..outputs).flat_map(|output| first[output..].iter().step_by(outputs).copied()).collect();
        let own_scale = dot_scale(&columns, ceilings);
        let interleave = |block: usize, pair: usize| {
            let weight = |lane: usize| first[(2 * pair + lane % 2) * outputs + block * HEAD_BLOCK + lane / 2];
            Lanes(std::array::from_fn(|lane| round(weight(lane) * own_scale)))
        };
        Self {
            weights: (0..outputs / HEAD_BLOCK * pairs).map(|at| interleave(at / pairs, at % pairs)).collect(),
            bias: bias.clone(),
            unit: 1.0 / (scale * own_scale),
            later_layers: (1..names.len()).map(|index| float_layer(layer(index), index + 1 == names.len())).collect(),
        }
    }
}

/// The lowest and highest sum that each unit can have, with the worst piece on every square and the worst patterns.
fn first_layer_reach(
    features: &Features,
    inputs: &[f32],
    patterns: &[f32],
    gains: &[f32],
    width: usize,
) -> Vec<(f32, f32)> {
    let span = |values: &mut dyn Iterator<Item = &f32>| {
        values.fold((0.0, 0.0), |(low, high): (f32, f32), &value| (low.min(value), high.max(value)))
    };
    let add = |a: (f32, f32), b: (f32, f32)| (a.0 + b.0, a.1 + b.1);
    let (pieces, rest) = inputs.split_at(features.bias_row() * width);
    let (bias, opposition) = rest.split_at(width);
    let plane = pieces.len() / 4;
    let constant =
        |unit: usize| add(span(&mut bias[unit..=unit].iter()), span(&mut opposition.iter().skip(unit).step_by(width)));
    let mut reach: Vec<(f32, f32)> = (0..width).map(constant).collect();
    for at in 0..plane {
        reach[at % width] = add(reach[at % width], span(&mut pieces[at..].iter().step_by(plane)));
    }
    for lane in 0..PATTERN_WIDTH {
        let (low, high) = span(&mut patterns.iter().skip(lane).step_by(PATTERN_WIDTH));
        for at in (0..features.regions).map(|region| region * PATTERN_WIDTH + lane) {
            let gain = gains.get(at).unwrap_or(&1.0);
            reach[at % width] = add(reach[at % width], span(&mut [low * gain, high * gain].iter()));
        }
    }
    reach
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(1e-3, |largest, value| value.abs().max(largest))
}

/// The scale at which each row's weights fit 16 bits, and its dot product with any activations fits 32.
fn dot_scale(rows: &[f32], ceilings: &[f32]) -> f32 {
    let worst_dot = |row: &[f32]| row.iter().zip(ceilings).map(|(weight, ceiling)| weight.abs() * ceiling).sum::<f32>();
    let worst = rows.chunks_exact(ceilings.len()).map(worst_dot).fold(1.0, f32::max);
    (32_000.0 / largest(rows)).min(2.0e9 / worst)
}

fn round(value: f32) -> i16 {
    (value + 0.5f32.copysign(value)) as i16
}

fn to_lanes(values: &[f32], scale: f32) -> Vec<Lanes> {
    values.as_chunks::<LANES>().0.iter().map(|chunk| Lanes(chunk.map(|value| round(value * scale)))).collect()
}

fn float_layer([weight, bias]: [&Array; 2], is_last: bool) -> FloatLayer {
    let outputs = bias.values.len();
    let block = |row: &[f32], first: usize| std::array::from_fn(|lane| row.get(first + lane).copied().unwrap_or(0.0));
    let firsts = (0..outputs).step_by(8);
    let rows = |first: usize| weight.values.chunks_exact(outputs).map(move |row| block(row, first));
    FloatLayer {
        weights: firsts.clone().flat_map(rows).collect(),
        bias: firsts.map(|first| block(&bias.values, first)).collect(),
        floor: if is_last { f32::MIN } else { 0.0 },
    }
}
