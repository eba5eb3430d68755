mod opponent;
mod session;

use std::io::{self, BufRead, IsTerminal, Read, Write};

use damzero::{Error, Player, Result};
use damzero_env::{Side, input};
use damzero_play::casual::{self, fresh_seed, parse_level};

use self::opponent::Opponent;
use self::session::Session;
use super::flags::{SIMS_HELP, Thinking, Variant, typed_game};

const MAX_LINE_BYTES: u64 = 4096;

const EXAMPLES: &str = "\
Examples:
  damzero play
  damzero play --variant checkers --level 3
  damzero play --bot runs/international --side black";

/// Play against a bot in the terminal
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", session::HELP), mut_arg("sims", |sims| sims.help(SIMS_HELP)))]
pub(crate) struct Args {
    /// Your opponent: a run, RUN@GENERATION, a bot file or any other player [default: builtin]
    #[arg(long, value_name = "PLAYER")]
    bot: Option<String>,
    #[command(flatten)]
    variant: Variant,
    /// Your colour: white or black [default: the one that moves first]
    #[arg(long, value_name = "SIDE", value_parser = session::parse_side)]
    side: Option<Side>,
    /// From 1, a beginner, to 10, full strength [default: 5, or 10 with --bot]
    #[arg(long, value_name = "N", value_parser = parse_level)]
    level: Option<i64>,
    /// Start from this position, which moves may follow
    #[arg(long, value_name = "F")]
    fen: Option<String>,
    #[command(flatten)]
    thinking: Thinking,
    /// Makes the bot's choices repeat [default: different each time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let player = Player::parse(self.bot.as_deref().unwrap_or("builtin"))?;
        let rules = self.variant.rules([&player])?;
        let start = self.fen.as_deref().map(|fen| typed_game(fen, &rules)).transpose()?;
        let level = self.level.or(self.bot.is_none().then_some(casual::DEFAULT_LEVEL));
        let opponent = Opponent::new(player, &rules, level, self.thinking.limits())?;
        let side = self.side.unwrap_or(start.as_ref().map_or(rules.start(), |start| *start.position()).turn());
        let mut session = Session::start(&rules, start, side, opponent, self.seed.unwrap_or_else(fresh_seed))?;
        while let Some(line) = read_line()? {
            if ["quit", "exit", "q"].contains(&line.trim().to_lowercase().as_str()) {
                break;
            }
            session.obey(&line).or_else(|problem| say!("{problem}"))?;
        }
        Ok(())
    }
}

/// The next line, unless the input has ended.
fn read_line() -> Result<Option<String>> {
    let mut stdin = io::stdin().lock();
    let mut bytes = Vec::new();
    let unreadable = |error| Error::BadInput(format!("cannot read stdin: {error}"));
    if stdin.is_terminal() {
        // A prompt that cannot be shown is no reason to stop.
        let _ = io::stdout().write_all(b"> ").and_then(|()| io::stdout().flush());
    }
    let length = stdin.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)?;
    if length as u64 == MAX_LINE_BYTES && bytes.last() != Some(&b'\n') {
        stdin.skip_until(b'\n').map_err(unreadable)?;
        return say!("That line is longer than {MAX_LINE_BYTES} bytes, and is ignored.").map(|()| Some(String::new()));
    }
    if bytes.contains(&0) {
        return Err(Error::bad_input("stdin holds UTF-16 or binary data: give the commands as UTF-8 text"));
    }
    Ok((length > 0).then(|| input::decode(&bytes)))
}
