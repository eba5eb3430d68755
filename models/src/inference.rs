//! Answering a search through a network's `forward`.

use burn::tensor::activation::softmax;
use burn::tensor::{DType, Tensor};
use damzero_search::{Evaluation, Request};

use crate::weights::Checked;
use crate::{BatchEvaluator, Device, Model};

#[derive(Debug)]
pub(crate) struct Inference {
    model: Model,
    device: Device,
    batch_size: usize,
}

impl Inference {
    pub(crate) fn new(checked: Checked<'_>, device: &Device) -> Self {
        let batch_size = device.batch_size(checked.architecture) as usize;
        Self { model: Model::for_play(checked, device), device: device.clone(), batch_size }
    }
}

impl BatchEvaluator for Inference {
    fn evaluate(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let mut batch = self.model.batch();
        requests.iter().for_each(|request| batch.push(request.position, request.moves));
        let size = self.device.make_room(requests.len(), self.batch_size);
        (requests.len()..size).for_each(|_| batch.push(requests[0].position, &[]));
        // A row has the chances of a win, a draw and a loss, and then the logits.
        let row_length = 3 + batch.columns();
        let rows = self.device.guard(|| {
            let output = self.model.forward(&batch);
            let [value, policy] = [output.value, output.policy].map(|logits| logits.cast(DType::F32));
            Device::download(Tensor::cat(vec![softmax(value, 1), policy], 1))
        });
        let rows = rows.unwrap_or_else(|_| vec![0.0; size * row_length]);
        let answer = |(request, row): (&mut Request<'_>, &[f32])| {
            request.logits.iter_mut().zip(&row[3..]).for_each(|(to, &from)| *to = from);
            Evaluation { value: row[0] - row[2], draw: row[1] }
        };
        requests.iter_mut().zip(rows.chunks_exact(row_length)).map(answer).collect()
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn is_shared(&self) -> bool {
        !self.device.is_cpu()
    }

    fn failure(&self) -> Option<String> {
        self.device.failure()
    }
}
