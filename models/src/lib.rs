//! Networks for draughts, and the file that a trained bot leaves the lab in.
//!
//! A [`Bot`] is rules, [`Weights`] and search defaults. Its [`Network`] evaluates positions: the sparse one with integer
//! SIMD code that is chosen at run time, and the others through burn. The `burn` feature adds those and a `Learner`, and
//! the `gpu` feature runs and trains them on a GPU, through our own kernels.

mod architecture;
pub mod archive;
mod bot;
#[cfg(feature = "builtin")]
mod builtin;
mod dense;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "burn")]
mod learner;
mod network;
#[cfg(feature = "onnx")]
mod onnx;
mod sparse;
mod weights;

pub use architecture::Architecture;
pub use bot::{Bot, Experience, Origin, SearchDefaults};
pub use dense::NetworkKind;
#[cfg(feature = "burn")]
pub use dense::device::{Device, Traffic};
#[cfg(feature = "burn")]
pub use learner::{Learner, Losses, Sample, StepSettings};
pub use network::{Network, Ticket};
pub use weights::{Array, Weights};
