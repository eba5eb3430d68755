//! Evaluating batches of positions with burn, on the CPU.

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use damzero_env::Board;
use damzero_search::{Evaluation, Request};

use super::Design;
use super::image::Image;
use super::tensors::{Tensors, values};
use crate::sparse::features::Features;
use crate::{Architecture, Weights};

#[derive(Debug)]
pub(crate) struct DenseNetwork {
    design: &'static dyn Design,
    architecture: Architecture,
    weights: Tensors,
    image: Image,
    features: Features,
}

impl DenseNetwork {
    pub(crate) fn new(
        design: &'static dyn Design,
        board: Board,
        architecture: &Architecture,
        weights: &Weights,
    ) -> Self {
        Self {
            design,
            architecture: architecture.clone(),
            weights: Tensors::new(weights, &Device::flex()),
            image: Image::new(board),
            features: Features::new(board, false),
        }
    }

    pub(crate) fn evaluate(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        if requests.is_empty() {
            return Vec::new();
        }
        let Self { image, features, .. } = self;
        let images = image.of(features, requests.iter().map(|request| request.position));
        let images = Tensor::from_data(images, &Device::flex());
        let heads = self.design.forward(&self.architecture, &self.weights, images);
        let outputs = values(Tensor::cat(vec![softmax(heads.value, 1), heads.moves.flatten(1, 3)], 1));
        let answer = |(request, output): (&mut Request<'_>, &[f32])| {
            let (chances, planes) = output.split_at(3);
            for (logit, &legal) in request.logits.iter_mut().zip(request.moves) {
                *logit = 0.0;
                features.each_move_row(request.position, legal, |row| *logit += planes[image.move_place(row)]);
            }
            Evaluation { value: chances[0] - chances[2], draw: chances[1] }
        };
        requests.iter_mut().zip(outputs.chunks_exact(3 + image.move_places())).map(answer).collect()
    }
}
