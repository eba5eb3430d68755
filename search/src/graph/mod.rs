//! The Monte Carlo graph search that plays: PUCT with a solver, in which a position has one node however it is reached.
//!
//! Visits are counted on edges, and a node's values are recomputed from its edges. A node's key includes the draw counts,
//! so the graph has no cycles and its proofs hold on every path. Only a repetition depends on the path: it counts as a
//! draw, but never as a proof.

mod choices;
mod collection;
mod combinations;
mod descent;
mod leaves;
mod lines;
mod score;
mod scratch;
mod search;
mod store;

pub(crate) use self::choices::{Choice, choices, consult_policy, is_known, untried};
pub(crate) use self::scratch::Scratch;
pub(crate) use self::search::{Meter, Search};
pub(crate) use self::store::Store;
