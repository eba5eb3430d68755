use std::fs;
use std::path::Path;

use damzero::{Error, Player, Result};
use damzero_arena::Estimate;
use damzero_models::Bot;
use damzero_search::{Calibration, EngineSettings, Limits};
use damzero_train::{ANCHOR_DEPTH, Run, Totals, strength_curve};
use serde::Serialize;
use serde_json::{Value, json};

use super::console::{clock, print_json, short};
use super::flags::Variant;

/// Describe a bot or a run
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  damzero info runs/international\n  damzero info builtin --variant english\n  \
    damzero info my-bot.safetensors --json      also every rule and training setting")]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, RUN@best, a bot file or builtin
    player: String,
    #[command(flatten)]
    variant: Variant,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let player = Player::parse(&self.player)?;
        let loaded = player.described(&self.variant.rules([&player])?)?;
        let bot = &loaded.bot;
        let limits = loaded.limits(None);
        let run = player.run().map(RunFacts::gather).transpose()?;
        let numbers = bot.weights().values().map(|array| array.values.len());
        let parameters = (!bot.architecture().is_python()).then(|| numbers.sum::<usize>());
        let file_bytes = bot.to_bytes().len();
        let EngineSettings { level, variety, tree, .. } = loaded.settings;
        let ratings = bot.calibration().map(|calibration| calibration.range().into_inner());
        let levels = bot.calibration().map(Calibration::level_ratings);
        if self.json {
            // By way of text, so that a setting of `0.7f32` stays `0.7`.
            let tree = serde_json::to_string(&tree).and_then(|text| text.parse::<Value>());
            return print_json(&json!({
                "player": self.player, "variant": bot.rules().name(), "rules": bot.rules(),
                "network": bot.architecture(), "parameters": parameters, "file_bytes": file_bytes,
                "search": { "simulations": limits.simulations, "tree": tree.map_err(Error::failed)? },
                "level": level.number(), "elo": level.elo(), "elo_range": ratings, "level_elos": levels,
                "variety": variety.unwrap_or(0.0).to_string().parse::<Value>().map_err(Error::failed)?,
                "origin": bot.origin(), "sha256": bot.id(), "run": run,
            }));
        }
        let board = bot.rules().board().size();
        let count = parameters.map_or("unknown".into(), |count| count.to_string());
        let bot_lines = [
            ("rules", format!("{}, on {board}x{board}", bot.rules().name())),
            ("network", settings(bot.architecture())?),
            ("parameters", format!("{count}, in a file of {}B", short(file_bytes as f64))),
            ("search", effort(limits)),
            ("tree", settings(&tree)?),
            ("plays at", variety.map_or(level.to_string(), |variety| format!("{level}, with variety {variety}"))),
            ("elo=", ratings.map_or("not calibrated".into(), |(low, high)| format!("{low} to {high}"))),
            ("levels 1-10", levels.map_or("not rated".into(), |all| all.map(|elo| elo.to_string()).join(" ") + " Elo")),
            ("origin", origin(bot)),
            ("sha256", bot.id().to_owned()),
        ];
        print_block(&self.player, &bot_lines)?;
        run.iter().try_for_each(|run| print_block(&format!("\nThe run in {}", run.path), &run.lines()))
    }
}

fn print_block(heading: &str, lines: &[(&str, String)]) -> Result<()> {
    say!("{heading}")?;
    lines.iter().try_for_each(|(name, value)| say!("  {name:13}{value}"))
}

fn effort(Limits { simulations, evaluations, time, depth }: Limits) -> String {
    let limits = [
        simulations.map(|count| format!("{count} simulations")),
        evaluations.map(|count| format!("{count} evaluations")),
        time.map(|time| format!("{time:?}")),
        depth.map(|depth| format!("depth {depth}")),
    ];
    format!("at most {} a move", limits.into_iter().flatten().collect::<Vec<_>>().join(" or "))
}

/// As `key=value` words.
fn settings(table: &impl Serialize) -> Result<String> {
    let text = toml::to_string(table).map_err(Error::failed)?;
    Ok(text.lines().map(|line| line.replace([' ', '"'], "")).collect::<Vec<_>>().join(" "))
}

fn origin(bot: &Bot) -> String {
    let origin = bot.origin();
    let parent = origin.parent.as_ref().map(|id| format!(", starting from the bot {id:.12}")).unwrap_or_default();
    let games = short(origin.games as f64);
    format!("generation {} with seed {}, after {games} games{parent}", origin.generation, origin.seed)
}

#[derive(Serialize)]
struct RunFacts {
    path: String,
    program_version: String,
    generations: u32,
    checkpoints: Vec<u32>,
    totals: Totals,
    /// The latest rating during training.
    rated: Option<Rated>,
    best: Option<u32>,
    /// Whether another version of the search played the games that found it.
    is_best_outdated: bool,
    disk_bytes: u64,
}

#[derive(Serialize)]
struct Rated {
    generation: u32,
    elo: Estimate,
}

impl RunFacts {
    fn gather(run: &Run) -> Result<Self> {
        let (history, faults) = run.metrics()?;
        let checkpoints = run.generations();
        faults.iter().for_each(|fault| note!("warning: {fault}"));
        let rated = strength_curve(&history, &run.inherited_results()).pop();
        let best = run.best().inspect_err(|error| note!("warning: {error}")).unwrap_or_default();
        Ok(Self {
            path: run.path().display().to_string(),
            program_version: run.program_version().into(),
            generations: checkpoints.last().copied().unwrap_or(0),
            checkpoints,
            totals: history.last().map(|line| line.totals).unwrap_or_default(),
            rated: rated.map(|point| Rated { generation: point.generation, elo: point.rating.estimate() }),
            best,
            is_best_outdated: best.is_some() && run.is_best_outdated(),
            disk_bytes: size(run.path()),
        })
    }

    fn lines(&self) -> [(&str, String); 8] {
        let Totals { games, positions, evaluations, elapsed_s, cpu_s, .. } = self.totals;
        let [games, positions, evaluations] = [games, positions, evaluations].map(|count| short(count as f64));
        let elo = |Rated { generation, elo }: &Rated| {
            format!("{elo:.0} over alphabeta:{ANCHOR_DEPTH} at generation {generation}, as measured in training")
        };
        let doubt = if self.is_best_outdated { ", by another version's games: `damzero rate` renews it" } else { "" };
        let best = self.best.map(|generation| format!("generation {generation}{doubt}"));
        [
            ("generations", format!("{}, begun by damzero {}", self.generations, self.program_version)),
            ("checkpoints", ranges(&self.checkpoints)),
            ("self-play", format!("{games} games, {positions} positions, {evaluations} evaluations")),
            ("learning", format!("{} steps", self.totals.steps)),
            ("time", format!("{}, and {} of CPU time", clock(elapsed_s), clock(cpu_s))),
            ("Elo", self.rated.as_ref().map_or("no rating games in training yet".into(), elo)),
            ("best", best.unwrap_or("not known: `damzero rate` finds it".into())),
            ("disk", format!("{}B", short(self.disk_bytes as f64))),
        ]
    }
}

/// Such as `5, 10, 12-19`.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}

/// Links are not followed, and a file that a trainer removes meanwhile counts as empty.
fn size(directory: &Path) -> u64 {
    let size_of = |entry: fs::DirEntry| {
        entry.metadata().map_or(0, |found| if found.is_dir() { size(&entry.path()) } else { found.len() })
    };
    fs::read_dir(directory).into_iter().flatten().flatten().map(size_of).sum()
}
