//! A run directory, as readers see it. It may be in training meanwhile.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use damzero_env::Rules;
use damzero_models::{Bot, Experience, Origin};
use damzero_search::fingerprint;
use serde::{Deserialize, Serialize};

use super::files::{read_if_present, write_file};
use super::later::check_lines;
use super::layout::{
    CHECKPOINTS, CONFIG_COPY, DAMAGED, DATA, GAMES, MANIFEST, METRICS, PARENT, PARENT_RUN, RATED, RULES_COPY, SHARDS,
    STATES, Series,
};
use super::lock::LOCK;
use super::manifest::{Lessons, Manifest, Parent, Source};
use super::sealed::Sealed;
use crate::selfplay::{STARTS_FOLDER, Starts, opponent};
use crate::{Config, Metrics, OPPONENT_FOLDER, TrainError};

/// The checkpoints that were rated from outside, which retention spares.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rated {
    pub(super) generations: BTreeSet<u32>,
    best: Option<u32>,
    /// The fingerprint of the search that found it best.
    #[serde(default)]
    search: String,
}

impl Sealed for Rated {
    const VERSION: u32 = 2;
}

impl Sealed for Metrics {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug)]
pub struct Run {
    pub(super) path: PathBuf,
    pub(super) manifest: Manifest,
}

impl Run {
    /// Whether `path` looks like a run directory, sound or not.
    pub fn exists_at(path: &Path) -> bool {
        path.join(MANIFEST).is_file()
    }

    /// The run directory that keeps, or may come to keep, one of its own files at `path`.
    pub fn owner_of(path: &Path) -> Option<PathBuf> {
        let files = [MANIFEST, METRICS, RATED, PARENT, DATA, LOCK, CONFIG_COPY, RULES_COPY];
        let series = [CHECKPOINTS, STATES, SHARDS, GAMES].map(|series| series.folder);
        let names = [&files[..], &series, &[PARENT_RUN, STARTS_FOLDER, OPPONENT_FOLDER, DAMAGED]].concat();
        let is_own = |name: &str| names.iter().any(|own| own.eq_ignore_ascii_case(name));
        let path = std::path::absolute(path).ok()?;
        let path = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
        let named_as_own =
            path.ancestors().filter(|part| part.file_name().is_some_and(|name| is_own(&name.to_string_lossy())));
        named_as_own.filter_map(Path::parent).find(|run| Self::exists_at(run)).map(Path::to_owned)
    }

