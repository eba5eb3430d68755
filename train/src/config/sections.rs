//! The tables of a config, with their defaults and ranges.

use damzero_env::Rules;
use damzero_env::endgame::Tables;
use damzero_env::input::check_range;
use damzero_search::{ClassicSettings, GumbelSettings, RootRule, TreeSettings};
use serde::{Deserialize, Serialize};

use super::seconds::Seconds;

/// Puts the table's name before the key with which a problem starts.
pub(super) fn within(table: &str, result: Result<(), impl std::fmt::Display>) -> Result<(), String> {
    result.map_err(|problem| format!("{table}.{problem}"))
}

/// Where a run stops: at the first of these totals that it reaches. Zero means no limit. A budget changes no weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// Wall time, over all calls.
    pub time: Seconds,
    /// CPU time, over all threads and calls.
    pub cpu_time: Seconds,
    /// Generations.
    pub generations: u32,
    /// Self-play games.
    pub games: u64,
    /// Network evaluations in self-play.
    pub evaluations: u64,
}

/// The search at the root of self-play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RootSearch {
    /// Gumbel sampling with sequential halving.
    Gumbel,
    /// AlphaZero's PUCT with Dirichlet noise, visit-count targets and a temperature.
    Classic,
}

/// How training games are played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfPlayConfig {
    /// Games in the first generation. Few games give quick feedback while the network changes fast.
    pub games: u32,
    /// Games added with each generation.
    pub games_growth: f32,
    /// Where that growth ends. A start above it stays as it is.
    pub games_max: u32,
    /// Simulations for each move in the first generation. AlphaZero used 800.
    pub simulations: u32,
    /// Simulations added with each generation.
    pub simulations_growth: f32,
    /// Where that growth ends. A start above it stays as it is.
    pub simulations_max: u32,
    /// The search at the root.
    pub search: RootSearch,
    /// Whether a search starts from the subtree that the last one left.
    pub reuse_tree: bool,
    /// Each game opens with up to this many random plies.
    pub random_plies: u32,
    /// A file of openings or positions at which some games begin, or nothing. In a run it names the run's own copy.
    pub starts: String,
    /// The share of games that begin there. They get no random plies.
    pub starts_share: f32,
    /// The share of the other games that begin in a random ending, with more search.
    pub random_endings: f32,
    /// A frozen player, `earlier` for the run's own checkpoints, or nothing. In a run, a bot's name is that of its copy.
    pub opponent: String,
    /// The share of games in which it plays one side.
    pub opponent_share: f32,
    /// The share of games that stop once their result is clear. The rest teach how to finish.
    pub early_stop_share: f32,
    /// The size of search value that makes a win clear.
    pub early_stop_value: f32,
    /// The chance of a draw that makes it clear, once only kings are moving.
    pub early_stop_draw: f32,
    /// λ of the TD(λ) value target over search values: 0 is the position's own search, 1 the game's end (AlphaZero).
    pub td_lambda: f32,
    /// λ starts near 1, since an untrained search says little. After this many generations it is halfway to its value.
    pub td_lambda_warmup: u32,
    /// The share of positions with a capture or a shot that are trained on. The search plays those out, so the network
    /// is better spent on quiet ones.
    pub tactical_share: f32,
    /// Positions with up to this many pieces are learned from endgame tables, and end a game that began with more.
    /// 0 turns that off. [`Tables::usual_pieces`] limits it.
    pub endgame_pieces: u32,
    /// The share of each generation's positions that then come from the tables.
    pub endgame_share: f32,
    /// The constants of the tree.
    pub tree: TreeSettings,
    /// The constants of Gumbel search.
    pub gumbel: GumbelSettings,
    /// The constants of classic search.
    pub classic: ClassicSettings,
}

