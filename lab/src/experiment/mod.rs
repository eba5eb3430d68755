//! Comparing settings or rules: each [`Arm`] is trained with each seed on an equal [`Quota`]. Then all runs are rated
//! together, or each plays itself to show what its game is like.
//!
//! An experiment keeps no state of its own. Its directory holds one ordinary run for each arm and seed, and the rating
//! games, so it resumes from any instant and takes more seeds, more arms or a larger quota.

mod check;
mod conduct;
mod curves;
mod design;
mod game_statistics;
mod good_openings;
mod king_value;
mod members;
mod output;
mod report;
mod results;

pub use self::conduct::Step;
pub use self::curves::Curves;
pub use self::design::{Arm, Experiment, MAX_RUNS, Quota, RunLabel, Scale};
pub use self::members::Members;
pub use self::report::{CurveReport, CurveRequest};
pub use self::results::{ArmResult, Results, RunResult};
