//! Networks for draughts, and the file that a trained bot leaves the lab in.
//!
//! A [`Bot`] is rules, [`Weights`] and search defaults. Its [`Network`] evaluates positions: the sparse one with integer
//! SIMD code that is chosen at run time, and the others through burn. The `burn` feature adds those and a `Learner`,
//! which trains on [`Rows`] of self-play. The `gpu` feature runs and trains them on a GPU, through our own kernels.
//!
//! Each family of networks is one folder, `sparse` or `dense`, behind the traits in `family.rs` and `training`.

mod architecture;
pub mod archive;
mod bot;
mod dense;
mod device;
mod encoding;
mod error;
mod families;
mod family;
#[cfg(feature = "burn")]
mod learner;
mod network;
#[cfg(feature = "onnx")]
mod onnx;
mod sparse;
#[cfg(feature = "burn")]
mod training;
mod weights;

pub use architecture::{Architecture, NetworkKind};
pub use bot::{Bot, Experience, Origin, SearchDefaults};
pub use device::Device;
pub use device::terms::Traffic;
pub use encoding::rows::{Rows, Sample};
pub use error::ModelError;
pub use family::Ticket;
#[cfg(feature = "burn")]
pub use learner::Learner;
pub use network::Network;
#[cfg(feature = "burn")]
pub use training::{Fork, Gradients, Losses, StepSettings};
pub use weights::{Array, Weights};
