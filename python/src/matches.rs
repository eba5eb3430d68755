use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{ptr, thread};

use damzero::shared::output::{check_place, warn_if_torn};
use damzero::shared::{Contender, GameFile, RateRequest, check_pool_size, match_json};
use damzero::{Player, load_openings};
use damzero_arena::{Entrant, Match, Openings, Sprt};
use damzero_env::Rules;
use damzero_models::Device;
use damzero_search::Limits;
use damzero_train::RatingConfig;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::agent::Agent;
use crate::bot::Bot;
use crate::caller::{Caller, pool, run_long};
use crate::error::{bad_value, raised};
use crate::rules::Variant;
use crate::search::{check_same_game, limits};

#[derive(FromPyObject)]
pub(crate) enum Named {
    Bot(Py<Bot>),
    Agent(Py<Agent>),
    Text(String),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Terms {
    games: u64,
    simulations: Option<u64>,
    move_time: Option<f64>,
    openings: String,
    seed: u64,
    threads: Option<usize>,
    device: String,
    out: Option<PathBuf>,
}

enum Contestant<'a> {
    /// With the rule set that it implies.
    Ours(Box<Player>, Option<Rules>),
    Agent(&'a Agent),
}

impl<'a> Contestant<'a> {
    fn load(named: &'a Named) -> PyResult<Self> {
        Ok(match named {
            Named::Bot(bot) => Self::Ours(Box::new(bot.get().player()?), Some(bot.get().rules.clone())),
            Named::Agent(agent) => Self::Agent(agent.get()),
            Named::Text(name) => {
                let player = Box::new(Player::parse(name).map_err(raised)?);
                let rules = player.stored_bot().map(|bot| bot.rules().clone());
                Self::Ours(player, rules)
            }
        })
    }

    fn rules(&self) -> Option<Rules> {
        match self {
            Self::Ours(_, rules) => rules.clone(),
            Self::Agent(agent) => Some(agent.rules.clone()),
        }
    }

    fn player(&mut self) -> Option<&mut Player> {
        if let Self::Ours(player, _) = self { Some(player) } else { None }
    }

    fn batch_size(&self) -> Option<usize> {
        if let Self::Agent(agent) = self { Some(agent.batch_size) } else { None }
    }

    fn entrant(&self, rules: &Rules, flags: Option<Limits>) -> PyResult<Box<dyn Entrant>> {
        match self {
            Self::Ours(player, _) => player.entrant(rules, flags).map_err(raised),
            Self::Agent(agent) => agent.entrant(rules, flags, "model"),
        }
    }
}

/// All that is settled before the first game.
struct Setting<'a> {
    players: Vec<Contestant<'a>>,
    openings: Openings,
    limits: Option<Limits>,
    pool: ThreadPool,
}

impl<'a> Setting<'a> {
    fn new(named: &'a [Named], variant: Option<Variant>, terms: &Terms, caller: &Caller) -> PyResult<Self> {
        let mut players = named.iter().map(Contestant::load).collect::<PyResult<Vec<_>>>()?;
        let device = Device::open(&terms.device).map_err(bad_value)?;
        Player::move_all(players.iter_mut().filter_map(Contestant::player), &device).map_err(raised)?;
        let rules = Variant::or_international(variant.or(players.iter().find_map(Contestant::rules).map(Variant)))?;
        players.iter().filter_map(Contestant::rules).try_for_each(|own| check_same_game(&own, &rules))?;
        let limits = limits(terms.simulations, terms.move_time)?;
        let openings = load_openings(&terms.openings, &rules, |warning| caller.warn(warning)).map_err(raised)?;
        terms.out.iter().try_for_each(|path| check_place("out", path)).map_err(raised)?;
        // A match plays a game on each thread, and a model's batch has a position from each game.
        let threads = terms.threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        let pool = pool(Some(players.iter().filter_map(Contestant::batch_size).fold(threads, usize::min)))?;
        Ok(Self { players, openings, limits, pool })
    }
}

