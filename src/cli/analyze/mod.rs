//! `damzero analyze`.

mod annotate;
mod games;

use std::path::{Path, PathBuf};

use damzero::env::{Game, Side};
use damzero::{Error, Player, Result};
use rayon::prelude::*;

use super::console::print_json;
use super::flags::{Thinking, Threads, Variant};
use super::view::{self, Report, diagram};

const TABLE_LINES: usize = 5;
/// JSON lists every move, but for contrived set-ups.
const JSON_LINES: usize = 200;

const HELP: &str = "\
In a game, a move is marked ?! if it lowers the expected score by 0.07, ? by 0.15, and ?? by 0.3.

Examples:
  damzero analyze W:W28,32,33,37,38:B12,13,17,18,19
  damzero analyze --variant english --fen B:W18,21-23:B5,9,10,14 --move-time 5s
  damzero analyze --bot runs/international games.pdn --out annotated.pdn";

/// Show the best lines in a position, or mark the mistakes in the games of a PDN file
#[derive(clap::Args)]
#[command(after_help = HELP, mut_arg("sims", |sims| sims.help(view::SIMS_HELP)))]
pub(crate) struct Args {
    /// A position or a PDN file [default: the start position]
    #[arg(value_name = "FEN_OR_PDN", conflicts_with_all = ["fen", "pdn"])]
    subject: Option<String>,
    /// A position. May be repeated
    #[arg(long, value_name = "F", conflicts_with = "pdn")]
    fen: Vec<String>,
    /// Games to annotate
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,
    /// Who analyses: a run, RUN@GENERATION, a bot file or builtin
    #[arg(long, value_name = "PLAYER", default_value = "builtin")]
    bot: String,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    thinking: Thinking,
    /// The most lines to show for a position [default: 5, or 200 in JSON]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    lines: Option<u16>,
    #[command(flatten)]
    threads: Threads,
    /// Write the annotated games here instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one line of JSON for each position or game
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(mut self) -> Result<()> {
        match self.subject.take() {
            Some(subject) if is_fen(&subject) => self.fen.push(subject),
            Some(path) => self.pdn = Some(path.into()),
            None => {}
        }
        let player = Player::parse(&self.bot)?;
        self.threads.pool_for([&player])?.install(|| match &self.pdn {
            Some(path) => self.annotate_file(&player, path),
            None => self.report_positions(&player),
        })
    }

    fn report_positions(&self, player: &Player) -> Result<()> {
        if self.out.is_some() {
            return Err(Error::bad_input("--out is for annotated games: give a PDN file, or leave it out"));
        }
        let rules = self.variant.rules([player])?;
        let mut positions = self.fen.iter().map(|fen| rules.parse_fen(fen)).collect::<Result<Vec<_>, _>>()?;
        if positions.is_empty() {
            positions.push(rules.start());
        }
        let player = player.bot(&rules)?;
        let limits = view::limits(&player, self.thinking.limits());
        let count = self.lines.map_or(if self.json { JSON_LINES } else { TABLE_LINES }, usize::from);
        for batch in positions.chunks(4 * rayon::current_num_threads()) {
            let games: Vec<Game> = batch.iter().map(|&position| Game::new(&rules, position)).collect();
            let reports: Vec<Report> = games.par_iter().map(|game| Report::new(&player, game, limits, count)).collect();
            for (game, report) in games.iter().zip(reports) {
                if self.json {
                    print_json(&report)?;
                } else {
                    say!("{} {}\n\n{}\n", rules.name(), rules.fen(game.position()), diagram(game, Side::White))?;
                    say!("{report}\n")?;
                }
            }
        }
        Ok(())
    }
}

fn is_fen(subject: &str) -> bool {
    subject.contains(':') && !subject.contains(['/', '\\']) && !Path::new(subject).exists()
}
