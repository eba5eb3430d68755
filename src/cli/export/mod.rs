//! `damzero export`.

mod engine;

use std::path::{Path, PathBuf};

use damzero::env::Rules;
use damzero::models::{Bot, SearchDefaults};
use damzero::search::{EngineSettings, Limits};
use damzero::shared::save_dataset;
use damzero::train::Run;
use damzero::{BotPlayer, Error, Player, Result};

use super::flags::Variant;
use super::signals::interrupt;
use damzero::shared::output::{bad_out, check_output, names_directory, write_file};

/// Save a bot as one file, as an ONNX network or as a folder that a GUI can run, or save a run's rows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  damzero export runs/international --out my-bot.safetensors
  damzero export runs/international@best --format onnx --out my-bot.onnx
  damzero export builtin,level=6,variety=0.5 --variant russian --format engine --out my-engine
  damzero export runs/international --format dataset --out rows.csv")]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, RUN@best, a bot file or builtin, with options after commas
    player: String,
    /// The file or folder to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// What to write [default: onnx if PATH ends in .onnx, dataset if in .csv, else bot]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    variant: Variant,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One file that works wherever a player is named. It keeps the options sims= and tree.KEY=
    Bot,
    /// The network alone, for other programs
    Onnx,
    /// A folder with a Hub engine for this kind of computer. It keeps every option
    Engine,
    /// The rows of self-play that a run has kept, as CSV
    Dataset,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let ending = self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = self.format.unwrap_or(match ending.as_str() {
            "onnx" => Format::Onnx,
            "csv" => Format::Dataset,
            _ => Format::Bot,
        });
        if format == Format::Dataset {
            return self.write_dataset();
        }
        let player = Player::parse(&self.player)?;
        let rules = self.variant.rules([&player])?;
        let mut source = player.bot(&rules)?;
        if !source.bot.rules().is_same_game(&rules) {
            source.bot = changed(&source.bot, &rules, source.bot.limits(), source.bot.settings())?;
        }
        check_options(&player, format)?;
        if let Some(run) = Run::owner_of(&self.out) {
            return Err(bad_out(&self.out, &format!("it belongs to the run {}: choose another name", run.display())));
        }
        if format != Format::Engine {
            check_file(&self.out, format)?;
        }
        let bot = if format == Format::Bot { with_search_defaults(&source)? } else { source.bot };
        match format {
            Format::Bot => write_file(&self.out, &bot.to_bytes())?,
            Format::Onnx => write_file(&self.out, &bot.to_onnx())?,
            Format::Engine | Format::Dataset => engine::write(&self.out, &bot, &player)?,
        }
        let out = self.out.display();
        let rules = bot.rules().name();
        let generation = bot.origin().generation;
        let whose = if format == Format::Bot { "" } else { "from the bot with " };
        say!("{out}: {rules}, generation {generation}, {whose}sha256 {}", bot.id())
    }

    fn write_dataset(&self) -> Result<()> {
        if !Run::exists_at(Path::new(&self.player)) && Player::parse(&self.player).is_ok() {
            let problem = "is one bot, not a training run: a dataset takes a run's directory, without @ or options";
            return Err(Error::BadInput(format!("{} {problem}", self.player)));
        }
        let run = Run::open(&self.player)?;
        if let Some(rules) = self.variant.given()?.filter(|rules| !rules.has_same_moves(run.rules())) {
            let (own, asked) = (run.rules().name(), rules.name());
            return Err(Error::BadInput(format!("{} plays {own}, not {asked}: leave out --variant", self.player)));
        }
        let rows = save_dataset("--out", &self.out, |file| {
            run.write_dataset(file, interrupt())?.ok_or_else(|| Error::failed("interrupted, so nothing was written"))
        })?;
        if !run.config().storage.keep_rows {
            note!("A run keeps only its newest rows. To keep them all, train with --set storage.keep_rows=true");
        }
        say!("{}: {rows} rows of {}", self.out.display(), run.rules().name())
    }
}

fn check_options(player: &Player, format: Format) -> Result<()> {
    let fits_bot = |key: &str| key == "sims" || key.starts_with("tree.");
    let (lost, holder) = match format {
        Format::Bot => (player.options().find(|(key, _)| !fits_bot(key)), "a bot file stores only sims= and tree.KEY="),
        Format::Onnx => (player.options().next(), "an ONNX file holds no search"),
        Format::Engine | Format::Dataset => return Ok(()),
    };
    lost.map_or(Ok(()), |(key, value)| {
        Err(Error::BadInput(format!("{key}={value} would be lost, as {holder}: leave it out, or use --format engine")))
    })
}

fn check_file(out: &Path, format: Format) -> Result<()> {
    if names_directory(out) {
        return Err(bad_out(out, "it is a directory: name a file, or write a folder with --format engine"));
    }
    check_output("--out", out)?;
    if format == Format::Onnx && Bot::load(out).is_ok() {
        return Err(bad_out(out, "it is a bot file, which cannot be made again from ONNX: choose another name"));
    }
    Ok(())
}

/// The bot with its options as its defaults.
fn with_search_defaults(source: &BotPlayer) -> Result<Bot> {
    let bot = &source.bot;
    let limits = source.limits(None);
    if limits == bot.limits() && source.settings == bot.settings() {
        return Ok(bot.clone());
    }
    changed(bot, bot.rules(), limits, source.settings)
}

/// The same network with other draw counts or search settings.
fn changed(bot: &Bot, rules: &Rules, limits: Limits, settings: EngineSettings) -> Result<Bot> {
    let mut search = SearchDefaults::default();
    search.simulations = limits.simulations.unwrap_or(search.simulations);
    search.tree = settings.tree;
    let bytes = Bot::try_encode(rules, bot.architecture(), bot.weights(), search, bot.origin().clone());
    Bot::from_bytes(&bytes.map_err(Error::failed)?).map_err(Error::failed)
}
