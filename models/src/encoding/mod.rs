//! Positions, moves and the results of searches, as the numbers that networks read and learn.

#[cfg(feature = "burn")]
pub(crate) mod batch;
pub(crate) mod features;
pub(crate) mod regions;
pub(crate) mod rows;
