mod calibrate;
mod engine;
mod folder;
mod site;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use damzero::shared::save_dataset;
use damzero::{BOT_FILE, Error, Player, Result, changed, fits_bot_file};
use damzero_env::Rules;
use damzero_models::{Bot, SearchDefaults};
use damzero_play::casual;
use damzero_train::Run;

use super::flags::{Force, Threads, Variant};
use super::signals::interrupt;
use damzero::shared::output::{Kind, Output, check_unowned, names_directory, refuse};

/// Save a bot as one file, an ONNX network, a web site or a folder that a GUI can run, or save a run's rows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  damzero export runs/international --out my-bot.safetensors
  damzero export runs/international@best --format onnx --out my-bot.onnx
  damzero export builtin,level=6 --variant russian --format engine --out my-engine
  damzero export runs/international,elo=200 --calibrate --format web --out site
  damzero export runs/international --format dataset --out rows.csv")]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, RUN@best, a bot file or builtin, with options after commas
    player: String,
    /// The file or folder to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    replace: Force,
    /// What to write [default: onnx if PATH ends in .onnx, dataset if in .csv, else bot]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    variant: Variant,
    /// First rate the bot's levels in a few CPU minutes of games, so that they are even steps and it takes the option elo=
    #[arg(long)]
    calibrate: bool,
    /// Only the rows of these generations, such as 10-20, 10- or 10, for a dataset
    #[arg(long, value_name = "RANGE", value_parser = generations)]
    generations: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    threads: Threads,
}

