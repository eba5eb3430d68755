//! What is built on training runs: [`experiment`]s that compare settings, and a [`Report`] of their curves.
//!
//! A [`LiveReport`] follows a run as it trains, and keeps its page and its TensorBoard file up to date.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

pub mod charts;
pub mod experiment;
mod report;
mod table;
mod tensorboard;
mod work;

pub use report::{LiveReport, Report};
pub use table::{Table, short};
pub use work::Work;
