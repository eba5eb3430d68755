//! What an optimiser step is told, and what it reports.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The settings of one optimiser step.
#[derive(Clone, Copy, Debug)]
pub struct StepSettings {
    /// AdamW's learning rate.
    pub learning_rate: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// The value loss's weight, where the policy loss has 1.
    pub value_weight: f32,
}

/// Mean cross-entropies, in nats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Losses {
    /// Of the move probabilities.
    pub policy: f32,
    /// Of win, draw and loss.
    pub value: f32,
}

impl std::ops::AddAssign for Losses {
    fn add_assign(&mut self, other: Self) {
        self.policy += other.policy;
        self.value += other.value;
    }
}

/// How the sparse network's gradients are found. The two differ only in their last digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gradients {
    /// By burn's autodiff, for 256 samples at a time.
    Burn,
    /// By their formulas, for fewer samples at a time. This is faster, and a step divides among more threads.
    Direct,
}

/// Calls a task once with each number below a count, on any threads and in any order, and returns when all are done.
pub type Fork = fn(usize, &(dyn Fn(usize) + Sync));

/// How a learner goes about its steps.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub(crate) gradients: Gradients,
    pub(crate) fork: Fork,
}

impl Default for Method {
    fn default() -> Self {
        Self { gradients: Gradients::Burn, fork: |count, task| (0..count).into_par_iter().for_each(task) }
    }
}

impl Method {
    /// Makes a task of each item, and returns their results in order.
    pub(crate) fn map<T: Send, R: Send>(self, items: impl Iterator<Item = T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
        let places: Vec<_> = items.map(|item| Mutex::new((Some(item), None))).collect();
        (self.fork)(places.len(), &|index| {
            let (item, result) = &mut *places[index].lock().unwrap_or_else(PoisonError::into_inner);
            *result = item.take().map(&task);
        });
        let result = |place: Mutex<(_, Option<R>)>| place.into_inner().ok().and_then(|place| place.1);
        places.into_iter().map(|place| result(place).expect("a fork runs each task once")).collect()
    }
}
