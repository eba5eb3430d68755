//! Building ONNX graphs, for any family of networks.

mod graph;
pub(crate) mod interface;
pub(crate) mod proto;

pub(crate) use self::graph::{Builder, Value};
