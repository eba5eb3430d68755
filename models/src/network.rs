//! Any kind of network, ready to evaluate.

#[cfg(feature = "burn")]
use std::sync::Arc;

use damzero_env::Board;
use damzero_search::{Evaluation, Evaluator, Request};

#[cfg(feature = "burn")]
use crate::dense::inference::DenseNetwork;
#[cfg(feature = "gpu")]
use crate::gpu::{Claim, GpuNetwork};
use crate::sparse::SparseNetwork;
use crate::{Architecture, Weights};

/// A network that is ready to evaluate positions of one board size. Clones share their weights, and on a GPU their
/// batches.
#[derive(Clone, Debug)]
pub struct Network(Kind);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "burn", expect(clippy::large_enum_variant, reason = "a box would slow the sparse kernel"))]
enum Kind {
    Sparse(SparseNetwork),
    #[cfg(feature = "burn")]
    Dense(Arc<DenseNetwork>),
    #[cfg(feature = "gpu")]
    Gpu(Arc<GpuNetwork>),
}

/// Stands for requests that were [submitted](Network::submit).
#[derive(Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Ticket {
    #[cfg(feature = "gpu")]
    claims: Vec<Claim>,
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
        if let Some(design) = architecture.kind.design() {
            return Self(Kind::Dense(Arc::new(DenseNetwork::new(design, board, architecture, weights))));
        }
        Self(Kind::Sparse(SparseNetwork::new(board, architecture, weights)))
    }

    #[cfg(feature = "burn")]
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "the only device is the CPU"))]
    pub(crate) fn on(device: &crate::Device, board: Board, architecture: &Architecture, weights: &Weights) -> Self {
        #[cfg(feature = "gpu")]
        if let (Some(gpu), Some(design)) = (&device.gpu, architecture.kind.design()) {
            return Self(Kind::Gpu(Arc::new(GpuNetwork::new(gpu, design, board, architecture, weights))));
        }
        Self::of_checked(board, architecture, weights)
    }

    /// The number of requests that suits [`evaluate_batch`](Self::evaluate_batch). It is 1 if batches gain nothing.
    pub fn batch_size(&self) -> u32 {
        match &self.0 {
            Kind::Sparse(_) => 1,
            #[cfg(feature = "burn")]
            Kind::Dense(_) => crate::dense::device::CPU_BATCH,
            #[cfg(feature = "gpu")]
            Kind::Gpu(network) => network.batch_size() as u32,
        }
    }

    /// Fills in every request's logits, and returns the forecasts in order. On the CPU with a batch size above 1, the
    /// last digits of an answer may depend on the number of requests and on its place among them.
    pub fn evaluate_batch(&mut self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        self.collect(self.submit(requests), requests)
    }

    /// The first half of [`evaluate_batch`](Self::evaluate_batch). It does not wait, so a thread can prepare more
    /// requests while a GPU works on these.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "the CPU does all its work in `collect`"))]
    pub fn submit(&self, requests: &[Request<'_>]) -> Ticket {
        #[cfg(feature = "gpu")]
        if let Kind::Gpu(network) = &self.0 {
            return Ticket { claims: network.submit(requests) };
        }
        Ticket::default()
    }

    /// The second half, for the same requests and the same network or a clone.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "the CPU needs no ticket"))]
    pub fn collect(&mut self, ticket: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        match &mut self.0 {
            Kind::Sparse(network) => {
                let evaluate = |Request { position, moves, logits }: &mut Request<'_>| {
                    network.evaluate(Request { position, moves, logits })
                };
                requests.iter_mut().map(evaluate).collect()
            }
            #[cfg(feature = "burn")]
            Kind::Dense(network) => network.evaluate(requests),
            #[cfg(feature = "gpu")]
            Kind::Gpu(network) => network.collect(&ticket.claims, requests),
        }
    }
}

impl Evaluator for Network {
    #[inline]
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        match &mut self.0 {
            Kind::Sparse(network) => network.evaluate(request),
            #[cfg(feature = "burn")]
            _ => self.evaluate_batch(&mut [request])[0],
        }
    }

    #[inline]
    fn rate_moves(&mut self, request: Request<'_>) {
        match &mut self.0 {
            Kind::Sparse(network) => network.rate_moves(request),
            #[cfg(feature = "burn")]
            _ => _ = self.evaluate_batch(&mut [request]),
        }
    }

    #[cfg(feature = "gpu")]
    fn shared_batch(&self) -> Option<usize> {
        if let Kind::Gpu(network) = &self.0 { Some(network.batch_size()) } else { None }
    }

    #[cfg(feature = "gpu")]
    fn failure(&self) -> Option<String> {
        if let Kind::Gpu(network) = &self.0 { network.gpu.failure() } else { None }
    }
}
