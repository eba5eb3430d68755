//! What is derived from a trained Module, and tested against its `forward`. A network needs none of it.

pub(crate) mod kernel;
#[cfg(feature = "onnx")]
pub(crate) mod onnx;
