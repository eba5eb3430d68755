use std::path::{Path, PathBuf};

use damzero_env::Rules;
use damzero_models::{Bot, Device, Experience, Weights, python};
use same_file::is_same_file;

use crate::lessons::is_resized;
use crate::run::{Lessons, Source};
use crate::selfplay::Starts;
use crate::selfplay::opponent::{self, FindBot};
use crate::{Config, Run, TrainError, dataset};

#[derive(Clone, Debug)]
pub struct Job {
    pub directory: PathBuf,
    pub rules: Rules,
    /// The settings. Only their budget and storage may differ from those of an existing run.
    pub config: Config,
    /// A bot on the same size of board to start from. If its network has another shape, it is a teacher.
    pub parent: Option<Bot>,
    /// The run that the parent comes from. A new run of the same game and shape is then a branch of it.
    pub parent_run: Option<Run>,
    /// A dataset or a PDN file, which a new run learns from before any self-play.
    pub data: Option<PathBuf>,
    /// Where self-play, the learner and the rating games run the network. A run may move between devices, which round differently.
    pub device: Device,
    /// Loads the bot that `selfplay.opponent` names.
    pub find_bot: FindBot,
    /// What a new run records as the program that began it.
    pub program_version: &'static str,
}

impl Job {
    /// A job that starts from random weights, on the CPU.
    pub fn new(directory: impl Into<PathBuf>, rules: Rules, config: Config) -> Self {
        Self {
            directory: directory.into(),
            rules,
            config,
            parent: None,
            parent_run: None,
            data: None,
            device: Device::default(),
            find_bot: |path, _| Bot::load(path).map_err(|error| format!("{path} {error}")),
            program_version: env!("CARGO_PKG_VERSION"),
        }
    }

    /// The training that the schedules of a new run go on from. In another game a parent's weights are a head start,
    /// but the schedules begin again.
    pub(crate) fn inherited(&self) -> Experience {
        let same_game = self.parent.as_ref().filter(|bot| bot.rules().is_same_game(&self.rules));
        let experience = same_game.map(|bot| bot.origin().experience).unwrap_or_default();
        // A pupil that starts afresh needs the learning rate of a new network.
        if self.teacher().is_some_and(|teacher| !is_resized(teacher, &self.config.network)) {
            Experience { positions: 0, steps: 0, ..experience }
        } else {
            experience
        }
    }

    /// The parent, if the run cannot take its weights.
    pub(crate) fn teacher(&self) -> Option<&Bot> {
        self.parent.as_ref().filter(|bot| !self.config.network.extends(bot.architecture()))
    }

    /// Where the schedules of a new run start, in words, unless that is what the config says.
    pub fn starting_values(&self) -> Option<String> {
        let Experience { generations, steps, .. } = self.inherited();
        if generations == 0 || self.teacher().is_some() {
            return None;
        }
        let games = self.config.selfplay.games_after(generations);
        let simulations = self.config.selfplay.simulations_after(generations);
        let learning_rate = self.config.learner.learning_rate_at(steps as f32);
        Some(format!(
            "The schedules go on from the {generations} generations of the starting bot: the first generation has \
             {games} games of {simulations} simulations a move, and a learning rate of {learning_rate:.2e}."
        ))
    }

    /// The config as its run stores it.
    pub fn checked_config(&self) -> Result<Config, TrainError> {
        Ok(self.plan()?.config)
    }

    /// Whether `run` began with the job's data, or without any as the job does.
    pub fn has_data_of(&self, run: &Run) -> Result<bool, TrainError> {
        let Some(Lessons { source: Source::Data { file, .. }, .. }) = run.lessons() else {
            return Ok(self.data.is_none());
        };
        Ok(self.data.is_some() && self.plan()?.data.is_none_or(|given| given == *file))
    }

