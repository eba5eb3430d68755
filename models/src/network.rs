//! Any kind of network, ready to answer a search.

#[cfg(feature = "burn")]
use std::sync::Arc;

use damzero_search::{Evaluation, Evaluator, Request};

use crate::export::kernel::Kernel;
use crate::weights::Checked;
#[cfg(feature = "burn")]
use crate::{BatchEvaluator, Device, ModelError, gather::Gatherer, inference::Inference};

/// A network that is ready to evaluate positions of one board size. Clones share their weights, and on a GPU their
/// batches.
#[derive(Clone, Debug)]
pub struct Network(Runner);

#[derive(Clone, Debug)]
enum Runner {
    Kernel(Box<Kernel>),
    #[cfg(feature = "burn")]
    Batched(Arc<Gatherer>),
}

impl Network {
    /// Prepares weights for this CPU.
    pub(crate) fn of(model: Checked<'_>) -> Self {
        #[cfg(feature = "burn")]
        if !model.architecture.has_kernel() {
            return Self::batched(Arc::new(Inference::new(model, &Device::default())));
        }
        Self(Runner::Kernel(Box::new(Kernel::new(model))))
    }

    #[cfg(feature = "burn")]
    pub(crate) fn on(model: Checked<'_>, device: &Device) -> Result<Self, ModelError> {
        if model.architecture.has_kernel() {
            return Ok(Self::of(model));
        }
        device.guard(|| Self::batched(Arc::new(Inference::new(model, device))))
    }

    /// A network from anything that evaluates batches.
    #[cfg(feature = "burn")]
    pub fn batched(evaluator: Arc<dyn BatchEvaluator>) -> Self {
        Self(Runner::Batched(Arc::new(Gatherer::new(evaluator))))
    }

    /// The number of requests that suits [`evaluate_batch`](Self::evaluate_batch). It is 1 if batches gain nothing.
    pub fn batch_size(&self) -> u32 {
        match &self.0 {
            Runner::Kernel(_) => 1,
            #[cfg(feature = "burn")]
            Runner::Batched(network) => network.evaluator.batch_size() as u32,
        }
    }

    /// Fills in every request's logits, and returns the forecasts in order. With a batch size above 1, the last digits
    /// of an answer may depend on the number of requests and on its place among them.
    pub fn evaluate_batch(&mut self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        match &mut self.0 {
            Runner::Kernel(kernel) => {
                let alone = |Request { position, moves, logits }: &mut Request<'_>| {
                    kernel.evaluate(Request { position, moves, logits })
                };
                requests.iter_mut().map(alone).collect()
            }
            #[cfg(feature = "burn")]
            Runner::Batched(network) => network.evaluate_batch(requests),
        }
    }
}

impl Evaluator for Network {
    #[inline]
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        match &mut self.0 {
            Runner::Kernel(kernel) => kernel.evaluate(request),
            #[cfg(feature = "burn")]
            Runner::Batched(network) => network.evaluate(request),
        }
    }

    #[inline]
    fn rate_moves(&mut self, request: Request<'_>) {
        match &mut self.0 {
            Runner::Kernel(kernel) => kernel.rate_moves(request),
            #[cfg(feature = "burn")]
            Runner::Batched(network) => _ = network.evaluate(request),
        }
    }

    #[cfg(feature = "burn")]
    fn shared_batch(&self) -> Option<usize> {
        let Runner::Batched(network) = &self.0 else { return None };
        network.evaluator.is_shared().then(|| network.evaluator.batch_size())
    }

    #[cfg(feature = "burn")]
    fn failure(&self) -> Option<String> {
        let Runner::Batched(network) = &self.0 else { return None };
        network.evaluator.failure()
    }
}
