//! A head start for a network, from one of another shape.
//!
//! The sparse network's first layer is blocks of units, each with a few regions. A new block copies the old one that had its first
//! region. Where an old block has several copies, each sees only some of its regions, so those count for more and the
//! block's outputs for less. That is exact only where units are linear, and training mends the rest.

use damzero_env::Random;

use crate::export::kernel::arrays::{GAINS, INPUTS, MOVES, OPPOSITION, PARTS, PATTERNS, head_names};
use crate::features::regions::{PATTERN_WIDTH, pair_places};
use crate::weights::Checked;
use crate::{Architecture, Array, Bot, NetworkKind, Weights};

/// This share of the random weights stays, or copies that have no regions would never come to differ.
const NOISE: f32 = 0.01;

impl Architecture {
    /// Whether it starts as an exact copy of `old`. The arrays of these switches start as zeros, which change no answer.
    pub fn extends(&self, old: &Self) -> bool {
        *self
            == Self {
                parts: self.parts || old.parts,
                surroundings: self.surroundings || old.surroundings,
                opposition: self.opposition || old.opposition,
                ..old.clone()
            }
    }
}

impl Bot {
    /// Weights from which a `new` network can start: as much of its own as fits, and otherwise random.
    pub fn weights_for(&self, new: &Architecture, random: &mut Random) -> Weights {
        let old = self.model();
        if new == old.architecture {
            return old.weights.clone();
        }
        let mut weights = new.initial_weights(old.board, random);
        if (&new.kind, new.mirrored) != (&old.architecture.kind, old.architecture.mirrored) {
            return weights;
        }
        for (name, array) in &mut weights {
            if let Some(kept) = old.weights.get(name).filter(|kept| kept.shape == array.shape) {
                array.clone_from(kept);
            }
        }
        if new.kind == NetworkKind::Sparse && new.width != old.architecture.width {
            resize(old, new, &mut weights);
        }
        weights
    }
}

/// Both networks are mirrored, or neither is.
fn resize(old: Checked<'_>, new: &Architecture, weights: &mut Weights) {
    let size = PATTERN_WIDTH * (1 + usize::from(new.mirrored));
    let (old_blocks, blocks) = (old.architecture.width / size, new.width / size);
    let old_pairs = if new.mirrored { pair_places(old.board, [old.architecture.width, new.width]) } else { Vec::new() };
    let sources: Vec<usize> = (0..blocks).map(|block| old_pairs.get(block).unwrap_or(&block) % old_blocks).collect();
    let copies: Vec<f32> =
        sources.iter().map(|own| sources.iter().filter(|&other| other == own).count() as f32).collect();
    let old_unit = |unit: usize, run: usize| sources[unit / run] * run + unit % run;

    let mut fill = |name: &str, value: &dyn Fn(&Array, usize, usize) -> f32| {
        let (Some(from), Some(Array { shape, values })) = (old.weights.get(name), weights.get_mut(name)) else {
            return;
        };
        if [INPUTS, OPPOSITION, MOVES].contains(&name) || from.shape[1] == shape[1] {
            let noise = if name == INPUTS { NOISE } else { 0.0 };
            let place = values.iter_mut().enumerate();
            place.for_each(|(at, own)| *own = noise * *own + value(from, at / shape[1], at % shape[1]));
        }
    };
    let at = |array: &Array, row: usize, column: usize| array.values[row * array.shape[1] + column];
    for name in [INPUTS, OPPOSITION] {
        fill(name, &|from, row, column| at(from, row, old_unit(column, PATTERN_WIDTH)));
    }
    fill(MOVES, &|from, row, unit| at(from, row, old_unit(unit, size)) / copies[unit / size]);
    for head in head_names(new) {
        fill(&head[0][0], &|from, unit, column| at(from, old_unit(unit, size), column) / copies[unit / size]);
    }
    if new.mirrored {
        fill(GAINS, &|from, region, column| {
            let pair = region / 2;
            (1.0 + at(from, 2 * old_pairs[pair] + region % 2, column)) * copies[pair % blocks] - 1.0
        });
    } else {
        for name in [PATTERNS, PARTS] {
            fill(name, &|from, row, column| at(from, row, column) * copies[0]);
        }
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::{Rules, seeded};
    use damzero_search::{Evaluator, Request};
    use rand::RngExt;

    use super::*;

    /// Without patterns in them, copies of a block are alike, and the wider network is the same function.
    #[test]
    fn a_wider_network_gives_the_same_answers_while_its_patterns_are_zero() {
        for (variant, width, mirrored) in
            [("english", 512, true), ("international", 256, false), ("canadian", 192, true)]
        {
            let rules = Rules::named(variant).unwrap();
            let (board, mut random) = (rules.board(), seeded(&[1]));
            let [narrow, wide] = [64, width].map(|width| Architecture { width, mirrored, ..Architecture::default() });
            let mut weights = narrow.initial_weights(board, &mut random);
            for name in [MOVES, OPPOSITION] {
                weights.get_mut(name).unwrap().values.fill_with(|| random.random::<f32>() - 0.5);
            }
            let bot = |shape, weights: &Weights| {
                Bot::new(&rules, shape, weights, Default::default(), Default::default()).unwrap()
            };
            let answer = |bot: &Bot| {
                let moves = rules.legal_moves(&rules.start());
                let mut logits = vec![0.0; moves.len()];
                let request = Request { position: &rules.start(), moves: &moves, logits: &mut logits };
                let value = bot.network().evaluate(request).value;
                [logits, vec![10.0 * value]].concat()
            };
            let old = bot(&narrow, &weights);
            let (before, after) = (answer(&old), answer(&bot(&wide, &old.weights_for(&wide, &mut random))));
            assert!(before.iter().any(|logit| logit.abs() > 0.5));
            assert!(before.iter().zip(&after).all(|(a, b)| (a - b).abs() < 0.1), "{before:?}, {after:?}");
            [PATTERNS, PARTS].iter().for_each(|&name| weights.get_mut(name).unwrap().values.fill(0.01));
            let wider = bot(&narrow, &weights).weights_for(&wide, &mut random);
            assert_eq!(wider[PATTERNS].values[0], wider[PARTS].values[0], "a pattern and its parts grow alike");
        }
    }
}
