use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use damzero::shared::output::{Kind, Output, cannot_write, refuse};
use damzero::shared::reports::{check_reports, lacks_receipts, save_reports, set_aside_if_unknown};
use damzero::{Error, Result, finished_experiment};
use damzero_lab::experiment::CurveRequest;
use damzero_lab::{LiveReport, Report, Work};
use damzero_train::Run;

use super::console::Gauge;
use super::flags::{Force, Threads};
use super::signals::interrupt;

const HELP: &str = "\
The page shows strength, losses, calibration and more, and warns of a stall, collapsed openings
or overfitting. It is a single file that needs no network. Runs may still be training.

For a finished experiment, it rates the checkpoints of all runs and draws learning curves against
CPU time, evaluations and games, and each arm's losses. They are saved as SVG and CSV, beside the
result's table in LaTeX. If the arms have their own rules, it draws their draw rates in place of Elo.

Examples:
  damzero report runs/international
  damzero report runs/wide runs/narrow --out width.html
  damzero report runs/* --charts figures
  damzero report runs/width                 the directory of an experiment";

/// Write a page of charts on one run, on several overlaid, or on an experiment
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// The directories of up to 21 runs, or an experiment's directory or file
    #[arg(value_name = "RUN_OR_EXPERIMENT", required = true)]
    runs: Vec<PathBuf>,
    /// The HTML file [default: RUN/report.html for one run, ./report.html for several]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also save each chart here as SVG, with its data as CSV [default for an experiment: its directory]
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    #[command(flatten)]
    replace: Force,
    /// For runs, what the curves are drawn against [default: cpu]
    #[arg(long, value_name = "WORK", value_parser = PossibleValuesParser::new(Work::ALL.map(Work::name)).map(work))]
    x_axis: Option<Work>,
    /// For an experiment, the rating games of each pairing [default: as in the experiment]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=1_000_000))]
    games: Option<u64>,
    #[command(flatten)]
    threads: Threads,
}

fn work(name: String) -> Work {
    Work::ALL.into_iter().find(|work| work.name() == name).unwrap_or_default()
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        match (self.runs.iter().find(|path| CurveRequest::is_experiment(path)), self.runs.len(), self.games) {
            (Some(_), ..) if self.x_axis.is_some() => {
                Err(Error::bad_input("--x-axis is for runs: leave it out, as an experiment gets a curve for each"))
            }
            (Some(experiment), 1, _) => self.report_experiment(experiment),
            (Some(experiment), ..) => Err(Error::BadInput(format!(
                "{} is an experiment, not a run: report on it alone",
                experiment.display()
            ))),
            (None, _, Some(_)) => Err(Error::bad_input("--games is for an experiment: use `damzero rate` on runs")),
            (None, _, None) => self.report_runs(),
        }
    }

    fn report_runs(&self) -> Result<()> {
        let mut report = Report::load(&self.runs.iter().map(Run::open).collect::<Result<Vec<_>, _>>()?)?;
        report.x_axis = self.x_axis.unwrap_or_default();
        let out = self.page(if let [only] = self.runs.as_slice() { only } else { Path::new("") })?;
        if let Some(folder) = &self.charts {
            save_reports("--charts", &report.chart_files(), folder, self.replace.force)?;
        }
        out.write(report.html().as_bytes())?;
        report.notes().iter().for_each(|note| note!("note: {note}"));
        report.warnings().iter().try_for_each(|warning| say!("warning: {warning}"))?;
        say!("Report: {}", out.path().display())?;
        self.charts.iter().try_for_each(|folder| say!("Charts as SVG and CSV: {}", folder.display()))
    }

    fn report_experiment(&self, path: &Path) -> Result<()> {
        let mut request = finished_experiment(path, |warning| note!("warning: {warning}"))?;
        request.games = self.games;
        let out = self.page(&request.directory)?;
        let folder = self.charts.as_ref().unwrap_or(&request.directory);
        check_reports("--charts", CurveRequest::file_names(), folder, self.replace.force)?;
        let report = self.threads.pool()?.install(|| {
            let mut progress = Gauge::new();
            request.rate(interrupt(), |warning| note!("warning: {warning}"), |games| progress.rating_games(games))
        })?;
        save_reports("--charts", &report.files, folder, self.replace.force)?;
        set_aside_if_unknown(out.path(), &report.page)?;
        out.write(report.page.as_bytes())?;
        say!("Report: {}", out.path().display())?;
        let names: Vec<&str> = report.files.iter().map(|(name, _)| name.as_str()).collect();
        say!("In {}: {}", folder.display(), names.join(", "))
    }

    /// Where the page goes, by default into `folder`. The places of the page and the charts are checked.
    fn page(&self, folder: &Path) -> Result<Output> {
        let usual = folder.join(LiveReport::PAGE);
        let out = self.out.as_ref().unwrap_or(&usual);
        if let Some(charts) = &self.charts {
            if let Some(file) = charts.ancestors().find(|place| place.is_file()) {
                return Err(refuse("--charts", charts, &format!("{} is a file: name a directory", file.display())));
            }
            // The page may go into the folder of charts, before that exists.
            if out.parent() == Some(charts.as_path()) {
                std::fs::create_dir_all(charts).map_err(|error| cannot_write(charts, &error))?;
            }
        }
        // A run's own page is live: its trainer replaces it every few seconds.
        let is_own = *out == usual && (Run::exists_at(folder) || lacks_receipts(folder));
        Output::check("--out", out, Kind::Report, self.replace.force || is_own)
    }
}
