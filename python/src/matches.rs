//! A match between any two players.

use damzero::arena::{Entrant, Match};
use damzero::env::Rules;
use damzero::models::Device;
use damzero::search::Limits;
use damzero::{Player, load_openings};
use pyo3::prelude::*;
use serde_json::json;

use crate::bot::Bot;
use crate::caller::{Caller, pool, run_long};
use crate::error::{bad_value, raised};
use crate::model::Model;
use crate::rules::Variant;
use crate::search::limits;

#[derive(FromPyObject)]
pub(crate) enum Named {
    Bot(Py<Bot>),
    Model(Py<Model>),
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
}

enum Contestant<'a> {
    /// With the rule set that it implies.
    Ours(Box<Player>, Option<Rules>),
    Model(&'a Model),
}

impl<'a> Contestant<'a> {
    fn load(named: &'a Named) -> PyResult<Self> {
        Ok(match named {
            Named::Bot(bot) => Self::Ours(Box::new(bot.get().player.clone()), Some(bot.get().rules.clone())),
            Named::Model(model) => Self::Model(model.get()),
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
            Self::Model(model) => Some(model.rules.clone()),
        }
    }

    fn player(&mut self) -> Option<&mut Player> {
        if let Self::Ours(player, _) = self { Some(player) } else { None }
    }

    fn batch_size(&self) -> Option<usize> {
        if let Self::Model(model) = self { Some(model.batch_size) } else { None }
    }

    fn entrant(&self, rules: &Rules, flags: Option<Limits>, caller: &Caller) -> PyResult<Box<dyn Entrant>> {
        match self {
            Self::Ours(player, own) => {
                own.iter().try_for_each(|own| crate::search::check_same_game(own, rules))?;
                player.entrant(rules, flags).map_err(raised)
            }
            Self::Model(model) => model.entrant(rules, flags, caller),
        }
    }
}

/// The result, as JSON.
#[pyfunction]
pub(crate) fn play_match(
    py: Python<'_>,
    a: Named,
    b: Named,
    variant: Option<Variant>,
    terms: Terms,
) -> PyResult<String> {
    run_long(py, |caller| {
        let (mut a, mut b) = (Contestant::load(&a)?, Contestant::load(&b)?);
        let device = Device::try_open(&terms.device).map_err(bad_value)?;
        Player::move_all(a.player().into_iter().chain(b.player()), &device).map_err(raised)?;
        let rules = Variant::or_international(variant.or(a.rules().or(b.rules()).map(Variant)))?;
        let flags = limits(terms.simulations, terms.move_time)?;
        let (first, second) = (a.entrant(&rules, flags, caller)?, b.entrant(&rules, flags, caller)?);
        let openings = load_openings(&terms.openings, &rules, |warning| caller.warn(warning)).map_err(raised)?;
        // A model's batch has a position from each thread.
        let threads = a.batch_size().into_iter().chain(b.batch_size()).min().or(terms.threads);
        let contest = Match::new(&*first, &*second, &openings).games(terms.games).seed(terms.seed);
        let result = pool(threads)?.install(|| contest.stop_on(caller.stop()).play()).map_err(raised)?;
        for forfeit in &result.forfeits {
            caller.warn(format!(
                "player {} forfeited game {}: {}",
                ["a", "b"][forfeit.entrant],
                forfeit.game + 1,
                forfeit.reason
            ));
        }
        let elo = result.elo();
        let report = json!({
            "wins": result.wins, "draws": result.draws, "losses": result.losses, "score": result.score(),
            "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high, "pairs": result.pairs,
            "distinct_games": result.distinct_games, "forfeits": result.forfeits.len(),
        });
        Ok(report.to_string())
    })
}
