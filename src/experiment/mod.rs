mod changes;

use std::path::{Path, PathBuf};

use damzero_env::Rules;
use damzero_env::input::{self, check_range, excerpt};
use damzero_lab::experiment::{Arm, CurveRequest, Experiment, MAX_RUNS, Members, Quota, Scale};
use damzero_search::Limits;
use damzero_train::{ANCHOR_DEPTH, Budget, Config, Run, Seconds};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use self::changes::Changes;
use crate::shared::output::warn_if_torn;
use crate::variant::{MAX_TOML_BYTES, load_rules_near};
use crate::{Error, Player, Result, Settings, common_rules, load_openings, parent};

/// The default where rules are compared. The few that suit a rating would hide how often good players draw.
const RULES_SIMULATIONS: u64 = 256;

/// Empty text and zero stand for keys that the file leaves out.
#[derive(Default, Serialize, Deserialize)]
struct Plan {
    variant: String,
    preset: String,
    from: String,
    data: String,
    seeds: Vec<u64>,
    budget: Budget,
    settings: Table,
    grid: Table,
    arms: Vec<Table>,
    rating: Rating,
    /// The keys that the file has in `[rating]`.
    #[serde(skip)]
    rating_keys: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Rating {
    simulations: u64,
    move_time: Seconds,
    games: u64,
    openings: String,
    anchor: String,
}

/// An arm as the file has it, before anything is loaded.
struct Draft {
    name: String,
    variant: Option<String>,
    preset: String,
    from: String,
    data: String,
    changes: Changes,
}

/// A player that arms start from, by its name in the file, and their runs so far.
type Parent<'a> = (&'a str, Player, Vec<Run>);

/// Where the experiment in this file goes by default.
pub fn experiment_directory(file: &Path) -> PathBuf {
    Path::new("runs").join(file.file_stem().unwrap_or_default())
}

/// Reads the file of an experiment that goes, or has begun, in `directory`. Presets and rules files are looked for
/// beside the file. `warn` hears of skipped openings, and of a parent that has changed.
pub fn read_experiment(path: &Path, directory: &Path, mut warn: impl FnMut(&str)) -> Result<Experiment> {
    let text = input::read_file(path, MAX_TOML_BYTES, &mut warn)?;
    Plan::parse(&text).and_then(|plan| plan.resolve(path, directory, warn)).map_err(within(path.display()))
}

/// Opens the finished experiment that has this directory or this file.
pub fn finished_experiment(path: &Path, warn: impl FnMut(&str)) -> Result<CurveRequest> {
    let directory = if path.is_file() { experiment_directory(path) } else { path.into() };
    let request = CurveRequest::open(directory, crate::VERSION, |name, rules| {
        load_openings(name, rules, warn).map_err(|error| error.to_string())
    })?;
    warn_if_torn(&request.store());
    Ok(request)
}

impl Plan {
    fn parse(text: &str) -> Result<Self> {
        let mut table = input::parse_toml(text).map_err(Error::bad_input)?;
        // These two take any key, so they cannot be checked against the defaults.
        let [settings, grid] = ["settings", "grid"].map(|key| match table.get_mut(key) {
            Some(Value::Table(inner)) => std::mem::take(inner),
            _ => Table::new(),
        });
        if table.get("arms").is_some_and(Value::is_table) {
            return Err(Error::bad_input("start each arm with [[arms]], in double brackets, and give it a name"));
        }
        let rating_keys =
            table.get("rating").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned().collect();
        let anchor = format!("alphabeta:{ANCHOR_DEPTH}");
        let rating = Rating { simulations: 24, games: 100, openings: "balanced".into(), anchor, ..Rating::default() };
        let defaults = Self { seeds: vec![1, 2, 3], rating, ..Self::default() };
        let plan = Self { settings, grid, rating_keys, ..input::overlay(&defaults, table).map_err(Error::bad_input)? };
        if plan.rates_with("move_time") && (plan.rates_with("simulations") || plan.rating.move_time.0.is_zero()) {
            return Err(Error::bad_input("[rating] takes either simulations or a move_time above zero"));
        }
        check_range("rating.simulations", plan.rating.simulations, 0..=1_000_000_000).map_err(Error::bad_input)?;
        Ok(plan)
    }

    fn rates_with(&self, key: &str) -> bool {
        self.rating_keys.iter().any(|given| given == key)
    }

