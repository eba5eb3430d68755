use std::path::{Path, PathBuf};
use std::thread;

use damzero::shared::output::{check_place, warn_if_torn};
use damzero::shared::{GameFile, RateRequest, check_pool_size, match_json};
use damzero::{Player, load_openings};
use damzero_arena::{Match, Openings, Sprt};
use damzero_models::Device;
use damzero_search::Limits;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::bot::Bot;
use crate::caller::{Caller, pool, run_long};
use crate::error::{bad_value, raised};
use crate::rules::{Variant, check_same_moves};
use crate::search::limits;

#[derive(FromPyObject)]
pub(crate) enum Named {
    Bot(Py<Bot>),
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

/// All that is settled before the first game.
struct Setting {
    players: Vec<Player>,
    openings: Openings,
    limits: Option<Limits>,
    pool: ThreadPool,
}

impl Setting {
    fn new(named: &[Named], variant: Option<Variant>, terms: &Terms, caller: &Caller) -> PyResult<Self> {
        let mut threads = terms.threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        let (mut players, mut games) = (Vec::new(), Vec::new());
        for named in named {
            players.push(match named {
                Named::Bot(bot) => {
                    let bot = bot.get();
                    games.push(bot.rules.clone());
                    // A match plays a game on each thread, and a function's batch has a position from each game.
                    threads = bot.function.as_ref().map_or(threads, |function| threads.min(function.batch_size));
                    bot.player()?
                }
                Named::Text(name) => {
                    let player = Player::parse(name).map_err(raised)?;
                    games.extend(player.stored_bot().map(|bot| bot.rules().clone()));
                    player
                }
            });
        }
        Player::move_all(&mut players, &Device::open(&terms.device).map_err(bad_value)?).map_err(raised)?;
        let rules = Variant::or_international(variant.or(games.first().cloned().map(Variant)))?;
        games.iter().try_for_each(|own| check_same_moves("the player is for", own, &rules))?;
        let limits = limits(terms.simulations, terms.move_time)?;
        let openings = load_openings(&terms.openings, &rules, |warning| caller.warn(warning)).map_err(raised)?;
        terms.out.iter().try_for_each(|path| check_place("out", path)).map_err(raised)?;
        Ok(Self { players, openings, limits, pool: pool(Some(threads))? })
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
        let enter = |player: &Player| player.entrant(openings.rules(), limits).map_err(raised);
        let (first, second) = (enter(&players[0])?, enter(&players[1])?);
        if terms.out.is_some() && (first.is_anonymous() || second.is_anonymous()) {
            return Err(bad_value("out: only an agent with an id can resume: write Agent(model, id=...), or drop out"));
        }
        let others: Vec<&Path> = terms.out.as_deref().into_iter().chain([Path::new(&terms.openings)]).collect();
        let pdn = pdn.map(|path| GameFile::check("pdn", &path, &others, force)).transpose().map_err(raised)?;
        terms.out.iter().for_each(|path| warn_if_torn(path));
        let contest = Match { seed: terms.seed, sprt, ..Match::new(&*first, &*second, &openings, terms.games) };
        let contest = Match { journal: terms.out.as_deref(), stop: Some(caller.stop()), ..contest };

        let mut file = pdn.as_ref().map(GameFile::begin).transpose().map_err(raised)?;
        let names = [first.name(), second.name()];
        let result = pool.install(|| {
            contest.play_watched(|pair, _| {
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
        let ratings = request.rate(players, |warning| caller.warn(warning), |_| {}).map_err(raised)?;
        ratings.warnings().iter().for_each(|warning| caller.warn(warning));
        Ok(ratings.json().to_string())
    })
}
