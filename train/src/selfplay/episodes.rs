use std::collections::HashSet;
use std::time::Instant;

use damzero_env::endgame::Tables;
use damzero_env::pdn::Record;
use damzero_env::{DrawReason, Game, Outcome, Rules, Side};
use damzero_models::Rows;
use damzero_search::Effort;
use serde::{Deserialize, Serialize};

use crate::replay::result_for;
use crate::{CalibrationBin, Metrics};

pub(super) const CALIBRATION_BINS: usize = 10;

/// A finished game. A worker sends it through serde, and the skipped fields by other means.
#[derive(Serialize, Deserialize)]
pub(crate) struct Episode {
    /// Its place in the generation, from 0.
    pub(crate) index: u32,
    #[serde(skip)]
    pub(super) rows: Rows,
    /// The side that `selfplay.opponent` played.
    pub(super) opponent: Option<Side>,
    /// Kept only for the sample games, which are a generation's first.
    #[serde(skip)]
    pub(crate) game: Option<Game>,
    /// The winner on the board, or by the search's verdict if the game stopped early.
    pub(super) winner: Option<Side>,
    /// Absent if it began in a random ending, or might have stopped early: only the close ones of those finish.
    pub(super) whole: Option<WholeGame>,
    #[serde(skip)]
    pub(super) effort: Effort,
    pub(super) opening: Option<u64>,
    pub(super) entropy: f32,
    pub(super) calibration: [CalibrationBin; CALIBRATION_BINS],
}

/// What the metrics need of a game that was not allowed to stop early.
#[derive(Serialize, Deserialize)]
pub(super) struct WholeGame {
    pub(super) plies: usize,
    /// The result for White, 1, 0 or -1, that an early stop would have given.
    pub(super) early_result: Option<i8>,
    /// The FEN with which it reached the endgame tables, if that ended it.
    pub(super) table_position: Option<String>,
}

/// The result for White.
pub(super) fn result_of(winner: Option<Side>) -> i8 {
    winner.map_or(0, |side| if side == Side::White { 1 } else { -1 })
}

fn mean_of(figures: Vec<f32>) -> Option<f32> {
    (!figures.is_empty()).then(|| figures.iter().sum::<f32>() / figures.len() as f32)
}

/// A generation's games, in order.
pub(crate) struct Episodes {
    pub(crate) games: Vec<Episode>,
    pub(crate) rows: Rows,
    pub(crate) effort: Effort,
    /// When the last game ended.
    pub(crate) finished: Instant,
}

impl Episodes {
    /// The `games` come in any order.
    pub(super) fn gather(mut games: Vec<Episode>, finished: Instant) -> Self {
        games.sort_by_cached_key(|game| game.index);
        let mut effort = Effort::default();
        games.iter().for_each(|game| effort += game.effort);
        Self { rows: Rows::concat(games.iter().map(|game| &game.rows)), games, effort, finished }
    }

    /// Rows that come from no games.
    pub(crate) fn of_rows(rows: Rows) -> Self {
        Self { games: Vec::new(), rows, effort: Effort::default(), finished: Instant::now() }
    }

    /// Fills in the figures that describe the games.
    pub(crate) fn describe(&self, rules: &Rules, tables: Option<&Tables>, metrics: &mut Metrics) {
        let mut calibration = vec![CalibrationBin::default(); CALIBRATION_BINS];
        for game in &self.games {
            for (total, bin) in calibration.iter_mut().zip(game.calibration) {
                total.count += bin.count;
                total.forecast += bin.forecast;
                total.result += bin.result;
            }
        }
        metrics.calibration = calibration;
        let exact = |whole: &WholeGame| {
            let position = rules.parse_fen(whole.table_position.as_ref()?).ok()?;
            Some(tables?.probe(&position)?.sign() * result_of(Some(position.turn())))
        };
        let mean = |of: &dyn Fn(&WholeGame, i8) -> Option<f32>| {
            let figure = |game: &Episode| {
                let whole = game.whole.as_ref()?;
                of(whole, exact(whole).unwrap_or(result_of(game.winner)))
            };
            mean_of(self.games.iter().filter_map(figure).collect())
        };
        let first_mover_wins = result_of(Some(rules.spec().first_move));
        metrics.game_length = mean(&|game, _| Some(game.plies as f32));
        metrics.draw_rate = mean(&|_, result| Some(f32::from(result == 0)));
        metrics.first_mover_win_rate = mean(&|_, result| Some(f32::from(result == first_mover_wins)));
        metrics.wrong_stop_rate = mean(&|game, result| Some(f32::from(game.early_result? != result)));
        let score = |game: &Episode| Some(f32::from(1 + result_for(!game.opponent?, result_of(game.winner))) / 2.0);
        metrics.score_against_opponent = mean_of(self.games.iter().filter_map(score).collect());
        metrics.policy_entropy =
            self.games.iter().map(|game| game.entropy).sum::<f32>() / self.rows.len().max(1) as f32;
        let mut seen = HashSet::new();
        let firsts = self.games.iter().filter_map(|game| Some(f32::from(seen.insert(game.opening?))));
        metrics.distinct_openings = mean_of(firsts.collect()).unwrap_or(1.0);
    }

    /// The games that were kept whole, as PDN.
    pub(crate) fn sample_games(&self, generation: u32) -> String {
        let mut text = String::new();
        for episode in &self.games {
            let Some(game) = &episode.game else { break };
            let mut record = Record::new(game.clone());
            record.set_tag("Event", format!("damzero self-play, generation {generation}"));
            record.set_tag("Round", (episode.index + 1).to_string());
            if record.result.is_none() {
                let outcome = episode.winner.map_or(Outcome::Draw(DrawReason::NoProgress), Outcome::Win);
                record.set_tag("Termination", "adjudication");
                record.result = Some(outcome.into());
            }
            text += &format!("{record}\n");
        }
        text
    }
}
