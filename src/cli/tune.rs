use std::path::{Path, PathBuf};

use damzero::{Error, Player, Result, fits_bot_file};
use damzero_arena::{Constant, EngineEntrant, Entrant, Tournament, TournamentError, Tuning, shell};
use damzero_play::BotPlayer;
use damzero_search::{Algorithm, Level, TreeSettings};
use damzero_train::GAMES_FILE;
use serde_json::json;

use super::console::{Gauge, print_json};
use super::flags::{Adjudicate, Terms, Variant};
use super::signals::interrupt;
use damzero::shared::output::{check_place, warn_if_torn};

/// A key of `[play.tree]`, its range here, and the size below which it hardly matters.
struct Knob(&'static str, fn(&mut TreeSettings) -> &mut f32, [f64; 2], f64);

const KNOBS: [Knob; 6] = [
    Knob("softness", |tree| &mut tree.softness, [0.05, 100.0], 0.0),
    Knob("exploration", |tree| &mut tree.exploration, [0.001, 100.0], 0.05),
    Knob("exploration_growth", |tree| &mut tree.exploration_growth, [0.0, 10.0], 0.005),
    Knob("minimax", |tree| &mut tree.minimax, [0.0, 1.0], 0.1),
    Knob("unvisited_penalty", |tree| &mut tree.unvisited_penalty, [0.0, 2.0], 0.03),
    Knob("minimax_penalty", |tree| &mut tree.minimax_penalty, [0.0, 2.0], 0.03),
];

const HELP: &str = "\
Constants suit the limit that they were tuned at, so give the one that the bot will play with. The same command resumes \
after a kill, and goes on with more --games.

Examples:
  damzero tune runs/international --sims 200 --adjudicate
  damzero tune builtin --variant russian --move-time 0.02s --games 10000 --out tuning.log";

/// Tune a bot's constants of search by playing it against itself, and check them in a fresh match
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, RUN@best, a bot file or builtin. Options such as tree.minimax=0.5 set where it starts
    player: String,
    #[command(flatten)]
    variant: Variant,
    /// Games to tune with, rounded up to rounds of 32
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    games: u64,
    /// Games of the closing match against the starting values, which is never adjudicated
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    match_games: u64,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    adjudicate: Adjudicate,
    /// Keep the results of games in this file [default: rating-games.log in the run, or else tuning-games.log]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let player = Player::parse(&self.player)?;
        let rules = self.variant.rules([&player])?;
        let bot = player.bot(&rules)?;
        if bot.settings.algorithm != Algorithm::Mcts {
            return Err(Error::bad_input("the constants are those of MCTS: leave out search=alphabeta"));
        }
        if bot.settings.level != Level::FULL {
            return Err(Error::BadInput(format!(
                "{} plays at {}, and tuning would only undo that handicap: tune it with level=10,sims=N",
                self.player, bot.settings.level
            )));
        }
        if bot.threads > 1 {
            return Err(Error::bad_input("tuning gives each game one thread: leave out threads=, and use --threads"));
        }
        let openings = self.terms.load_openings(&rules)?;
        let store = self.store(&player)?;
        let pool = self.terms.threads.pool()?;
        let adjudication = pool.install(|| self.adjudicate.load(&rules))?;
        let network = bot.bot.network();
        let limits = bot.limits(self.terms.thinking.limits());
        let entrant = |values: &[f64]| -> Box<dyn Entrant> {
            let mut settings = bot.settings;
            KNOBS.iter().zip(values).for_each(|(knob, &value)| *knob.1(&mut settings.tree) = value as f32);
            let entrant = EngineEntrant::new(&self.player, bot.bot.id(), network.clone(), settings, limits);
            Box::new(EngineEntrant { endgames: bot.endgames.clone(), build: damzero::VERSION, ..entrant })
        };
        let start = starting_values(&bot);
        let constant = |(&Knob(_, _, [low, high], offset), &start)| Constant::new(start, low..=high, offset);
        let constants: Vec<_> = KNOBS.iter().zip(&start).map(constant).collect();

        let play = || {
            let tuning = Tuning {
                constants: &constants,
                openings: &openings,
                games: self.games,
                seed: self.terms.seed,
                adjudication: &adjudication,
                store: &store,
                stop: interrupt(),
            };
            let mut progress = Gauge::new();
            let tuned = tuning.tune(entrant, |games, centre| {
                let message = || format!("{} games: {}", games.played, options(&rounded(centre)).join(" "));
                progress.update(games.played as f64 / games.planned as f64, message);
            })?;
            let tuned = rounded(&tuned);
            let mut progress = Gauge::new();
            let rivals = [entrant(&start), entrant(&tuned)];
            let rivals = rivals.each_ref().map(Box::as_ref);
            let check = Tournament::new(&rivals, &openings, self.match_games);
            let check = Tournament { seed: self.terms.seed, store: Some(&store), stop: Some(interrupt()), ..check };
            Ok((check.rate(|games| progress.rating_games(games))?.ratings[1], tuned))
        };
        let (rating, tuned) = pool.install(play).map_err(|error| match error {
            TournamentError::Interrupted => Error::failed("interrupted: run the same command to resume"),
            _ => error.into(),
        })?;

        let elo = rating.estimate();
        let name = exportable_name(&player, &tuned);
        if self.json {
            let table = |values: &[f64]| serde_json::Map::from_iter(keys().zip(values.iter().map(|&v| json!(v))));
            return print_json(&json!({
                "player": name, "variant": rules.name(), "start": table(&start), "tuned": table(&tuned),
                "match_games": rating.games, "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high,
                "program_version": damzero::VERSION,
            }));
        }
        say!("{:20} {:>8} {:>8}", "Constant", "Start", "Tuned")?;
        keys().zip(start.iter().zip(&tuned)).try_for_each(|(key, (from, to))| say!("{key:20} {from:>8} {to:>8}"))?;
        if tuned == start {
            return say!("\nNo value changed. Go on with more --games, or give it more --sims.");
        }
        say!("\nIn {} fresh games against the starting values: Elo {elo}", rating.games)?;
        if !elo.low.is_some_and(|low| low > 0.0) {
            say!("That shows no gain. Keep the starting values, or go on with more --games or --match-games.")?;
        }
        let variant = self.variant.variant.iter().flat_map(|variant| ["--variant", variant]);
        let export = ["damzero", "export", &name].into_iter().chain(variant).chain(["--out", "tuned.safetensors"]);
        say!("To keep the tuned values:\n  {}", export.map(shell::quote).collect::<Vec<_>>().join(" "))
    }

    fn store(&self, player: &Player) -> Result<PathBuf> {
        let in_run = player.run().map(|run| run.path().join(GAMES_FILE)).filter(|_| self.out.is_none());
        let path = self.out.as_deref().unwrap_or(Path::new("tuning-games.log"));
        let path = in_run.map_or_else(|| check_place("--out", path).map(|()| path.to_owned()), Ok)?;
        warn_if_torn(&path);
        note!("Games are kept in {}", path.display());
        Ok(path)
    }
}

fn keys() -> impl Iterator<Item = String> {
    KNOBS.iter().map(|knob| knob.0.to_owned())
}

/// By way of their text, so that 0.65 does not become 0.6499999761.
fn starting_values(bot: &BotPlayer) -> Vec<f64> {
    let mut tree = bot.settings.tree;
    KNOBS.iter().map(|knob| knob.1(&mut tree).to_string().parse().unwrap_or_default()).collect()
}

fn rounded(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| (value * 1e4).round() / 1e4).collect()
}

fn options(values: &[f64]) -> Vec<String> {
    keys().zip(values).map(|(key, value)| format!("{key}={value}")).collect()
}

/// The player with the tuned values, and with those of its own options that a bot file stores.
fn exportable_name(player: &Player, tuned: &[f64]) -> String {
    let is_kept = |key: &str| fits_bot_file(key) && keys().all(|own| key != format!("tree.{own}"));
    let kept = player.options().filter(|option| is_kept(&option.0)).map(|(key, value)| format!("{key}={value}"));
    let tuned = options(tuned).into_iter().map(|option| format!("tree.{option}"));
    kept.chain(tuned).fold(player.bare_name().to_owned(), |name, option| format!("{name},{option}"))
}
