//! Any kind of network, ready to evaluate.

use std::panic::{RefUnwindSafe, UnwindSafe};

use damzero_env::Board;
use damzero_search::{Evaluation, Evaluator, Request};

use crate::family::{Inference, Model};
use crate::{Architecture, Device, ModelError, Ticket, Weights};

/// A network that is ready to evaluate positions of one board size. Clones share their weights, and on a GPU their
/// batches.
#[derive(Debug)]
pub struct Network(Box<dyn Inference>);

// The box would hide these from programs that rely on them.
impl UnwindSafe for Network {}
impl RefUnwindSafe for Network {}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self(self.0.share())
    }
}

impl Network {
    /// Prepares weights for this CPU.
    ///
    /// # Errors
    /// If the weights do not fit the architecture or are not finite, or the network needs the `burn` feature.
    pub fn new(board: Board, architecture: &Architecture, weights: &Weights) -> Result<Self, ModelError> {
        architecture.check_weights(board, weights)?;
        Ok(Self::of(Model { board, architecture, weights }, &Device::default()))
    }

    pub(crate) fn of(model: Model<'_>, device: &Device) -> Self {
        Self(model.architecture.kind.family().inference(model, device))
    }

    /// The number of requests that suits [`evaluate_batch`](Self::evaluate_batch). It is 1 if batches gain nothing.
    pub fn batch_size(&self) -> u32 {
        self.0.batch_size()
    }

    /// Fills in every request's logits, and returns the forecasts in order. On the CPU with a batch size above 1, the
    /// last digits of an answer may depend on the number of requests and on its place among them.
    pub fn evaluate_batch(&mut self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        self.collect(self.submit(requests), requests)
    }

    /// The first half of [`evaluate_batch`](Self::evaluate_batch). It does not wait, so a thread can prepare more
    /// requests while a GPU works on these.
    pub fn submit(&self, requests: &[Request<'_>]) -> Ticket {
        self.0.submit(requests)
    }

    /// The second half, for the same requests and the same network or a clone.
    pub fn collect(&mut self, ticket: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        self.0.collect(ticket, requests)
    }
}

impl Evaluator for Network {
    #[inline]
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        self.0.evaluate(request)
    }

    #[inline]
    fn rate_moves(&mut self, request: Request<'_>) {
        self.0.rate_moves(request);
    }

    fn shared_batch(&self) -> Option<usize> {
        self.0.shared_batch()
    }

    fn failure(&self) -> Option<String> {
        self.0.failure()
    }
}
