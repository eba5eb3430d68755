//! One evaluation, written once over portable vectors.
//!
//! Everything here is inlined into the function that `dispatch!` compiles for each instruction set.

use damzero_env::{Position, SquareSet};
use damzero_search::{Evaluation, Request, softmax};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i16x16, i16x32, i32x16, u32x16};

use super::quantised::{FloatLayer, HEAD_BLOCK, Head, LANES, Lanes, PATTERN_SLOTS, Quantised};
use crate::features::regions::MAX_REGIONS;
use crate::features::surroundings::Digits;

/// WebAssembly has sixteen short registers at best, and no instruction for the upper half of a product.
const IS_WASM: bool = cfg!(target_family = "wasm");

/// The first layer's sums for the last position with one side to move. A search asks for similar positions in a row,
/// so only the pieces that differ are added or taken away.
#[derive(Clone, Debug)]
struct Accumulator {
    planes: [SquareSet; 4],
    opposition_row: Option<usize>,
    sums: Vec<Lanes>,
    /// Where each row that differs starts in the input table, and 1 or -1.
    changes: Vec<(u32, i16)>,
}

/// Working memory.
#[derive(Clone, Debug)]
pub(super) struct Scratch {
    accumulators: [Accumulator; 2],
    first_layer: Vec<Lanes>,
    /// The first layer again, two units to a number, ready to broadcast.
    pairs: Vec<[i32; 16]>,
    hidden: Vec<[f32; 8]>,
    next_hidden: Vec<[f32; 8]>,
}

impl Scratch {
    pub(super) fn new(net: &Quantised) -> Self {
        let sums = net.inputs[net.features.bias_row() * net.input_stride..][..net.input_stride].to_vec();
        let empty_board = Accumulator { planes: Default::default(), opposition_row: None, sums, changes: Vec::new() };
        let head = &net.heads[0];
        let blocks = head.later_layers.iter().map(|layer| layer.bias.len()).fold(head.bias.len() / 8, usize::max);
        Self {
            accumulators: [empty_board.clone(), empty_board],
            first_layer: vec![Lanes::default(); net.vectors],
            pairs: vec![[0; 16]; net.vectors],
            hidden: vec![[0.0; 8]; blocks],
            next_hidden: vec![[0.0; 8]; blocks],
        }
    }
}

#[inline(always)]
pub(super) fn rate_moves<S: Simd>(simd: S, net: &Quantised, scratch: &mut Scratch, request: Request<'_>) {
    let Scratch { accumulators, first_layer, pairs, .. } = scratch;
    let accumulator = &mut accumulators[request.position.turn() as usize];
    update(simd, net, accumulator, request.position);
    activate(simd, net, &accumulator.sums, first_layer, pairs);
    if request.moves.is_empty() {
        return;
    }
    let digits = Digits::of(request.position);
    for (&legal, logit) in request.moves.iter().zip(&mut *request.logits) {
        let mut sum = 0.0;
        net.features.each_move_row(
            request.position,
            legal,
            #[inline(always)]
            |row| sum += dot(simd, first_layer, &net.moves[row * net.vectors..]) as f32,
        );
        *logit = sum * net.logit_unit;
        if let Some([first, second, third]) = net.features.surroundings_rows(request.position, legal, &digits) {
            *logit += net.surroundings[first] + net.surroundings[second] + net.surroundings[third];
        }
    }
}

