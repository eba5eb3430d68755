//! Players by name: `RUN`, `RUN@GENERATION`, a bot file, `builtin`, `random`, `alphabeta:DEPTH`, `hub:COMMAND` or
//! `dxp:ADDRESS`.

mod frozen;
mod options;
mod source;

use damzero_arena::dxp::DxpEntrant;
use damzero_arena::hub::HubEntrant;
use damzero_arena::{EngineEntrant, Entrant};
use damzero_env::Rules;
use damzero_models::{Architecture, Bot, Device, Network, python};
use damzero_play::{BotPlayer, NamedBot};
use damzero_search::{Level, Limits};
use damzero_train::Run;

pub use self::frozen::{BOT_FILE, changed, find_bot, fits_bot_file};
use self::options::{BotOptions, Options, replaces, usual_key};
use self::source::{Source, in_player};
use crate::cache::shared_tables;
use crate::{Error, Result, load_rules};

/// A named player whose files are loaded and whose options are checked.
#[derive(Clone, Debug)]
pub struct Player {
    name: String,
    bare_length: usize,
    source: Source,
    options: Options,
    device: Device,
    /// A user's function that answers in place of the bot's network, and whether it lacks an id to store games under.
    pub function: Option<(Network, bool)>,
}

impl Player {
    /// Reads a name with its options, and loads the bot that it names.
    pub fn parse(name: &str) -> Result<Self> {
        let (source, text) = Source::find(name)?;
        let options = Options::parse(text).map_err(|problem| in_player(name, &problem))?;
        Self::new(name, name.len() - text.len(), source, options)
    }

    /// A bot that is at hand, under this name, whose options are `options` whatever the name says.
    pub fn of_bot(bot: Bot, name: &str, options: Vec<(String, String)>) -> Result<Self> {
        let source = Source::Stored { bot: Box::new(bot), run: None, is_whole_run: false };
        Self::new(name, name.len(), source, Options(options))
    }

    fn new(name: &str, bare_length: usize, source: Source, options: Options) -> Result<Self> {
        Self { name: name.into(), bare_length, source, options, device: Device::default(), function: None }.checked()
    }

    fn checked(self) -> Result<Self> {
        let options = &self.options;
        let checked = match &self.source {
            Source::Stored { .. } | Source::Builtin => options.for_bot(None).map(drop),
            Source::Hub(_) => options.for_hub(None).map(drop),
            Source::Dxp(_) => options.for_dxp(None).map(drop),
            Source::Baseline(_) if options.0.is_empty() => Ok(()),
            Source::Baseline(_) => Err("this baseline is fixed, and takes no options".into()),
        };
        checked.map_err(|problem| in_player(&self.name, &problem))?;
        Ok(self)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn bare_name(&self) -> &str {
        &self.name[..self.bare_length]
    }

    /// Its options in the order written, with each key in its usual spelling.
    pub fn options(&self) -> impl Iterator<Item = (String, &str)> {
        self.options.0.iter().map(|(key, value)| (usual_key(key), value.as_str()))
    }

    /// The same player, under the same name, with one option added or replaced.
    pub fn with_option(&self, key: &str, value: &str) -> Result<Self> {
        let mut options = self.options.clone();
        options.0.retain(|option| !replaces(key, &option.0));
        options.0.push((key.to_owned(), value.to_owned()));
        Self { options, ..self.clone() }.checked()
    }

    /// Has those of `players` whose network can run on `device` play their matches there.
    pub fn move_all<'a>(players: impl IntoIterator<Item = &'a mut Self>, device: &Device) -> Result<()> {
        let is_burns = |network: &Architecture| !network.has_kernel() && !network.is_python();
        let fits = |player: &&mut Self| player.stored_bot().map(Bot::architecture).is_some_and(is_burns);
        let moved = players.into_iter().filter(fits).map(|player| player.device = device.clone()).count();
        if moved > 0 || device.is_cpu() {
            return Ok(());
        }
        Err(Error::BadInput(format!(
            "no player runs on {device}, since sparse networks play on the CPU: use the device cpu"
        )))
    }

