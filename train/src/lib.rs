//! Self-play training.
//!
//! A [`Trainer`] plays games with the current network, keeps their positions in a replay window and learns from them,
//! a generation at a time. It stores everything in a [`Run`] directory, which can be killed at any instant, and tells
//! an observer of its progress through [`Event`]s. Weights depend only on the rules, the [`Config`] and the generation.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod bench;
mod config;
mod dataset;
pub mod durations;
mod endings;
mod error;
mod generation;
pub mod health;
mod job;
mod learner;
mod lessons;
mod loss;
mod metrics;
pub mod migrate;
mod rating;
mod replay;
mod run;
mod seeds;
mod selfplay;
mod tasks;
mod trainer;
mod workers;

pub use bench::{Measurement, Rates, Scaling, bench, bench_cores};
pub use config::{
    Budget, Config, LearnerConfig, RatingConfig, RootSearch, Seconds, SelfPlayConfig, StorageConfig, parse_override,
};
pub use dataset::{TableWriter, csv_text, rules_of_data};
pub use error::TrainError;
pub use job::{Job, has_trained_on};
pub use metrics::{CalibrationBin, Metrics, Totals};
pub use rating::{
    ANCHOR_DEPTH, NamedResult, Opponent, RatingMatch, StrengthPoint, curve_with, rating_search, strength_curve,
};
pub use run::{GAMES_FILE, LOCK, Lock, Replay, Run, remove_partial_files, write_file};
pub use selfplay::ModelPlay;
pub use selfplay::opponent::{FindBot, OPPONENT_FOLDER};
pub use trainer::{Event, Stop, Trainer};
pub use workers::{Order, Workers, play_games};
