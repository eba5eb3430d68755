//! How hard a bot tries, as its file stores that.

use damzero_env::Board;
use damzero_env::input::check_range;
use damzero_search::{Calibration, EngineSettings, Level};
use serde::{Deserialize, Serialize};

use crate::ModelError;

/// By default it plays its best, and offers no ratings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Skill {
    level: Option<u8>,
    elo: Option<i32>,
    pub(super) variety: Option<f32>,
    pub(super) calibration: Option<Calibration>,
}

impl Skill {
    pub(super) fn new(settings: EngineSettings, calibration: Option<Calibration>) -> Self {
        let EngineSettings { level, variety, .. } = settings;
        let is_numbered = level != Level::FULL && level.elo().is_none();
        Self { level: is_numbered.then_some(level.number()), elo: level.elo(), variety, calibration }
    }

    /// The default settings with its level and variety.
    pub(super) fn settings(&self, board: Board) -> Result<EngineSettings, ModelError> {
        check_range("variety", self.variety.unwrap_or(0.0), 0.0..=1.0).map_err(ModelError::Setting)?;
        let level = match (self.level, self.elo) {
            (_, Some(elo)) => self.level_at(elo)?,
            (Some(number), _) => self.level(number.into(), board)?,
            (None, None) => Level::FULL,
        };
        Ok(EngineSettings { level, variety: self.variety, ..EngineSettings::default() })
    }

    pub(super) fn level(&self, number: i64, board: Board) -> Result<Level, ModelError> {
        let calibration = self.calibration.clone().unwrap_or_else(|| Calibration::typical(board.size()));
        let level = u8::try_from(number).ok().and_then(|number| calibration.numbered(number));
        level.ok_or_else(|| ModelError::Setting(format!("level={number}: use 1 (beginner) to 10 (full strength)")))
    }

    pub(super) fn level_at(&self, elo: i32) -> Result<Level, ModelError> {
        let Some(calibration) = &self.calibration else {
            let remedy = "make a copy that is, with `damzero export PLAYER --calibrate --out FILE`";
            return Err(ModelError::Setting(format!("elo={elo}: this bot is not calibrated: {remedy}")));
        };
        let (low, high) = calibration.range().into_inner();
        calibration.rated(elo).ok_or_else(|| {
            let above = if elo > high { ". Above that, set its simulations instead" } else { "" };
            ModelError::Setting(format!("elo={elo}: use {low} to {high} for this bot, where alphabeta:4 is 0{above}"))
        })
    }
}
