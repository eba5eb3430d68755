//! Predicting how much faster a run would be on more cores.

use std::sync::atomic::AtomicBool;

use cpu_time::ThreadTime;
use serde::Serialize;

use crate::tasks::graph::{Stage, replay};
use crate::tasks::record;
use crate::{Event, Job, LiveReport, Stop, TrainError, Trainer};

/// A run that was recorded on one core, and replayed on more.
#[derive(Clone, Debug, Serialize)]
pub struct Scaling {
    /// The generations that were recorded.
    pub generations: u32,
    /// The seconds that they take on one core.
    pub one_core_s: f64,
    /// For each number of cores that was asked for.
    pub predictions: Vec<Prediction>,
}

/// What a replay on some number of cores gave. It takes each core to be as fast as the one that was recorded.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Prediction {
    /// The cores.
    pub cores: usize,
    /// The time on one core, over the time on these.
    pub speed_up: f64,
}

/// What it took to write a generation and its reports to disk.
struct Writing {
    cpu_s: f64,
    wall_s: f64,
}

/// Trains a new run to its config's budget on one thread, and records each task's CPU time and what it waits for.
/// `None` if `interrupt` was set.
///
/// # Errors
/// As [`Trainer::train`], or if the job's network is not on the CPU.
pub fn bench_cores(
    job: &Job,
    cores: &[std::num::NonZeroUsize],
    interrupt: &AtomicBool,
    observe: &mut dyn FnMut(Event<'_>),
) -> Result<Option<Scaling>, TrainError> {
    if !job.device.is_cpu() {
        return Err(TrainError::BadInput(format!("a run on {} cannot be replayed: use the device cpu", job.device)));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|error| TrainError::Failed(format!("cannot start a thread: {error}")))?;
    let trainer = Trainer::open(job)?;
    let mut report = LiveReport::new(trainer.run())?;
    let mut writings: Vec<Writing> = Vec::new();
    let mut mark = ThreadTime::now();
    pool.install(record::start);
    let stop = trainer.train(job.config.budget, &pool, interrupt, &mut |event| {
        // The reports are drawn only for the time that they take.
        let _ = report.observe(event);
        if let Event::Generation(metrics) = event {
            writings.last_mut().into_iter().for_each(|last| last.wall_s = metrics.save_s.into());
            let cpu_s = std::mem::replace(&mut mark, ThreadTime::now()).elapsed().as_secs_f64();
            writings.push(Writing { cpu_s, wall_s: cpu_s });
        }
        observe(event);
    })?;
    let mut stages = pool.install(record::finish);
    add_writing(&mut stages, &writings);
    let one_core_s = replay(&stages, 1);
    let predict = |cores: usize| Prediction { cores, speed_up: one_core_s / replay(&stages, cores) };
    let predictions = cores.iter().map(|cores| predict(cores.get())).collect();
    Ok((stop == Stop::Budget).then_some(Scaling { generations: writings.len() as u32, one_core_s, predictions }))
}

/// A generation is written during the next, and the last one alone. The first generation plays twice.
fn add_writing(stages: &mut Vec<Stage>, writings: &[Writing]) {
    let mut writings = writings.iter();
    let overlaps =
        stages.iter_mut().filter_map(|stage| if let Stage::Overlap(overlap) = stage { Some(overlap) } else { None });
    for (overlap, writing) in overlaps.skip(2).zip(&mut writings) {
        overlap.filler.insert(0, writing.cpu_s);
        overlap.shortest = writing.wall_s;
    }
    stages.extend(writings.map(|writing| Stage::Serial(writing.wall_s)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::graph::Overlap;

    #[test]
    fn a_generation_is_written_during_the_next() {
        let mut stages = vec![Stage::Overlap(Overlap { filler: vec![10.0], ..Overlap::default() }); 3];
        add_writing(&mut stages, &[Writing { cpu_s: 1.0, wall_s: 30.0 }, Writing { cpu_s: 2.0, wall_s: 2.0 }]);
        assert_eq!([&stages[..2], &stages[2..3], &stages[3..]].map(|part| replay(part, 2)), [20.0, 30.0, 2.0]);
        assert!(matches!(&stages[2], Stage::Overlap(overlap) if overlap.filler == [1.0, 10.0]));
    }
}