    pub fn open(path: impl Into<PathBuf>) -> Result<Self, TrainError> {
        let path = path.into();
        let Some(manifest) = read_sealed::<Manifest>(&path.join(MANIFEST))? else {
            let problem = if path.exists() { format!("it has no {MANIFEST}") } else { "it does not exist".into() };
            return Err(TrainError::BadInput(format!(
                "{} is not a training run: {problem}. Name a directory that `damzero train` made",
                path.display()
            )));
        };
        manifest
            .config
            .validate()
            .map_err(|problem| TrainError::bad_file(&path.join(MANIFEST), format!("has {problem}")))?;
        Ok(Self { path, manifest })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn rules(&self) -> &Rules {
        &self.manifest.rules
    }

    pub fn config(&self) -> &Config {
        &self.manifest.config
    }

    pub fn program_version(&self) -> &str {
        &self.manifest.program_version
    }

    /// The generations that have a checkpoint, rising.
    pub fn generations(&self) -> Vec<u32> {
        self.list(CHECKPOINTS)
    }

    /// One generation's bot. Generation 0 is the bot that the run started from, under the run's rules.
    pub fn checkpoint(&self, generation: u32) -> Result<Bot, TrainError> {
        let path = self.file(CHECKPOINTS, generation);
        if generation == 0
            && let Some(parent) = self.parent()?
        {
            let mut origin = Origin { generation: 0, ..parent.origin().clone() };
            if !parent.rules().is_same_game(self.rules()) {
                origin.experience = Experience::default();
            }
            return Ok(Bot::new(self.rules(), parent.architecture(), parent.weights(), self.config().play, origin)?);
        }
        Bot::load(&path).map_err(|error| {
            let kept: Vec<String> = self.generations().iter().map(u32::to_string).collect();
            let run = self.path.display();
            match kept.as_slice() {
                _ if path.exists() => TrainError::bad_file(&path, error),
                [] => TrainError::BadInput(format!("{run} has no checkpoint yet: let it train for a generation")),
                _ => TrainError::BadInput(format!("{run} has no generation {generation}. It has: {}", kept.join(", "))),
            }
        })
    }

    /// The newest generation's bot.
    pub fn newest(&self) -> Result<Bot, TrainError> {
        loop {
            // A generation's checkpoint is written before its state.
            let committed = self.list(STATES).last().copied();
            let newest = self.generations().last().copied();
            if let Some(committed) = committed.filter(|&committed| committed > newest.unwrap_or(0)) {
                let remedy = "resume the run, which makes it again, or name an earlier generation with @";
                return Err(TrainError::bad_file(&self.file(CHECKPOINTS, committed), format!("is missing: {remedy}")));
            }
            let bot = self.checkpoint(newest.unwrap_or(1));
            // On a live run, retention may have overtaken a slow reader.
            if bot.is_ok() || self.generations().last().copied() == newest {
                return bot;
            }
        }
    }

    /// The best generation, as [`mark_rated`](Self::mark_rated) last named it.
    pub fn best(&self) -> Result<Option<u32>, TrainError> {
        Ok(self.rated()?.best)
    }

    /// Whether the games that named the best generation were played by another version of the search.
    pub fn is_best_outdated(&self) -> bool {
        self.rated().is_ok_and(|rated| rated.search != fingerprint())
    }

    /// Spares these checkpoints from retention, and names the best one if it is given.
    pub fn mark_rated(&self, generations: &[u32], best: Option<u32>) -> Result<(), TrainError> {
        check_lines::<Rated>(&self.path.join(RATED))?;
        let mut rated = match self.rated() {
            // Rating again is the remedy for a damaged record.
            Err(TrainError::BadFile { path, .. }) => self.set_aside(&path).map(|()| Rated::default())?,
            other => other?,
        };
        // Generation 0 has no checkpoint to spare.
        rated.generations.extend(generations.iter().filter(|&&generation| generation > 0));
        if best.is_some() {
            (rated.best, rated.search) = (best, fingerprint().into());
        }
        write_file(&self.path.join(RATED), rated.seal().as_bytes())
    }

    /// The sound lines of `metrics.jsonl`, and a message for each damaged one.
    pub fn metrics(&self) -> Result<(Vec<Metrics>, Vec<String>), TrainError> {
        let path = self.path.join(METRICS);
        let text = read_if_present(&path)?.unwrap_or_default();
        let mut lines = Vec::new();
        let mut faults = Vec::new();
        // A line without its newline is still being written, or was when the trainer was killed.
        for (number, line) in text.split_inclusive('\n').enumerate().filter(|line| line.1.ends_with('\n')) {
            match Metrics::unseal(line) {
                Ok(metrics) => lines.push(metrics),
                Err(problem) => faults.push(format!("{} line {} {problem}", path.display(), number + 1)),
            }
        }
        Ok((lines, faults))
    }

    pub fn parent_id(&self) -> Option<&str> {
        self.manifest.parent.as_ref().map(|parent| parent.id.as_str())
    }

    /// Whether it began under the defaults of an earlier release.
    pub fn has_older_defaults(&self) -> bool {
        self.manifest.has_older_defaults
    }

    pub(crate) fn heritage(&self) -> Option<&Parent> {
        self.manifest.parent.as_ref()
    }

    /// The steps that its optimiser had taken before its first generation.
    pub(crate) fn borrowed_steps(&self) -> u64 {
        self.heritage().and_then(|parent| parent.optimiser_steps).unwrap_or(0)
    }

    pub(crate) fn lessons(&self) -> Option<&Lessons> {
        self.manifest.lessons.as_ref()
    }

    /// The number of its first generations that learn from data or a teacher.
    pub fn lesson_count(&self) -> u32 {
        self.lessons().map_or(0, |lessons| lessons.generations)
    }

    pub(crate) fn has_data(&self) -> bool {
        matches!(self.lessons(), Some(Lessons { source: Source::Data { .. }, .. }))
    }

    pub(crate) fn data_path(&self) -> PathBuf {
        self.path.join(DATA)
    }

    /// Its copy of the positions that `selfplay.starts` named.
    pub(crate) fn starts(&self) -> Result<Starts, TrainError> {
        let name = &self.config().selfplay.starts;
        if name.is_empty() {
            return Ok(Starts::default());
        }
        let path = self.path.join(name);
        let starts = self.starts_text()?.and_then(|text| Starts::from_text(&text, self.rules()));
        let remedy = "resume the run with its first selfplay.starts, which copies that again";
        starts.ok_or_else(|| TrainError::bad_file(&path, format!("is missing, damaged or was edited: {remedy}")))
    }

    /// The text of that copy, if it is there and sound.
    pub(super) fn starts_text(&self) -> Result<Option<String>, TrainError> {
        let name = &self.config().selfplay.starts;
        Ok(read_if_present(&self.path.join(name))?.filter(|text| Starts::name_of(text) == *name))
    }

    /// Its copy of the bot that `selfplay.opponent` named, if that named one.
    pub(crate) fn opponent(&self) -> Result<Option<Bot>, TrainError> {
        let name = &self.config().selfplay.opponent;
        if !name.starts_with(OPPONENT_FOLDER) {
            return Ok(None);
        }
        let path = self.path.join(name);
        let bot = Bot::load(&path).ok().filter(|bot| opponent::copy_name(bot) == *name);
        let remedy = "resume the run with its first selfplay.opponent, which copies that again";
        bot.map(Some).ok_or_else(|| TrainError::bad_file(&path, format!("is missing or damaged: {remedy}")))
    }

    /// When it was started, or copied here.
    pub fn created(&self) -> Option<SystemTime> {
        fs::metadata(self.path.join(LOCK)).and_then(|file| file.modified()).ok()
    }

    /// The generations that were rated from outside, or none if the record of them is damaged.
    pub fn rated_generations(&self) -> BTreeSet<u32> {
        self.rated().unwrap_or_default().generations
    }

    /// Moves a file that cannot be read to `damaged/`, so that it is neither used nor lost.
    pub(super) fn set_aside(&self, path: &Path) -> Result<(), TrainError> {
        if !path.exists() {
            return Ok(());
        }
        let folder = self.path.join(DAMAGED);
        let name = path.strip_prefix(&self.path).unwrap_or(path).to_string_lossy().replace(['/', '\\'], "-");
        let free =
            (1..).map(|copy| folder.join(format!("{copy}-{name}"))).find(|place| !place.exists()).unwrap_or_default();
        fs::create_dir_all(&folder).and_then(|()| fs::rename(path, free)).map_err(TrainError::io("move aside", path))
    }

    pub(super) fn rated(&self) -> Result<Rated, TrainError> {
        Ok(read_sealed(&self.path.join(RATED))?.unwrap_or_default())
    }

    pub(super) fn file(&self, series: Series, generation: u32) -> PathBuf {
        series.file_in(&self.path, generation)
    }

    pub(super) fn list(&self, series: Series) -> Vec<u32> {
        let entries = fs::read_dir(self.path.join(series.folder)).into_iter().flatten().flatten();
        let generation = |entry: fs::DirEntry| {
            let generation = entry.path().file_stem()?.to_str()?.parse().ok()?;
            (self.file(series, generation) == entry.path()).then_some(generation)
        };
        let mut generations: Vec<u32> = entries.filter_map(generation).collect();
        generations.sort_unstable();
        generations
    }
}

/// The whole and sound lines in the text of `metrics.jsonl`, up to that of `generation`.
pub(super) fn lines_up_to(generation: u32, text: &str) -> Vec<&str> {
    let is_kept = |line: &&str| Metrics::unseal(line).is_ok_and(|line| line.generation <= generation);
    text.split_inclusive('\n').filter(|line| line.ends_with('\n')).filter(is_kept).collect()
}

fn read_sealed<T: Sealed>(path: &Path) -> Result<Option<T>, TrainError> {
    let Some(line) = read_if_present(path)? else { return Ok(None) };
    T::unseal(&line).map(Some).map_err(|problem| TrainError::bad_file(path, problem))
}
