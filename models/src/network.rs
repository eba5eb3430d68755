//! Any kind of network, ready to evaluate.

#[cfg(feature = "burn")]
use std::sync::Arc;

use damzero_env::Board;
use damzero_search::{Evaluation, Evaluator, Request};

#[cfg(feature = "burn")]
use crate::dense::inference::DenseNetwork;
use crate::sparse::SparseNetwork;
use crate::{Architecture, Weights};

/// A network that is ready to evaluate positions of one board size. Clones share their weights.
#[derive(Clone, Debug)]
pub struct Network(Kind);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "burn", expect(clippy::large_enum_variant, reason = "a box would slow the sparse kernel"))]
enum Kind {
    Sparse(SparseNetwork),
    #[cfg(feature = "burn")]
    Dense(Arc<DenseNetwork>),
}

impl Network {
    /// Prepares weights for this CPU.
    ///
    /// # Errors
    /// If the weights do not fit the architecture or are not finite, or the network needs the `burn` feature.
    pub fn new(board: Board, architecture: &Architecture, weights: &Weights) -> Result<Self, String> {
        architecture.check_weights(board, weights)?;
        Ok(Self::of_checked(board, architecture, weights))
    }

    pub(crate) fn of_checked(board: Board, architecture: &Architecture, weights: &Weights) -> Self {
        #[cfg(feature = "burn")]
        return Self::on(&crate::Device::default(), board, architecture, weights);
        #[cfg(not(feature = "burn"))]
        Self(Kind::Sparse(SparseNetwork::new(board, architecture, weights)))
    }

    #[cfg(feature = "burn")]
    pub(crate) fn on(device: &crate::Device, board: Board, architecture: &Architecture, weights: &Weights) -> Self {
        Self(match architecture.kind.design() {
            None => Kind::Sparse(SparseNetwork::new(board, architecture, weights)),
            Some(design) => Kind::Dense(Arc::new(DenseNetwork::new(design, board, architecture, weights, device))),
        })
    }

    /// The number of requests that suits [`evaluate_batch`](Self::evaluate_batch). It is 1 if batches gain nothing.
    pub fn batch_size(&self) -> u32 {
        match &self.0 {
            Kind::Sparse(_) => 1,
            #[cfg(feature = "burn")]
            Kind::Dense(network) => network.batch_size(),
        }
    }

    /// Fills in every request's logits, and returns the forecasts in order. With a batch size above 1, the last digits
    /// of an answer may depend on the number of requests and on its place among them.
    pub fn evaluate_batch(&mut self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        match &mut self.0 {
            Kind::Sparse(network) => {
                let evaluate = |Request { position, moves, logits }: &mut Request<'_>| {
                    network.evaluate(Request { position, moves, logits })
                };
                requests.iter_mut().map(evaluate).collect()
            }
            #[cfg(feature = "burn")]
            Kind::Dense(network) => network.evaluate(requests),
        }
    }
}

impl Evaluator for Network {
    #[inline]
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        match &mut self.0 {
            Kind::Sparse(network) => network.evaluate(request),
            #[cfg(feature = "burn")]
            Kind::Dense(network) => network.evaluate_one(request),
        }
    }

    #[inline]
    fn rate_moves(&mut self, request: Request<'_>) {
        match &mut self.0 {
            Kind::Sparse(network) => network.rate_moves(request),
            #[cfg(feature = "burn")]
            Kind::Dense(network) => _ = network.evaluate_one(request),
        }
    }
}
