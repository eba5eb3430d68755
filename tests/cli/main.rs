//! Tests of the real binary.

mod adjudication;
mod analyze;
mod endings;
mod eval;
mod exams;
mod experiment;
mod export;
mod faults;
mod formats;
mod fuzz;
mod hub;
mod inspect;
mod limits;
mod outputs;
mod play;
mod rate;
mod report;
mod resnet;
mod rules;
mod serve;
mod support;
mod train;
mod train_faults;
mod tune;
