//! What self-play gives.

use std::collections::HashSet;
use std::time::Instant;

use damzero_env::{Game, Rules, Side};
use damzero_models::Rows;
use damzero_search::Effort;
use serde::{Deserialize, Serialize};

use crate::CalibrationBin;
use crate::replay::{GameNotes, RowNote};

pub(super) const CALIBRATION_BINS: usize = 10;

/// A finished game. A worker sends it through serde, and the skipped fields by other means.
#[derive(Serialize, Deserialize)]
pub(crate) struct Played {
    #[serde(skip)]
    pub(super) rows: Rows,
    pub(super) notes: Vec<RowNote>,
    pub(super) is_adjudicated: bool,
    /// Kept only for the sample games.
    #[serde(skip)]
    pub(crate) game: Option<Game>,
    /// The winner on the board, or by the search's verdict if the game stopped early.
    pub(crate) winner: Option<Side>,
    pub(super) plies: usize,
    #[serde(skip)]
    pub(super) effort: Effort,
    pub(super) opening: u64,
    pub(super) entropy: f32,
    pub(super) calibration: [CalibrationBin; CALIBRATION_BINS],
}

/// A generation's games, in order.
pub(crate) struct Harvest {
    pub(crate) games: Vec<Played>,
    pub(crate) rows: Rows,
    pub(crate) effort: Effort,
    /// When the last game ended.
    pub(crate) finished: Instant,
}

/// Figures that describe a generation's games. [`Metrics`](crate::Metrics) explains them.
pub(crate) struct Summary {
    pub(crate) game_length: f32,
    pub(crate) draw_rate: f32,
    pub(crate) first_mover_win_rate: f32,
    pub(crate) policy_entropy: f32,
    pub(crate) distinct_openings: f32,
    pub(crate) calibration: Vec<CalibrationBin>,
}

impl Harvest {
    /// The `games` come with their numbers, in any order.
    pub(super) fn gather(mut games: Vec<(u32, Played)>, finished: Instant) -> Self {
        games.sort_by_cached_key(|game| game.0);
        let games: Vec<_> = games.into_iter().map(|game| game.1).collect();
        let mut effort = Effort::default();
        games.iter().for_each(|game| effort += game.effort);
        Self { rows: Rows::concat(games.iter().map(|game| &game.rows)), games, effort, finished }
    }

    /// Rows that come from no games.
    pub(crate) fn of_rows(rows: Rows) -> Self {
        Self { games: Vec::new(), rows, effort: Effort::default(), finished: Instant::now() }
    }

    /// The notes on its games, which have `earlier` ones before them.
    pub(crate) fn notes(&self, earlier: u64) -> Vec<GameNotes> {
        let notes = |(game, number): (&Played, u64)| GameNotes {
            number,
            winner: game.winner,
            is_adjudicated: game.is_adjudicated,
            rows: game.notes.clone(),
        };
        self.games.iter().zip(earlier + 1..).map(notes).collect()
    }

    pub(crate) fn summary(&self, rules: &Rules) -> Summary {
        let count = self.games.len().max(1) as f32;
        let mean = |of: &dyn Fn(&Played) -> f32| self.games.iter().map(of).sum::<f32>() / count;
        let openings: HashSet<u64> = self.games.iter().map(|game| game.opening).collect();
        let mut calibration = vec![CalibrationBin::default(); CALIBRATION_BINS];
        for game in &self.games {
            for (total, bin) in calibration.iter_mut().zip(game.calibration) {
                total.count += bin.count;
                total.forecast += bin.forecast;
                total.result += bin.result;
            }
        }
        Summary {
            game_length: mean(&|game| game.plies as f32),
            draw_rate: mean(&|game| f32::from(game.winner.is_none())),
            first_mover_win_rate: mean(&|game| f32::from(game.winner == Some(rules.spec().first_move))),
            policy_entropy: self.games.iter().map(|game| game.entropy).sum::<f32>() / self.rows.len().max(1) as f32,
            distinct_openings: openings.len() as f32 / count,
            calibration,
        }
    }
}
