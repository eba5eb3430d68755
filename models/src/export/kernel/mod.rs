//! The sparse network in 16-bit integers, one position at a time.

pub(crate) mod arrays;
mod quantised;
mod simd;

use std::sync::Arc;

use damzero_env::input::check_range;
use damzero_search::{Evaluation, Evaluator, Request};
use fearless_simd::{Level, dispatch};

use self::quantised::Quantised;
use self::simd::{Scratch, forecast, rate_moves};
use crate::Architecture;
use crate::weights::Checked;

/// Checks that the first layer is whole vectors.
pub(crate) fn check(&Architecture { width, blocks, .. }: &Architecture) -> Result<(), String> {
    check_range("width", width, 32..=4096)?;
    if !width.is_multiple_of(32) {
        return Err(format!("width = {width}: use a multiple of 32"));
    }
    if blocks == 0 { Ok(()) } else { Err(format!("blocks = {blocks}: the sparse network has none")) }
}

/// Clones share their weights.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    weights: Arc<Quantised>,
    scratch: Scratch,
    level: Level,
}

impl Kernel {
    /// Prepares the weights for the best instruction set that this CPU has.
    pub(crate) fn new(model: Checked<'_>) -> Self {
        let weights = Quantised::new(model);
        Self { scratch: Scratch::new(&weights), weights: Arc::new(weights), level: Level::new() }
    }

    /// A copy for each instruction set that this CPU has, and one for none.
    #[cfg(all(test, feature = "burn"))]
    pub(crate) fn on_every_level(&self) -> Vec<Self> {
        let levels = [Level::fallback(), Level::baseline(), self.level].into_iter();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = levels.chain(
            [self.level.as_sse4_2().map(Level::Sse4_2), self.level.as_avx2().map(Level::Avx2)].into_iter().flatten(),
        );
        levels.map(|level| Self { level, ..self.clone() }).collect()
    }
}

impl Evaluator for Kernel {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        dispatch!(self.level, simd => {
            let head = &self.weights.heads[self.weights.features.phase(request.position)];
            rate_moves(simd, &self.weights, &mut self.scratch, request);
            forecast(simd, head, &mut self.scratch)
        })
    }

    fn rate_moves(&mut self, request: Request<'_>) {
        dispatch!(self.level, simd => rate_moves(simd, &self.weights, &mut self.scratch, request));
    }
}
