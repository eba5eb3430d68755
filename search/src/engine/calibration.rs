//! Levels by rating.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::level::{Handicap, Level};

/// From weak to strong, and close enough together that strength is nearly linear between two of them.
const LADDER: [Handicap; 12] = [
    Handicap::new(6, 2500, 1000),
    Handicap::new(6, 1000, 1000),
    Handicap::new(6, 600, 1000),
    Handicap::new(6, 400, 900),
    Handicap::new(6, 300, 650),
    Handicap::new(6, 300, 350),
    Handicap::new(8, 300, 150),
    Handicap::new(14, 300, 60),
    Handicap::new(28, 280, 20),
    Handicap::new(64, 240, 5),
    Handicap::new(160, 180, 0),
    Handicap::new(400, 100, 0),
];
/// No pool of games puts a player further from its anchor.
const RATINGS: RangeInclusive<i32> = -100_000..=100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rung {
    elo: i32,
    handicap: Handicap,
}

/// The ratings that one network reaches under a ladder of handicaps. It gives a [`Level`] for any rating among them.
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
    /// The levels to rate, from weak to strong.
    pub fn ladder() -> impl Iterator<Item = Level> {
        LADDER.into_iter().map(|handicap| Level::graded(handicap, None))
    }

    /// From a rating for each level of the [`ladder`](Self::ladder), or `None` for one that could not be measured. A
    /// level that is no stronger than an earlier one is left out. There is no result without any rating.
    pub fn of_ratings(ratings: impl IntoIterator<Item = Option<f64>>) -> Option<Self> {
        let mut rungs: Vec<Rung> = Vec::new();
        for (handicap, elo) in LADDER.into_iter().zip(ratings) {
            let elo = elo.map(|elo| elo.round() as i32).filter(|&elo| rungs.last().is_none_or(|last| last.elo < elo));
            rungs.extend(elo.map(|elo| Rung { elo, handicap }));
        }
        rungs.try_into().ok()
    }

    /// The ratings on offer.
    pub fn range(&self) -> RangeInclusive<i32> {
        self.0[0].elo..=self.0[self.0.len() - 1].elo
    }

    /// The level that plays at this rating, if it is in [`range`](Self::range).
    pub fn level(&self, elo: i32) -> Option<Level> {
        let below = self.0.iter().rfind(|rung| rung.elo <= elo)?;
        let above = self.0.iter().find(|rung| rung.elo >= elo)?;
        let share = f64::from(elo - below.elo) / f64::from((above.elo - below.elo).max(1));
        let mix = |part: fn(Handicap) -> u16| {
            let [from, to] = [below, above].map(|rung| f64::from(part(rung.handicap)));
            (from + share * (to - from)).round() as u16
        };
        let handicap = Handicap::new(mix(|it| it.simulations), mix(|it| it.temperature), mix(|it| it.lapses));
        Some(Level::graded(handicap, Some(elo)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_higher_rating_is_never_held_back_more() {
        let calibration = Calibration::of_ratings((0..12).map(|rung| Some(f64::from(rung * 150 - 700)))).unwrap();
        assert_eq!(calibration.range(), -700..=950);
        assert_eq!([calibration.level(-701), calibration.level(951)], [None, None]);
        let levels: Vec<Level> = calibration.range().map(|elo| calibration.level(elo).unwrap()).collect();
        assert!(levels.is_sorted());
        let handicaps: Vec<Handicap> = levels.iter().map(|level| level.handicap().unwrap()).collect();
        assert!(handicaps.iter().step_by(150).eq(&LADDER));
        assert!(handicaps.is_sorted_by(|a, b| {
            a.simulations <= b.simulations && a.temperature >= b.temperature && a.lapses >= b.lapses
        }));
    }

    #[test]
    fn only_rising_ratings_are_kept() {
        let calibration = Calibration::of_ratings([None, Some(10.0), Some(-5.0), Some(10.2), Some(80.0)]).unwrap();
        assert_eq!(calibration.0.iter().map(|rung| rung.handicap).collect::<Vec<_>>(), [LADDER[1], LADDER[4]]);
        assert_eq!(Calibration::of_ratings([None]), None);
        assert_eq!(Calibration::of_ratings([Some(f64::INFINITY)]), None);
    }
}
