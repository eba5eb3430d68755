//! The conversation with a client between searches.

use std::time::Duration;

use damzero_arena::hub::{Dialect, Line};
use damzero_env::Game;
use damzero_env::endgame::Tables;
use damzero_models::Network;
use damzero_search::{Engine, EngineSettings};

use super::client::{Client, Message};
use super::level::Level;
use super::position::{History, read_in_any_dialect};
use super::search::{Mode, Search};
use super::setup::Setup;
use crate::Result;
use crate::casual::fresh_seed;
use crate::endgames::wants_usual_tables;

/// Time enough to read the tables of 10x10 from the cache.
const READING_TIME: Duration = Duration::from_millis(250);

pub struct Session {
    setup: Setup,
    client: Client,
    /// Made when it is first needed, and again after its parameters change.
    engine: Option<Engine<Network>>,
    /// `None` after a `pos` that could not be read: a move for an older position would mislead.
    game: Option<Game>,
    history: History,
    /// The numbering that the client has shown itself to use.
    detected: Option<Dialect>,
    level: Level,
    /// Whether a search has used `level`, so that the next `level` line replaces it rather than adds to it.
    is_level_used: bool,
    is_initialised: bool,
    games: u64,
}

impl Session {
    /// A session at the start position. It says nothing until it is [run](Self::run).
    pub fn new(setup: Setup, client: Client) -> Self {
        Self {
            game: Some(Game::new(&setup.rules, setup.rules.start())),
            setup,
            client,
            engine: None,
            history: History::default(),
            detected: None,
            level: Level::default(),
            is_level_used: false,
            is_initialised: false,
            games: 0,
        }
    }

