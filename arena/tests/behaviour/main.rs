//! The crate through its public interface. One binary holds it all, so that it links once.

mod dxp_codec;
mod entrants;
mod hub_client;
mod hub_codec;
mod journal;
mod matches;
mod openings;
mod ratings;
mod simulation;
mod statistics;
mod support;
mod tournament;
mod tuning;