    fn resolve(self, path: &Path, directory: &Path, mut warn: impl FnMut(&str)) -> Result<Experiment> {
        let folder = path.parent().unwrap_or(path);
        let drafts = self.drafts()?;
        let parents = parents(&drafts, directory, &mut warn).map_err(within("from"))?;
        let rules = match named_rules(&self.preset, given(&self.variant), folder)? {
            Some(rules) => rules,
            None => common_rules(None, parents.iter().map(|parent| &parent.1))?,
        };
        let arms = drafts.iter().map(|draft| self.arm(draft, &rules, &parents, folder)).collect::<Result<Vec<_>>>()?;
        let compares_rules = drafts.iter().zip(&arms).any(|(draft, arm)| draft.variant.is_some() || arm.rules != rules);
        let limits = self.limits(compares_rules)?;
        Ok(Experiment {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            arms,
            quota: self.quota()?,
            scale: if compares_rules { None } else { Some(self.rating.scale(&rules, limits, warn)?) },
            seeds: self.seeds,
            limits,
            games: self.rating.games,
            find_bot: crate::find_bot,
            program_version: crate::VERSION,
        })
    }

    fn limits(&self, compares_rules: bool) -> Result<Limits> {
        let Rating { simulations, move_time: Seconds(time), .. } = self.rating;
        if !compares_rules {
            return Ok(if time.is_zero() { Limits::simulations(simulations) } else { Limits::time(time) });
        }
        if let Some(key) = ["move_time", "openings", "anchor"].into_iter().find(|key| self.rates_with(key)) {
            return Err(Error::BadInput(format!(
                "rating.{key} is for Elo, which arms with their own rules do not get: remove it, or their variant"
            )));
        }
        // Each game has its own opening, and all of those are searched for and held at once.
        check_range("rating.games", self.rating.games, 2..=10_000).map_err(Error::bad_input)?;
        // The shortest search has a sixteenth.
        check_range("rating.simulations", simulations, 16..=1_000_000_000).map_err(Error::bad_input)?;
        Ok(Limits::simulations(if self.rates_with("simulations") { simulations } else { RULES_SIMULATIONS }))
    }

    fn quota(&self) -> Result<Quota> {
        let Budget { evaluations, games, generations, cpu_time, time } = self.budget;
        let given = [
            (evaluations > 0).then_some(Quota::Evaluations(evaluations)),
            (games > 0).then_some(Quota::Games(games)),
            (generations > 0).then_some(Quota::Generations(generations)),
            (!cpu_time.0.is_zero()).then_some(Quota::CpuTime(cpu_time)),
        ];
        match given.into_iter().flatten().collect::<Vec<_>>()[..] {
            [quota] if time.0.is_zero() => Ok(quota),
            _ => Err(Error::bad_input(
                "[budget] needs exactly one of cpu_time = \"30s\", evaluations, games and generations",
            )),
        }
    }

    /// Each named arm at each point of the grid.
    fn drafts(&self) -> Result<Vec<Draft>> {
        if self.arms.is_empty() && self.grid.is_empty() {
            return Err(Error::bad_input("there is nothing to compare: add a [grid] or some [[arms]]"));
        }
        let points = Changes::new(self.grid.clone()).and_then(Changes::grid).map_err(within("[grid]"))?;
        if points.len() * self.arms.len() > MAX_RUNS {
            return Err(Error::BadInput(format!("there are more than {MAX_RUNS} arms: split the experiment")));
        }
        let mut named = self.arms.iter().map(named_changes).collect::<Result<Vec<_>>>()?;
        if named.is_empty() {
            named.push(Default::default());
        }
        let mut drafts = Vec::new();
        for ((name, own), point) in named.iter().flat_map(|arm| points.iter().map(move |point| (arm, point))) {
            let name = format!("{name} {}", point.label()).trim().to_owned();
            let draft = own.clone().joined(point).and_then(|mut changes| {
                Ok(Draft {
                    name: name.clone(),
                    variant: changes.take("variant")?,
                    preset: changes.take("preset")?.unwrap_or_default(),
                    from: changes.take("from")?.unwrap_or_else(|| self.from.clone()),
                    data: changes.take("data")?.unwrap_or_else(|| self.data.clone()),
                    changes,
                })
            });
            drafts.push(draft.map_err(in_arm(&name))?);
        }
        Ok(drafts)
    }

