//! The two objects that a program holds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use damzero_env::{Game, seeded};
use damzero_models::{Bot, ModelError, Network};
use damzero_search::{Analysis, Engine, EngineSettings, Level, Limits};

use crate::failure::{DzStatus, Failure, Result, bad_argument};
use crate::records::{DzMove, legal_moves, pick};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// A trained bot and its rules. It never changes.
#[derive(Clone)]
pub struct DzBot {
    pub(crate) bot: Arc<Bot>,
    network: Network,
}

impl DzBot {
    pub(crate) fn load(bytes: &[u8]) -> Result<Self> {
        let bot = Bot::from_bytes(bytes).map_err(|error| Failure(DzStatus::DZ_BAD_BOT, format!("the bot {error}")))?;
        Ok(Self { network: bot.network(), bot: Arc::new(bot) })
    }
}

/// A game, and how its bot plays in it.
pub struct DzGame {
    pub(crate) bot: DzBot,
    seed: u64,
    table: Mutex<Table>,
    pub(crate) must_stop: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) game: Game,
    pub(crate) settings: EngineSettings,
    /// Those of a search that is given none.
    limits: Limits,
    is_searched: bool,
    /// The game as the latest search saw it, and what that has found.
    pub(crate) thought: (Game, Analysis),
}

impl DzGame {
    pub(crate) fn new(bot: &DzBot, fen: Option<&str>, seed: u64) -> Result<Self> {
        let rules = bot.bot.rules();
        let start = fen.map(|fen| rules.parse_fen(fen)).transpose().map_err(bad_argument)?;
        let game = start.map_or_else(|| rules.new_game(&mut seeded(&[seed])), |start| Game::new(rules, start));
        let thought = (game.clone(), Analysis::default());
        let (settings, limits) = (bot.bot.settings().varied(), bot.bot.limits());
        let table = Mutex::new(Table { game, settings, limits, is_searched: false, thought });
        Ok(Self { bot: bot.clone(), seed, table, must_stop: AtomicBool::new(false) })
    }

    pub(crate) fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn set_level(&self, choose: impl FnOnce(&Bot) -> std::result::Result<Level, ModelError>) -> Result {
        let level = choose(&self.bot.bot).map_err(bad_argument)?;
        let mut table = self.table();
        (table.settings.level, table.limits) = (level, Level::limits());
        Ok(())
    }

    pub(crate) fn play(&self, text: &str) -> Result {
        self.change(|game| {
            check_open(game)?;
            game.play_text(text).map(drop).map_err(|error| Failure(DzStatus::DZ_ILLEGAL_MOVE, error.to_string()))
        })
    }

    pub(crate) fn play_index(&self, index: i32) -> Result {
        self.change(|game| {
            check_open(game)?;
            pick("move", legal_moves(game), index).map(|played| game.play(played))
        })
    }

    pub(crate) fn undo(&self) -> Result {
        self.change(|game| {
            let plies = game.moves().len().checked_sub(1);
            plies.map(|plies| game.truncate(plies)).ok_or_else(|| bad_argument("there is no move to take back"))
        })
    }

    /// A stop that no search has taken was meant for the old position.
    fn change(&self, change: impl FnOnce(&mut Game) -> Result) -> Result {
        let mut table = self.table();
        change(&mut table.game)?;
        self.must_stop.fetch_and(table.is_searched, Ordering::Relaxed);
        Ok(())
    }

    /// It searches a copy, so that other threads can use the game meanwhile.
    pub(crate) fn think(&self, simulations: u32, milliseconds: u32) -> Result<DzMove> {
        let Table { game, settings, limits: usual, .. } = {
            let mut table = self.table();
            check_open(&table.game)?;
            table.is_searched = true;
            table.thought = (table.game.clone(), Analysis::default());
            table.clone()
        };
        let limits = Limits {
            simulations: (simulations > 0).then_some(simulations.into()),
            time: (milliseconds > 0).then(|| Duration::from_millis(milliseconds.into())),
            ..Limits::default()
        };
        let limits = if limits == Limits::default() { usual } else { limits };
        let engine = Engine::new(self.bot.network.clone(), settings);
        let mut reported = Instant::now();
        let analysis = engine.think_once(&game, (limits, self.seed), |report| {
            if reported.elapsed() >= PROGRESS_INTERVAL {
                reported = Instant::now();
                self.table().thought.1 = report();
            }
            !self.must_stop.load(Ordering::Relaxed)
        });
        let chosen = analysis.chosen.expect("an open game has a move");
        self.must_stop.store(false, Ordering::Relaxed);
        let mut table = self.table();
        table.is_searched = false;
        table.thought.1 = analysis;
        DzMove::of(game.rules(), game.position(), chosen)
    }
}

fn check_open(game: &Game) -> Result {
    game.outcome().map_or(Ok(()), |_| Err(Failure(DzStatus::DZ_GAME_OVER, "the game is over".into())))
}
