//! The search of the npm package.

use damzero_env::Game;
use damzero_env::input::check_range;
use damzero_models::Bot;
use damzero_play::page::Line;
use damzero_play::{BotPlayer, line_names};
use damzero_search::{Algorithm, Analysis, Engine, EngineSettings, Level, Limits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Loaded, host};

const PROGRESS_INTERVAL_MS: f64 = 50.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Request {
    line: Line,
    seed: u64,
    simulations: Option<u64>,
    time_ms: Option<f64>,
    level: Option<i64>,
    elo: Option<i32>,
    variety: Option<f32>,
    search: Option<Algorithm>,
}

impl Request {
    fn settings(&self, bot: &Bot, mut settings: EngineSettings) -> Result<EngineSettings, String> {
        settings.level = match (self.level, self.elo) {
            (Some(_), Some(_)) => return Err("level and elo both set the strength: give only one".into()),
            (Some(level), _) => bot.level(level).map_err(|error| error.to_string())?,
            (_, Some(elo)) => bot.level_at(elo).map_err(|error| error.to_string())?,
            _ => settings.level,
        };
        settings.variety = self.variety.or(settings.variety);
        settings.algorithm = self.search.unwrap_or(settings.algorithm);
        check_range("variety", self.variety.unwrap_or(0.0), 0.0..=1.0).map(|()| settings)
    }

    /// The limits on work. The module has no clock of its own, so time is kept by the watcher.
    fn limits(&self, bot: &Bot) -> Result<Limits, String> {
        self.time_ms.map_or(Ok(()), |time| check_range("timeMs", time, 0.0..=86_400_000.0))?;
        Ok(match self.simulations {
            Some(count) => check_range("simulations", count, 0..=1_000_000_000).map(|()| Limits::simulations(count))?,
            None if self.time_ms.is_some() => Limits::default(),
            None if self.level.is_some() || self.elo.is_some() => Level::limits(),
            None => bot.limits(),
        })
    }
}

pub(crate) fn think(loaded: &Loaded, body: &[u8]) -> Result<String, String> {
    let BotPlayer { bot, settings, .. } = &loaded.player;
    let request: Request = serde_json::from_slice(body).map_err(|error| format!("the options are wrong: {error}"))?;
    let started = host::now();
    let deadline = started + request.time_ms.unwrap_or(f64::INFINITY);
    let game = request.line.replay(&loaded.catalogue).map_err(|error| error.to_string())?;
    let engine = Engine::new(loaded.network.get_or_init(|| bot.network()).clone(), request.settings(bot, *settings)?);
    let mut reported = started;
    let analysis = engine.think_once(&game, (request.limits(bot)?, request.seed), |report| {
        let now = host::now();
        if now < reported + PROGRESS_INTERVAL_MS {
            return now < deadline;
        }
        reported = now;
        describe(&game, &report()).is_none_or(|thought| host::progress(&thought.to_string())) && now < deadline
    });
    let thought = describe(&game, &analysis).filter(|_| game.outcome().is_none());
    Ok(thought.ok_or("the game is over")?.to_string())
}

fn describe(game: &Game, analysis: &Analysis) -> Option<Value> {
    let line = analysis.chosen_line()?;
    let chances = line.forecast.map(|forecast| forecast.chances());
    Some(json!({
        "move": game.rules().canonical_move(line.moves[0]),
        "line": line_names(game.rules(), game.position(), &line.moves),
        "chances": chances.map(|[win, draw, loss]| json!({ "win": win, "draw": draw, "loss": loss })),
        "simulations": analysis.effort.simulations,
        "evaluations": analysis.effort.evaluations,
    }))
}
