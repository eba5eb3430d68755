//! Holding an outside engine to its time.

use std::time::Duration;

use crate::Fault;

/// What a game's moves get on top of twice their time, for the delays of pipes and of a busy machine.
const MARGIN: Duration = Duration::from_secs(1);

/// An engine's time in one game.
#[derive(Default)]
pub(crate) struct Clock {
    given: Duration,
    used: Duration,
    /// The longest move is excused, as the engine may have been loading its data, or this program suspended.
    longest: Duration,
}

impl Clock {
    pub(crate) fn give(&mut self, time: Duration) {
        self.given = self.given.saturating_add(time);
    }

    pub(crate) fn left(&self) -> Duration {
        self.given.saturating_sub(self.used)
    }

    /// Counts a move, which loses the game if the engine is far over its time.
    pub(crate) fn spend(&mut self, time: Duration) -> Result<(), Fault> {
        self.used += time;
        self.longest = self.longest.max(time);
        if self.used - self.longest <= self.given.saturating_mul(2).saturating_add(MARGIN) {
            return Ok(());
        }
        let (used, given) = (self.used.as_secs_f64(), self.given.as_secs_f64());
        Err(Fault::new(format!("it lost on time, with {used:.2} s used of {given:.2} s: give it more")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_excess_loses_on_time() {
        let losing_move = |taken: fn(u32) -> u64| {
            let mut clock = Clock::default();
            (1..=200).find(|&number| {
                clock.give(Duration::from_millis(10));
                clock.spend(Duration::from_millis(taken(number))).is_err()
            })
        };
        assert_eq!(losing_move(|_| 200), Some(7));
        assert_eq!(losing_move(|number| if number == 3 { 60_000 } else { 19 }), None);
    }
}
