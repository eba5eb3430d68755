//! Networks for draughts, and the file that a trained bot leaves the lab in.
//!
//! Each network is one burn `Module` with one `forward`, in the file of its name. A `Model` is any of them, on any
//! `Device`. A [`Bot`] is rules, [`Weights`] and search defaults, and its [`Network`] answers a search.
//!
//! `export/` holds what is derived from a trained Module: ONNX, and the sparse network's integer kernel. Without the
//! feature `burn`, the crate has only that kernel, and builds in seconds.

mod architecture;
pub mod archive;
#[cfg(feature = "burn")]
mod batch;
mod bot;
#[cfg(feature = "burn")]
mod device;
mod error;
mod export;
mod features;
#[cfg(feature = "burn")]
mod gather;
#[cfg(feature = "burn")]
mod inference;
mod kinds;
#[cfg(feature = "burn")]
mod mlp;
#[cfg(feature = "burn")]
mod model;
mod network;
#[cfg(feature = "burn")]
mod ops;
#[cfg(feature = "burn")]
mod probe;
#[cfg(feature = "burn")]
pub mod python;
#[cfg(feature = "burn")]
mod resize;
mod rows;
mod weights;

kinds::networks! {
    Sparse in sparse,
    Resnet in resnet,
    Transformer in transformer,
}

pub use architecture::Architecture;
#[cfg(feature = "burn")]
pub use batch::Batch;
pub use bot::{Bot, Experience, Origin, SearchDefaults};
#[cfg(feature = "burn")]
pub use device::Device;
pub use error::ModelError;
#[cfg(feature = "burn")]
pub use gather::BatchEvaluator;
#[cfg(feature = "burn")]
pub use model::{Model, Output};
pub use network::Network;
pub use rows::{Note, Rows, Sample};
pub use weights::{Array, Weights};
