//! Recording the tasks that one thread runs, with their CPU times. It is off unless a benchmark turns it on.

use std::cell::RefCell;
use std::time::Duration;

use cpu_time::ThreadTime;

use super::graph::{Overlap, Stage};

struct Recorder {
    stages: Vec<Stage>,
    /// The end of the last task.
    mark: ThreadTime,
    filler: Vec<f64>,
    pauses: u64,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

impl Recorder {
    /// The CPU seconds since the last lap.
    fn lap(&mut self) -> f64 {
        let before = std::mem::replace(&mut self.mark, ThreadTime::now());
        self.mark.duration_since(before).as_secs_f64()
    }

    fn end_serial(&mut self) {
        let seconds = self.lap();
        self.stages.push(Stage::Serial(seconds));
    }

    fn take_stages(&mut self) -> Vec<Stage> {
        self.end_serial();
        std::mem::take(&mut self.stages)
    }
}

fn if_on<T>(change: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    RECORDER.with_borrow_mut(|recorder| recorder.as_mut().map(change))
}

/// The thread must be the only one of its pool.
pub(crate) fn start() {
    RECORDER.set(Some(Recorder { stages: Vec::new(), mark: ThreadTime::now(), filler: Vec::new(), pauses: 0 }));
}

pub(crate) fn finish() -> Vec<Stage> {
    RECORDER.take().map(|mut recorder| recorder.take_stages()).unwrap_or_default()
}

pub(super) fn is_on() -> bool {
    if_on(|_| ()).is_some()
}

pub(super) fn fork(count: usize, task: &dyn Fn(usize)) {
    if_on(Recorder::end_serial);
    let timed = |index| {
        task(index);
        if_on(Recorder::lap)
    };
    let tasks = (0..count).filter_map(timed).collect();
    if_on(|recorder| recorder.stages.push(Stage::Fork(tasks)));
}

/// Runs `work` that spreads itself over the pool, and that says how long its tasks took. The rest of its time counts
/// as serial.
pub(crate) fn spread<T>(work: impl FnOnce() -> (T, Vec<Duration>)) -> T {
    if_on(Recorder::end_serial);
    let (result, tasks) = work();
    if_on(|recorder| {
        let cpu_s = recorder.lap();
        // The tasks' times are by the wall clock, which runs on while another program has the core.
        let wall_s = tasks.iter().sum::<Duration>().as_secs_f64();
        let scale = (cpu_s / wall_s).min(1.0);
        recorder.stages.push(Stage::Serial(cpu_s - scale * wall_s));
        recorder.stages.push(Stage::Spread(tasks.iter().map(|task| scale * task.as_secs_f64()).collect()));
    });
    result
}

pub(super) fn beside<A>(urgent: impl FnOnce() -> A, filler: impl FnOnce()) -> A {
    let earlier = if_on(Recorder::take_stages).unwrap_or_default();
    let result = urgent();
    let urgent = if_on(Recorder::take_stages).unwrap_or_default();
    filler();
    if_on(|recorder| {
        let filler = std::mem::take(&mut recorder.filler);
        let pause_interval = filler.iter().sum::<f64>() / std::mem::take(&mut recorder.pauses).max(1) as f64;
        recorder.stages = earlier;
        recorder.stages.push(Stage::Overlap(Overlap { urgent, filler, pause_interval, shortest: 0.0 }));
    });
    result
}

pub(super) fn count_pause() {
    if_on(|recorder| recorder.pauses += 1);
}

pub(super) fn end_filler_task() {
    if_on(|recorder| {
        let seconds = recorder.lap();
        recorder.filler.push(seconds);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks;

    fn shape(stages: &[Stage]) -> String {
        let word = |stage: &Stage| match stage {
            Stage::Serial(_) => "serial".to_owned(),
            Stage::Fork(tasks) => format!("fork {}", tasks.len()),
            Stage::Spread(tasks) => format!("spread {}", tasks.len()),
            Stage::Overlap(overlap) => format!("({}) beside {}", shape(&overlap.urgent), overlap.filler.len()),
        };
        stages.iter().map(word).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_recording_has_each_task_where_it_ran() {
        let urgent = || {
            tasks::fork(3, &|_| {});
            spread(|| ((), vec![Duration::from_secs(1); 2]));
        };
        let stages = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
            start();
            tasks::beside(urgent, |pause| (0..5).for_each(|_| pause.end_task()));
            finish()
        });
        assert_eq!(shape(&stages), "serial, (serial, fork 3, serial, serial, spread 2, serial) beside 5, serial");
    }
}
