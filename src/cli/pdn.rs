//! `damzero pdn`.

use std::path::PathBuf;

use damzero::{Error, Result};
use damzero_env::{input, pdn};

use super::console::{found_bad_input, print_json};
use super::flags::Variant;

/// Check a file of games
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(Check),
}

/// Replay every game of a PDN file, and report those that fail
#[derive(clap::Args)]
#[command(
    after_help = "Exits with 2 if a game does not replay.\n\nExample:\n  damzero pdn check games.pdn --variant english",
    mut_arg("variant", |flag| flag.help("A rule set or rules file [default: each game's own, else international]"))
)]
struct Check {
    /// The games
    file: PathBuf,
    #[command(flatten)]
    variant: Variant,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let Command::Check(Check { file, variant, json }) = self.command;
        let rules = variant.given()?;
        let summary = pdn::check(&input::read_file(&file, pdn::MAX_FILE_BYTES, damzero::text::warn)?, rules.as_ref());
        if !summary.errors.is_empty() {
            found_bad_input();
        }
        let games = summary.games;
        let errors = &summary.errors;
        let warnings = &summary.warnings;
        if json {
            print_json(&summary)?;
        } else {
            let mut messages: Vec<_> = errors.iter().map(|error| ("error", error)).collect();
            messages.extend(warnings.iter().map(|warning| ("warning", warning)));
            messages.sort_by_key(|(_, message)| message.line);
            messages.iter().try_for_each(|(kind, message)| say!("{kind}: {message}"))?;
            let plies = summary.plies;
            let errors = errors.len();
            let warnings = warnings.len();
            say!(
                "{}: games that replay: {games}, plies: {plies}, errors: {errors}, warnings: {warnings}",
                file.display()
            )?;
        }
        let Some(first) = errors.first() else { return Ok(()) };
        let file = file.display();
        let failed = errors.len();
        let all = games + errors.len();
        Err(Error::BadInput(format!("{file}: {failed} of {all} games failed, the first on line {}", first.line)))
    }
}