    /// The bot of a checkpoint or a bot file.
    pub fn stored_bot(&self) -> Option<&Bot> {
        if let Source::Stored { bot, .. } = &self.source { Some(bot) } else { None }
    }

    /// Its bot, for a run of `rules` to start from. That may be of another game.
    pub(crate) fn parent_bot(&self, rules: &Rules) -> Result<Bot> {
        let found = match self.source {
            Source::Builtin => Bot::nearest_builtin(rules),
            _ => self.stored_bot().cloned(),
        };
        found.map_or_else(|| Ok(self.bot(rules)?.bot), Ok)
    }

    pub fn run(&self) -> Option<&Run> {
        if let Source::Stored { run, .. } = &self.source { run.as_deref() } else { None }
    }

    pub fn is_whole_run(&self) -> bool {
        matches!(self.source, Source::Stored { is_whole_run: true, .. })
    }

    /// The same player and options at another generation of its run.
    pub fn at_generation(&self, generation: u32) -> Result<Self> {
        let run = self.run().ok_or_else(|| in_player(&self.name, "it is not a run"))?;
        let options: String = self.options.0.iter().map(|(key, value)| format!(",{key}={value}")).collect();
        let name = format!("{}@{generation}{options}", run.path().display());
        let bot = Box::new(run.checkpoint(generation)?);
        let run = Some(Box::new(run.clone()));
        let source = Source::Stored { bot, run, is_whole_run: false };
        let bare_length = name.len() - options.len();
        Ok(Self { name, bare_length, source, ..self.clone() })
    }

    /// The player as a network with a search, if it is one. Endgame tables that it asks for are built if the cache lacks
    /// them, with a line on stderr.
    ///
    /// # Errors
    /// If it is a baseline or an outside engine, or has no bot for `rules`. Their draw counts need not be the
    /// bot's own.
    pub fn bot(&self, rules: &Rules) -> Result<BotPlayer> {
        let player = self.described(rules)?;
        python::check(&player.bot.architecture().kind).map_err(|error| in_player(&self.name, &error.to_string()))?;
        Ok(player)
    }

    /// As [`bot`](Self::bot), even if this program cannot run its network.
    pub fn described(&self, rules: &Rules) -> Result<BotPlayer> {
        let name = &self.name;
        let wanted = rules.name();
        let bot = match &self.source {
            Source::Stored { bot, .. } if bot.rules().has_same_moves(rules) => Bot::clone(bot),
            Source::Stored { bot, .. } => {
                let own = bot.rules().name();
                let which = if own == wanted {
                    format!("other rules that are also called {own}")
                } else {
                    format!("{own}, not {wanted}")
                };
                return Err(Error::BadInput(format!(
                    "{name} plays {which}: use players of one rule set, and a --variant that fits them"
                )));
            }
            Source::Builtin => {
                Bot::nearest_builtin(rules).filter(|bot| bot.rules().has_same_moves(rules)).ok_or_else(|| {
                    Error::BadInput(format!(
                        "there is no built-in bot for the house rules {wanted}: train one, which is quickest with \
                         `damzero train --from builtin`, and name its run"
                    ))
                })?
            }
            _ => return Err(in_player(name, "a network is needed here: name a run, a bot file or builtin")),
        };
        let BotOptions { settings, limits, threads, endgames } =
            self.options.for_bot(Some(&bot)).map_err(|problem| in_player(name, &problem))?;
        // A table of one piece would hold only finished games.
        let endgames = (endgames > 1).then(|| shared_tables(rules, endgames)).transpose();
        let endgames = endgames.map_err(|error| in_player(name, &error.to_string()))?;
        let has_endgames_option = self.option("endgames").is_some();
        Ok(BotPlayer { bot, settings, own_limits: limits, threads, endgames, has_endgames_option })
    }

    /// As [`bot`](Self::bot) without its level, or the limits that go with that.
    pub fn analyst(&self, rules: &Rules) -> Result<BotPlayer> {
        let mut player = self.bot(rules)?;
        if std::mem::replace(&mut player.settings.level, Level::FULL) != Level::FULL {
            let mut unlevelled = self.options.clone();
            unlevelled.0.retain(|option| !replaces("level", &option.0));
            player.own_limits = unlevelled.for_bot(None).ok().and_then(|options| options.limits);
        }
        Ok(player)
    }

