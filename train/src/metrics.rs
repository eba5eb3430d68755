//! What each generation reports: one line of `metrics.jsonl`.

use std::collections::BTreeMap;
use std::ops::Not;

use damzero_arena::Estimate;
use serde::{Deserialize, Serialize};

use crate::RatingMatch;

/// Running totals over the whole run. Self-play is a generation ahead of the learner, and is counted as it happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Self-play games.
    pub games: u64,
    /// Positions that were searched and stored. Forced moves are neither.
    pub positions: u64,
    /// Descents of the tree in self-play.
    pub simulations: u64,
    /// Positions given to the network in self-play.
    pub evaluations: u64,
    /// Optimiser steps.
    pub steps: u64,
    /// Wall time, in seconds.
    pub elapsed_s: f64,
    /// CPU time over all threads, in seconds.
    pub cpu_s: f64,
}

/// The network's forecasts in one range of values, and how those games ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// Positions, from games that were played to their end.
    pub count: u64,
    /// The sum of the network's values.
    pub forecast: f32,
    /// The sum of the results, each 1, 0 or -1.
    pub result: f32,
}

/// One generation. Apart from times and rates, every figure is the same in every run of the same config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Metrics {
    /// Its number, from 1.
    pub generation: u32,
    /// The totals at its end.
    #[serde(flatten)]
    pub totals: Totals,
    /// The mean cross-entropy of the policy over its steps, in nats.
    pub policy_loss: f32,
    /// The same for win, draw and loss.
    pub value_loss: f32,
    /// The policy loss on the newest positions, before any step had seen them.
    pub fresh_policy_loss: f32,
    /// The value loss on them. Far above `value_loss`, it means overfitting.
    pub fresh_value_loss: f32,
    /// Whether it learned from data or a teacher, and not from self-play.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_lesson: bool,
    /// Its checkpoint's policy loss on the data that is held out. It then stands in for the fresh loss too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_policy_loss: Option<f32>,
    /// Likewise the value loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_value_loss: Option<f32>,
    /// With `rating.exam`: the share of the variance of the built-in bot's values, on fixed positions, that its
    /// checkpoint's values leave unexplained. It falls from 1 as the network learns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exam_error: Option<f32>,
    /// The means of what a model in Python returned from its steps.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub model: BTreeMap<String, f32>,
    /// The learning rate of its last step.
    pub learning_rate: f32,
    /// Positions in the replay window.
    pub window: u64,
    /// Simulations for each self-play move.
    pub simulations_per_move: u32,
    /// The mean entropy of the policy targets, in nats.
    pub policy_entropy: f32,
    /// The mean length of its whole games in plies, if it had any. Those may not stop early, and are no random
    /// endings. They have random openings, noise and a short search, so they describe the training and not the rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_length: Option<f32>,
    /// The share of them that were drawn. One that ends on reaching the endgame tables has their result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_rate: Option<f32>,
    /// The share of them that the side that starts won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_mover_win_rate: Option<f32>,
    /// Of those whose result seemed clear enough for an early stop, the share that ended otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrong_stop_rate: Option<f32>,
    /// The network's share of the points in its games against `selfplay.opponent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_against_opponent: Option<f32>,
    /// The share of its games, random endings aside, whose position at ply 20 no earlier one of the generation had.
    pub distinct_openings: f32,
    /// Ten equal ranges of value, from -1 to 1.
    pub calibration: Vec<CalibrationBin>,
    /// Self-play evaluations for each second of wall time.
    pub evaluations_per_s: f32,
    /// Self-play positions for each second of wall time.
    pub positions_per_s: f32,
    /// Its wall time, in seconds. The phases overlap.
    pub generation_s: f32,
    /// Wall time in self-play.
    pub selfplay_s: f32,
    /// Wall time in the learner.
    pub learner_s: f32,
    /// Wall time in rating games.
    pub rating_s: f32,
    /// Wall time spent meanwhile on storing the generation before.
    pub save_s: f32,
    /// The rating games of its checkpoint, if it had any, and further ones of an earlier checkpoint.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rating_matches: Vec<RatingMatch>,
    /// Its Elo from all rating games so far, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo: Option<Estimate>,
}
