//! The crate through its public interface. One binary holds it all, so that it links once.

mod batch;
mod draws;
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
mod shots;
mod support;
mod text;
