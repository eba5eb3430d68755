//! The shape of a network.

use damzero_env::Board;
use serde::{Deserialize, Serialize};

use crate::export::kernel;
use crate::{ModelError, NetworkKind, Weights};

/// The settings that fix a network's weights in number and meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// Which Module it is.
    pub kind: NetworkKind,
    /// Units in the sparse network's first layer, a multiple of 32; or another network's channels.
    pub width: usize,
    /// Residual blocks. The sparse network has none.
    #[serde(default)]
    pub blocks: usize,
    /// Units in each hidden layer of the value head: multiples of 16.
    pub hidden: Vec<usize>,
    /// Whether each arrangement of men in a 4x4 region adds a learned vector to that region's part of the first layer.
    pub patterns: bool,
    /// Whether half of the sparse network's first layer sees the position as the opponent does, with the same weights.
    /// Its patterns then count kings too, and each region weighs them in its own way.
    #[serde(default)]
    pub mirrored: bool,
    /// Whether the sparse network has a value head for each phase of the game.
    #[serde(default)]
    pub phases: bool,
    /// Whether a pattern's vector is its own plus those of seven parts of its region, so that a rare pattern learns from
    /// its relatives.
    #[serde(default)]
    pub parts: bool,
    /// Whether the logit of a man's step has learned terms for the pieces round it.
    #[serde(default)]
    pub surroundings: bool,
    /// Whether the sparse network is told who has the opposition.
    #[serde(default)]
    pub opposition: bool,
}

impl Default for Architecture {
    fn default() -> Self {
        Self {
            kind: NetworkKind::Sparse,
            width: 256,
            blocks: 0,
            hidden: vec![32],
            patterns: true,
            mirrored: true,
            phases: true,
            parts: true,
            surroundings: true,
            opposition: true,
        }
    }
}

impl Architecture {
    /// The default settings of a kind of network.
    #[cfg(feature = "burn")]
    pub fn of_kind(kind: NetworkKind) -> Self {
        let switched_off = Self {
            patterns: false,
            mirrored: false,
            phases: false,
            parts: false,
            surroundings: false,
            opposition: false,
            ..Self::default()
        };
        if kind == NetworkKind::Sparse { Self::default() } else { Self { kind, width: 32, blocks: 4, ..switched_off } }
    }

    /// Whether a search runs it through the integer kernel, which needs neither burn nor a GPU.
    pub fn has_kernel(&self) -> bool {
        self.kind == NetworkKind::Sparse
    }

    /// Whether it is a user's model in Python, whose weights are the bytes that it saves.
    pub fn is_python(&self) -> bool {
        matches!(self.kind, NetworkKind::Python(_))
    }

    /// Checks every range.
    ///
    /// # Errors
    /// With the key, its value and what is allowed; or if the network needs the `burn` feature.
    pub fn validate(&self) -> Result<(), ModelError> {
        #[cfg(feature = "burn")]
        if self.is_python() {
            return self.check_no_switches().map_err(ModelError::Setting);
        } else {
            (self.kind.design().check)(self).map_err(ModelError::Setting)?;
        }
        #[cfg(not(feature = "burn"))]
        if self.has_kernel() {
            kernel::check(self).map_err(ModelError::Setting)?;
        } else {
            let remedy = "turn on the `burn` feature of damzero-models";
            return Err(ModelError::Unavailable(format!("a {} network needs burn: {remedy}", self.kind)));
        }
        let fits = |units: &usize| units.is_multiple_of(16) && (16..=512).contains(units);
        if !(1..=8).contains(&self.hidden.len()) || !self.hidden.iter().all(fits) {
            let remedy = "list 1 to 8 layers, each a multiple of 16 up to 512";
            return Err(ModelError::Setting(format!("hidden = {:?}: {remedy}", self.hidden)));
        }
        Ok(())
    }

    /// Refuses the sparse network's switches, for a network that has none of them.
    #[cfg(feature = "burn")]
    pub(crate) fn check_no_switches(&self) -> Result<(), String> {
        let &Self { patterns, mirrored, phases, parts, surroundings, opposition, .. } = self;
        let keys = ["patterns", "mirrored", "phases", "parts", "surroundings", "opposition"];
        let first_on = [patterns, mirrored, phases, parts, surroundings, opposition].iter().position(|&is_on| is_on);
        first_on.map_or(Ok(()), |at| Err(format!("{} = true: only the sparse network has this setting", keys[at])))
    }

    /// Checks that `weights` are finite numbers in exactly this shape, and that this build can run them.
    ///
    /// # Errors
    /// With the first array that does not fit.
    pub fn check_weights(&self, board: Board, weights: &Weights) -> Result<(), ModelError> {
        self.validate()?;
        if self.is_python() {
            return Ok(());
        }
        let shapes = self.shapes(board);
        for (name, shape) in &shapes {
            let Some(array) = weights.get(name) else {
                return Err(ModelError::Weights(format!("the array `{name}` is missing")));
            };
            if array.shape != *shape || array.values.len() != shape.iter().product::<usize>() {
                let problem = format!("the array `{name}` has shape {:?}, not {shape:?}", array.shape);
                return Err(ModelError::Weights(problem));
            }
            array.check(name)?;
        }
        if weights.len() > shapes.len() {
            return Err(ModelError::Weights("there are arrays that the network does not use".into()));
        }
        Ok(())
    }

    fn shapes(&self, board: Board) -> Vec<(String, Vec<usize>)> {
        #[cfg(feature = "burn")]
        if !self.has_kernel() {
            return crate::Model::new(self, board, &crate::Device::default()).shapes().to_vec();
        }
        kernel::arrays::shapes(self, board)
    }
}
