//! What every kind of network provides.

use std::any::Any;
use std::fmt::Debug;

use damzero_env::Board;
use damzero_search::{Evaluation, Evaluator, Request};

#[cfg(feature = "burn")]
use crate::training::{Parameter, Training};
use crate::weights::ArraySpec;
use crate::{Architecture, Device, Weights};

/// Weights that were checked against their architecture.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub(crate) board: Board,
    pub(crate) architecture: &'a Architecture,
    pub(crate) weights: &'a Weights,
}

/// A kind of network. Callers check the settings, the weights and the device before they ask for anything else.
pub(crate) trait Family: Sync {
    /// The settings that a config starts from when it chooses this family.
    fn defaults(&self) -> Architecture;

    /// Checks the settings apart from `hidden`, with messages that start with the key.
    fn check(&self, architecture: &Architecture) -> Result<(), String>;

    /// Its arrays, in the order in which their first values are drawn.
    fn arrays(&self, architecture: &Architecture, board: Board) -> Vec<ArraySpec>;

    /// Fills in what it can of the `weights` of the `new` architecture from an `old` network of this family, beyond the
    /// arrays that have one shape in both.
    fn resize(&self, _old: Model<'_>, _new: &Architecture, _weights: &mut Weights) {}

    /// Whether only a build with the `burn` feature can evaluate it.
    fn needs_burn(&self) -> bool;

    /// The positions that it evaluates together on `device`, or `None` if it cannot run there.
    fn batch_size(&self, architecture: &Architecture, device: &Device) -> Option<u32>;

    fn inference(&self, model: Model<'_>, device: &Device) -> Box<dyn Inference>;

    /// The `parameters` are in the order of its arrays.
    #[cfg(feature = "burn")]
    fn training(
        &self,
        rules: &damzero_env::Rules,
        architecture: &Architecture,
        parameters: Vec<Parameter>,
        device: &Device,
    ) -> Box<dyn Training>;

    /// The network behind the inputs and outputs of [`interface`](crate::onnx::interface).
    #[cfg(feature = "onnx")]
    fn graph(&self, model: Model<'_>) -> crate::onnx::Builder;
}

/// Stands for requests that were [submitted](crate::Network::submit).
#[derive(Debug, Default)]
#[must_use]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a GPU works between submitting and collecting"))]
pub struct Ticket(pub(crate) Option<Box<dyn Any + Send + Sync>>);

/// A network that is ready to evaluate. [`Network`](crate::Network) explains the methods.
pub(crate) trait Inference: Evaluator + Debug + Send + Sync {
    /// Another evaluator of the same weights.
    fn share(&self) -> Box<dyn Inference>;

    fn batch_size(&self) -> u32;

    fn submit(&self, _: &[Request<'_>]) -> Ticket {
        Ticket::default()
    }

    fn collect(&mut self, ticket: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation>;
}
