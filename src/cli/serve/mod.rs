//! `damzero serve`.
//!
//! The server keeps no game. Each request carries the moves so far, and names rule sets and bots by their index.

mod api;
mod catalogue;
mod game;
mod http;
mod records;
mod routes;

use std::io::{self, ErrorKind, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};

use damzero::{Error, Result};

use self::catalogue::Catalogue;
use self::routes::Site;
use super::flags::Variant;

const HELP: &str = "\
The page offers the players named here and builtin, and for a run each of its checkpoints. Only this computer can \
reach it.

Examples:
  damzero serve
  damzero serve runs/international bots/strong.bot
  damzero serve --variant checkers --port 0 --no-open";

/// Play and analyse in the browser
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// Runs, checkpoints and bot files to offer
    #[arg(value_name = "PLAYER_OR_RUN")]
    players: Vec<String>,
    /// The first opponent [default: the first player named, else builtin]
    #[arg(long, value_name = "PLAYER")]
    bot: Option<String>,
    #[command(flatten)]
    variant: Variant,
    /// The port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8450)]
    port: u16,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let catalogue = Catalogue::new(self.bot.iter().chain(&self.players), &self.variant)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).map_err(|error| {
            let cause = if error.kind() == ErrorKind::AddrInUse { "it is in use".into() } else { error.to_string() };
            let remedy = "choose another with --port, or let --port 0 pick a free one";
            Error::BadInput(format!("cannot listen on port {}: {cause}: {remedy}", self.port))
        })?;
        let url = format!("http://{}/", listener.local_addr().map_err(Error::failed)?);
        say!("{url}")?;
        note!("Open this address in a browser. Ctrl-C stops the server.");
        if !self.no_open && io::stdin().is_terminal() && io::stdout().is_terminal() {
            // The address has been printed, so a missing browser costs nothing.
            let _ = open::that_detached(&url);
        }
        let site = Site::new(catalogue);
        http::serve(listener, move |request| site.answer(request))
            .map_err(|error| Error::Failed(format!("cannot start the server: {error}")))
    }
}
