//! AlphaZero's tower of residual blocks, each of two 3x3 convolutions.
//!
//! It has no batch normalisation, whose statistics would tie a position's answer to its batch. Instead each block's
//! second convolution starts at zero, so that a tower of any height starts as the identity.

#[cfg(feature = "burn")]
use burn::tensor::{Tensor, activation::relu, module::conv2d, ops::ConvOptions};
use damzero_env::input::check_range;

#[cfg(any(feature = "burn", feature = "onnx"))]
use super::design::Heads;
#[cfg(feature = "gpu")]
use super::design::Layer;
use super::design::{Design, INPUT_PLANES, MOVE_PLANES};
#[cfg(feature = "burn")]
use super::named_tensors::Tensors;
use crate::architecture::layer_names;
#[cfg(feature = "onnx")]
use crate::family::Model;
#[cfg(feature = "onnx")]
use crate::onnx::{Builder, Value};
use crate::weights::ArraySpec;
use crate::{Architecture, NetworkKind};

/// Channels that the value head reads.
const VALUE_PLANES: usize = 8;

#[derive(Debug)]
pub(super) struct Resnet;

fn convolution_names(layer: &str) -> [String; 2] {
    [format!("{layer}.weight"), format!("{layer}.bias")]
}

fn block_layers(block: usize) -> [String; 2] {
    [format!("block.{block}.first"), format!("block.{block}.second")]
}

impl Design for Resnet {
    fn defaults(&self) -> Architecture {
        Architecture {
            kind: NetworkKind::Resnet,
            width: 32,
            blocks: 4,
            hidden: vec![32],
            patterns: false,
            mirrored: false,
            phases: false,
        }
    }

    fn check(&self, architecture: &Architecture) -> Result<(), String> {
        check_range("width", architecture.width, 4..=256)?;
        check_range("blocks", architecture.blocks, 1..=20)?;
        let Architecture { patterns, mirrored, phases, .. } = *architecture;
        let foreign =
            [("patterns", patterns), ("mirrored", mirrored), ("phases", phases)].into_iter().find(|key| key.1);
        foreign.map_or(Ok(()), |(key, _)| Err(format!("{key} = true: only the sparse network has this setting")))
    }

    fn arrays(&self, architecture: &Architecture, size: usize) -> Vec<ArraySpec> {
        let width = architecture.width;
        let mut arrays = Vec::new();
        // A gain of 1 keeps the variance of the activations.
        let mut add = |[weight, bias]: [String; 2], shapes: [Vec<usize>; 2], inputs: usize, gain: f32| {
            let [weight_shape, bias_shape] = shapes;
            arrays.push(ArraySpec { name: weight, shape: weight_shape, bound: gain * (6.0 / inputs as f32).sqrt() });
            arrays.push(ArraySpec { name: bias, shape: bias_shape, bound: 0.0 });
        };
        let mut convolution = |layer: &str, inputs: usize, outputs: usize, edge: usize, gain: f32| {
            let shapes = [vec![outputs, inputs, edge, edge], vec![outputs]];
            add(convolution_names(layer), shapes, inputs * edge * edge, gain);
        };
        convolution("stem", INPUT_PLANES, width, 3, 1.0);
        for [first, second] in (0..architecture.blocks).map(block_layers) {
            convolution(&first, width, width, 3, 1.0);
            convolution(&second, width, width, 3, 0.0);
        }
        convolution("policy", width, MOVE_PLANES, 1, 0.0);
        convolution("value.planes", width, VALUE_PLANES, 1, 1.0);
        let mut inputs = VALUE_PLANES * size * size;
        for (layer, &outputs) in architecture.hidden.iter().chain(&[3]).enumerate() {
            let gain = if layer == architecture.hidden.len() { 0.1 } else { 1.0 };
            add(layer_names(layer), [vec![inputs, outputs], vec![1, outputs]], inputs, gain);
            inputs = outputs;
        }
        arrays
    }

    #[cfg(feature = "burn")]
    fn forward(
        &self,
        architecture: &Architecture,
        weights: &Tensors,
        images: Tensor<4>,
    ) -> Heads<Tensor<4>, Tensor<2>> {
        let convolve = |layer: &str, input: Tensor<4>| {
            let [weight, bias] = convolution_names(layer);
            let weight = weights.get::<4>(&weight);
            let options = ConvOptions::new([1; 2], [weight.dims()[3] / 2; 2], [1; 2], 1);
            conv2d(input, weight, Some(weights.get(&bias)), options)
        };
        let mut trunk = relu(convolve("stem", images));
        for [first, second] in (0..architecture.blocks).map(block_layers) {
            trunk = relu(convolve(&second, relu(convolve(&first, trunk.clone()))) + trunk);
        }
        let mut value = convolve("value.planes", trunk.clone()).flatten::<2>(1, 3);
        for [weight, bias] in (0..architecture.layers()).map(layer_names) {
            value = relu(value).matmul(weights.get(&weight)) + weights.get::<2>(&bias);
        }
        Heads { moves: convolve("policy", trunk), value }
    }

    #[cfg(feature = "gpu")]
    fn layers(&self, architecture: &Architecture) -> (Vec<Layer>, Heads<usize, usize>) {
        let mut layers = Vec::new();
        let mut add = |arrays, input, skip| {
            layers.push(Layer { arrays, input, skip });
            layers.len()
        };
        let mut trunk = add(convolution_names("stem"), 0, None);
        for [first, second] in (0..architecture.blocks).map(block_layers) {
            let inner = add(convolution_names(&first), trunk, None);
            trunk = add(convolution_names(&second), inner, Some(trunk));
        }
        let moves = add(convolution_names("policy"), trunk, None);
        let planes = add(convolution_names("value.planes"), trunk, None);
        let value = (0..architecture.layers()).fold(planes, |input, layer| add(layer_names(layer), input, None));
        (layers, Heads { moves, value })
    }

    #[cfg(feature = "onnx")]
    fn export(&self, model: Model<'_>, graph: &mut Builder, images: &Value) -> Heads<Value, Value> {
        let convolve = |graph: &mut Builder, layer: &str, input: &Value| {
            let names = convolution_names(layer);
            let padding = model.weights[&names[0]].shape[3] / 2;
            let [weight, bias] = names.map(|name| graph.weights(&name, &model.weights[&name]));
            graph.convolve([input, &weight, &bias], padding)
        };
        let stem = convolve(graph, "stem", images);
        let mut trunk = graph.op("Relu", &[&stem]);
        for [first, second] in (0..model.architecture.blocks).map(block_layers) {
            let inner = convolve(graph, &first, &trunk);
            let inner = graph.op("Relu", &[&inner]);
            let change = convolve(graph, &second, &inner);
            let sum = graph.op("Add", &[&change, &trunk]);
            trunk = graph.op("Relu", &[&sum]);
        }
        let planes = convolve(graph, "value.planes", &trunk);
        let mut value = graph.op("Flatten", &[&planes]);
        for names in (0..model.architecture.layers()).map(layer_names) {
            let [weight, bias] = names.map(|name| graph.weights(&name, &model.weights[&name]));
            let inputs = graph.op("Relu", &[&value]);
            value = graph.op("Gemm", &[&inputs, &weight, &bias]);
        }
        Heads { moves: convolve(graph, "policy", &trunk), value }
    }
}