    /// The threads that one of its searches keeps busy.
    pub fn threads(&self) -> usize {
        self.options.for_bot(None).map_or(1, |options| options.threads)
    }

    /// Whether it is a network with a search, rather than a baseline or an outside engine.
    pub fn is_bot(&self) -> bool {
        matches!(self.source, Source::Stored { .. } | Source::Builtin)
    }

    /// The player as a competitor. The limits of `flags` apply unless its options set their own.
    pub fn entrant(&self, rules: &Rules, flags: Option<Limits>) -> Result<Box<dyn Entrant>> {
        Ok(match &self.source {
            Source::Baseline(baseline) => Box::new(*baseline),
            Source::Hub(command) => {
                let settings = self.options.for_hub(flags).map_err(|problem| in_player(&self.name, &problem))?;
                let entrant = HubEntrant::new(command, rules, settings);
                Box::new(entrant.map_err(|fault| in_player(&self.name, &fault.to_string()))?)
            }
            Source::Dxp(peer) => {
                let settings = self.options.for_dxp(flags).map_err(|problem| in_player(&self.name, &problem))?;
                let entrant = DxpEntrant::new(peer, rules, settings, |rules, pieces| shared_tables(rules, pieces).ok());
                Box::new(entrant.map_err(|fault| in_player(&self.name, &fault.to_string()))?)
            }
            Source::Stored { .. } | Source::Builtin => {
                let player = self.bot(rules)?;
                let (bot, device) = (&player.bot, &self.device);
                let ((network, is_anonymous), identity) = match &self.function {
                    Some(function) => (function.clone(), bot.architecture().kind.to_string()),
                    None if device.is_cpu() => ((bot.network_on(device)?, false), bot.id().to_owned()),
                    // A GPU rounds in its own way, and has its own speed.
                    None => ((bot.network_on(device)?, false), format!("{},device={device}", bot.id())),
                };
                let entrant = EngineEntrant::new(&self.name, identity, network, player.settings, player.limits(flags));
                let BotPlayer { threads, endgames, .. } = player;
                Box::new(EngineEntrant { threads, endgames, is_anonymous, build: crate::VERSION, ..entrant })
            }
        })
    }
}

impl NamedBot for Player {
    fn name(&self) -> &str {
        Self::name(self)
    }

    fn own_rules(&self) -> Option<&Rules> {
        self.stored_bot().map(Bot::rules)
    }

    fn bot(&self, rules: &Rules) -> damzero_play::Result<BotPlayer> {
        Ok(Self::bot(self, rules)?)
    }

    fn with_option(&self, key: &str, value: &str) -> damzero_play::Result<Box<dyn NamedBot>> {
        Ok(Box::new(Self::with_option(self, key, value)?))
    }

    fn option(&self, wanted: &str) -> Option<&str> {
        self.options().filter(|(key, _)| key == wanted).last().map(|(_, value)| value)
    }

    fn generations(&self) -> Vec<u32> {
        self.run().filter(|_| self.is_whole_run()).map(Run::generations).unwrap_or_default()
    }

    fn checkpoint(&self, generation: u32) -> Option<damzero_play::Result<Box<dyn NamedBot>>> {
        self.is_whole_run().then(|| Ok(Box::new(self.at_generation(generation)?) as Box<dyn NamedBot>))
    }
}

/// The rule set of a command: that of `--variant`, or else of the first player that has one, or else international.
pub fn common_rules<'a>(variant: Option<&str>, players: impl IntoIterator<Item = &'a Player>) -> Result<Rules> {
    let mut stored = players.into_iter().filter_map(|player| Some((player.name(), player.stored_bot()?.rules())));
    let (None, Some((first, rules))) = (variant, stored.next()) else {
        return load_rules(variant.unwrap_or("international"));
    };
    match stored.find(|(_, own)| own.has_same_moves(rules) && !own.is_same_game(rules)) {
        Some((other, _)) => Err(Error::BadInput(format!(
            "{first} and {other} were trained with different draw counts: choose the rules with --variant"
        ))),
        None => Ok(rules.clone()),
    }
}
