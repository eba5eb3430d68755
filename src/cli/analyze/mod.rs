mod games;
mod tree;

use std::path::{Path, PathBuf};

use damzero::text::warn;
use damzero::{Error, Player, Result};
use damzero_env::pdn::{Entry, MAX_FILE_BYTES, Reader};
use damzero_env::{Game, Side, input, position_list};
use damzero_play::{PositionAnalysis, casual, with_usual_tables};
use rayon::prelude::*;

use super::console::{print_in_colour, print_json};
use super::diagram::diagram;
use super::flags::{Force, SIMS_HELP, Thinking, Threads, Variant, typed_game};
use super::host::Desktop;

const TABLE_LINES: usize = 5;

const HELP: &str = "\
In a game, a move is marked ?! if it lowers the expected score by 0.07, ? by 0.15, and ?? by 0.3. Any of those is ?? if it \
takes the score below 0.25. A sacrifice that wins material, where no other move does as well, gets !.

Examples:
  damzero analyze W:W28,32,33,37,38:B12,13,17,18,19
  damzero analyze --variant english --fen B:W18,21-23:B5,9,10,14 --move-time 5s
  damzero analyze --bot runs/international games.pdn --out annotated.pdn
  damzero analyze --tree search.svg --tree search.json --self-play";

/// Show the best lines in a position, or mark the mistakes in the games of a PDN file
#[derive(clap::Args)]
#[command(after_help = HELP, mut_arg("sims", |sims| sims.help(SIMS_HELP)))]
pub(crate) struct Args {
    /// A position and any moves after it, a file of positions, or a PDN file [default: the start position]
    #[arg(value_name = "FEN_OR_PDN", conflicts_with_all = ["fen", "pdn"])]
    subject: Vec<String>,
    /// A position, which moves may follow. May be repeated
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
    /// The lines to show, which share half of the search [default: 5, or in JSON all moves of a search for the best]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    lines: Option<u16>,
    #[command(flatten)]
    threads: Threads,
    /// Write the annotated games here instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replace: Force,
    /// Print one line of JSON for each position or game
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tree: tree::Flags,
}

impl Args {
    pub(crate) fn run(mut self) -> Result<()> {
        // A file that is named without a flag may hold positions instead of games.
        let may_be_positions = !self.subject.is_empty() && self.out.is_none();
        match &self.subject[..] {
            [] => {}
            [first, ..] if is_fen(first) => self.fen.push(self.subject.join(" ")),
            [path] => self.pdn = Some(path.into()),
            [path, other, ..] => {
                return Err(Error::BadInput(format!("{other} follows the file {path}: give one file")));
            }
        }
        let player = Player::parse(&self.bot)?;
        self.threads.pool_for([&player])?.install(|| {
            let Some(path) = &self.pdn else { return self.report_positions(&player, &self.typed_positions(&player)?) };
            let text = input::read_file(path, MAX_FILE_BYTES, warn)?;
            if position_list::is_list_of_fens(&text) {
                let list = position_list::parse_positions(path, &text, &self.variant.rules([&player])?)?;
                list.warnings.iter().for_each(|warning| warn(warning));
                return self.report_positions(&player, &list.items);
            }
            let has_no_moves = |entry: Entry| entry.record.is_ok() && entry.plies == 0;
            if may_be_positions && self.reader(&text, &player)?.all(has_no_moves) {
                return self.report_positions(&player, &tagged_positions(path, self.reader(&text, &player)?));
            }
            if self.tree.is_wanted() {
                let path = path.display();
                return Err(Error::BadInput(format!("--tree shows one position, but {path} holds games: give a FEN")));
            }
            self.annotate_file(&player, path, &text)
        })
    }

    /// Games are read under `--variant`, or else their own tags, or else the bot's rules.
    fn reader<'a>(&self, text: &'a str, player: &Player) -> Result<Reader<'a>> {
        let given = self.variant.given()?;
        let usual = self.variant.rules([player])?;
        // A player that cannot analyse is refused once, rather than for each game.
        if given.is_some() || !player.is_bot() {
            player.bot(&usual)?;
        }
        let reader = Reader::new(text, given.as_ref());
        Ok(if player.stored_bot().is_some() { reader.preferring(&usual) } else { reader })
    }

    fn typed_positions(&self, player: &Player) -> Result<Vec<Game>> {
        let rules = self.variant.rules([player])?;
        if self.fen.is_empty() {
            return Ok(vec![Game::new(&rules, rules.start())]);
        }
        self.fen.iter().map(|fen| typed_game(fen, &rules)).collect()
    }

    fn report_positions(&self, player: &Player, games: &[Game]) -> Result<()> {
        if self.out.is_some() {
            return Err(Error::bad_input("--out is for annotated games: give a PDN file, or leave it out"));
        }
        if self.tree.is_wanted() {
            return self.tree.write(player, games, self.thinking.limits(), self.replace.force);
        }
        let count = self.lines.map(usize::from).or((!self.json).then_some(TABLE_LINES));
        for games in games.chunk_by(|a, b| a.rules() == b.rules()) {
            let rules = games[0].rules();
            let player = player.analyst(rules)?;
            let limits = casual::limits(&player, self.thinking.limits());
            for batch in games.chunks(4 * rayon::current_num_threads()) {
                let players: Vec<_> =
                    batch.iter().map(|game| with_usual_tables(player.clone(), game, &Desktop)).collect();
                let analyse = |(game, player)| PositionAnalysis::new(player, game, limits, count);
                let reports: Vec<PositionAnalysis> = batch.par_iter().zip(&players).map(analyse).collect();
                for (game, report) in batch.iter().zip(reports) {
                    if self.json {
                        print_json(&report)?;
                    } else {
                        say!("{} {}\n", rules.name(), rules.fen(game.position()))?;
                        print_in_colour(&diagram(game, Side::White))?;
                        say!("\n{report}\n")?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn tagged_positions(path: &Path, reader: Reader<'_>) -> Vec<Game> {
    let position = |entry: Entry| {
        entry.warnings.iter().for_each(|warning| note!("warning: {}: {warning}", path.display()));
        Some(entry.record.ok()?.game)
    };
    reader.filter_map(position).collect()
}

fn is_fen(subject: &str) -> bool {
    subject.contains(':') && !subject.contains(['/', '\\']) && !Path::new(subject).exists()
}
