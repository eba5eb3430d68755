//! The family of each kind of network, and all that an architecture asks of it.

use damzero_env::{Board, Random};
use rand::RngExt;

use crate::family::{Family, Model};
use crate::weights::ArraySpec;
use crate::{Architecture, Array, Device, ModelError, NetworkKind, Weights, dense, sparse};

impl NetworkKind {
    pub(crate) fn family(self) -> &'static dyn Family {
        match self {
            Self::Sparse => &sparse::Sparse,
            Self::Resnet => &dense::RESNET,
        }
    }

    /// As a config spells it.
    fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

impl Architecture {
    /// The default settings of a family.
    pub fn of_kind(kind: NetworkKind) -> Self {
        kind.family().defaults()
    }

    /// Checks every range.
    ///
    /// # Errors
    /// With the key, its value and what is allowed.
    pub fn validate(&self) -> Result<(), ModelError> {
        self.kind.family().check(self).map_err(ModelError::Setting)?;
        let fits = |units: &usize| units.is_multiple_of(16) && (16..=512).contains(units);
        if !(1..=8).contains(&self.hidden.len()) || !self.hidden.iter().all(fits) {
            let remedy = "list 1 to 8 layers, each a multiple of 16 up to 512";
            return Err(ModelError::Setting(format!("hidden = {:?}: {remedy}", self.hidden)));
        }
        Ok(())
    }

    /// Weights to start training from. The policy starts uniform.
    pub fn initial_weights(&self, board: Board, random: &mut Random) -> Weights {
        let draw = |ArraySpec { name, shape, bound }| {
            let values = (0..shape.iter().product()).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)).collect();
            (name, Array { shape, values })
        };
        self.arrays(board).into_iter().map(draw).collect()
    }

    /// As [`initial_weights`](Self::initial_weights), with whatever can be taken from an `old` network.
    pub(crate) fn weights_after(&self, old: Model<'_>, random: &mut Random) -> Weights {
        let mut weights = self.initial_weights(old.board, random);
        if (self.kind, self.mirrored) != (old.architecture.kind, old.architecture.mirrored) {
            return weights;
        }
        for (name, array) in &mut weights {
            old.weights.get(name).filter(|kept| kept.shape == array.shape).inspect(|kept| array.clone_from(kept));
        }
        self.kind.family().resize(old, self, &mut weights);
        weights
    }

    pub(crate) fn arrays(&self, board: Board) -> Vec<ArraySpec> {
        self.kind.family().arrays(self, board)
    }

    /// Checks that `weights` are finite numbers in exactly this shape, and that this build can run them.
    pub(crate) fn check_weights(&self, board: Board, weights: &Weights) -> Result<(), ModelError> {
        self.validate()?;
        if !cfg!(feature = "burn") && self.kind.family().needs_burn() {
            let remedy = "turn on the `burn` feature of damzero-models";
            return Err(ModelError::Unavailable(format!("a {:?} network needs burn: {remedy}", self.kind.name())));
        }
        let arrays = self.arrays(board);
        for ArraySpec { name, shape, .. } in &arrays {
            let Some(array) = weights.get(name) else {
                return Err(ModelError::Weights(format!("the array `{name}` is missing")));
            };
            if array.shape != *shape || array.values.len() != shape.iter().product::<usize>() {
                let problem = format!("the array `{name}` has shape {:?}, not {shape:?}", array.shape);
                return Err(ModelError::Weights(problem));
            }
            array.check(name)?;
        }
        if weights.len() > arrays.len() {
            return Err(ModelError::Weights("there are arrays that the network does not use".into()));
        }
        Ok(())
    }
}

impl Device {
    /// Checks that such a network can run here.
    ///
    /// # Errors
    /// If it is the sparse network, and this is not the CPU.
    pub fn validate(&self, architecture: &Architecture) -> Result<(), ModelError> {
        if architecture.kind.family().batch_size(architecture, self).is_some() {
            return Ok(());
        }
        let remedy = "use the device cpu, or network.kind = \"resnet\"";
        Err(ModelError::Unavailable(format!("the {} network cannot run on {self}: {remedy}", architecture.kind.name())))
    }

    /// The positions that such a network evaluates together here. It is 1 where batches gain nothing.
    pub fn batch_size(&self, architecture: &Architecture) -> u32 {
        architecture.kind.family().batch_size(architecture, self).unwrap_or(1)
    }
}