    /// `rules` are those of an arm that names none.
    fn arm(&self, draft: &Draft, rules: &Rules, parents: &[Parent<'_>], folder: &Path) -> Result<Arm> {
        let in_arm = in_arm(&draft.name);
        let own_rules = named_rules(&draft.preset, draft.variant.as_deref(), folder).map_err(&in_arm)?;
        let rules = own_rules.unwrap_or_else(|| rules.clone());
        let (mut parent, mut parent_run, mut inherited) = (None, None, Config::default());
        if let Some((_, player, begun)) = parents.iter().find(|parent| parent.0 == draft.from) {
            let bot = player.parent_bot(&rules).map_err(&in_arm)?;
            inherited = parent::config_of(&bot, player.run().into_iter().chain(begun))?;
            (parent, parent_run) = (Some(bot), player.run().cloned());
        }
        let mut settings =
            with_preset(Settings { rules: None, config: inherited }, &self.preset, folder, parent.is_some())?;
        // There are many runs, so each keeps little more than the points of its curve.
        settings.config.storage.recent_checkpoints = 2;
        settings.config.storage.spaced_checkpoints = 4;
        settings.config.storage.curve_checkpoints = true;
        let shared = Changes::new(self.settings.clone()).map_err(within("[settings]"))?;
        let settings = shared.apply(settings, folder).map_err(within("[settings]"))?;
        let settings = with_preset(settings, &draft.preset, folder, parent.is_some());
        let config = settings.and_then(|settings| draft.changes.apply(settings, folder)).map_err(&in_arm)?.config;
        let data = given(&draft.data).map(|file| folder.join(file));
        let keys = Changes::own_keys([(&self.preset, &shared), (&draft.preset, &draft.changes)], folder);
        Ok(Arm { name: draft.name.clone(), rules, config, keys, parent, parent_run, data })
    }
}

impl Rating {
    fn scale(&self, rules: &Rules, limits: Limits, warn: impl FnMut(&str)) -> Result<Scale> {
        let anchor = Player::parse(&self.anchor).and_then(|player| player.entrant(rules, Some(limits)));
        Ok(Scale {
            anchor: anchor.map_err(within("rating.anchor"))?,
            anchor_name: self.anchor.clone(),
            openings: load_openings(&self.openings, rules, warn).map_err(within("rating.openings"))?,
            openings_name: self.openings.clone(),
            openings_file: std::fs::read(&self.openings).ok(),
        })
    }
}

fn named_changes(arm: &Table) -> Result<(String, Changes)> {
    let mut changes = Changes::new(arm.clone()).map_err(within("[[arms]]"))?;
    match changes.take("name").map_err(within("[[arms]]"))? {
        Some(name) if !name.trim().is_empty() => Ok((name, changes)),
        _ => Err(Error::bad_input("an arm has no name: add a line such as name = \"baseline\" under each [[arms]]")),
    }
}

/// Each is read once, so that arms start alike even from a run that is training.
fn parents<'a>(drafts: &'a [Draft], directory: &Path, mut warn: impl FnMut(&str)) -> Result<Vec<Parent<'a>>> {
    let members = Members::of(directory);
    let mut parents: Vec<Parent<'a>> = Vec::new();
    for name in drafts.iter().filter_map(|draft| given(&draft.from)) {
        if parents.iter().all(|known| known.0 != name) {
            let children = drafts.iter().filter(|draft| draft.from == name);
            let begun: Vec<Run> = children.flat_map(|draft| members.runs_of(&draft.name)).collect();
            parents.push((name, parent::or_own_copy(name, Player::parse(name), begun.first(), &mut warn)?, begun));
        }
    }
    Ok(parents)
}

/// The rules of `variant`, or else any that the preset names.
fn named_rules(preset: &str, variant: Option<&str>, folder: &Path) -> Result<Option<Rules>> {
    match variant {
        Some(variant) => load_rules_near(variant, folder).map(Some),
        None => Ok(with_preset(Settings::default(), preset, folder, false)?.rules),
    }
}

fn with_preset(settings: Settings, preset: &str, folder: &Path, has_parent: bool) -> Result<Settings> {
    if preset.is_empty() {
        return Ok(settings);
    }
    let beside = folder.join(preset);
    if beside.is_file() {
        settings.with_config(&beside.to_string_lossy())
    } else {
        settings.with_config_over(preset, has_parent)
    }
}

fn given(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

fn within(place: impl std::fmt::Display) -> impl Fn(Error) -> Error {
    move |error| Error::BadInput(format!("{place}: {error}"))
}

fn in_arm(name: &str) -> impl Fn(Error) -> Error + use<> {
    within(format!("arm {}", excerpt(name)))
}
