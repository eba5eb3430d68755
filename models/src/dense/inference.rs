//! Evaluating batches of positions with burn, on the CPU.

use std::sync::Arc;

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use damzero_search::{Evaluation, Evaluator, Request};

use super::design::{CPU_BATCH, Design};
use super::image::Image;
use super::named_tensors::Tensors;
use crate::encoding::features::Features;
use crate::family::{Inference, Model};
use crate::training::tensors::values;
use crate::{Architecture, Ticket};

#[derive(Clone, Debug)]
pub(super) struct DenseNetwork {
    design: &'static dyn Design,
    architecture: Architecture,
    weights: Arc<Tensors>,
    image: Image,
    features: Arc<Features>,
}

impl DenseNetwork {
    pub(super) fn new(design: &'static dyn Design, Model { board, architecture, weights }: Model<'_>) -> Self {
        Self {
            design,
            architecture: architecture.clone(),
            weights: Arc::new(Tensors::new(weights, &Device::flex())),
            image: Image::new(board),
            features: Arc::new(Features::new(board)),
        }
    }
}

impl Evaluator for DenseNetwork {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        self.collect(Ticket::default(), &mut [request])[0]
    }
}

impl Inference for DenseNetwork {
    fn share(&self) -> Box<dyn Inference> {
        Box::new(self.clone())
    }

    fn batch_size(&self) -> u32 {
        CPU_BATCH
    }

    fn collect(&mut self, _: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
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
