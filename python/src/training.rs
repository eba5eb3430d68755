//! Training, experiments, and both ends of self-play on other machines.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero::shared::reports::{check_reports, replace_results, save_reports};
use damzero::{Error, TrainRequest, experiment_directory, finished_experiment, read_experiment};
use damzero_lab::LiveReport;
use damzero_lab::experiment::{CurveRequest, Step};
use damzero_models::Device;
use damzero_train::{Event, Order, Seconds, TrainError, Trainer, Workers};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::caller::{Caller, pool, run_long};
use crate::error::{TrainingWarning, bad_value, failure, raised};
use crate::rules::Variant;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Arguments {
    config: Option<String>,
    out: Option<PathBuf>,
    time: Option<String>,
    generations: Option<u32>,
    seed: Option<u64>,
    overrides: Vec<String>,
    start_from: Option<String>,
    data: Option<PathBuf>,
    device: Option<String>,
    threads: Option<usize>,
    reports: bool,
}

/// Trains, and returns the run's directory. `on_generation` gets each line of metrics as JSON.
#[pyfunction]
pub(crate) fn train(
    py: Python<'_>,
    arguments: Arguments,
    variant: Option<Variant>,
    on_generation: Py<PyAny>,
    workers: Option<Py<PyAny>>,
) -> PyResult<PathBuf> {
    let time = arguments.time.as_deref().map(str::parse::<Seconds>).transpose().map_err(bad_value)?;
    if time.is_some_and(|time| time.0.is_zero()) {
        return Err(bad_value("time = 0: use a time above zero"));
    }
    let Arguments {
        config, out, generations, seed, overrides, start_from: from, data, device, threads, reports, ..
    } = arguments;
    let (rules, on_generation) = (variant.map(|variant| variant.0), Arc::new(on_generation));
    let request = TrainRequest { config, rules, out, time, generations, seed, overrides, from, data, device };
    run_long(py, |caller| {
        let (job, pool) = (request.job().map_err(raised)?, pool(threads)?);
        let mut trainer =
            Trainer::open_unless(&job, caller.stop()).map_err(raised)?.ok_or_else(|| failure("interrupted"))?;
        if let Some(workers) = workers {
            trainer =
                trainer.with_workers(Box::new(PythonWorkers { object: Arc::new(workers), caller: caller.clone() }));
        }
        let unreported = |error: TrainError| caller.warn(format!("{error}. Only the reports are affected"));
        let mut report = reports.then(|| LiveReport::new(trainer.run()).map_err(unreported).ok()).flatten();
        let budget = request.budget(&job, trainer.totals().elapsed_s);
        let stop = trainer.train(budget, &pool, caller.stop(), &mut |event| {
            report.iter_mut().for_each(|report| report.observe(event).unwrap_or_else(unreported));
            match event {
                Event::Notice(notice) => caller.warn(notice),
                Event::Warning(warning) => caller.warn_as::<TrainingWarning>(warning),
                Event::Generation(metrics) => {
                    let (callback, line) = (on_generation.clone(), serde_json::to_string(metrics));
                    caller.call(move |py| callback.call1(py, (line.map_err(failure)?,)).map(drop));
                }
                Event::Progress(_) => {}
            }
        });
        report.iter_mut().for_each(|report| report.refresh().unwrap_or_else(unreported));
        stop.map(|_| job.directory).map_err(raised)
    })
}

