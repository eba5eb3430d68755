//! `damzero hub`: the engine's side of the Hub protocol, version 2.

pub(crate) mod folder;
mod stdio;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use damzero::{Player, Result};
use damzero_arena::hub::Line;
use damzero_play::hub::{Session, Setup};

use super::flags::Variant;
use super::host::Desktop;

/// Run as an engine for a GUI, a script or lidraughts-bot, speaking Hub version 2 on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Examples:
  damzero hub --bot runs/international
  damzero hub --bot builtin,level=4 --variant russian
  printf 'hub\\ninit\\npos moves=32-28\\nlevel nodes=5000\\ngo think\\n' | damzero hub

For a client that cannot pass flags, make a folder with `damzero export --format engine`.")]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, a bot file or builtin, with options after commas. Limits such as sims= cap every move
    #[arg(long, value_name = "PLAYER", default_value = "builtin")]
    bot: String,
    #[command(flatten)]
    variant: Variant,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        serve(Player::parse(&self.bot).and_then(|player| {
            let rules = self.variant.rules([&player])?;
            Ok(Setup::new(Box::new(player), rules, Arc::new(Desktop))?)
        }))
    }
}

/// The program's arguments, without those after `hub` that it does not know. Clients pass their users' `--key=value`
/// on to any engine.
pub(crate) fn without_unknown_flags(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_none_or(|command| command != "hub") {
        return arguments;
    }
    let own = <Args as clap::Args>::augment_args(clap::Command::new("hub"));
    let is_own = |name: &str| name == "help" || own.get_arguments().any(|flag| flag.get_long() == Some(name));
    // pydraughts does not quote a value with spaces, so the words after an unknown flag belong to it.
    let mut is_unknown = false;
    let mut awaits_value = false;
    let mut after_command = arguments.split_off(2);
    after_command.retain(|argument| {
        let argument = argument.to_string_lossy();
        let is_value = std::mem::take(&mut awaits_value);
        match argument.strip_prefix("--") {
            Some(flag) => {
                is_unknown = !is_own(flag.split('=').next().unwrap_or(flag));
                awaits_value = !is_unknown && !flag.contains('=');
            }
            None if is_unknown => return false,
            None => is_unknown = !is_value && argument != "-h",
        }
        if is_unknown {
            note!("warning: ignored the unknown argument {argument}");
        }
        !is_unknown
    });
    arguments.extend(after_command);
    arguments
}

/// Runs the engine if this program is the copy in an exported folder, and was started as clients start one.
pub(crate) fn run_if_exported() -> Option<Result<()>> {
    folder::find().map(|folder| serve(folder::load(&folder)))
}

fn serve(setup: Result<Setup>) -> Result<()> {
    // Some clients never read stderr.
    let setup = setup.or_else(|error| say!("{}", Line::new("error").with("message", &error)).and(Err(error)))?;
    if io::stdin().is_terminal() {
        note!("This is an engine for programs that speak Hub. Type `hub` to begin or `quit` to leave.");
    }
    Ok(Session::new(setup, stdio::client()?).run()?)
}
