mod http;
mod routes;

use std::io::{self, ErrorKind, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use damzero::{Error, Player, Result};
use damzero_play::page::Catalogue;
use damzero_play::{NamedBot, casual};

pub(crate) use self::routes::ASSETS;
use super::flags::Variant;
use super::host::Desktop;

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
        let catalogue = catalogue(self.bot.iter().chain(&self.players), &self.variant)?;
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
        http::serve(listener, move |request| routes::answer(&catalogue, request))
            .map_err(|error| Error::Failed(format!("cannot start the server: {error}")))
    }
}

fn catalogue<'a>(names: impl Iterator<Item = &'a String>, variant: &Variant) -> Result<Catalogue> {
    let mut players = names.map(|name| Player::parse(name)).collect::<Result<Vec<_>>>()?;
    if let Some(other) = players.iter().find(|player| !player.is_bot()) {
        let remedy = "name a run, a bot file or builtin, or meet it in `damzero play`";
        return Err(Error::BadInput(format!("player {}: the page needs a network: {remedy}", other.name())));
    }
    let first = variant.rules(players.iter().find(|player| player.stored_bot().is_some()))?;
    let level = match players.first() {
        Some(player) => {
            let level = player.bot(player.stored_bot().map_or(&first, |bot| bot.rules()))?.settings.level;
            (level.number().into(), level.elo())
        }
        None => (casual::DEFAULT_LEVEL, None),
    };
    if players.iter().all(|player| player.stored_bot().is_some()) {
        players.push(Player::parse("builtin")?);
    }
    let players = players.into_iter().map(|player| Box::new(player) as Box<dyn NamedBot>).collect();
    Ok(Catalogue::new(players, first, level, Arc::new(Desktop))?)
}
