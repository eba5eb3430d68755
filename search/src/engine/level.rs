//! Playing below full strength.

use std::fmt;

use damzero_env::{Game, Position, Random};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::evaluator::forecast;
use crate::{Evaluator, Limits};

/// A game is plainly won if one side has this many times the pieces of the other, and the network gives this value.
const PLAIN_WIN: (usize, f32) = (2, 0.5);
/// A plain win gets this many simulations, doubled for each move without progress, up to the second figure.
const FINISHING: (u64, u64) = (250, 20_000);

/// What holds a level back. Shares are in thousandths, so that levels can be compared and stored exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Handicap {
    /// The most simulations.
    pub(super) simulations: u16,
    /// The temperature of the choice.
    pub(super) temperature: u16,
    /// The share of its moves that it makes without looking ahead.
    pub(super) lapses: u16,
}

impl Handicap {
    /// The handicap that is this share of the way to `other`. Each doubling of the simulations gains about as much.
    pub(super) fn towards(self, other: Self, share: f32) -> Self {
        let mix = |own: u16, other: u16| (f32::from(own) + share * (f32::from(other) - f32::from(own))).round() as u16;
        let growth = f32::from(other.simulations) / f32::from(self.simulations.max(1));
        Self {
            simulations: (f32::from(self.simulations) * libm::powf(growth, share)).round() as u16,
            temperature: mix(self.temperature, other.temperature),
            lapses: mix(self.lapses, other.lapses),
        }
    }

    /// The most simulations for the next move, and the temperature of its choice.
    pub(super) fn for_move(self, game: &Game, evaluator: &mut dyn Evaluator, random: &mut Random) -> (u64, f32) {
        let simulations = u64::from(self.simulations);
        if is_finishing(game, evaluator) {
            let doubled = FINISHING.0 << (game.quiet_plies() / 2).min(16);
            return (doubled.min(FINISHING.1).max(simulations), 0.0);
        }
        let has_lapse = self.lapses > 0 && random.random_range(0..1000) < self.lapses;
        (if has_lapse { 0 } else { simulations }, f32::from(self.temperature) / 1000.0)
    }
}

/// Whether the game is plainly won, or was before the sacrifices that have just been taken.
fn is_finishing(game: &Game, evaluator: &mut dyn Evaluator) -> bool {
    let history: Vec<_> = game.history().collect();
    let sacrifices = history.rchunks_exact(2).take_while(|plies| plies[1].1.is_capture());
    let mut positions = [game.position()].into_iter().chain(sacrifices.map(|plies| plies[0].0));
    positions.any(|position| is_plainly_won(position, evaluator))
}

/// It does not matter which side has the pieces, so that this holds in giveaway too.
fn is_plainly_won(position: &Position, evaluator: &mut dyn Evaluator) -> bool {
    let (own, enemy) = (position.own().len(), position.enemy().len());
    own.max(enemy) >= PLAIN_WIN.0 * own.min(enemy) && forecast(evaluator, position).value >= PLAIN_WIN.1
}

/// A playing strength: a number from 1, a beginner, to 10, full strength, or a rating. A bot's
/// [`Calibration`](crate::Calibration) gives both.
///
/// The lower levels look ahead less and sometimes play a move that the network merely finds plausible, so their
/// mistakes are oversights rather than random moves. All of them search properly once a game is plainly won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    pub(super) number: u8,
    pub(super) elo: Option<i32>,
    pub(super) handicap: Option<Handicap>,
}

impl Level {
    /// No handicap: the limits alone decide.
    pub const FULL: Self = Self { number: 10, elo: None, handicap: None };

    /// Its number. For a rating, that of the nearest level below full strength.
    pub fn number(self) -> u8 {
        self.number
    }

    /// Its rating, if it was chosen by one.
    pub fn elo(self) -> Option<i32> {
        self.elo
    }

    /// The limits that go with a level that was asked for, if nothing else limits the search.
    pub fn limits() -> Limits {
        Limits::simulations(FINISHING.1)
    }

    /// All that decides its play.
    pub(super) fn identity(self) -> String {
        match self.handicap {
            Some(Handicap { simulations, temperature, lapses }) => format!("{simulations}/{temperature}/{lapses}"),
            None => self.number.to_string(),
        }
    }
}

/// `level 5` or `300 Elo`.
impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.elo {
            Some(elo) => write!(out, "{elo} Elo"),
            None => write!(out, "level {}", self.number),
        }
    }
}
