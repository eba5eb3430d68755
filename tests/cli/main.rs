//! Tests of the real binary.

mod analyze;
mod rules;
mod support;
mod train;
mod train_faults;