/// The forecast for the position whose moves were rated last.
#[inline(always)]
pub(super) fn forecast<S: Simd>(simd: S, head: &Head, scratch: &mut Scratch) -> Evaluation {
    let Scratch { pairs, hidden, next_hidden, .. } = scratch;
    let (mut inputs, mut outputs) = (hidden, next_hidden);
    if IS_WASM {
        sparse_head_layer(simd, head, pairs, inputs);
    } else {
        first_head_layer(simd, head, pairs.as_flattened(), inputs);
    }
    for layer in &head.later_layers {
        float_layer(simd, layer, inputs.as_flattened(), outputs);
        std::mem::swap(&mut inputs, &mut outputs);
    }
    let mut chances = [inputs[0][0], inputs[0][1], inputs[0][2]];
    softmax(&mut chances, 1.0);
    Evaluation { value: chances[0] - chances[2], draw: chances[1] }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> i16x32<S> {
    i16x32::load_array_ref(simd, &lanes.0)
}

/// Runs the body on `vectors` in groups that fit the registers, with each group and the place of its first vector.
macro_rules! in_groups {
    ($vectors:expr, |$group:ident, $first:ident| $body:expr) => {{
        let (fours, rest) = if IS_WASM { (&mut [][..], &mut $vectors[..]) } else { $vectors.as_chunks_mut::<4>() };
        let (twos, ones) = rest.as_chunks_mut::<2>();
        let mut $first = 0;
        for $group in fours {
            $body;
            $first += 4;
        }
        for $group in twos.iter_mut().take(if IS_WASM { usize::MAX } else { 1 }) {
            $body;
            $first += 2;
        }
        if let Some($group) = ones.first_chunk_mut::<1>() {
            $body;
        }
    }};
}

#[inline(always)]
fn update<S: Simd>(simd: S, net: &Quantised, accumulator: &mut Accumulator, position: &Position) {
    let Accumulator { planes, opposition_row, sums, changes } = accumulator;
    changes.clear();
    let now = net.features.opposition_row(position, position.turn());
    if now != *opposition_row {
        for (row, sign) in [(std::mem::replace(opposition_row, now), -1), (now, 1)] {
            changes.extend(row.map(|row| ((row * net.input_stride) as u32, sign)));
        }
    }
    for (plane, (now, before)) in position.planes().into_iter().zip(planes).enumerate() {
        for square in (now - *before) | (*before - now) {
            let row = net.features.input_row(position.turn(), plane, square);
            changes.push(((row * net.input_stride) as u32, 2 * i16::from(now.contains(square)) - 1));
        }
        *before = now;
    }
    in_groups!(sums, |group, first| add_rows(simd, group, &net.inputs[first..], changes));
}

#[inline(always)]
fn add_rows<S: Simd, const N: usize>(simd: S, sums: &mut [Lanes; N], table: &[Lanes], rows: &[(u32, i16)]) {
    let mut totals = [i16x32::splat(simd, 0); N];
    for (total, sum) in totals.iter_mut().zip(&*sums) {
        *total = load(simd, sum);
    }
    for &(start, sign) in rows {
        for (total, weights) in totals.iter_mut().zip(&table[start as usize..][..N]) {
            *total += load(simd, weights) * sign;
        }
    }
    for (total, sum) in totals.into_iter().zip(sums) {
        total.store_array(&mut sum.0);
    }
}

#[inline(always)]
fn activate<S: Simd>(simd: S, net: &Quantised, sums: &[Lanes], first_layer: &mut [Lanes], pairs: &mut [[i32; 16]]) {
    in_groups!(first_layer, |group, first| activate_group(simd, net, sums, first, group, pairs));
}

#[inline(always)]
fn activate_group<S: Simd, const N: usize>(
    simd: S,
    net: &Quantised,
    sums: &[Lanes],
    first: usize,
    first_layer: &mut [Lanes; N],
    pairs: &mut [[i32; 16]],
) {
    let mut totals = [i16x32::splat(simd, 0); N];
    for (total, sum) in totals.iter_mut().zip(&sums[first..][..N]) {
        *total = load(simd, sum);
    }
    let mut rows = [[0; LANES]; MAX_REGIONS / LANES + 1];
    for (rows, terms) in rows.iter_mut().zip(&sums[net.vectors..]) {
        *rows = terms.0;
    }
    // A vector holds two regions, and the regions wrap round the layer.
    let mut region = 2 * first;
    while region < net.features.regions {
        let mut terms = [i16x32::splat(simd, 0); N];
        for (term, &[low, high]) in terms.iter_mut().zip(rows.as_flattened()[region..][..2 * N].as_chunks().0) {
            let low = i16x16::load_array_ref(simd, &net.patterns[low as usize % PATTERN_SLOTS].0);
            let high = i16x16::load_array_ref(simd, &net.patterns[high as usize % PATTERN_SLOTS].0);
            *term = simd.combine_i16x16(low, high);
        }
        if let Some(gains) = net.gains.get(region / 2..region / 2 + N) {
            for (term, gains) in terms.iter_mut().zip(gains) {
                *term = high_product(simd, *term, gains);
            }
        }
        totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
        region += 2 * net.vectors;
    }
    for ((total, out), pair) in totals.into_iter().zip(first_layer).zip(&mut pairs[first..][..N]) {
        let active = total.max(0);
        active.store_array(&mut out.0);
        active.bitcast::<i32x16<S>>().store_array(pair);
    }
}

/// The upper half of each product, which is one instruction on a CPU with vectors.
#[inline(always)]
fn high_product<S: Simd>(simd: S, terms: i16x32<S>, factors: &Lanes) -> i16x32<S> {
    if IS_WASM {
        let factors = load(simd, factors).bitcast::<i32x16<S>>();
        let even = simd.pairwise_dot_product_i16x32(terms, (factors & 0xffff).bitcast());
        let odd = simd.pairwise_dot_product_i16x32(terms, (factors & !0xffff).bitcast());
        return (even.bitcast::<u32x16<S>>() >> 16 | (odd & !0xffff).bitcast::<u32x16<S>>()).bitcast();
    }
    let mut lanes = Lanes::default();
    terms.store_array(&mut lanes.0);
    for (lane, &factor) in lanes.0.iter_mut().zip(&factors.0) {
        *lane = ((i32::from(*lane) * i32::from(factor)) >> 16) as i16;
    }
    load(simd, &lanes)
}

#[inline(always)]
fn dot<S: Simd>(simd: S, first_layer: &[Lanes], row: &[Lanes]) -> i32 {
    let mut sum = i32x16::splat(simd, 0);
    for (units, weights) in first_layer.iter().zip(row) {
        sum += simd.pairwise_dot_product_i16x32(load(simd, units), load(simd, weights));
    }
    sum.reduce_sum()
}

#[inline(always)]
fn first_head_layer<S: Simd>(simd: S, head: &Head, pairs: &[i32], outputs: &mut [[f32; 8]]) {
    let blocks = head.weights.chunks_exact(pairs.len()).zip(head.bias.as_chunks::<HEAD_BLOCK>().0);
    for ((weights, bias), out) in blocks.zip(outputs.as_flattened_mut().as_chunks_mut().0) {
        // Four sums, so that no multiply-add waits for the one before.
        let mut sums = [i32x16::splat(simd, 0); 4];
        for (pairs, weights) in pairs.as_chunks::<4>().0.iter().zip(weights.as_chunks::<4>().0) {
            for ((sum, &pair), weights) in sums.iter_mut().zip(pairs).zip(weights) {
                *sum += simd.pairwise_dot_product_i16x32(i32x16::splat(simd, pair).bitcast(), load(simd, weights));
            }
        }
        activate_block(simd, head, sums[0] + sums[1] + sums[2] + sums[3], bias).store_array(out);
    }
}

/// As [`first_head_layer`]. With short vectors, it pays to find the pairs that are zero and leave them out.
#[inline(always)]
fn sparse_head_layer<S: Simd>(simd: S, head: &Head, pairs: &[[i32; 16]], outputs: &mut [[f32; 8]]) {
    let length = 16 * pairs.len();
    let biases = head.bias.as_chunks::<HEAD_BLOCK>().0;
    // Two blocks at a time share the search for each pair. An odd one out is simply summed twice.
    for first in (0..biases.len()).step_by(2) {
        let blocks = [first, (first + 1).min(biases.len() - 1)];
        let mut sums = [i32x16::splat(simd, 0); 2];
        for (word, vectors) in pairs.chunks(4).enumerate() {
            let mut zeros = 0;
            for (place, vector) in vectors.iter().enumerate() {
                zeros |= i32x16::load_array_ref(simd, vector).simd_eq(0).to_bitmask() << (16 * place);
            }
            let pairs = vectors.as_flattened();
            let one = &head.weights[blocks[0] * length + 64 * word..][..pairs.len()];
            let other = &head.weights[blocks[1] * length + 64 * word..][..pairs.len()];
            let mut active = !zeros;
            while let place = active.trailing_zeros() as usize
                && place < pairs.len()
            {
                let pair = i32x16::splat(simd, pairs[place]).bitcast();
                sums[0] += simd.pairwise_dot_product_i16x32(pair, load(simd, &one[place]));
                sums[1] += simd.pairwise_dot_product_i16x32(pair, load(simd, &other[place]));
                active &= active - 1;
            }
        }
        for (block, sum) in blocks.into_iter().zip(sums) {
            let out = &mut outputs.as_flattened_mut().as_chunks_mut().0[block];
            activate_block(simd, head, sum, &biases[block]).store_array(out);
        }
    }
}

#[inline(always)]
fn activate_block<S: Simd>(simd: S, head: &Head, sum: i32x16<S>, bias: &[f32; HEAD_BLOCK]) -> f32x16<S> {
    (sum.to_float::<f32x16<S>>() * head.unit + f32x16::load_array_ref(simd, bias)).max(0.0)
}

/// Separate multiplies and adds round alike on every CPU.
#[inline(always)]
fn float_layer<S: Simd>(simd: S, layer: &FloatLayer, inputs: &[f32], outputs: &mut [[f32; 8]]) {
    let blocks = layer.weights.chunks_exact(layer.weights.len() / layer.bias.len());
    for ((weights, bias), out) in blocks.zip(&layer.bias).zip(outputs) {
        let mut sums = [f32x8::splat(simd, 0.0); 4];
        for (inputs, weights) in inputs.as_chunks::<4>().0.iter().zip(weights.as_chunks::<4>().0) {
            for ((sum, &input), weights) in sums.iter_mut().zip(inputs).zip(weights) {
                *sum += f32x8::splat(simd, input) * f32x8::load_array_ref(simd, weights);
            }
        }
        (sums[0] + sums[1] + (sums[2] + sums[3]) + f32x8::load_array_ref(simd, bias)).max(layer.floor).store_array(out);
    }
}
