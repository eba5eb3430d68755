use std::sync::Arc;

use damzero_env::endgame::Tables;
use damzero_models::archive::digest;
use damzero_models::{Bot, Network};
use damzero_search::{Engine, EngineSettings, Limits, fingerprint};

/// A network player with its options applied.
#[derive(Clone, Debug)]
pub struct BotPlayer {
    pub bot: Bot,
    pub settings: EngineSettings,
    /// The limits that its options set. They win over a command's flags.
    pub own_limits: Option<Limits>,
    /// The threads of one search.
    pub threads: usize,
    pub endgames: Option<Arc<Tables>>,
    /// Whether its options say which tables it has, if only that it has none.
    pub has_endgames_option: bool,
}

impl BotPlayer {
    pub fn new(bot: Bot) -> Self {
        Self { settings: bot.settings(), bot, own_limits: None, threads: 1, endgames: None, has_endgames_option: false }
    }

    #[must_use]
    pub fn varied(self) -> Self {
        Self { settings: self.settings.varied(), ..self }
    }

    pub fn engine(&self) -> Engine<Network> {
        self.engine_over(self.bot.network())
    }

    /// As [`engine`](Self::engine), with a copy of the bot's network that is at hand. Making one takes a millisecond.
    pub fn engine_over(&self, network: Network) -> Engine<Network> {
        Engine::new(network, self.settings).with_threads(self.threads).with_endgames(self.endgames.clone())
    }

    /// A short hash of how it plays, by which a referee can tell it from another bot behind the same command or address.
    pub(crate) fn signature(&self, flags: Option<Limits>) -> String {
        let own_pieces = self.endgames.as_ref().map_or(0, |tables| tables.pieces());
        let pieces = if self.has_endgames_option { own_pieces } else { Tables::usual_pieces(self.bot.rules()) };
        let options = (self.own_limits.or(flags), self.threads, pieces);
        let text = format!("{} {} {options:?} {}", self.bot.id(), self.settings, fingerprint());
        digest(&[text.as_bytes()])[..12].to_owned()
    }

    /// The limits of its options, or else those of a command's `flags`, or else the bot's default.
    pub fn limits(&self, flags: Option<Limits>) -> Limits {
        self.own_limits.or(flags).unwrap_or_else(|| self.bot.limits())
    }
}
