//! Answering searches through something that evaluates whole batches.
//!
//! On a GPU or in Python, the single requests of many threads share a batch. The first thread to join a batch runs it,
//! once the batch before is done and the threads that were in that one have had a moment to ask again.

use std::fmt::Debug;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use damzero_env::{Move, Position};
use damzero_search::{Evaluation, Request};

use crate::ModelError;

/// About the time that the smallest batch takes.
const MOMENT: Duration = Duration::from_micros(200);

/// A network that evaluates many positions at once.
pub trait BatchEvaluator: Debug + Send + Sync {
    /// Fills in the logits of at most a batch of requests, and returns the forecasts in order. After a failure, they
    /// are zero.
    fn evaluate(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation>;

    /// The most requests in a batch.
    fn batch_size(&self) -> usize;

    /// Whether a thread only waits for it, so that many had better share a batch.
    fn is_shared(&self) -> bool {
        true
    }

    /// Why its answers have become worthless.
    fn failure(&self) -> Option<String>;
}

/// A network that could not be made has failed from the start.
impl BatchEvaluator for ModelError {
    fn evaluate(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        vec![Evaluation::default(); requests.len()]
    }

    fn batch_size(&self) -> usize {
        1
    }

    fn failure(&self) -> Option<String> {
        Some(self.to_string())
    }
}

#[derive(Debug)]
pub(crate) struct Gatherer {
    pub(crate) evaluator: Arc<dyn BatchEvaluator>,
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

/// A request that owns its moves and its logits.
type Query = (Position, Vec<Move>, Vec<f32>);
type Answers = (Vec<Evaluation>, Vec<Query>);

#[derive(Debug, Default)]
struct Queue {
    open: Vec<Query>,
    answers: Arc<OnceLock<Answers>>,
    is_running: bool,
    /// The size of the open batch once the threads of the last one are back.
    expected: usize,
}

impl Gatherer {
    pub(crate) fn new(evaluator: Arc<dyn BatchEvaluator>) -> Self {
        Self { evaluator, queue: Mutex::default(), has_changed: Condvar::new() }
    }

    pub(crate) fn evaluate_batch(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        requests.chunks_mut(self.evaluator.batch_size()).flat_map(|batch| self.evaluator.evaluate(batch)).collect()
    }

    pub(crate) fn evaluate(&self, request: Request<'_>) -> Evaluation {
        if !self.evaluator.is_shared() {
            return self.evaluator.evaluate(&mut [request])[0];
        }
        let query = (*request.position, request.moves.to_vec(), vec![0.0; request.logits.len()]);
        let mut queue = self.lock();
        let (place, answers) = (queue.open.len(), queue.answers.clone());
        queue.open.push(query);
        if place + 1 == queue.expected {
            self.has_changed.notify_all();
        }
        drop(queue);
        if place == 0 {
            answers.get_or_init(|| self.run_open_batch());
        }
        let (forecasts, queries) = answers.wait();
        request.logits.copy_from_slice(&queries[place].2);
        forecasts[place]
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_open_batch(&self) -> Answers {
        let idle = self.has_changed.wait_while(self.lock(), |queue| queue.is_running);
        let is_filling = |queue: &mut Queue| queue.open.len() < queue.expected;
        let filled =
            self.has_changed.wait_timeout_while(idle.unwrap_or_else(PoisonError::into_inner), MOMENT, is_filling);
        let mut queue = filled.unwrap_or_else(PoisonError::into_inner).0;
        let mut batch = std::mem::take(&mut queue.open);
        (queue.answers, queue.is_running) = (Arc::default(), true);
        drop(queue);

        let requests = batch.iter_mut().map(|(position, moves, logits)| Request { position, moves, logits });
        let forecasts = self.evaluate_batch(&mut requests.collect::<Vec<_>>());
        let mut queue = self.lock();
        (queue.is_running, queue.expected) = (false, queue.open.len() + batch.len());
        self.has_changed.notify_all();
        (forecasts, batch)
    }
}
