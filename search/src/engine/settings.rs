use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Level, TreeSettings};

/// It lets through only the moves that the search can hardly tell from the best.
const USUAL_VARIETY: f32 = 0.12;

/// The search that chooses moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// PUCT on a graph of positions, with a solver.
    #[default]
    Mcts,
    /// Iterative deepening over the same value head.
    AlphaBeta,
}

/// Everything about an [`Engine`](crate::Engine) but its evaluator and limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EngineSettings {
    /// The search. Handicapped levels and varied openings always use MCTS.
    pub algorithm: Algorithm,
    /// The constants of MCTS.
    pub tree: TreeSettings,
    /// The playing strength.
    pub level: Level,
    /// From 0 to 1: how much worse than the best an opening move may be, for the sake of different games. If none
    /// was chosen it is 0, until the settings are [`varied`](Self::varied).
    pub variety: Option<f32>,
    /// The most that the graph or the hash table may hold, in MiB.
    pub memory_mb: u32,
    /// For analysis: so many of the best moves share half of MCTS's work, so that all their values can be believed.
    pub lines: usize,
}

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Mcts,
            tree: TreeSettings::default(),
            level: Level::FULL,
            variety: None,
            memory_mb: 256,
            lines: 1,
        }
    }
}

impl EngineSettings {
    /// For meeting a person or another program, who should not see the same opening every time.
    #[must_use]
    pub fn varied(self) -> Self {
        Self { variety: self.variety.or(Some(USUAL_VARIETY)), ..self }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        (self.memory_mb.max(1) as usize).saturating_mul(1 << 20)
    }
}

/// Stored games are recognised by this text. So a new setting must appear in it only when it changes the play.
impl fmt::Display for EngineSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { algorithm, tree, level, variety, memory_mb, lines: _ } = self;
        let (level, variety) = (level.identity(), variety.unwrap_or(0.0));
        let TreeSettings {
            softness,
            exploration,
            exploration_growth,
            minimax,
            unvisited_penalty,
            minimax_penalty,
            play_out_captures,
            play_out_shots,
        } = tree;
        let search = match algorithm {
            Algorithm::Mcts => "mcts",
            Algorithm::AlphaBeta => "alphabeta",
        };
        write!(
            out,
            "search={search},level={level},variety={variety},memory={memory_mb},tree.softness={softness},\
             tree.exploration={exploration},tree.exploration_growth={exploration_growth},tree.minimax={minimax},\
             tree.unvisited_penalty={unvisited_penalty},tree.minimax_penalty={minimax_penalty},\
             tree.play_out_captures={play_out_captures},tree.play_out_shots={play_out_shots}"
        )
    }
}

/// When a search stops: at the first limit reached. With none it runs until it is told to stop or has a proof.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// New visits of the root. Alpha-beta counts these as evaluations. With 0 the policy alone chooses.
    pub simulations: Option<u64>,
    /// Positions given to the network.
    pub evaluations: Option<u64>,
    /// Wall time. The clock is read only if this is set.
    pub time: Option<Duration>,
    /// Plies of alpha-beta. MCTS takes `2^(depth + 2)` simulations.
    pub depth: Option<u32>,
}

impl Limits {
    /// A limit on simulations alone.
    pub fn simulations(count: u64) -> Self {
        Self { simulations: Some(count), ..Self::default() }
    }

    /// A limit on time alone.
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::default() }
    }
}
