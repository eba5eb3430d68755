//! The shape of a network.

use damzero_env::input::check_range;
use damzero_env::{Board, Random};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::sparse::features::{self, PATTERN_ROWS, PATTERN_WIDTH};
use crate::{Array, Weights};

pub(crate) const INPUTS: &str = "inputs";
pub(crate) const PATTERNS: &str = "patterns";
pub(crate) const MOVES: &str = "moves";

/// The names of the weights and the bias of a layer of the value head.
pub(crate) fn layer_names(layer: usize) -> [String; 2] {
    [format!("value.{layer}.weight"), format!("value.{layer}.bias")]
}

/// A family of networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NetworkKind {
    /// One wide layer that sums a row for each piece and pattern. Each move's logit is a dot product with that layer,
    /// and a small dense head turns it into win, draw and loss.
    Sparse,
}

/// The settings that fix a network's weights in number and meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// The family.
    pub kind: NetworkKind,
    /// Units in the first layer: a multiple of 32.
    pub width: usize,
    /// Units in each hidden layer of the value head: multiples of 16.
    pub hidden: Vec<usize>,
    /// Whether each arrangement of men in a 4x4 region adds a learned vector to that region's part of the first layer.
    pub patterns: bool,
}

impl Default for Architecture {
    fn default() -> Self {
        Self { kind: NetworkKind::Sparse, width: 128, hidden: vec![32], patterns: true }
    }
}

impl Architecture {
    /// Checks every range.
    ///
    /// # Errors
    /// With the key, its value and what is allowed.
    pub fn check(&self) -> Result<(), String> {
        check_range("width", self.width, 32..=4096)?;
        if !self.width.is_multiple_of(32) {
            return Err(format!("width = {}: use a multiple of 32", self.width));
        }
        let fits = |units: &usize| units.is_multiple_of(16) && (16..=512).contains(units);
        if !(1..=8).contains(&self.hidden.len()) || !self.hidden.iter().all(fits) {
            return Err(format!("hidden = {:?}: list 1 to 8 layers, each a multiple of 16 up to 512", self.hidden));
        }
        Ok(())
    }

    /// Weights to start training from. The policy starts uniform.
    pub fn initial_weights(&self, board: Board, random: &mut Random) -> Weights {
        let [output, _] = layer_names(self.hidden.len());
        let draw = |(name, shape): (String, Vec<usize>)| {
            let bound = match name.as_str() {
                INPUTS => 0.1,
                _ if name == output => 0.05,
                _ if name.ends_with(".weight") => (6.0 / shape[0] as f32).sqrt(),
                _ => 0.0,
            };
            let values = (0..shape.iter().product()).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)).collect();
            (name, Array { shape, values })
        };
        self.shapes(board).into_iter().map(draw).collect()
    }

    /// The number of layers in the value head, its output included.
    pub(crate) fn layers(&self) -> usize {
        self.hidden.len() + 1
    }

    pub(crate) fn shapes(&self, board: Board) -> Vec<(String, Vec<usize>)> {
        let mut shapes = vec![
            (INPUTS.to_owned(), vec![features::input_rows(board), self.width]),
            (MOVES.to_owned(), vec![features::move_rows(board), self.width]),
        ];
        if self.patterns {
            shapes.push((PATTERNS.to_owned(), vec![PATTERN_ROWS, PATTERN_WIDTH]));
        }
        let mut inputs = self.width;
        for (layer, &outputs) in self.hidden.iter().chain(&[3]).enumerate() {
            let [weight, bias] = layer_names(layer);
            shapes.extend([(weight, vec![inputs, outputs]), (bias, vec![1, outputs])]);
            inputs = outputs;
        }
        shapes
    }

    /// Checks that `weights` are finite numbers in exactly this shape.
    pub(crate) fn check_weights(&self, board: Board, weights: &Weights) -> Result<(), String> {
        self.check()?;
        let shapes = self.shapes(board);
        for (name, shape) in &shapes {
            let array = weights.get(name).ok_or_else(|| format!("the array `{name}` is missing"))?;
            if array.shape != *shape || array.values.len() != shape.iter().product::<usize>() {
                return Err(format!("the array `{name}` has shape {:?}, not {shape:?}", array.shape));
            }
            array.check(name)?;
        }
        if weights.len() > shapes.len() { Err("there are arrays that the network does not use".into()) } else { Ok(()) }
    }
}
