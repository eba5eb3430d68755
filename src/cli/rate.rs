use std::collections::HashSet;
use std::path::PathBuf;

use damzero::shared::output::check_place;
use damzero::shared::{RateRequest, check_pool_size};
use damzero::{Player, Result};
use damzero_train::ANCHOR_DEPTH;

use super::console::{Gauge, print_json};
use super::flags::{DeviceName, Terms, Variant};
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
    terms: Terms,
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
        let openings = self.terms.load_openings(&rules)?;
        self.out.iter().try_for_each(|path| check_place("--out", path))?;
        let pool = self.terms.threads.pool_for(&players)?;
        let request = RateRequest {
            openings: &openings,
            limits: self.terms.thinking.limits(),
            all: self.all,
            games: self.games,
            seed: self.terms.seed,
            out: self.out.as_deref(),
            pool: &pool,
            stop: interrupt(),
        };
        let ratings = {
            let mut progress = Gauge::new();
            request.rate(players, |warning| note!("warning: {warning}"), |games| progress.rating_games(games))?
        };
        ratings.warnings().iter().for_each(|warning| note!("{warning}"));
        if self.json { print_json(&ratings.json()) } else { say!("{}", ratings.text()) }
    }
}
