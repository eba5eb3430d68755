//! The report on a finished experiment: its table, and curves of strength or of draws, and of losses.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use damzero_arena::{GameCount, Openings, Tournament};
use damzero_env::Rules;
use damzero_env::input::read_file;
use damzero_search::Limits;
use damzero_train::{GAMES_FILE, LOCK, Metrics, Run, TrainError};
use html_escape::encode_text;
use serde::Deserialize;

use super::conduct::rating_error;
use super::curves::{arm_series, mean};
use super::game_statistics::{DRAW_RATES, searches};
use super::output::{OPENINGS_COPY, RESULT_FILE, search_in_words};
use super::{ArmResult, Curves, Results};
use crate::Work;
use crate::charts::{Axis, LineChart, Point, STYLES};
use crate::report::{Figure, page, table};

const MAX_RESULT_BYTES: u64 = 64 << 20;
const MEANS: &str = "A line is the mean of an arm's seeds, and its band is the 95% interval of that mean.";

/// What `result.json` holds. That of an earlier release lacks the last two.
#[derive(Deserialize)]
struct Stored {
    experiment: String,
    move_time_s: Option<f64>,
    #[serde(flatten)]
    results: Results,
    openings: Option<String>,
    games_per_pairing: Option<u64>,
}

/// A finished experiment, and the games that its curves should rest on.
pub struct CurveRequest {
    pub directory: PathBuf,
    /// For each pairing, if not as many as the experiment had.
    pub games: Option<u64>,
    stored: Stored,
    limits: Limits,
    openings: Openings,
    program_version: &'static str,
}

pub struct CurveReport {
    pub curves: Curves,
    pub files: Vec<(String, String)>,
    pub page: String,
}

impl CurveRequest {
    /// The names of the files that a report may have.
    pub fn file_names() -> Vec<String> {
        let charts = Work::ALL.map(Work::name).into_iter().chain(["draws", "policy-loss", "value-loss"]);
        let charts = charts.flat_map(|chart| ["svg", "csv"].map(|kind| format!("curves-{chart}.{kind}")));
        charts.chain(["curves-runs.csv".into(), "result.tex".into()]).collect()
    }

    pub fn is_experiment(path: &Path) -> bool {
        let is_directory = path.join(RESULT_FILE).is_file() || path.join("runs").is_dir() && path.join(LOCK).is_file();
        is_directory && !Run::exists_at(path) || path.is_file() && path.extension().is_some_and(|end| end == "toml")
    }

    /// Reads the result in `directory`. `load_openings` finds openings by their name or their file.
    pub fn open(
        directory: PathBuf,
        program_version: &'static str,
        load_openings: impl FnOnce(&str, &Rules) -> Result<Openings, String>,
    ) -> Result<Self, TrainError> {
        let file = directory.join(RESULT_FILE);
        let remedy = "run `damzero experiment` to its end, and name the directory that it wrote";
        if !file.is_file() {
            return Err(TrainError::bad_file(&directory, format!("holds no finished experiment: {remedy}")));
        }
        let text =
            read_file(&file, MAX_RESULT_BYTES, |_| {}).map_err(|error| TrainError::BadInput(error.to_string()))?;
        let stored: Stored = serde_json::from_str(&text).map_err(|error| {
            TrainError::bad_file(&file, format!("is damaged: {error}. To write it again, {remedy}"))
        })?;
        let time = stored.move_time_s.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let limits = Limits { simulations: stored.results.simulations, time, ..Limits::default() };
        let first = match stored.results.arms.iter().find_map(|arm| arm.runs.first()) {
            Some(run) if limits != Limits::default() => Run::open(directory.join(&run.path))?,
            _ => return Err(TrainError::bad_file(&file, "was edited: run the experiment again")),
        };
        let arms = stored.results.arms.len();
        if arms > STYLES {
            let problem = format!("has {arms} arms, but a figure shows 1 to {STYLES}: split the experiment");
            return Err(TrainError::bad_file(&directory, problem));
        }
        let name = stored.openings.as_deref().unwrap_or("balanced");
        let source = if name == OPENINGS_COPY { directory.join(name) } else { name.into() };
        let openings = load_openings(&source.to_string_lossy(), first.rules())
            .map_err(|error| TrainError::BadInput(format!("the experiment's rating.openings: {error}")))?;
        Ok(Self { directory, games: None, stored, limits, openings, program_version })
    }

    /// Where the games behind the curves are kept.
    pub fn store(&self) -> PathBuf {
        self.directory.join("curve-games.log")
    }

