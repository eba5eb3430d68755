//! `damzero report`.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use damzero::train::{LiveReport, Report, Run};
use damzero::{Error, Result};

use super::output::{cannot_write, check_output, write_file};

const HELP: &str = "\
The page shows strength, losses, calibration and more, and warns of a stall, collapsed openings
or overfitting. It is a single file that needs no network. Runs may still be training.

Examples:
  damzero report runs/international
  damzero report runs/wide runs/narrow --out width.html
  damzero report runs/* --charts figures";

/// Write a page of charts on one run, or on several overlaid
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// The directories of up to 21 runs
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The HTML file [default: RUN/report.html for one run, ./report.html for several]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also save each chart here as SVG, with its data as CSV
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let report = Report::load(&self.runs.iter().map(Run::open).collect::<Result<Vec<_>, _>>()?)?;
        let out = self.out.unwrap_or_else(|| match self.runs.as_slice() {
            [only] => only.join(LiveReport::PAGE),
            _ => LiveReport::PAGE.into(),
        });
        check_replaceable(&out)?;
        // The page may go into the folder of charts, before that exists.
        if self.charts.as_deref().is_none_or(|folder| folder.exists() || out.parent() != Some(folder)) {
            check_output("--out", &out)?;
        }
        if let Some(folder) = &self.charts {
            save_charts(&report, folder)?;
        }
        write_file(&out, report.html().as_bytes())?;
        report.notes().iter().for_each(|note| note!("note: {note}"));
        report.warnings().iter().try_for_each(|warning| say!("warning: {warning}"))?;
        say!("Report: {}", out.display())?;
        self.charts.iter().try_for_each(|folder| say!("Charts as SVG and CSV: {}", folder.display()))
    }
}

/// A slip in `--out` must not destroy a run's metrics or a bot.
fn check_replaceable(path: &Path) -> Result<()> {
    let is_named_as_page =
        path.extension().is_some_and(|end| ["html", "htm"].iter().any(|html| end.eq_ignore_ascii_case(html)));
    if is_named_as_page || !path.is_file() {
        return Ok(());
    }
    let page = b"<!doctype html";
    let mut start = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(page.len() as u64).read_to_end(&mut start));
    if read.is_ok() && page.starts_with(&start) {
        return Ok(());
    }
    Err(Error::BadInput(format!("--out {}: it exists and is not an HTML page: choose another name", path.display())))
}

fn save_charts(report: &Report, folder: &Path) -> Result<()> {
    if let Some(file) = folder.ancestors().find(|place| place.is_file()) {
        let folder = folder.display();
        let file = file.display();
        return Err(Error::BadInput(format!("--charts {folder}: {file} is a file: name a directory")));
    }
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    report.chart_files().iter().try_for_each(|(name, text)| write_file(&folder.join(name), text.as_bytes()))
}
