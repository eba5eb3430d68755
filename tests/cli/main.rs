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
mod match_files;
mod outputs;
mod play;
mod rate;
mod report;
mod resnet;
mod rules;
mod serve;
mod support;
mod terminal;
mod train;
mod train_faults;
mod tune;
