//! A look inside a search.

use damzero_env::Move;

use crate::{Evaluation, Proof};

/// What a search knows of one move in its tree, for the side that makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// The move.
    pub played: Move,
    /// Simulations through it.
    pub visits: u32,
    /// The probability that the search began with: the policy after softening, shots and any Dirichlet noise.
    pub prior: f32,
    /// `None` if the search never tried it.
    pub forecast: Option<Evaluation>,
    /// The exact result, if it was proven.
    pub proof: Option<Proof>,
}