/// Runs an experiment, and returns its results as JSON. `train_runs` first gets the runs that are unfinished.
#[pyfunction]
pub(crate) fn experiment(
    py: Python<'_>,
    file: PathBuf,
    out: Option<PathBuf>,
    threads: Option<usize>,
    train_runs: Option<Py<PyAny>>,
    force: bool,
) -> PyResult<String> {
    run_long(py, |caller| {
        let (directory, pool) = (out.unwrap_or_else(|| experiment_directory(&file)), pool(threads)?);
        let experiment = read_experiment(&file, &directory, |warning| caller.warn(warning)).map_err(raised)?;
        let mut observe = |step: Step<'_>| match step {
            Step::Training(_, Event::Notice(notice)) => caller.warn(notice),
            Step::Training(run, Event::Warning(warning)) => {
                caller.warn_as::<TrainingWarning>(format!("{}, seed {}: {warning}", run.arm, run.seed));
            }
            _ => {}
        };
        let run = || {
            if let Some(train_runs) = train_runs {
                let lend = |runs: Vec<PathBuf>| caller.call(move |py| train_runs.call1(py, (runs,)).map(drop));
                experiment.lend_runs(&directory, lend)?.ok_or_else(|| Error::failed("interrupted"))?;
            }
            Ok(experiment.run(&directory, &pool, caller.stop(), &mut observe)?)
        };
        let results = replace_results("out", &directory, force, run).map_err(raised)?;
        Ok(experiment.json(&results).to_string())
    })
}

/// Writes a finished experiment's report, and returns the checkpoints on its curves as JSON.
#[pyfunction]
pub(crate) fn learning_curves(
    py: Python<'_>,
    experiment: PathBuf,
    games: Option<u64>,
    threads: Option<usize>,
    force: bool,
) -> PyResult<String> {
    run_long(py, |caller| {
        let mut request = finished_experiment(&experiment, |warning| caller.warn(warning)).map_err(raised)?;
        request.games = games;
        let names = CurveRequest::file_names().into_iter().chain([LiveReport::PAGE.into()]);
        check_reports("experiment", names, &request.directory, force).map_err(raised)?;
        let rate = || request.rate(caller.stop(), |warning| caller.warn(warning), |_| {});
        let mut report = pool(threads)?.install(rate).map_err(raised)?;
        report.files.push((LiveReport::PAGE.into(), report.page));
        save_reports("experiment", &report.files, &request.directory, force).map_err(raised)?;
        serde_json::to_string(&report.curves).map_err(failure)
    })
}

/// A worker's part: plays games `start..end` of an order.
#[pyfunction]
pub(crate) fn play_games(
    py: Python<'_>,
    terms: &[u8],
    weights: &[u8],
    start: u32,
    end: u32,
    device: &str,
    threads: usize,
) -> PyResult<Vec<u8>> {
    run_long(py, |caller| {
        let device = Device::open(device).map_err(bad_value)?;
        let play = || damzero_train::play_games(&device, terms, weights, start..end, caller.stop());
        pool(Some(threads))?.install(play).map_err(raised)?.ok_or_else(|| failure("interrupted"))
    })
}

/// A Python object with `submit(terms, weights, games, group)`, and a `poll()` that soon gives the parts or None.
struct PythonWorkers {
    object: Arc<Py<PyAny>>,
    caller: Caller,
}

impl Workers for PythonWorkers {
    fn play(&self, order: &Order, stop: &AtomicBool) -> Result<Vec<Vec<u8>>, String> {
        // The user gets Python's own exception instead.
        const INTERRUPTED: &str = "interrupted";
        let (object, order) = (self.object.clone(), order.clone());
        let submit = move |py: Python<'_>| {
            let arguments =
                (PyBytes::new(py, &order.terms), PyBytes::new(py, &order.weights), order.games, order.group);
            object.call_method1(py, "submit", arguments).map(drop)
        };
        self.caller.call(submit).ok_or(INTERRUPTED)?;
        while !stop.load(Ordering::Relaxed) && !self.caller.is_stopped() {
            let object = self.object.clone();
            let poll = move |py: Python<'_>| object.call_method0(py, "poll")?.extract::<Option<Vec<PyBackedBytes>>>(py);
            if let Some(parts) = self.caller.call(poll).flatten() {
                return Ok(parts.iter().map(|part| part.to_vec()).collect());
            }
        }
        Err(INTERRUPTED.into())
    }
}
