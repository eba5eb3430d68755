use damzero::{Error, Player, Result};
use damzero_env::{Game, Move, Rules};
use damzero_play::{BotPlayer, PositionAnalysis, casual, with_usual_tables};
use damzero_search::{Level, Limits};

use crate::cli::host::Desktop;

const HINT_LINES: usize = 3;

pub(super) struct Opponent {
    name: String,
    kind: Kind,
    flags: Option<Limits>,
}

enum Kind {
    Bot(Box<BotPlayer>),
    /// A baseline or an outside engine.
    Other(Box<dyn damzero_arena::Player>),
}

impl Opponent {
    /// A `level=` option of the player wins over `level`.
    pub(super) fn new(player: Player, rules: &Rules, level: Option<i64>, flags: Option<Limits>) -> Result<Self> {
        let name = player.name().to_owned();
        let kind = if player.is_bot() {
            Kind::Bot(Box::new(player.bot(rules)?))
        } else {
            let started = player.entrant(rules, flags)?.spawn();
            Kind::Other(started.map_err(|fault| Error::BadInput(format!("player {name}: {fault}")))?)
        };
        let has_level = matches!(&kind, Kind::Bot(bot) if bot.settings.level != Level::FULL);
        let mut opponent = Self { name, kind, flags };
        level.filter(|_| !has_level).map(|level| opponent.set_level(level)).transpose()?;
        Ok(opponent)
    }

    pub(super) fn title(&self) -> String {
        let Kind::Bot(bot) = &self.kind else { return self.name.clone() };
        format!("{} at {}", self.name, bot.settings.level)
    }

    pub(super) fn set_level(&mut self, number: i64) -> Result<()> {
        let Kind::Bot(bot) = &mut self.kind else {
            return Err(Error::BadInput(format!("{} has no levels: only a trained bot does", self.name)));
        };
        bot.settings.level = bot.bot.level(number)?;
        Ok(())
    }

    pub(super) fn new_game(&mut self, seed: u64) -> Result<()> {
        let Kind::Other(other) = &mut self.kind else { return Ok(()) };
        other.new_game(seed, &|| false).map_err(|fault| Error::BadInput(format!("{} cannot start: {fault}", self.name)))
    }

    pub(super) fn choose(&mut self, game: &Game, seed: u64) -> Result<Move> {
        let chosen = match &mut self.kind {
            Kind::Bot(bot) => {
                casual::reply(bot, game, casual::limits(bot, self.flags), seed, &Desktop).ok_or("no move".to_owned())
            }
            Kind::Other(other) => other.choose(game, &|| false).map_err(|fault| fault.to_string()),
        };
        chosen.map_err(|fault| Error::BadInput(format!("{} cannot go on: {fault}", self.name)))
    }

    /// The opponent's own advice at full strength, or the built-in bot's if it has no network.
    pub(super) fn hint(&self, game: &Game) -> Result<PositionAnalysis> {
        let mut adviser = match &self.kind {
            Kind::Bot(bot) => BotPlayer::clone(bot),
            Kind::Other(_) => Player::parse("builtin")?.bot(game.rules())?,
        };
        adviser.settings.level = Level::FULL;
        let adviser = with_usual_tables(adviser, game, &Desktop);
        Ok(PositionAnalysis::new(&adviser, game, casual::limits(&adviser, self.flags), Some(HINT_LINES)))
    }
}