/// The result, as JSON. `sprt` is two bounds of Elo and two error rates.
#[pyfunction]
pub(crate) fn play_match(
    py: Python<'_>,
    players: [Named; 2],
    variant: Option<Variant>,
    terms: Terms,
    sprt: Option<[f64; 4]>,
    pdn: Option<PathBuf>,
    force: bool,
) -> PyResult<String> {
    let test = |[low, high, alpha, beta]: [f64; 4]| Sprt::new([low, high], [alpha, beta]);
    let sprt = sprt.map(test).transpose().map_err(|error| bad_value(format!("sprt: {error}")))?;
    run_long(py, |caller| {
        let Setting { players, openings, limits, pool } = Setting::new(&players, variant, &terms, caller)?;
        let enter = |player: &Contestant<'_>| player.entrant(openings.rules(), limits);
        let (first, second) = (enter(&players[0])?, enter(&players[1])?);
        if terms.out.is_some() && (first.is_anonymous() || second.is_anonymous()) {
            return Err(bad_value("out: only an agent with an id can resume: write Agent(agent, id=...), or drop out"));
        }
        let others: Vec<&Path> = terms.out.as_deref().into_iter().chain([Path::new(&terms.openings)]).collect();
        let pdn = pdn.map(|path| GameFile::check("pdn", &path, &others, force)).transpose().map_err(raised)?;
        terms.out.iter().for_each(|path| warn_if_torn(path));
        let mut contest = Match::new(&*first, &*second, &openings).games(terms.games).seed(terms.seed);
        contest = sprt.map_or(contest, |sprt| contest.sprt(sprt));
        contest = terms.out.as_deref().map_or(contest, |path| contest.journal(path));

        let mut file = pdn.as_ref().map(GameFile::begin).transpose().map_err(raised)?;
        let names = [first.name(), second.name()];
        let result = pool.install(|| {
            contest.stop_on(caller.stop()).play_watched(|pair, _| {
                // A failure comes back at the end.
                let _ = file.as_mut().map(|file| file.add(pair, [&names[0], &names[1]]));
            })
        });
        let result = result.map_err(raised)?;
        if let Some(Err(error)) = file.map(|file| file.finish(result.interrupted)) {
            caller.warn(format!("{error}. Not all games are saved there"));
        }
        for forfeit in &result.forfeits {
            let player = ["a", "b"][forfeit.entrant];
            caller.warn(format!("player {player} forfeited game {}: {}", forfeit.game + 1, forfeit.reason));
        }
        Ok(match_json(&result, sprt).to_string())
    })
}

/// The ratings, as JSON. The last player is the anchor.
#[pyfunction]
pub(crate) fn rate(
    py: Python<'_>,
    players: Vec<Named>,
    variant: Option<Variant>,
    terms: Terms,
    all: bool,
) -> PyResult<String> {
    check_pool_size(players.len()).map_err(raised)?;
    run_long(py, |caller| {
        let Setting { players, openings, limits, pool } = Setting::new(&players, variant, &terms, caller)?;
        let as_in_training = Limits::simulations(RatingConfig::default().simulations.into());
        let mut agents: Vec<&Agent> = Vec::new();
        let mut ids = HashSet::new();
        let mut contenders = Vec::new();
        for player in players {
            contenders.push(match player {
                Contestant::Ours(player, _) => Contender::Named(player),
                Contestant::Agent(agent) => {
                    let place = agents.iter().position(|&known| ptr::eq(known, agent)).unwrap_or(agents.len());
                    if place == agents.len() {
                        agents.push(agent);
                        if let Some(id) = agent.id.as_ref().filter(|&id| !ids.insert(id)) {
                            return Err(bad_value(format!("two agents have the id {id:?}: give each its own")));
                        }
                    }
                    let label = format!("agent {}", place + 1);
                    let entrant = agent.entrant(openings.rules(), limits.or(Some(as_in_training)), &label)?;
                    Contender::Ready(entrant.name(), entrant)
                }
            });
        }
        let Terms { games, seed, ref out, .. } = terms;
        let request = RateRequest {
            openings: &openings,
            limits,
            all,
            games,
            seed,
            out: out.as_deref(),
            pool: &pool,
            stop: caller.stop(),
        };
        let ratings = request.rate(contenders, |warning| caller.warn(warning), |_| {}).map_err(raised)?;
        ratings.warnings().iter().for_each(|warning| caller.warn(warning));
        Ok(ratings.json().to_string())
    })
}