    /// Plays the games that are not stored yet, on the current thread pool.
    pub fn rate(
        &self,
        stop: &AtomicBool,
        mut warn: impl FnMut(&str),
        watch: impl FnMut(GameCount) + Send,
    ) -> Result<CurveReport, TrainError> {
        let results = &self.stored.results;
        let mut curves = Curves::default();
        let mut files = vec![("result.tex".into(), results.latex())];
        let mut figures = Vec::new();
        if let Some(anchor) = &results.anchor {
            let games = self.games.or(self.stored.games_per_pairing).unwrap_or(100);
            let earlier = Vec::from_iter(Some(self.directory.join(GAMES_FILE)).filter(|path| path.is_file()));
            let store = self.store();
            curves = Curves::rate(&self.directory, results, self.limits, self.program_version, |entrants| {
                let terms = Tournament { other_stores: &earlier, ..Tournament::new(entrants, &self.openings, games) };
                Tournament { store: Some(&store), stop: Some(stop), ..terms }.rate(watch).map_err(rating_error)
            })?;
            for arm in curves.short_arms() {
                warn(&format!(
                    "the curve of {arm} has under three points: its runs are too short, or share too few checkpoints"
                ));
            }
            let caption = format!(
                "Elo in {}, at {} a move, with the openings \"{}\" and {games} games for each pairing. {MEANS}",
                self.openings.rules().name(),
                search_in_words(self.limits),
                self.stored.openings.as_deref().unwrap_or("balanced"),
            );
            let figure =
                |work: Work| Figure::new(&format!("curves-{}", work.name()), curves.chart(work, anchor), &caption);
            figures.extend(Work::ALL.map(figure));
            files.push(("curves-runs.csv".into(), curves.csv()));
        } else if self.games.is_some() {
            return Err(TrainError::BadInput("rules have no curves of Elo to give games: raise rating.games".into()));
        } else {
            figures.push(draws(results));
        }
        figures.extend(self.losses()?);
        files.splice(..0, figures.iter().flat_map(Figure::files));
        Ok(CurveReport { page: self.page(&figures), curves, files })
    }

    /// Each arm's mean losses, in the generations that all its runs have.
    fn losses(&self) -> Result<[Figure; 2], TrainError> {
        let mut arms = Vec::new();
        for arm in &self.stored.results.arms {
            let mut lines = Vec::new();
            for run in &arm.runs {
                let all = Run::open(self.directory.join(&run.path))?.metrics()?.0;
                lines.extend(all.into_iter().filter(|line| line.generation <= run.generation));
            }
            lines.sort_by_key(|line| line.generation);
            arms.push((arm, lines));
        }
        let most = arms.iter().map(|(arm, _)| arm.cpu_s).fold(0.0, f64::max);
        let figure = |name, label, column, loss: fn(&Metrics) -> f32| {
            let point =
                |seeds: &[Metrics]| Point::new(mean(seeds, |it| it.totals.cpu_s), mean(seeds, |it| loss(it).into()));
            let series = arms.iter().enumerate().map(|(index, (arm, lines))| {
                let generations = lines.chunk_by(|a, b| a.generation == b.generation);
                arm_series(&arm.name, index, generations.filter(|seeds| seeds.len() == arm.runs.len()).map(point))
            });
            let chart = LineChart::new("", Work::CpuTime.axis(most, false), Axis::new(label, column), series.collect());
            let caption =
                "The mean of an arm's seeds. Each arm makes its own targets, so a lower loss need not play better.";
            Figure::new(name, chart, caption)
        };
        Ok([
            figure("curves-policy-loss", "Policy loss (nats)", "policy_loss", |line| line.policy_loss),
            figure("curves-value-loss", "Value loss (nats)", "value_loss", |line| line.value_loss),
        ])
    }

    fn page(&self, figures: &[Figure]) -> String {
        let results = &self.stored.results;
        let cells = results.table().0;
        let columns: Vec<String> = cells[0][1..].iter().map(|heading| encode_text(heading).into()).collect();
        let rows = cells[1..].iter().map(|row| (row[0].clone(), row[1..].to_vec())).collect();
        let warnings = results.warnings.iter().map(|text| format!("<p class=\"warning\">{}</p>\n", encode_text(text)));
        let findings = format!(
            "{}<p>{}</p>\n{}\n<p class=\"wide\">{}</p>",
            warnings.collect::<String>(),
            encode_text(&results.explanation(self.limits)),
            table("Results", &columns, &rows),
            results.svg(&self.stored.experiment),
        );
        page(&encode_text(&self.stored.experiment), &findings, figures)
    }
}

fn draws(results: &Results) -> Figure {
    let series = |(index, arm): (usize, &ArmResult)| {
        let point = |(key, simulations): (&str, u64)| {
            let rate = arm.statistic(key);
            Some(Point { interval: rate.low.zip(rate.high), ..Point::new(simulations as f64, rate.value?) })
        };
        let searches = searches(results.simulations.unwrap_or_default());
        arm_series(&arm.name, index, DRAW_RATES.into_iter().zip(searches).filter_map(point))
    };
    let x = Axis::new("Simulations for each move (log scale)", "simulations").logarithmic();
    let y = Axis::new("Draws (%)", "draw_rate").in_units_of(0.01).showing(&[0.0, 1.0]);
    let chart = LineChart::new("", x, y, results.arms.iter().enumerate().map(series).collect());
    Figure::new("curves-draws", chart, &format!("How the draw rate rises with the search. {MEANS}"))
}
