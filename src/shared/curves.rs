//! The report on a finished experiment: learning curves, their numbers, and its table in LaTeX.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use damzero_arena::{GameCount, Tournament, TournamentError};
use damzero_env::input::read_file;
use damzero_search::Limits;
use damzero_train::experiment::{CURVE_GAMES_FILE, Curves, Results};
use damzero_train::{ANCHOR_DEPTH, GAMES_FILE, Run};
use serde::Deserialize;

use super::output::warn_if_torn;
use crate::experiment::{OPENINGS_COPY, RESULT_FILE, latex_table, search_in_words};
use crate::{Error, ExperimentFile, Result, load_openings};

const MAX_RESULT_BYTES: u64 = 64 << 20;

/// What `result.json` holds. That of an earlier release lacks the last two.
#[derive(Deserialize)]
struct Stored {
    experiment: String,
    simulations: Option<u64>,
    move_time_s: Option<f64>,
    #[serde(flatten)]
    results: Results,
    openings: Option<String>,
    games_per_pairing: Option<u64>,
}

/// A finished experiment, and the games that its curves should rest on.
pub struct CurveRequest {
    /// The experiment's directory.
    pub directory: PathBuf,
    /// For each pairing, if not as many as the experiment had.
    pub games: Option<u64>,
    stored: Stored,
}

pub struct CurveReport {
    pub curves: Curves,
    /// By name.
    pub files: Vec<(String, String)>,
    pub page: String,
}

impl CurveRequest {
    /// Whether `path` is an experiment's directory or its file.
    pub fn is_experiment(path: &Path) -> bool {
        let is_directory =
            path.join(RESULT_FILE).is_file() || path.join("runs").is_dir() && path.join("damzero.lock").is_file();
        is_directory && !Run::exists_at(path) || path.is_file() && path.extension().is_some_and(|end| end == "toml")
    }

    /// Reads the result of the experiment that has this directory or this file.
    pub fn open(path: &Path) -> Result<Self> {
        let directory =
            if path.is_file() { ExperimentFile::read(path, |_| {})?.default_directory() } else { path.into() };
        let file = directory.join(RESULT_FILE);
        let remedy = "run `damzero experiment` to its end, and name the directory that it wrote";
        if !file.is_file() {
            return Err(Error::BadInput(format!("{} holds no finished experiment: {remedy}", directory.display())));
        }
        let stored = serde_json::from_str(&read_file(&file, MAX_RESULT_BYTES, |_| {})?).map_err(|error| {
            Error::BadInput(format!("{} is damaged: {error}. To write it again, {remedy}", file.display()))
        })?;
        Ok(Self { directory, games: None, stored })
    }

    /// Plays the games that are not stored yet, on the current thread pool.
    pub fn rate(
        &self,
        stop: &AtomicBool,
        mut warn: impl FnMut(&str),
        watch: impl FnMut(GameCount) + Send,
    ) -> Result<CurveReport> {
        let Stored { results, simulations, move_time_s, .. } = &self.stored;
        let limits = Limits {
            simulations: *simulations,
            time: move_time_s.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            ..Limits::default()
        };
        let first = results.arms.first().and_then(|arm| arm.runs.first()).filter(|_| limits != Limits::default());
        let first = first.ok_or_else(|| {
            Error::BadInput(format!(
                "{} was edited: run the experiment again",
                self.directory.join(RESULT_FILE).display()
            ))
        })?;
        let name = self.stored.openings.as_deref().unwrap_or("balanced");
        let source = if name == OPENINGS_COPY { self.directory.join(name) } else { name.into() };
        let openings =
            load_openings(&source.to_string_lossy(), Run::open(self.directory.join(&first.path))?.rules(), &mut warn)
                .map_err(|error| Error::BadInput(format!("the experiment's rating.openings: {error}")))?;
        let games = self.games.or(self.stored.games_per_pairing).unwrap_or(100);
        let store = self.directory.join(CURVE_GAMES_FILE);
        warn_if_torn(&store);
        let earlier = Vec::from_iter(Some(self.directory.join(GAMES_FILE)).filter(|path| path.is_file()));
        let curves = Curves::rate(&self.directory, results, limits, |entrants| {
            let terms = Tournament::new(entrants, &openings).games(games).store(&store).also_read(&earlier);
            terms.stop_on(stop).rate(watch).map_err(|error| match error {
                TournamentError::Interrupted => Error::failed("interrupted: run the same command to resume"),
                other => other.into(),
            })
        })?;
        for arm in curves.short_arms() {
            warn(&format!(
                "the curve of {arm} has under three points: its runs are too short, or share too few checkpoints"
            ));
        }
        let mut files = curves.files();
        let caption = format!(
            "Elo over alphabeta:{ANCHOR_DEPTH} in {}, at {} a move, with the openings \"{name}\" and {games} games for each \
             pairing. A line is the mean of {} seeds, and its band is the 95% interval of that mean. \
             The table rests on other games, among the last checkpoints alone.",
            openings.rules().name(),
            search_in_words(limits),
            results.arms[0].runs.len(),
        );
        files.push(("result.tex".into(), latex_table(results)));
        Ok(CurveReport { page: self.page(&files, &caption), curves, files })
    }

    fn page(&self, files: &[(String, String)], caption: &str) -> String {
        let text = |text: &str| html_escape::encode_text(text).into_owned();
        let shown = |(name, content): &(String, String)| match name.rsplit('.').next() {
            Some("svg") => content.clone(),
            Some("tex") => format!("<pre>{}</pre>", text(content)),
            _ => String::new(),
        };
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n\
             <body style=\"font-family: sans-serif; margin: 2em\">\n<h1>{title}</h1>\n<p>{}</p>\n{}\n</html>\n",
            text(caption),
            files.iter().map(shown).collect::<String>(),
            title = text(&self.stored.experiment),
        )
    }
}
