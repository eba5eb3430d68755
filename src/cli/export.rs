//! `damzero export`.

use std::path::PathBuf;

use damzero::{Player, Result};

use super::console::{check_output, write_file};
use super::flags::Variant;

/// Save a checkpoint as one file that plays anywhere
#[derive(clap::Args)]
#[command(after_help = "Example:\n  damzero export runs/international --out my-bot.safetensors")]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, RUN@best, a bot file or builtin
    player: String,
    /// Where to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    variant: Variant,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let player = Player::parse(&self.player)?;
        let bot = player.bot(&self.variant.rules([&player])?)?.bot;
        check_output("--out", &self.out)?;
        write_file(&self.out, &bot.to_bytes())?;
        say!(
            "{}: {}, generation {}, sha256 {}",
            self.out.display(),
            bot.rules().name(),
            bot.origin().generation,
            bot.id()
        )
    }
}
