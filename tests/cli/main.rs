//! Tests of the real binary.

mod rules;
mod support;
mod train;
mod train_faults;