    /// Answers until `quit` or the end of input. If it cannot go on it says why and ends, as a client may wait forever.
    pub fn run(mut self) -> Result<()> {
        while let Some(message) = self.client.wait().filter(|message| message.line.command() != "quit") {
            if let Err(error) = self.obey(&message) {
                self.client.error(&error)?;
                if message.line.command() == "go" {
                    self.client.send(&Line::new("done"))?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn obey(&mut self, message: &Message) -> Result<()> {
        let line = &message.line;
        match line.command() {
            "hub" => self.introduce(),
            "set-param" => self.set_parameter(line),
            "init" => self.initialise(),
            "ping" => self.client.conclude(&Line::new("pong")),
            "new-game" => {
                self.new_game();
                Ok(())
            }
            "pos" => self.set_position(message),
            "level" => {
                if std::mem::take(&mut self.is_level_used) {
                    self.level = Level::default();
                }
                self.level.read(line).or_else(|problem| self.client.error(&problem))
            }
            "go" => self.go(Mode::of(line)),
            // That includes a `stop` or `ponder-hit` that crossed our `done`.
            _ => Ok(()),
        }
    }

    fn introduce(&mut self) -> Result<()> {
        self.apply_parameters()?;
        let id = Line::new("id").with("name", "damzero").with("version", env!("CARGO_PKG_VERSION"));
        self.client.send(&id.with("author", "the damzero developers").with("bot", self.setup.bot.signature(None)))?;
        self.setup.declarations().iter().try_for_each(|line| self.client.send(line))?;
        self.client.conclude(&Line::new("wait"))
    }

    fn set_parameter(&mut self, line: &Line) -> Result<()> {
        match line.get("name").unwrap_or_default() {
            // Only lidraughts-bot sends this, and its Russian numbering cannot be told from a first position.
            "initial-time" => {
                self.detected = Some(Dialect::Standard);
                self.setup.play_on_lidraughts();
            }
            // A client that sends back the declared value must not make the next move wait for the tables.
            "endgames" if self.is_initialised && self.has_usual_tables_of(line.get("value")) => {}
            name if Setup::is_parameter(name) => match self.setup.set(name, line.get("value").unwrap_or_default()) {
                Ok(()) if name == "seed" => self.engine = None,
                Ok(()) => {}
                Err(error) => self.client.error(&error)?,
            },
            _ => {}
        }
        Ok(())
    }

    fn has_usual_tables_of(&self, pieces: Option<&str>) -> bool {
        let pieces = pieces.and_then(|text| text.trim().parse().ok());
        wants_usual_tables(&self.setup.bot) && pieces == Some(Tables::usual_pieces(&self.setup.rules))
    }

    fn apply_parameters(&mut self) -> Result<()> {
        let before = self.setup.rules.clone();
        if self.setup.apply()? {
            self.engine = None;
        }
        let rules = &self.setup.rules;
        if *rules != before {
            self.game = Some(Game::new(rules, rules.start()));
            self.detected = self.detected.filter(|&dialect| dialect == Dialect::Standard);
        }
        Ok(())
    }

    fn initialise(&mut self) -> Result<()> {
        self.prepare(Mode::Think)?;
        if wants_usual_tables(&self.setup.bot) {
            let patience = match (self.setup.seed, self.setup.rules.board().size()) {
                (0, 10) => READING_TIME,
                // This is time enough to build the others.
                (0, _) => Duration::from_secs(3),
                // A seed asks for moves that do not depend on timing.
                _ => Duration::MAX,
            };
            self.setup.host.usual_tables(&self.setup.rules, patience);
        }
        self.is_initialised = true;
        self.client.conclude(&Line::new("ready"))
    }

    /// It plays without the usual endgame tables until they are ready. Analysis is always at full strength.
    fn prepare(&mut self, mode: Mode) -> Result<()> {
        self.apply_parameters()?;
        if self.engine.is_none() {
            self.engine = Some(self.setup.bot.engine());
            self.games = 0;
            self.new_game();
        }
        let is_analysis = mode == Mode::Analyze;
        let EngineSettings { level, variety, .. } =
            if is_analysis { EngineSettings::default() } else { self.setup.bot.settings };
        self.engine.iter_mut().for_each(|engine| engine.set_strength(level, variety));
        if level == damzero_search::Level::FULL && !self.setup.bot.has_endgames_option {
            let patience = if is_analysis && !self.level.has_time() { READING_TIME } else { Duration::ZERO };
            let tables = self.setup.host.usual_tables(&self.setup.rules, patience);
            self.engine = self.engine.take().map(|engine| engine.with_endgames(tables));
        }
        Ok(())
    }

    fn new_game(&mut self) {
        let seed = match self.setup.seed {
            0 => fresh_seed(),
            seed => u64::from(seed) << 32 | self.games,
        };
        self.engine.iter_mut().for_each(|engine| engine.new_game(seed));
        self.history = History::default();
        self.games += 1;
    }

    fn dialect(&self) -> Dialect {
        self.setup.numbering.or(self.detected).unwrap_or_else(|| Dialect::customary(&self.setup.rules))
    }

    fn set_position(&mut self, message: &Message) -> Result<()> {
        self.apply_parameters()?;
        self.game = None;
        if message.is_cut {
            return self.client.error(&"the pos line is longer than 1 MiB");
        }
        let rules = &self.setup.rules;
        let line = &message.line;
        let read = match self.setup.numbering {
            Some(dialect) => dialect.parse_game(rules, line).map(|game| (game, dialect)),
            None => read_in_any_dialect(rules, line, self.dialect()),
        };
        match read {
            Ok((game, dialect)) => {
                if dialect != self.dialect() {
                    self.detected = Some(dialect);
                }
                self.game = Some(game);
                Ok(())
            }
            Err(error) => self.client.error(&error),
        }
    }

    fn go(&mut self, mode: Mode) -> Result<()> {
        self.prepare(mode)?;
        self.is_level_used = true;
        let dialect = self.dialect();
        let game = self.game.as_ref().map(|sent| {
            self.history.note_sent(sent);
            // Someone who analyses steps back and forth, so only play is followed from one search to the next.
            if mode == Mode::Analyze { sent.clone() } else { self.history.complete(sent) }
        });
        match (game, &mut self.engine) {
            (Some(game), Some(engine)) if game.rules().can_move(game.position()) => {
                let chosen =
                    Search::new(&game, dialect, mode, &self.level, &self.setup).run(engine, &mut self.client)?;
                self.history.remember(game, chosen, mode);
                return Ok(());
            }
            (Some(_), _) => self.client.error(&"the game is over: there is no legal move")?,
            // The bad `pos` line was already answered with an error.
            (None, _) => {}
        }
        self.client.conclude(&Line::new("done"))
    }
}
