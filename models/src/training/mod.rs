//! What the learners of all families share.

#[cfg(test)]
pub(crate) mod cases;
mod parameter;
mod step;
pub(crate) mod tensors;
#[cfg(test)]
mod tests;

pub(crate) use self::parameter::{BETA_1, BETA_2, EPSILON, PARTS, Parameter, flush, pull};
pub(crate) use self::step::Method;
pub use self::step::{Fork, Gradients, Losses, StepSettings};
use crate::Sample;

/// A network in training. [`Learner`](crate::Learner) explains the methods.
pub(crate) trait Training: Send + Sync {
    fn losses(&self, samples: &[Sample<'_>], method: Method) -> Losses;

    /// The `number` of a step counts from 1.
    fn step(&mut self, samples: &[Sample<'_>], method: Method, number: u64, settings: &StepSettings) -> Losses;

    fn pull_average(&mut self, share: f32);

    /// A copy of all its numbers, in the order of its family's arrays.
    fn parameters(&self) -> Vec<Parameter>;
}
