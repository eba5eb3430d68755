//! The shape of a network.

use damzero_env::input::check_range;
use damzero_env::{Board, Random};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::dense::ArraySpec;
use crate::sparse::features::{self, PATTERN_ROWS, PATTERN_WIDTH};
use crate::{Array, NetworkKind, Weights};

pub(crate) const INPUTS: &str = "inputs";
pub(crate) const PATTERNS: &str = "patterns";
pub(crate) const MOVES: &str = "moves";

/// The names of the weights and the bias of a layer of the value head.
pub(crate) fn layer_names(layer: usize) -> [String; 2] {
    [format!("value.{layer}.weight"), format!("value.{layer}.bias")]
}

/// The settings that fix a network's weights in number and meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// The family.
    pub kind: NetworkKind,
    /// Units in the sparse network's first layer, a multiple of 32; or a ResNet's channels.
    pub width: usize,
    /// A ResNet's residual blocks. The sparse network has none, and no such key.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub blocks: usize,
    /// Units in each hidden layer of the value head: multiples of 16.
    pub hidden: Vec<usize>,
    /// Whether each arrangement of men in a 4x4 region adds a learned vector to that region's part of the first layer.
    pub patterns: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Default for Architecture {
    fn default() -> Self {
        Self { kind: NetworkKind::Sparse, width: 128, blocks: 0, hidden: vec![32], patterns: true }
    }
}

impl Architecture {
    /// The default settings of a family.
    pub fn of_kind(kind: NetworkKind) -> Self {
        kind.design().map_or_else(Self::default, |design| design.defaults())
    }

    /// Checks every range.
    ///
    /// # Errors
    /// With the key, its value and what is allowed.
    pub fn check(&self) -> Result<(), String> {
        self.kind.design().map_or_else(|| self.check_sparse(), |design| design.check(self))?;
        let fits = |units: &usize| units.is_multiple_of(16) && (16..=512).contains(units);
        if !(1..=8).contains(&self.hidden.len()) || !self.hidden.iter().all(fits) {
            return Err(format!("hidden = {:?}: list 1 to 8 layers, each a multiple of 16 up to 512", self.hidden));
        }
        Ok(())
    }

    fn check_sparse(&self) -> Result<(), String> {
        check_range("width", self.width, 32..=4096)?;
        if !self.width.is_multiple_of(32) {
            return Err(format!("width = {}: use a multiple of 32", self.width));
        }
        if self.blocks == 0 { Ok(()) } else { Err(format!("blocks = {}: the sparse network has none", self.blocks)) }
    }

    /// Weights to start training from. The policy starts uniform.
    pub fn initial_weights(&self, board: Board, random: &mut Random) -> Weights {
        let draw = |ArraySpec { name, shape, bound }| {
            let values = (0..shape.iter().product()).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)).collect();
            (name, Array { shape, values })
        };
        self.arrays(board).into_iter().map(draw).collect()
    }

    /// The number of layers in the value head, its output included.
    pub(crate) fn layers(&self) -> usize {
        self.hidden.len() + 1
    }

    pub(crate) fn arrays(&self, board: Board) -> Vec<ArraySpec> {
        if let Some(design) = self.kind.design() {
            return design.arrays(self, board.size());
        }
        let array = |name: &str, shape: [usize; 2], bound| ArraySpec { name: name.into(), shape: shape.into(), bound };
        let mut arrays = vec![
            array(INPUTS, [features::input_rows(board), self.width], 0.1),
            array(MOVES, [features::move_rows(board), self.width], 0.0),
        ];
        if self.patterns {
            arrays.push(array(PATTERNS, [PATTERN_ROWS, PATTERN_WIDTH], 0.0));
        }
        let mut inputs = self.width;
        for (layer, &outputs) in self.hidden.iter().chain(&[3]).enumerate() {
            let [weight, bias] = layer_names(layer);
            let bound = if layer == self.hidden.len() { 0.05 } else { (6.0 / inputs as f32).sqrt() };
            arrays.extend([array(&weight, [inputs, outputs], bound), array(&bias, [1, outputs], 0.0)]);
            inputs = outputs;
        }
        arrays
    }

    /// Checks that `weights` are finite numbers in exactly this shape, and that this build can run them.
    pub(crate) fn check_weights(&self, board: Board, weights: &Weights) -> Result<(), String> {
        self.check()?;
        if !cfg!(feature = "burn") && self.kind.design().is_some() {
            let kind = serde_json::json!(self.kind);
            return Err(format!("a {kind} network needs burn: turn on the `burn` feature of damzero-models"));
        }
        let arrays = self.arrays(board);
        for ArraySpec { name, shape, .. } in &arrays {
            let array = weights.get(name).ok_or_else(|| format!("the array `{name}` is missing"))?;
            if array.shape != *shape || array.values.len() != shape.iter().product::<usize>() {
                return Err(format!("the array `{name}` has shape {:?}, not {shape:?}", array.shape));
            }
            array.check(name)?;
        }
        if weights.len() > arrays.len() { Err("there are arrays that the network does not use".into()) } else { Ok(()) }
    }
}