impl Default for SelfPlayConfig {
    fn default() -> Self {
        let tree = TreeSettings {
            softness: 1.6,
            exploration: 0.7,
            exploration_growth: 0.0,
            minimax: 0.55,
            unvisited_penalty: 0.1,
            minimax_penalty: 0.05,
            ..TreeSettings::default()
        };
        let gumbel = GumbelSettings { considered: 4, value_scale: 0.35, noise: 0.6, ..GumbelSettings::default() };
        Self {
            games: 24,
            games_growth: 1.5,
            games_max: 1500,
            simulations: 5,
            simulations_growth: 0.05,
            simulations_max: 128,
            search: RootSearch::Gumbel,
            reuse_tree: true,
            random_plies: 9,
            starts: String::new(),
            starts_share: 0.5,
            random_endings: 0.15,
            opponent: String::new(),
            opponent_share: 0.5,
            early_stop_share: 0.8,
            early_stop_value: 0.78,
            early_stop_draw: 0.55,
            td_lambda: 0.85,
            td_lambda_warmup: 10,
            tactical_share: 0.1,
            endgame_pieces: 0,
            endgame_share: 0.05,
            tree,
            gumbel,
            classic: ClassicSettings::default(),
        }
    }
}

impl SelfPlayConfig {
    /// The games of a generation that has `earlier` before it.
    pub(crate) fn games_after(&self, earlier: u32) -> u32 {
        grown(self.games, self.games_growth, self.games_max, earlier)
    }

    /// The simulations for each move of a generation that has `earlier` before it.
    pub fn simulations_after(&self, earlier: u32) -> u32 {
        grown(self.simulations, self.simulations_growth, self.simulations_max, earlier)
    }

    /// The λ of a generation that has `earlier` before it.
    pub(crate) fn td_lambda_after(&self, earlier: u32) -> f32 {
        let warmup = self.td_lambda_warmup as f32;
        self.td_lambda + (1.0 - self.td_lambda) * warmup / (warmup + 1.0 + earlier as f32)
    }

    /// The most pieces in a position that the tables teach, if they teach any.
    pub(crate) fn taught_pieces(&self, rules: &Rules) -> Option<usize> {
        (self.endgame_pieces > 0).then(|| Tables::usual_pieces(rules).min(self.endgame_pieces as usize))
    }

    /// These settings with this many games and simulations in every generation.
    pub(crate) fn fixed(self, games: u32, simulations: u32) -> Self {
        Self { games, games_growth: 0.0, simulations, simulations_growth: 0.0, ..self }
    }

    /// The rule at the root of each search.
    pub fn root_rule(&self) -> RootRule {
        match self.search {
            RootSearch::Gumbel => RootRule::Gumbel(self.gumbel),
            RootSearch::Classic => RootRule::Classic(self.classic),
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        check_range("games", self.games, 1..=100_000)?;
        check_range("games_growth", self.games_growth, 0.0..=100_000.0)?;
        check_range("games_max", self.games_max, 1..=100_000)?;
        check_range("simulations", self.simulations, 2..=100_000)?;
        check_range("simulations_growth", self.simulations_growth, 0.0..=100_000.0)?;
        check_range("simulations_max", self.simulations_max, 2..=100_000)?;
        check_range("random_plies", self.random_plies, 0..=60)?;
        check_range("starts_share", self.starts_share, 0.0..=1.0)?;
        check_range("random_endings", self.random_endings, 0.0..=0.9)?;
        check_range("opponent_share", self.opponent_share, 0.0..=1.0)?;
        check_range("early_stop_share", self.early_stop_share, 0.0..=1.0)?;
        check_range("early_stop_value", self.early_stop_value, 0.1..=1.0)?;
        check_range("early_stop_draw", self.early_stop_draw, 0.1..=1.0)?;
        check_range("td_lambda", self.td_lambda, 0.0..=1.0)?;
        check_range("tactical_share", self.tactical_share, 0.0..=1.0)?;
        if let pieces @ (1 | 5..) = self.endgame_pieces {
            return Err(format!("endgame_pieces = {pieces}: use 2, 3 or 4, or 0 for no tables"));
        }
        check_range("endgame_share", self.endgame_share, 0.001..=0.9)?;
        within("tree", self.tree.validate())?;
        check_range("gumbel.considered", self.gumbel.considered, 2..=1000)?;
        check_range("gumbel.visit_offset", self.gumbel.visit_offset, 0.0..=10_000.0)?;
        check_range("gumbel.value_scale", self.gumbel.value_scale, 0.001..=100.0)?;
        check_range("gumbel.noise", self.gumbel.noise, 0.0..=10.0)?;
        check_range("classic.dirichlet_alpha", self.classic.dirichlet_alpha, 0.01..=100.0)?;
        check_range("classic.noise_share", self.classic.noise_share, 0.0..=1.0)?;
        check_range("classic.temperature", self.classic.temperature, 0.01..=100.0)
    }
}

fn grown(start: u32, growth: f32, most: u32, generations: u32) -> u32 {
    start.saturating_add((growth * generations as f32) as u32).min(most).max(start)
}

/// How the network learns from the replay window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerConfig {
    /// Positions in each optimiser step.
    pub batch_size: u32,
    /// AdamW's first learning rate.
    pub learning_rate: f32,
    /// The rate is divided by `sqrt(1 + step / decay_steps)`, which suits any stopping point.
    pub decay_steps: u32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// The value loss's weight, where the policy loss has 1. AlphaZero used 1.
    pub value_weight: f32,
    /// Samples trained on for each new position. KataGo uses 4 to 8.
    pub reuse: f32,
    /// The window is this newest share of all positions so far.
    pub window_share: f32,
    /// The most positions in the window. Each takes about 100 bytes of memory, and 60 of disk.
    pub window_max: u32,
    /// Each step pulls the weights that play towards the newest by this over the step's number.
    pub average_pull: f32,
    /// Passes over a run's data. A teacher gives about this many times as many rows as it has learned from.
    pub epochs: f32,
    /// The share of the data's games that are never trained on, and give the held-out losses.
    pub held_out: f32,
}

