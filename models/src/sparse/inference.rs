//! Fast evaluation of the sparse network, one position at a time.

use std::sync::Arc;

use damzero_search::{Evaluation, Evaluator, Request};
use fearless_simd::{Level, dispatch};

use super::kernel::{self, Scratch};
use super::quantised::Quantised;
use crate::Ticket;
use crate::family::{Inference, Model};

/// Clones share their weights.
#[derive(Clone, Debug)]
pub(super) struct SparseNetwork {
    weights: Arc<Quantised>,
    scratch: Scratch,
    level: Level,
}

impl SparseNetwork {
    /// Prepares checked weights for the best instruction set that this CPU has.
    pub(super) fn new(model: Model<'_>) -> Self {
        let weights = Quantised::new(model);
        Self { scratch: Scratch::new(&weights), weights: Arc::new(weights), level: Level::new() }
    }

    /// A copy for each instruction set that this CPU has, and one for none.
    #[cfg(all(test, feature = "burn"))]
    pub(super) fn on_every_level(&self) -> Vec<Self> {
        let mut levels = vec![Level::fallback(), Level::baseline(), self.level];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [self.level.as_sse4_2().map(Level::Sse4_2), self.level.as_avx2().map(Level::Avx2)].into_iter().flatten(),
        );
        levels.into_iter().map(|level| Self { level, ..self.clone() }).collect()
    }
}

impl Evaluator for SparseNetwork {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        dispatch!(self.level, simd => {
            let head = &self.weights.heads[self.weights.features.phase(request.position)];
            kernel::rate_moves(simd, &self.weights, &mut self.scratch, request);
            kernel::forecast(simd, head, &mut self.scratch)
        })
    }

    fn rate_moves(&mut self, request: Request<'_>) {
        dispatch!(self.level, simd => kernel::rate_moves(simd, &self.weights, &mut self.scratch, request));
    }
}

impl Inference for SparseNetwork {
    fn share(&self) -> Box<dyn Inference> {
        Box::new(self.clone())
    }

    fn batch_size(&self) -> u32 {
        1
    }

    fn collect(&mut self, _: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let evaluate =
            |Request { position, moves, logits }: &mut Request<'_>| self.evaluate(Request { position, moves, logits });
        requests.iter_mut().map(evaluate).collect()
    }
}