fn generations(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), if last.is_empty() { Ok(u32::MAX) } else { last.parse() }) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write a range such as 10-20, 10- or 10"),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One file that works wherever a player is named. It keeps the options sims=, level=, elo=, variety= and tree.KEY=
    Bot,
    /// The network alone, for other programs
    Onnx,
    /// A folder with a Hub engine for this kind of computer. It keeps every option
    Engine,
    /// A folder with a static site in which people play the bot. It keeps the options that a bot file does
    Web,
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
        if self.calibrate && matches!(format, Format::Onnx | Format::Dataset) {
            return Err(Error::BadInput("--calibrate rates levels, which this format lacks: leave it out".into()));
        }
        if self.generations.is_some() && format != Format::Dataset {
            return Err(Error::bad_input("--generations is for --format dataset: name one bot as RUN@GENERATION"));
        }
        let write = match format {
            Format::Dataset => return self.write_dataset(),
            Format::Bot => Self::write_bot,
            Format::Onnx => Self::write_onnx,
            Format::Engine => Self::write_engine,
            Format::Web => Self::write_site,
        };
        let player = Player::parse(&self.player)?;
        let rules = self.variant.rules([&player])?;
        check_unowned("--out", &self.out)?;
        let bot = write(&self, &player, &rules)?;
        let out = self.out.display();
        let rules = bot.rules().name();
        let generation = bot.origin().generation;
        let whose = if format == Format::Bot { "" } else { "from the bot with " };
        say!("{out}: {rules}, generation {generation}, {whose}sha256 {}", bot.id())
    }

    fn write_bot(&self, player: &Player, rules: &Rules) -> Result<Bot> {
        check_options(player, fits_bot_file, BOT_FILE)?;
        let output = self.file(Kind::Bot)?;
        let source = self.prepared(player, rules)?.bot(rules)?;
        let bot = changed(&source.bot, rules, (source.limits(None), source.settings), None)?;
        output.write(&bot.to_bytes()).map(|()| bot)
    }

    fn write_onnx(&self, player: &Player, rules: &Rules) -> Result<Bot> {
        check_options(player, |_| false, "an ONNX file holds no search")?;
        let output = self.file(Kind::Onnx)?;
        let bot = self.prepared(player, rules)?.bot(rules)?.bot;
        output.write(&bot.to_onnx()?).map(|()| bot)
    }

    fn write_engine(&self, player: &Player, rules: &Rules) -> Result<Bot> {
        let folder = engine::folder(&self.out, self.replace.force)?;
        let player = self.prepared(player, rules)?;
        let bot = player.bot(rules)?.bot;
        folder.write(|folder| engine::fill(folder, &bot, &player)).map(|()| bot)
    }

    fn write_site(&self, player: &Player, rules: &Rules) -> Result<Bot> {
        check_options(player, fits_bot_file, BOT_FILE)?;
        if player.stored_bot().is_some_and(|bot| !bot.architecture().has_kernel()) {
            let remedy = "train one on its games with `damzero train --from`";
            return Err(Error::BadInput(format!("{}: only a sparse network runs in a page: {remedy}", self.player)));
        }
        let folder = site::folder(&self.out, self.replace.force)?;
        let source = self.prepared(player, rules)?.bot(rules)?;
        // A bot's usual limit is for matches. One that an earlier export chose is kept.
        let chosen =
            Some(source.bot.limits()).filter(|own| own.simulations != Some(SearchDefaults::default().simulations));
        let bot = changed(&source.bot, rules, (casual::limits(&source, chosen), source.settings), None)?;
        folder.write(|folder| site::fill(folder, &bot)).map(|()| bot)
    }

    fn file(&self, kind: Kind) -> Result<Output> {
        if names_directory(&self.out) {
            let problem = "it is a directory: name a file, or write a folder with --format engine or web";
            return Err(refuse("--out", &self.out, problem));
        }
        Output::check("--out", &self.out, kind, self.replace.force)
    }

    /// The player with a bot that has these draw counts, and is calibrated if that was asked for.
    fn prepared(&self, player: &Player, rules: &Rules) -> Result<Player> {
        // A rating in the options has no meaning until the bot is calibrated.
        let mut source =
            if self.calibrate { player.with_option("level", "10")?.bot(rules) } else { player.bot(rules) }?;
        let defaults = (source.bot.limits(), source.bot.settings());
        source.bot = changed(&source.bot, rules, defaults, None)?;
        let mut options: Vec<_> = player.options().map(|(key, value)| (key, value.to_owned())).collect();
        if self.calibrate {
            let calibration = self.threads.pool()?.install(|| calibrate::measure(&source))?;
            let (low, high) = calibration.range().into_inner();
            note!("It can play at elo={low} to elo={high}.");
            // The range could not be known before the games, and they must not be lost.
            for (_, value) in options.iter_mut().filter(|option| option.0 == "elo") {
                if let Some(elo) = value.parse::<i32>().ok().filter(|elo| !(low..=high).contains(elo)) {
                    *value = elo.clamp(low, high).to_string();
                    note!("warning: elo={elo} is out of reach, so the export has elo={value}");
                }
            }
            source.bot = changed(&source.bot, rules, defaults, Some(calibration))?;
        } else if source.bot.calibration().is_some() && source.settings.tree != defaults.1.tree {
            note!("warning: its ratings were measured with other tree settings: add --calibrate if you use elo=");
        }
        Player::of_bot(source.bot, player.name(), options)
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
        let parts = run.rows_within(self.generations.clone().unwrap_or(0..=u32::MAX))?;
        let rows = save_dataset(("--out", &self.out, self.replace.force), run.rules(), parts, interrupt())?;
        if !run.config().storage.keep_rows {
            note!("A run keeps only its newest rows. To keep them all, train with --set storage.keep_rows=true");
        }
        say!("{}: {rows} rows of {}", self.out.display(), run.rules().name())
    }
}

fn check_options(player: &Player, fits: fn(&str) -> bool, holder: &str) -> Result<()> {
    let Some((key, value)) = player.options().find(|(key, _)| !fits(key)) else { return Ok(()) };
    Err(Error::BadInput(format!("{key}={value} would be lost, as {holder}: leave it out, or use --format engine")))
}