impl Default for LearnerConfig {
    fn default() -> Self {
        Self {
            batch_size: 512,
            learning_rate: 0.0025,
            decay_steps: 2000,
            weight_decay: 0.01,
            value_weight: 10.0,
            reuse: 1.3,
            window_share: 0.1,
            window_max: 4_000_000,
            average_pull: 25.0,
            epochs: 2.0,
            held_out: 0.05,
        }
    }
}

impl LearnerConfig {
    pub(crate) fn learning_rate_at(&self, step: f32) -> f32 {
        self.learning_rate / (1.0 + step / self.decay_steps as f32).sqrt()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        check_range("batch_size", self.batch_size, 1..=16_384)?;
        check_range("learning_rate", self.learning_rate, 1e-9..=1e9)?;
        check_range("decay_steps", self.decay_steps, 1..=u32::MAX)?;
        check_range("weight_decay", self.weight_decay, 0.0..=10.0)?;
        check_range("value_weight", self.value_weight, 0.0..=1000.0)?;
        check_range("reuse", self.reuse, 0.01..=1000.0)?;
        check_range("window_share", self.window_share, 0.001..=1.0)?;
        check_range("window_max", self.window_max, 100..=500_000_000)?;
        check_range("epochs", self.epochs, 0.001..=10_000.0)?;
        check_range("held_out", self.held_out, 0.0..=0.5)?;
        check_range("average_pull", self.average_pull, 1.0..=1e9)
    }
}

/// The games that measure progress during training. They change no weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RatingConfig {
    /// Their work as a share of self-play's, or 0 for no rating games.
    pub share: f32,
    /// Simulations for each move.
    pub simulations: u32,
    /// Whether every checkpoint gets an [`exam_error`](crate::Metrics::exam_error).
    pub exam: bool,
}

impl Default for RatingConfig {
    fn default() -> Self {
        Self { share: 0.05, simulations: 24, exam: false }
    }
}

/// What a run keeps on disk. Rated checkpoints are always kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StorageConfig {
    /// The newest checkpoints to keep.
    pub recent_checkpoints: u32,
    /// The most older ones to keep, evenly spaced at round numbers.
    pub spaced_checkpoints: u32,
    /// Self-play games saved as PDN beside each checkpoint.
    pub sample_games: u32,
    /// Whether rows are kept after they have left the replay window.
    pub keep_rows: bool,
    /// Whether generations 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on are kept, for a learning curve.
    pub curve_checkpoints: bool,
}

impl Default for StorageConfig {
    fn default() -> Self {
        Self {
            recent_checkpoints: 8,
            spaced_checkpoints: 40,
            sample_games: 4,
            keep_rows: false,
            curve_checkpoints: false,
        }
    }
}
