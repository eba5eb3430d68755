//! From what a user asks for to a training job.

use std::path::{Path, PathBuf};
use std::time::Duration;

use damzero_env::Rules;
use damzero_models::Device;
use damzero_train::{Budget, Config, Job, Run, Seconds, rules_of_data};

use crate::text::warn;
use crate::{Error, Player, Result, Settings, find_bot, load_rules, parent};

/// The share of its time after which a run counts as finished.
const NEARLY_ALL: f64 = 0.95;

/// The arguments of `damzero train`. Any may be left out.
#[derive(Clone, Debug, Default)]
pub struct TrainRequest {
    pub config: Option<String>,
    pub rules: Option<Rules>,
    pub out: Option<PathBuf>,
    /// This call's wall time, instead of the config's budget.
    pub time: Option<Seconds>,
    /// The total of generations, instead of the config's budget.
    pub generations: Option<u32>,
    pub seed: Option<u64>,
    /// Settings of the form `dotted.key=value`.
    pub overrides: Vec<String>,
    /// The name of a bot to start from.
    pub from: Option<String>,
    /// A dataset or a PDN file to learn from.
    pub data: Option<PathBuf>,
    /// The name of a device, as [`Device::open`] takes it.
    pub device: Option<String>,
}

impl TrainRequest {
    /// The job. Later sources win: the defaults, `from` or an existing run, the config, the overrides, the seed.
    pub fn job(&self) -> Result<Job> {
        let found = self.from.as_deref().map(Player::parse);
        let resolve = |base: Config, has_parent: bool| {
            let mut settings = Settings { rules: None, config: base };
            if let Some(name) = &self.config {
                settings = settings.with_config_over(name, has_parent)?;
            }
            settings.with_overrides(&self.overrides)
        };
        let named = self.rules.clone().or(resolve(Config::default(), false)?.rules);
        let stored = found.iter().flatten().find_map(Player::stored_bot).map(|bot| bot.rules().clone());
        let known = named.clone().or(stored).or_else(|| rules_of_data(self.data.as_ref()?));
        // Without its parent, a command that names neither a directory nor a rule set cannot tell which run it means.
        let is_run_known = self.out.is_some() || known.is_some();
        let implied = known.map_or_else(|| load_rules("international"), Ok)?;
        let directory = self.out.clone().unwrap_or_else(|| Path::new("runs").join(implied.name()));
        let existing = Run::exists_at(&directory).then(|| Run::open(&directory)).transpose()?;
        let child = existing.as_ref().filter(|_| is_run_known);
        let from = self.from.as_deref().zip(found).map(|(name, found)| parent::or_own_copy(name, found, child, warn));
        let from = from.transpose()?;
        let parent = from.as_ref().map(|player| player.parent_bot(&implied)).transpose()?;
        let parent_run = from.as_ref().and_then(Player::run);
        let mut base = match (&existing, &parent) {
            (Some(run), _) if self.config.is_none() => run.config().clone(),
            (_, Some(bot)) => {
                let mut config = parent::config_of(bot, parent_run.into_iter().chain(&existing))
                    .map_err(|problem| Error::BadInput(format!("--from: {problem}")))?;
                config.seed = bot.origin().seed;
                // Curves of Elo can only be joined if their games had the same search.
                if let Some(run) = existing.as_ref().or(parent_run) {
                    config.rating.simulations = run.config().rating.simulations;
                }
                config
            }
            _ => Config::default(),
        };
        // A preset that says nothing of storage must not thin out what the run has been keeping.
        if let Some(run) = &existing {
            base.storage = run.config().storage.clone();
        }
        let mut config = resolve(base, parent.is_some())?.config;
        config.seed = self.seed.unwrap_or(config.seed);
        let rules = named.or(existing.map(|run| run.rules().clone())).unwrap_or(implied);
        let device = self.device.as_deref().map(Device::open).transpose()?.unwrap_or_default();
        Ok(Job {
            directory,
            rules,
            config,
            parent,
            parent_run: parent_run.cloned(),
            data: self.data.clone(),
            device,
            find_bot,
            program_version: crate::VERSION,
        })
    }

    /// The totals at which this call stops, for a run that has already trained for `elapsed_s`.
    pub fn budget(&self, job: &Job, elapsed_s: f64) -> Budget {
        if self.time.is_none() && self.generations.is_none() {
            let mut budget = job.config.budget;
            // A run stops a little short of its time. Repeating the command must not spend that remainder.
            if !budget.time.0.is_zero() && elapsed_s > NEARLY_ALL * budget.time.0.as_secs_f64() {
                budget.time.0 = budget.time.0.min(Duration::from_secs_f64(elapsed_s * 0.999));
            }
            return budget;
        }
        Budget {
            generations: self.generations.unwrap_or(0),
            time: self.time.map(|time| Seconds(time.0 + Duration::from_secs_f64(elapsed_s))).unwrap_or_default(),
            ..Budget::default()
        }
    }
}
