//! A run's tasks with their CPU seconds, and how long they would take on more cores.
//!
//! The replay follows the scheduler's rules. It takes every core to be as fast as the one that was recorded, so it
//! knows nothing of memory bandwidth or falling clock rates.

/// The seconds that it takes to hand a task to another thread, or to wake the thread that waits for it.
const HANDOVER: f64 = 20e-6;

/// The learner's tasks take this much longer when several cores share them, because each step moves the weights
/// between their caches. It is the worst case, in which the cores share no cache.
const SHARING_COST: f64 = 1.5;

/// The wait for a busy core, in mean times between its pauses. It is generous, because long moves are the likeliest to
/// be under way, and a core that has just helped has a whole move ahead.
const PAUSE_WAIT: f64 = 4.0;

/// With few cores the learner keeps up alone, and sharing its tasks would only cost time.
pub(super) fn games_give_way(cores: usize) -> bool {
    cores > 8
}

/// Work that begins when the stage before it has ended.
#[derive(Clone, Debug)]
pub(crate) enum Stage {
    Serial(f64),
    /// Tasks that can all run at once, on the same data.
    Fork(Vec<f64>),
    /// Tasks that can all run at once, each on its own data.
    Spread(Vec<f64>),
    Overlap(Overlap),
}

/// The work of one [`beside`](super::beside).
#[derive(Clone, Debug, Default)]
pub(crate) struct Overlap {
    pub(crate) urgent: Vec<Stage>,
    /// In the order in which threads take them.
    pub(crate) filler: Vec<f64>,
    /// How often a filler gives way.
    pub(crate) pause_interval: f64,
    /// It lasts at least this long, because it waits for the disk.
    pub(crate) shortest: f64,
}

/// The wall time of the stages on so many cores.
pub(crate) fn replay(stages: &[Stage], cores: usize) -> f64 {
    Machine::new(cores, &Overlap::default()).run(stages)
}

/// Core 0 goes through the stages, while the others take the filler's tasks.
struct Machine<'a> {
    /// When each core will have finished its task of the filler.
    free_at: Vec<f64>,
    waiting: std::slice::Iter<'a, f64>,
    pause_interval: f64,
}

impl<'a> Machine<'a> {
    fn new(cores: usize, overlap: &'a Overlap) -> Self {
        Self { free_at: vec![0.0; cores], waiting: overlap.filler.iter(), pause_interval: overlap.pause_interval }
    }

    /// Returns the time at which the stages end.
    fn run(&mut self, stages: &[Stage]) -> f64 {
        stages.iter().fold(0.0, |now, stage| match stage {
            Stage::Serial(seconds) => now + seconds,
            Stage::Fork(tasks) => self.fork(now, tasks, SHARING_COST),
            Stage::Spread(tasks) => self.fork(now, tasks, 1.0),
            Stage::Overlap(overlap) => {
                let mut machine = Machine::new(self.free_at.len(), overlap);
                machine.free_at[0] = machine.run(&overlap.urgent);
                machine.fill_until(f64::INFINITY, 0);
                now + machine.free_at.into_iter().fold(overlap.shortest, f64::max)
            }
        })
    }

    /// Lets the cores from `first` on take the filler's tasks, up to the time `now`.
    fn fill_until(&mut self, now: f64, first: usize) {
        while let Some(free_at) = earliest(&mut self.free_at[first..]).filter(|free_at| **free_at <= now)
            && let Some(task) = self.waiting.next()
        {
            *free_at += task;
        }
    }

    fn fork(&mut self, now: f64, tasks: &[f64], sharing_cost: f64) -> f64 {
        let alone = now + tasks.iter().sum::<f64>();
        let give_way = games_give_way(self.free_at.len());
        // Cores that do not give way come only if the filler runs out before this core would be done.
        self.fill_until(if give_way { now } else { alone }, 1);
        let others = &mut self.free_at[1..];
        others.sort_by(f64::total_cmp);
        // An idle core comes at once. The busy ones come one by one, as each reaches a pause or its last task's end.
        let idle = others.partition_point(|&free_at| free_at <= now);
        let pause_wait = PAUSE_WAIT * self.pause_interval / (others.len() - idle + 1) as f64;
        let arrival = |(rank, free_at): (usize, &f64)| {
            if give_way { now + pause_wait * (rank + 1).saturating_sub(idle) as f64 } else { free_at.max(now) }
        };
        let helpers = if give_way || self.waiting.len() == 0 { tasks.len().saturating_sub(1) } else { 0 };
        let arrivals: Vec<f64> = others.iter().enumerate().take(helpers).map(|core| arrival(core) + HANDOVER).collect();
        if arrivals.first().is_none_or(|&first| first >= alone) {
            return alone;
        }
        let mut ends = [&[now], &arrivals[..]].concat();
        for task in tasks {
            earliest(&mut ends).into_iter().for_each(|end| *end += task * sharing_cost);
        }
        let mut finish = ends[0];
        for ((free_at, arrival), &end) in others.iter_mut().zip(arrivals).zip(&ends[1..]) {
            if end > arrival {
                *free_at = free_at.max(arrival) + (end - arrival);
                finish = finish.max(end + HANDOVER);
            }
        }
        finish
    }
}

fn earliest(times: &mut [f64]) -> Option<&mut f64> {
    times.iter_mut().min_by(|a, b| a.total_cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_times(stages: &[Stage], expected: &[(usize, f64)]) {
        for &(cores, seconds) in expected {
            let found = replay(stages, cores);
            assert!((found - seconds).abs() < 0.001, "{cores} cores take {found}, not {seconds}");
        }
    }

    #[test]
    fn serial_work_and_the_longest_task_limit_the_gain() {
        let tasks = vec![3.0, 1.0, 1.0, 1.0, 1.0, 1.0];
        assert_times(&[Stage::Serial(2.0), Stage::Spread(tasks.clone())], &[(1, 10.0), (2, 6.0), (3, 5.0), (64, 5.0)]);
        assert_times(&[Stage::Serial(2.0), Stage::Fork(tasks)], &[(1, 10.0), (2, 8.0), (64, 6.5)]);
    }

    #[test]
    fn games_fill_the_cores_that_the_learner_leaves_and_on_many_they_wait_while_they_help_it() {
        let overlap = |games: usize, game_s: f64, pause_interval: f64, shortest: f64| {
            let urgent = vec![Stage::Serial(1.0), Stage::Spread(vec![1.0; 4])];
            [Stage::Overlap(Overlap { urgent, filler: vec![game_s; games], pause_interval, shortest })]
        };
        assert_times(&overlap(3, 6.0, 0.0, 0.0), &[(1, 23.0), (2, 12.0), (4, 6.0)]);
        assert_times(&overlap(3, 6.0, 0.0, 7.0), &[(2, 12.0), (4, 7.0)]);
        // The other core runs out of games in the middle of the fork, and takes one of its tasks.
        assert_times(&overlap(3, 0.9, 0.0, 0.0), &[(2, 4.0)]);
        // Three of eight games stand still for a second, and the learner is done at 2.
        assert_times(&overlap(8, 3.5, 0.0, 0.0), &[(9, 4.5), (12, 3.5)]);
        // No game pauses in time to help, so the learner is the last to finish.
        assert_times(&overlap(8, 3.5, 99.0, 0.0), &[(9, 5.0)]);
    }
}
