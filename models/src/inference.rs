//! Answering a search through a network's `forward`.
//!
//! On a GPU, the single requests of many threads share a batch. The first thread to join a batch runs it, once the batch
//! before is done and the threads that were in that one have had a moment to ask again.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use burn::tensor::activation::softmax;
use burn::tensor::{DType, Tensor};
use damzero_search::{Evaluation, Request};

use crate::weights::Checked;
use crate::{Batch, Device, Model};

/// About the time that the smallest batch takes.
const MOMENT: Duration = Duration::from_micros(200);

#[derive(Debug)]
pub(crate) struct Inference {
    model: Model,
    pub(crate) device: Device,
    pub(crate) batch_size: usize,
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

#[derive(Debug)]
struct Queue {
    open: Batch,
    answers: Arc<OnceLock<Answers>>,
    is_running: bool,
    /// The size of the open batch once the threads of the last one are back.
    expected: usize,
}

/// A row for each position: the chances of a win, a draw and a loss, and then the logits.
#[derive(Debug)]
struct Answers {
    values: Vec<f32>,
    row_length: usize,
}

impl Answers {
    fn give(&self, place: usize, request: &mut Request<'_>) -> Evaluation {
        let (chances, logits) = self.values[place * self.row_length..][..self.row_length].split_at(3);
        request.logits.iter_mut().zip(logits).for_each(|(to, &from)| *to = from);
        Evaluation { value: chances[0] - chances[2], draw: chances[1] }
    }
}

impl Inference {
    pub(crate) fn new(checked: Checked<'_>, device: &Device) -> Self {
        let model = Model::for_play(checked, device);
        let queue = Queue { open: model.batch(), answers: Arc::default(), is_running: false, expected: 0 };
        let batch_size = device.batch_size(checked.architecture) as usize;
        Self { model, device: device.clone(), batch_size, queue: Mutex::new(queue), has_changed: Condvar::new() }
    }

    pub(crate) fn evaluate_batch(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let mut evaluations = Vec::with_capacity(requests.len());
        for part in requests.chunks_mut(self.batch_size) {
            let mut batch = self.model.batch();
            part.iter().for_each(|request| batch.push(request.position, request.moves));
            let answers = self.run(batch);
            evaluations.extend(part.iter_mut().enumerate().map(|(place, request)| answers.give(place, request)));
        }
        evaluations
    }

    pub(crate) fn evaluate(&self, mut request: Request<'_>) -> Evaluation {
        if self.device.is_cpu() {
            return self.evaluate_batch(&mut [request])[0];
        }
        let mut queue = self.lock();
        let (place, answers) = (queue.open.positions.len(), queue.answers.clone());
        queue.open.push(request.position, request.moves);
        if place + 1 == queue.expected {
            self.has_changed.notify_all();
        }
        drop(queue);
        if place == 0 {
            answers.get_or_init(|| self.run_open_batch());
        }
        answers.wait().give(place, &mut request)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_open_batch(&self) -> Answers {
        let idle = self.has_changed.wait_while(self.lock(), |queue| queue.is_running);
        let is_filling = |queue: &mut Queue| queue.open.positions.len() < queue.expected;
        let filled =
            self.has_changed.wait_timeout_while(idle.unwrap_or_else(PoisonError::into_inner), MOMENT, is_filling);
        let mut queue = filled.unwrap_or_else(PoisonError::into_inner).0;
        let batch = std::mem::replace(&mut queue.open, self.model.batch());
        (queue.answers, queue.is_running) = (Arc::default(), true);
        drop(queue);

        let served = batch.positions.len();
        let answers = self.run(batch);
        let mut queue = self.lock();
        (queue.is_running, queue.expected) = (false, queue.open.positions.len() + served);
        self.has_changed.notify_all();
        answers
    }

    /// If a GPU has failed, every number is zero.
    fn run(&self, mut batch: Batch) -> Answers {
        let size = self.device.make_room(batch.positions.len(), self.batch_size);
        while batch.positions.len() < size {
            batch.push(&batch.positions[0].clone(), &[]);
        }
        let row_length = 3 + batch.columns();
        let values = self.device.guard(|| {
            let output = self.model.forward(&batch);
            let [value, policy] = [output.value, output.policy].map(|logits| logits.cast(DType::F32));
            Device::download(Tensor::cat(vec![softmax(value, 1), policy], 1))
        });
        Answers { values: values.unwrap_or_else(|_| vec![0.0; size * row_length]), row_length }
    }
}
