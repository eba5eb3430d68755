use std::sync::atomic::AtomicBool;

use serde::Serialize;

use crate::{Budget, Event, Job, Metrics, Stop, TrainError, Trainer};

/// The same generations, trained on several numbers of cores.
#[derive(Clone, Debug, Serialize)]
pub struct Scaling {
    pub generations: u32,
    /// The seconds that they took on one core.
    pub one_core_s: f64,
    /// For each number of cores that was asked for.
    pub measurements: Vec<Measurement>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measurement {
    pub cores: usize,
    pub seconds: f64,
    /// The time on one core, over the time on these.
    pub speed_up: f64,
}

/// Trains a new run to its config's budget on one thread, and then the same generations on each number of `cores`.
/// The runs go into folders inside the job's directory. `observe` also gets the number of threads. `None` if
/// `interrupt` was set.
pub fn bench_cores(
    job: &Job,
    cores: &[usize],
    interrupt: &AtomicBool,
    observe: &mut dyn FnMut(usize, Event<'_>),
) -> Result<Option<Scaling>, TrainError> {
    let available = std::thread::available_parallelism().map_or(1, usize::from);
    if let Some(count) = cores.iter().find(|count| !(1..=available).contains(count)) {
        return Err(TrainError::BadInput(format!(
            "cannot measure {count} cores, since this machine has {available}: ask for at most that many"
        )));
    }
    // It gives the metrics of the run's last generation.
    let mut train = |name: &str, threads: usize, budget: Budget| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| TrainError::Failed(format!("cannot start {threads} threads: {error}")))?;
        let trainer = Trainer::open(&Job { directory: job.directory.join(name), ..job.clone() })?;
        let mut last = Metrics::default();
        let stop = trainer.train(budget, &pool, interrupt, &mut |event| {
            if let Event::Generation(metrics) = event {
                last = metrics.clone();
            }
            observe(threads, event);
        })?;
        Ok::<_, TrainError>((stop != Stop::Interrupted).then_some(last))
    };
    let Some(alone) = train("alone", 1, job.config.budget)? else { return Ok(None) };
    let (generations, one_core_s) = (alone.generation, alone.totals.elapsed_s);
    let mut measurements = Vec::new();
    for (index, &cores) in cores.iter().enumerate() {
        let mut seconds = one_core_s;
        if cores > 1 {
            let budget = Budget { generations, ..Budget::default() };
            let Some(last) = train(&index.to_string(), cores, budget)? else { return Ok(None) };
            seconds = last.totals.elapsed_s;
        }
        measurements.push(Measurement { cores, seconds, speed_up: one_core_s / seconds });
    }
    Ok(Some(Scaling { generations, one_core_s, measurements }))
}
