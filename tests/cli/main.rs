//! Tests of the real binary.

mod analyze;
mod eval;
mod exams;
mod experiment;
mod inspect;
mod rate;
mod rules;
mod support;
mod train;
mod train_faults;
