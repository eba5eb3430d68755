//! The one dial of strength. A rating is a place on a ladder of handicaps, and the ten levels are evenly spaced ratings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::level::{Handicap, Level};

/// From weak to full strength, and close enough together that strength is nearly linear between two of them. The
/// ratings are typical ones, whose spacing stands in for what a bot has not had measured.
const LADDER: [Rung; 14] = [
    Rung::new(-750, 6, 2500, 1000),
    Rung::new(-665, 6, 1000, 1000),
    Rung::new(-575, 6, 600, 1000),
    Rung::new(-445, 6, 400, 900),
    Rung::new(-280, 6, 300, 650),
    Rung::new(-160, 6, 300, 350),
    Rung::new(-10, 8, 300, 150),
    Rung::new(195, 14, 300, 60),
    Rung::new(400, 28, 280, 20),
    Rung::new(600, 64, 240, 5),
    Rung::new(780, 160, 180, 0),
    Rung::new(930, 400, 100, 0),
    Rung::new(1160, 2500, 0, 0),
    Rung::new(1365, 20_000, 0, 0),
];
/// A level scores at most 81% against the one below, even if the first is then not as weak as the bot can play.
const WIDEST_STEP: i32 = 250;
/// No pool of games puts a player further from its anchor.
const RATINGS: RangeInclusive<i32> = -100_000..=100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rung {
    elo: i32,
    handicap: Handicap,
}

impl Rung {
    const fn new(elo: i32, simulations: u16, temperature: u16, lapses: u16) -> Self {
        Self { elo, handicap: Handicap { simulations, temperature, lapses } }
    }

    fn typical_elo(&self) -> i32 {
        let measured = &LADDER[..Calibration::RUNGS];
        measured.iter().find(|rung| rung.handicap == self.handicap).unwrap_or(&measured[measured.len() - 1]).elo
    }
}

/// The ratings that one network reaches under a ladder of handicaps. It gives a [`Level`] for a number or a rating.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Rung>")]
pub struct Calibration(Vec<Rung>);

impl TryFrom<Vec<Rung>> for Calibration {
    type Error = &'static str;

    fn try_from(rungs: Vec<Rung>) -> Result<Self, Self::Error> {
        let is_sound = rungs.is_sorted_by(|a, b| a.elo < b.elo) && rungs.iter().all(|rung| RATINGS.contains(&rung.elo));
        if is_sound && !rungs.is_empty() { Ok(Self(rungs)) } else { Err("a calibration must list rising ratings") }
    }
}

impl Calibration {
    /// The levels of the [`ladder`](Self::ladder). Games at full strength take too long, so its rating is an estimate.
    pub const RUNGS: usize = LADDER.len() - 1;

    /// It spaces the levels of a bot that has no calibration of its own. The same handicap costs a briefly trained bot
    /// more than the ladder says, most of all on a large board, where fewer games are drawn.
    pub fn typical(board_size: usize) -> Self {
        let percent = if board_size > 8 { 140 } else { 116 };
        Self(LADDER[..Self::RUNGS].iter().map(|rung| Rung { elo: rung.elo * percent / 100, ..*rung }).collect())
    }

    /// The levels to rate, from weak to strong.
    pub fn ladder() -> impl Iterator<Item = Level> {
        LADDER[..Self::RUNGS].iter().map(|rung| Level { number: 1, elo: None, handicap: Some(rung.handicap) })
    }

    /// From a rating for each level of the [`ladder`](Self::ladder), or `None` for one that could not be measured. A
    /// level that is no stronger than an earlier one is left out. There is no result without any rating.
    pub fn of_ratings(ratings: impl IntoIterator<Item = Option<f64>>) -> Option<Self> {
        let mut rungs: Vec<Rung> = Vec::new();
        for (&rung, elo) in LADDER[..Self::RUNGS].iter().zip(ratings) {
            let elo = elo.map(|elo| elo.round() as i32).filter(|&elo| rungs.last().is_none_or(|last| last.elo < elo));
            rungs.extend(elo.map(|elo| Rung { elo, ..rung }));
        }
        rungs.try_into().ok()
    }

    /// The ratings that were measured.
    pub fn range(&self) -> RangeInclusive<i32> {
        self.0[0].elo..=self.0[self.0.len() - 1].elo
    }

