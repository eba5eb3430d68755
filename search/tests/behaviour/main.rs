//! The crate through its public interface. One binary holds it all, so that it links once.

mod endgames;
mod graph;
mod search;
mod support;