    /// Checks the job apart from its directory, its device and the rows of its data, and reads its starts.
    pub(crate) fn plan(&self) -> Result<Plan<'_>, TrainError> {
        let mut config = self.config.clone();
        config.validate()?;
        self.check_parent()?;
        python::open(&config.network.kind, &self.rules, (&config.recipe(), config.seed), &Weights::new())?;
        let mut warnings = Vec::new();
        let run = Run::open(&self.directory).ok();
        if run.is_none() {
            // What a run takes over from its parent is no change of the user's.
            let inherited = self.parent.as_ref().and_then(|bot| Config::from_recipe(&bot.origin().config).ok());
            let changes = |base: Config| config.changes_in_vain(&base, &config.inert_settings());
            let own = changes(inherited.unwrap_or_default());
            warnings.extend(changes(Config::default()).into_iter().filter(|change| own.contains(change)));
        }
        let named = &config.selfplay.starts;
        let starts = match run.as_ref().map(|run| (run, &run.config().selfplay.starts)) {
            Some((run, own)) if own == named => run.starts()?,
            Some((run, own)) if !own.is_empty() && !named.is_empty() && is_gone(named.as_ref(), &mut warnings) => {
                run.starts()?
            }
            _ => Starts::read(named, &self.rules, &mut warnings)?,
        };
        let opponent = self.opponent(run.as_ref(), &mut warnings)?;
        let own_data = run.filter(Run::has_data).map(|run| run.data_path());
        let data = match (&self.data, &own_data) {
            (None, _) => None,
            (Some(file), Some(own)) if is_same_file(own, file).unwrap_or(false) || is_gone(file, &mut warnings) => None,
            (Some(file), _) => Some(dataset::checksum(file)?),
        };
        config.selfplay.starts = starts.name();
        config.selfplay.opponent = opponent.as_ref().map_or(config.selfplay.opponent, opponent::copy_name);
        Ok(Plan { job: self, config, starts, opponent, data, warnings })
    }

    /// The bot that the config names, or the run's copy if that bot has since gone or trained on.
    fn opponent(&self, run: Option<&Run>, warnings: &mut Vec<String>) -> Result<Option<Bot>, TrainError> {
        let name = &self.config.selfplay.opponent;
        if let Some(run) = run.filter(|run| run.config().selfplay.opponent == *name) {
            return run.opponent();
        }
        let found = opponent::find(&self.config, &self.rules, self.find_bot);
        let Some(own) = run.and_then(|run| run.opponent().ok()?) else { return found };
        let change = match &found {
            Err(_) => "cannot be read",
            Ok(Some(bot)) if !name.contains('@') && has_trained_on(bot, &own) => "has trained on",
            Ok(_) => return found,
        };
        warnings.push(format!("{name} {change}, so the run goes on with its own copy"));
        Ok(Some(own))
    }

    fn check_parent(&self) -> Result<(), TrainError> {
        let Some(parent) = &self.parent else { return Ok(()) };
        if self.teacher().is_some() && !Run::exists_at(&self.directory) {
            python::check(&parent.architecture().kind)?;
        }
        let (from, to) = (parent.rules(), &self.rules);
        if from.board().size() != to.board().size() {
            let (from, to) = (from.name(), to.name());
            return Err(TrainError::BadInput(format!(
                "a bot for {from} cannot start a run of {to}: choose a rule set on a board of its size"
            )));
        }
        if self.teacher().is_some() && self.data.is_some() {
            return Err(TrainError::BadInput(
                "a run cannot learn from both a teacher and data: leave network.* as the starting bot has it".into(),
            ));
        }
        Ok(())
    }
}

/// Whether `bot` is another generation of the run that made `own`.
pub fn has_trained_on(bot: &Bot, own: &Bot) -> bool {
    let (new, old) = (bot.origin(), own.origin());
    let is_same_run = (bot.rules(), new.seed, &new.parent) == (own.rules(), old.seed, &old.parent)
        && Config::from_recipe(&new.config).ok() == Config::from_recipe(&old.config).ok();
    is_same_run && new.generation != old.generation
}

/// Whether a file of which the run has a copy is missing.
fn is_gone(file: &Path, warnings: &mut Vec<String>) -> bool {
    if file.exists() {
        return false;
    }
    warnings.push(format!("{} is not there, so the run goes on with its own copy", file.display()));
    true
}

pub(crate) struct Plan<'a> {
    pub(crate) job: &'a Job,
    /// The job's, as a run stores it.
    pub(crate) config: Config,
    pub(crate) starts: Starts,
    pub(crate) opponent: Option<Bot>,
    /// The checksum of the job's data, unless the run's own copy stands in for that.
    pub(crate) data: Option<u32>,
    pub(crate) warnings: Vec<String>,
}
