//! The crate through its public interface. One binary holds it all, so that it links once.
//!
//! Tests whose names start with `slow_` take minutes, and run only on request.

mod batch;
mod draws;
mod endgame;
mod extremes;
mod fen;
mod fuzzing;
mod house_rules;
mod movegen;
mod notation;
mod pdn_files;
mod pdn_in_the_wild;
mod pdn_reading;
mod pdn_round_trip;
mod plain_rules;
mod position_lists;
mod reference;
mod shots;
mod support;
mod text;
