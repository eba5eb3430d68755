use std::net::TcpListener;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use damzero::{Error, Player, Result};
use damzero_arena::dxp::{Address, Link, LinkError, Message};
use damzero_play::dxp::{Follower, Step};
use damzero_train::Seconds;

use super::flags::{Thinking, Variant, some_time};
use super::host::Desktop;

const MAX_CONNECTIONS: usize = 16;
/// pydraughts reads only the first of two messages that arrive together.
const PAUSE_AFTER_ACCEPTING: Duration = Duration::from_millis(100);
/// How often a search looks for a message.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

const HELP: &str = "\
The other program asks for the games and sets the clock. To ask for games yourself, and have them scored, name it in \
`damzero eval` as dxp:ADDRESS or dxp:listen:ADDRESS.

Examples:
  damzero dxp
  damzero dxp --bot runs/international --listen 0.0.0.0:27531     other computers may connect
  damzero dxp --bot builtin,elo=300 --connect 27531";

/// Play the 10x10 games that another engine asks for over DXP
#[derive(clap::Args)]
#[command(after_help = HELP)]
#[command(mut_arg("sims", |flag| flag.help("The most simulations for each move [default: 20000 if there is no clock]")))]
#[command(mut_arg("move_time", |flag| flag.help("The most time for each move, such as 0.1s")))]
pub(crate) struct Args {
    /// RUN, RUN@GENERATION, a bot file or builtin, with options after commas
    #[arg(long, value_name = "PLAYER", default_value = "builtin")]
    bot: String,
    #[command(flatten)]
    variant: Variant,
    /// Wait for connections on PORT or HOST:PORT. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:27531")]
    listen: Address,
    /// Connect to a program that listens on PORT or HOST:PORT, and end when it leaves
    #[arg(long, value_name = "ADDRESS", conflicts_with = "listen")]
    connect: Option<Address>,
    #[command(flatten)]
    thinking: Thinking,
    /// Drop a program that is silent for this long, and in a game for its whole clock besides
    #[arg(long, value_name = "T", default_value = "10m", value_parser = some_time)]
    timeout: Seconds,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let player = Player::parse(&self.bot)?;
        let rules = self.variant.rules([&player])?;
        let follower = Follower::new(player.bot(&rules)?, rules, self.thinking.limits(), Arc::new(Desktop))?;
        let bad_address = |fault: damzero_arena::Fault| Error::BadInput(fault.to_string());
        if let Some(address) = &self.connect {
            let link = address.connect(Duration::from_secs(1), &|| false).map_err(bad_address)?;
            note!("Connected to {address}.");
            return converse(link, follower, self.timeout.0);
        }
        let (listener, place) = self.listen.listen().map_err(bad_address)?;
        say!("{place}")?;
        note!("Waiting for a DXP engine to connect and ask for games. Ctrl-C stops.");
        serve(&listener, &follower, self.timeout.0)
    }
}

/// Each connection has a thread, since some programs leave a finished one open.
fn serve(listener: &TcpListener, follower: &Follower, timeout: Duration) -> Result<()> {
    let mut running: Vec<JoinHandle<()>> = Vec::new();
    loop {
        let Ok(link) = listener.accept().and_then(|(stream, _)| Link::new(stream)) else {
            thread::sleep(PAUSE_AFTER_ACCEPTING);
            continue;
        };
        running.retain(|thread| !thread.is_finished());
        if running.len() >= MAX_CONNECTIONS {
            note!("warning: refused a connection, as {MAX_CONNECTIONS} are open");
            continue;
        }
        let follower = follower.fresh();
        let talk = move || converse(link, follower, timeout).unwrap_or_else(|error| note!("warning: {error}"));
        running.push(thread::Builder::new().stack_size(16 << 20).spawn(talk).map_err(Error::failed)?);
    }
}

fn converse(mut link: Link, mut follower: Follower, timeout: Duration) -> Result<()> {
    loop {
        let step = if follower.is_to_move() && !link.has_news() {
            let mut polled = Instant::now();
            let mut is_due = || (polled.elapsed() >= POLL_INTERVAL).then(|| polled = Instant::now()).is_some();
            follower.take_turn(&mut || is_due() && link.has_news())
        } else {
            match link.receive(timeout.saturating_add(follower.clock()), &|| false) {
                Ok(message) => follower.hear(message),
                Err(LinkError::HungUp) if !follower.is_in_game() => return Ok(()),
                Err(error @ LinkError::Nonsense(_)) if follower.is_in_game() => follower.forfeit(&error.to_string()),
                Err(error) => {
                    if follower.is_in_game() {
                        carry_out(&follower.forfeit(&error.to_string()), &mut link)?;
                    }
                    return Err(Error::Failed(format!("dropped the other program, as {error}")));
                }
            }
        };
        carry_out(&step, &mut link)?;
        if step.is_last {
            return Ok(());
        }
    }
}

fn carry_out(step: &Step, link: &mut Link) -> Result<()> {
    step.news.iter().try_for_each(|news| say!("{news}"))?;
    // A connection that is lost shows at the next read.
    step.answer.iter().for_each(|answer| _ = link.send(answer));
    if matches!(step.answer, Some(Message::Accept { .. })) {
        thread::sleep(PAUSE_AFTER_ACCEPTING);
    }
    Ok(())
}
