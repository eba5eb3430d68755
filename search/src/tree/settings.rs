use damzero_env::input::check_range;
use serde::{Deserialize, Serialize};

/// Constants of the tree search. In self-play, textbook PUCT is `softness` 1, `minimax` 0 and no growth or play-outs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeSettings {
    /// Logits are divided by this. Above 1 it keeps sacrifices, which the policy dislikes, within reach.
    pub softness: f32,
    /// The PUCT constant at a node with few visits.
    pub exploration: f32,
    /// Added to the constant for each unit of the square root of a node's visits.
    pub exploration_growth: f32,
    /// The share of a move's value that is its minimax value; the rest is the mean of its simulations.
    pub minimax: f32,
    /// In selection, an unvisited move is worth its node's value less this.
    pub unvisited_penalty: f32,
    /// In minimax, an unvisited move is worth its node's network value less this.
    pub minimax_penalty: f32,
    /// Whether forced moves and compulsory captures are played out before a leaf is evaluated.
    pub play_out_captures: bool,
    /// Whether a leaf is searched for a shot, a sacrifice that wins material by force, which is then played out. In
    /// play, a well-visited position is also searched for longer combinations.
    pub play_out_shots: bool,
}

impl Default for TreeSettings {
    /// The settings for play.
    fn default() -> Self {
        Self {
            softness: 3.0,
            exploration: 0.25,
            exploration_growth: 0.0198,
            minimax: 0.468,
            unvisited_penalty: 0.02,
            minimax_penalty: 0.03,
            play_out_captures: true,
            play_out_shots: true,
        }
    }
}

impl TreeSettings {
    /// Checks every range. An error names the key, its value and its range.
    pub fn validate(&self) -> Result<(), String> {
        check_range("softness", self.softness, 0.05..=100.0)?;
        check_range("exploration", self.exploration, 0.001..=100.0)?;
        check_range("exploration_growth", self.exploration_growth, 0.0..=10.0)?;
        check_range("minimax", self.minimax, 0.0..=1.0)?;
        check_range("unvisited_penalty", self.unvisited_penalty, 0.0..=2.0)?;
        check_range("minimax_penalty", self.minimax_penalty, 0.0..=2.0)
    }
}
