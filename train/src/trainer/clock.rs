//! Measuring one call against its budget.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::{Budget, Totals};

/// The clock is read many times a second. So a gap this long, with next to no CPU time, means a suspended process.
const SUSPENSION: Duration = Duration::from_secs(3);

pub(super) struct Clock {
    budget: Budget,
    pub(super) first_generation: u32,
    before: Totals,
    started: (Instant, ProcessTime),
    /// The wall and CPU time at the last reading.
    last_reading: Cell<(Duration, Duration)>,
    /// The time that counts towards no budget, up to the last reading.
    pub(super) suspended: Cell<Duration>,
}

impl Clock {
    pub(super) fn start(budget: Budget, first_generation: u32, before: Totals) -> Self {
        let started = (Instant::now(), ProcessTime::now());
        Self { budget, first_generation, before, started, last_reading: Cell::default(), suspended: Cell::default() }
    }

    /// `totals` with the run's times up to now.
    pub(super) fn timed(&self, totals: Totals) -> Totals {
        let wall = self.started.0.elapsed();
        let cpu = self.started.1.elapsed();
        let (last_wall, last_cpu) = self.last_reading.replace((wall, cpu));
        let gap = wall.saturating_sub(last_wall);
        if gap > SUSPENSION && cpu.saturating_sub(last_cpu) < gap / 4 {
            self.suspended.update(|total| total + gap);
        }
        let elapsed_s = self.before.elapsed_s + wall.saturating_sub(self.suspended.get()).as_secs_f64();
        Totals { elapsed_s, cpu_s: self.before.cpu_s + cpu.as_secs_f64(), ..totals }
    }

    pub(super) fn overtime_s(&self) -> f64 {
        let elapsed_s = self.timed(self.before).elapsed_s;
        let limit = self.budget.time.0;
        if limit.is_zero() { 0.0 } else { elapsed_s - limit.as_secs_f64() }
    }

    /// The share of what the budget had left at the start that will be used `ahead_s` from now.
    pub(super) fn used(&self, generation: u32, totals: Totals, ahead_s: f64) -> Option<f64> {
        let Budget { time, cpu_time, generations, games, evaluations } = self.budget;
        let before = self.before;
        let now = self.timed(totals);
        let limits = [
            (before.elapsed_s, now.elapsed_s + ahead_s, time.0.as_secs_f64()),
            (before.cpu_s, now.cpu_s, cpu_time.0.as_secs_f64()),
            (self.first_generation.into(), generation.into(), generations.into()),
            (before.games as f64, now.games as f64, games as f64),
            (before.evaluations as f64, now.evaluations as f64, evaluations as f64),
        ];
        let share =
            |(start, now, limit): (f64, f64, f64)| if start >= limit { 1.0 } else { (now - start) / (limit - start) };
        limits.into_iter().filter(|limit| limit.2 > 0.0).map(share).reduce(f64::max)
    }
}
