use std::path::PathBuf;

use damzero::{Error, Result};
use damzero_env::{input, pdn};

use super::console::{found_bad_input, print_json};
use super::flags::Variant;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Replay every game of a PDN file, and report those that fail
    #[command(
        after_help = "Exits with 2 if a game does not replay.\n\nExample:\n  damzero pdn check games.pdn --variant english",
        mut_arg("variant", |flag| flag.help("A rule set or rules file [default: each game's own, else international]"))
    )]
    Check {
        /// The games
        file: PathBuf,
        #[command(flatten)]
        variant: Variant,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        let Self::Check { file, variant, json } = self;
        let rules = variant.given()?;
        let summary = pdn::check(&input::read_file(&file, pdn::MAX_FILE_BYTES, damzero::text::warn)?, rules.as_ref());
        let pdn::Summary { games, plies, errors, warnings } = &summary;
        let file = file.display();
        let failed = errors.len();
        if failed > 0 {
            found_bad_input();
        }
        if json {
            print_json(&summary)?;
        } else {
            let mut messages: Vec<_> = errors.iter().map(|error| ("error", error)).collect();
            messages.extend(warnings.iter().map(|warning| ("warning", warning)));
            messages.sort_by_key(|(_, message)| message.line);
            messages.iter().try_for_each(|(kind, message)| say!("{kind}: {message}"))?;
            say!("{file}: games that replay: {games}, plies: {plies}, errors: {failed}, warnings: {}", warnings.len())?;
        }
        let Some(first) = errors.first() else { return Ok(()) };
        let all = games + failed;
        Err(Error::BadInput(format!("{file}: {failed} of {all} games failed, the first on line {}", first.line)))
    }
}
