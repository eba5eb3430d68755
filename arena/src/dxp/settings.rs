use std::time::Duration;

use super::message::minutes_text;

const USUAL_MOVES: u32 = 75;

/// An engine's clock, which by default has a minute for 75 moves.
#[derive(Clone, Debug, PartialEq)]
pub struct DxpSettings {
    pub(super) minutes: f64,
    /// The moves that the clock is for, up to 999, or 0 for the whole game. A longer game goes on with a new clock.
    pub moves: u32,
    /// The longest wait for an answer, or for the engine to connect.
    pub timeout: Option<Duration>,
    /// Tells it from other engines that call themselves the same, in stored results.
    pub name: Option<String>,
}

impl Default for DxpSettings {
    fn default() -> Self {
        Self { minutes: 1.0, moves: USUAL_MOVES, timeout: None, name: None }
    }
}

impl DxpSettings {
    /// Sets the clock, rounded to what DXP can carry: three characters, from `.01` to `999`.
    #[must_use]
    pub fn with_minutes(self, minutes: f64) -> Self {
        Self { minutes: minutes_text(minutes.clamp(0.01, 999.0)).parse().unwrap_or(self.minutes), ..self }
    }

    /// The same time for a move, on one clock for the whole game.
    pub(super) fn for_whole_game(self) -> Self {
        let clocks = if self.moves == 0 { 1.0 } else { f64::from(USUAL_MOVES) / f64::from(self.moves) };
        let minutes = self.minutes * clocks;
        Self { moves: 0, ..self }.with_minutes(minutes)
    }

    /// Sets the clock so that each of its moves has this much time.
    #[must_use]
    pub fn with_move_time(self, time: Duration) -> Self {
        let moves = if self.moves == 0 { USUAL_MOVES } else { self.moves };
        self.with_minutes(time.as_secs_f64() * f64::from(moves) / 60.0)
    }
}
