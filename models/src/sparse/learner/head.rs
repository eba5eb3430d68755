//! What lies above the look-ups: the value head and both losses.

use crate::Losses;
use crate::encoding::batch::Batch;

/// Positions with fewer moves are padded with logits this far below their best. Any lower, and `exp` takes a slow path.
pub(super) const PADDING: f32 = -40.0;

/// What the look-ups gave for some samples, and how much those count.
pub(super) struct Activations<'a> {
    pub(super) batch: &'a Batch,
    /// A row for each sample.
    pub(super) first_layer: &'a [f32],
    /// In the places of the batch's policy targets.
    pub(super) logits: Vec<f32>,
    /// The weight of each sample in the loss.
    pub(super) share: f32,
    /// The value loss's weight, where the policy loss has 1.
    pub(super) value_weight: f32,
}

/// The samples' part of the mean losses, and its gradients.
pub(super) struct Backward {
    pub(super) losses: Losses,
    pub(super) first_layer: Vec<f32>,
    pub(super) logits: Vec<f32>,
    /// For each weight and bias of the value head.
    pub(super) parameters: Vec<Vec<f32>>,
}
