//! Networks for draughts, and the file that a trained bot leaves the lab in.
//!
//! A [`Bot`] is rules, [`Weights`] and search defaults. Its [`Network`] evaluates positions with integer SIMD code that
//! is chosen at run time. With the `burn` feature, a `Learner` trains the same weights.

mod architecture;
pub mod archive;
mod bot;
#[cfg(feature = "builtin")]
mod builtin;
#[cfg(feature = "burn")]
mod learner;
#[cfg(feature = "onnx")]
mod onnx;
mod sparse;
mod weights;

pub use architecture::{Architecture, NetworkKind};
pub use bot::{Bot, Experience, Origin, SearchDefaults};
#[cfg(feature = "burn")]
pub use learner::{Learner, Losses, Sample, StepSettings};
pub use sparse::Network;
pub use weights::{Array, Weights};
