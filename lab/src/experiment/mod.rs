//! Comparing settings: each [`Arm`] is trained with each seed on an equal [`Quota`], and all runs are rated together.
//!
//! An experiment keeps no state of its own. Its directory holds one ordinary run for each arm and seed, and the rating
//! games, so it resumes from any instant and takes more seeds, more arms or a larger quota.

mod check;
mod conduct;
mod curves;
mod design;
mod members;
mod output;
mod report;
mod results;

pub use self::conduct::Step;
pub use self::curves::Curves;
pub use self::design::{Arm, Experiment, MAX_RUNS, Quota, RunLabel};
pub use self::members::Members;
pub use self::report::{CurveReport, CurveRequest};
pub use self::results::{ArmResult, Results, RunResult};
