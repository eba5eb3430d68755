//! Networks as ONNX graphs, behind the inputs and outputs of [`interface`].

mod graph;
mod interface;
pub(crate) mod proto;
mod resnet;
mod sparse;

use self::graph::{Builder, Value};
use crate::NetworkKind;
use crate::weights::Checked;

/// `None` if this kind of network has no such export.
pub(crate) fn graph(model: Checked<'_>) -> Option<proto::Graph> {
    let Builder(graph) = match model.architecture.kind {
        NetworkKind::Sparse => sparse::graph(model),
        NetworkKind::Resnet => resnet::graph(model),
        _ => return None,
    };
    Some(proto::Graph { name: "damzero".into(), ..graph })
}
