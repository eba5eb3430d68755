//! The dense layers that end every network's value head.

use burn::module::{Initializer, Module, Param};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};

/// He's initialisation, which keeps the variance of the activations behind a ReLU.
pub(crate) const HE: Initializer = Initializer::KaimingUniform { gain: std::f64::consts::SQRT_2, fan_out_only: false };

/// Layers with a ReLU between them, which end in the logits of a win, a draw and a loss.
#[derive(Module, Debug)]
pub(crate) struct Mlp {
    layers: Vec<Dense>,
}

/// As burn's `Linear`, with the bias in the shape that bot files have.
#[derive(Module, Debug)]
struct Dense {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
}

impl Mlp {
    pub(crate) fn new(mut inputs: usize, hidden: &[usize], device: &Device) -> Self {
        // The last layer starts small, so that every forecast starts near even.
        let last = (3, Initializer::Uniform { min: -0.05, max: 0.05 });
        let mut layers = Vec::new();
        for (outputs, initializer) in hidden.iter().map(|&units| (units, HE)).chain([last]) {
            let weight = initializer.init_with([inputs, outputs], Some(inputs), None, device);
            layers.push(Dense { weight, bias: Initializer::Zeros.init([1, outputs], device) });
            inputs = outputs;
        }
        Self { layers }
    }

    pub(crate) fn forward(&self, mut units: Tensor<2>) -> Tensor<2> {
        for (number, layer) in self.layers.iter().enumerate() {
            let inputs = if number == 0 { units } else { relu(units) };
            units = inputs.matmul(layer.weight.val()) + layer.bias.val();
        }
        units
    }
}