    /// The ratings of levels 1 to 10. Those above the [`range`](Self::range) are estimates.
    pub fn level_ratings(&self) -> [i32; 10] {
        let top = self.completed().last().map_or(0, |rung| rung.elo);
        let step = ((top - self.0[0].elo) / 9).min(WIDEST_STEP);
        std::array::from_fn(|index| top - (9 - index as i32) * step)
    }

    /// The level with this number, if it is from 1 to 10.
    pub fn numbered(&self, number: u8) -> Option<Level> {
        if number == Level::FULL.number {
            return Some(Level::FULL);
        }
        let elo = *self.level_ratings().get(usize::from(number).checked_sub(1)?)?;
        Some(Level { number, elo: None, handicap: self.handicap(elo) })
    }

    /// The level that plays at this rating, if it is in [`range`](Self::range).
    pub fn rated(&self, elo: i32) -> Option<Level> {
        let nearest = (1..Level::FULL.number).zip(self.level_ratings()).min_by_key(|level| level.1.abs_diff(elo))?;
        self.range().contains(&elo).then(|| Level { number: nearest.0, elo: Some(elo), handicap: self.handicap(elo) })
    }

    fn handicap(&self, elo: i32) -> Option<Handicap> {
        let rungs = self.completed();
        let below = rungs.iter().rfind(|rung| rung.elo <= elo)?;
        let above = rungs.iter().find(|rung| rung.elo >= elo)?;
        let share = (elo - below.elo) as f32 / (above.elo - below.elo).max(1) as f32;
        Some(below.handicap.towards(above.handicap, share))
    }

    /// Its rungs, and the ladder's above them. A bot whose last step was wide gains as much more in those that follow.
    fn completed(&self) -> Vec<Rung> {
        let last = self.0[self.0.len() - 1];
        let (gain, typical_gain) = match self.0[..] {
            [.., before, _] => (last.elo - before.elo, (last.typical_elo() - before.typical_elo()).max(1)),
            _ => (1, 1),
        };
        let scale = (gain as f32 / typical_gain as f32).clamp(0.3, 3.0);
        let estimate = |rung: &Rung| {
            let lead = rung.elo - last.typical_elo();
            (lead > 0).then_some(Rung { elo: last.elo + (scale * lead as f32) as i32, ..*rung })
        };
        self.0.iter().copied().chain(LADDER.iter().filter_map(estimate)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_higher_rating_is_never_held_back_more() {
        let calibration = Calibration::of_ratings((0..13).map(|rung| Some(f64::from(rung * 150 - 700)))).unwrap();
        assert_eq!(calibration.range(), -700..=1100);
        assert_eq!([calibration.rated(-701), calibration.rated(1101)], [None, None]);
        let handicaps: Vec<_> = calibration.range().filter_map(|elo| calibration.rated(elo)?.handicap).collect();
        assert!(handicaps.iter().step_by(150).eq(LADDER[..13].iter().map(|rung| &rung.handicap)));
        assert!(handicaps.is_sorted_by(|a, b| {
            a.simulations <= b.simulations && a.temperature >= b.temperature && a.lapses >= b.lapses
        }));
    }

    #[test]
    fn levels_are_even_steps_down_from_full_strength_and_play_as_their_ratings() {
        for (scale, lowest, step) in [(1.0, -750, 235), (2.0, 480, WIDEST_STEP)] {
            // The last rungs are missing, as in the files of earlier releases.
            let ratings = LADDER[..12].iter().map(|rung| Some(scale * f64::from(rung.elo)));
            let calibration = Calibration::of_ratings(ratings).unwrap();
            assert_eq!(calibration.level_ratings(), std::array::from_fn(|index| lowest + index as i32 * step));
            let [numbered, rated] = [calibration.numbered(4), calibration.rated(lowest + 3 * step)].map(Option::unwrap);
            assert_eq!(numbered, Level { elo: None, ..rated });
            assert_eq!([0, 10, 11].map(|number| calibration.numbered(number)), [None, Some(Level::FULL), None]);
        }
    }

    #[test]
    fn only_rising_ratings_are_kept() {
        let calibration = Calibration::of_ratings([None, Some(10.0), Some(-5.0), Some(10.2), Some(80.0)]).unwrap();
        assert_eq!(calibration.0, [Rung { elo: 10, ..LADDER[1] }, Rung { elo: 80, ..LADDER[4] }]);
        assert_eq!(Calibration::of_ratings([None]), None);
        assert_eq!(Calibration::of_ratings([Some(f64::INFINITY)]), None);
    }
}
