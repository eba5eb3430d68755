//! `damzero rate`.

mod field;
mod report;

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;

use damzero::arena::{Entrant, Standings, Tournament, TournamentError};
use damzero::train::{ANCHOR_DEPTH, GAMES_FILE};
use damzero::{Error, Player, Result};

use self::field::{Field, check_pool_size};
use self::report::{Best, Report};
use super::console::Gauge;
use super::flags::{DeviceName, OpeningSource, Thinking, Threads, Variant};
use super::output::{check_place, warn_if_torn};
use super::signals::interrupt;

const HELP: &str = "\
A run stands for its newest checkpoint and up to ten earlier ones, and its best one becomes RUN@best. Games are kept \
in the first run's directory, so a later call plays only what is missing. See `damzero eval --help` for the other \
players.

Examples:
  damzero rate runs/international
  damzero rate runs/a runs/b --games 400                  two runs on one scale, more exactly
  damzero rate runs/a@best builtin alphabeta:6 --sims 800";

/// Rate checkpoints and other players on one Elo scale, and find each run's best
#[derive(clap::Args)]
#[command(after_help = HELP)]
#[command(mut_arg("sims", |flag| flag.help("Simulations for each move [default: 24, as in training]")))]
pub(crate) struct Args {
    /// Runs, or any players
    #[arg(required = true, value_name = "PLAYER_OR_RUN")]
    players: Vec<String>,
    /// Rate every checkpoint that a run has kept
    #[arg(long)]
    all: bool,
    /// The player that is 0 Elo
    #[arg(long, value_name = "PLAYER", default_value_t = format!("alphabeta:{ANCHOR_DEPTH}"))]
    anchor: String,
    #[command(flatten)]
    variant: Variant,
    /// Games for each pairing. A player has about four pairings
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    games: u64,
    #[command(flatten)]
    thinking: Thinking,
    #[command(flatten)]
    openings: OpeningSource,
    /// Chooses the openings and breaks ties
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: DeviceName,
    /// Keep the results of games in this file [default: rating-games.log in the first run]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let names = self.players.iter().chain([&self.anchor]);
        check_pool_size(names.clone().collect::<HashSet<_>>().len().max(2))?;
        let mut players = names.map(|name| Player::parse(name)).collect::<Result<Vec<_>>>()?;
        self.device.seat(&mut players)?;
        let rules = self.variant.rules(&players)?;
        let openings = self.openings.load(&rules)?;
        self.out.iter().try_for_each(|path| check_place("--out", path))?;
        let pool = self.threads.pool_for(&players)?;
        let field = Field::gather(&players, &rules, self.thinking.limits(), self.all)?;
        check_pool_size(field.members.len())?;

        let entrants: Vec<&dyn Entrant> = field.members.iter().map(|member| member.entrant.as_ref()).collect();
        let (store, others) = self.stores(&players);
        store.iter().chain(&others).for_each(|path| warn_if_torn(path));
        let terms = Tournament::new(&entrants, &openings).games(self.games).seed(self.seed).also_read(&others);
        let standings =
            pool.install(|| play(store.as_deref().map_or(terms, |path| terms.store(path)), store.is_some()))?;
        let best = field.runs.iter().map(|run| Best::find(run, &standings)).collect::<Result<Vec<_>>>()?;
        Report { variant: rules.name(), field: &field, standings: &standings, best: &best }.print(self.json)
    }

    /// The file that takes new games, and the others that hold some.
    fn stores(&self, players: &[Player]) -> (Option<PathBuf>, Vec<PathBuf>) {
        let mut in_runs: Vec<PathBuf> =
            players.iter().filter_map(Player::run).map(|run| run.path().join(GAMES_FILE)).collect();
        let is_writable = |path: &&PathBuf| File::options().append(true).create(true).open(path).is_ok();
        let store = self.out.clone().or_else(|| in_runs.iter().find(is_writable).cloned());
        if let (None, Some(path)) = (&store, in_runs.first()) {
            note!("warning: cannot write {}, so new games are not kept. Use --out FILE to keep them", path.display());
        }
        in_runs.sort();
        in_runs.dedup();
        in_runs.retain(|path| path.is_file() && Some(path) != store.as_ref());
        (store, in_runs)
    }
}

fn play(tournament: Tournament<'_>, is_stored: bool) -> Result<Standings> {
    let tournament = tournament.stop_on(interrupt());
    let mut progress = Gauge::new();
    match tournament.rate(|games| progress.rating_games(games)) {
        Err(TournamentError::Interrupted) if is_stored => {
            Err(Error::failed("interrupted: run the same command to resume"))
        }
        outcome => Ok(outcome?),
    }
}
