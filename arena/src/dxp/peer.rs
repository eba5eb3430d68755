//! Where an outside engine is, and the one connection to it.

use std::fmt;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::link::TICK;
use super::{Address, Link};
use crate::Fault;

/// An engine that speaks DXP. Clones share its connection, which lasts from match to match and carries one game at a
/// time.
#[derive(Clone, Debug)]
pub struct Peer {
    address: Address,
    is_awaited: bool,
    announce: fn(&str),
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    listener: Option<TcpListener>,
    /// The connection, while no game has it.
    pub(super) link: Option<Link>,
    /// What the engine called itself when it first accepted a game.
    pub(super) name: Option<String>,
    /// Why no more games can be played.
    pub(super) lost: Option<Fault>,
}

impl Peer {
    /// `address` is `PORT`, `HOST` or `HOST:PORT` for an engine that listens there. After `listen:`, we listen there for
    /// the engine, and tell `announce` so. The defaults are 127.0.0.1 and 27531. Nothing is opened yet.
    pub fn new(address: &str, announce: fn(&str)) -> Result<Self, Fault> {
        let (word, rest) = address.split_once(':').unwrap_or((address, ""));
        let is_awaited = word.trim().eq_ignore_ascii_case("listen");
        let address = if is_awaited { rest } else { address }.parse()?;
        Ok(Self { address, is_awaited, announce, state: Arc::default() })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Listens or connects, so that a wrong address is known before any game.
    pub(super) fn open(&self) -> Result<(), Fault> {
        let mut state = self.state();
        if self.is_awaited && state.listener.is_none() {
            let (listener, place) = self.address.listen()?;
            listener.set_nonblocking(true).map_err(Fault::new)?;
            (self.announce)(&format!("waiting for a DXP engine to connect to {place}"));
            state.listener = Some(listener);
        } else if !self.is_awaited && state.name.is_none() && state.link.is_none() {
            state.link = Some(self.address.connect(Duration::from_secs(1), &|| false)?);
        }
        Ok(())
    }

    pub(super) fn meet(&self, patience: Duration, is_cancelled: &dyn Fn() -> bool) -> Result<Link, Fault> {
        if !self.is_awaited {
            return self.address.connect(patience, is_cancelled);
        }
        let started = Instant::now();
        while started.elapsed() < patience && !is_cancelled() {
            let arrival = self.state().listener.as_ref().and_then(|listener| listener.accept().ok());
            match arrival.and_then(|(stream, _)| Link::new(stream).ok()) {
                Some(link) => return Ok(link),
                None => std::thread::sleep(TICK),
            }
        }
        let seconds = patience.as_secs_f64();
        Err(Fault::new(format!("no engine connected within {seconds} s: start it sooner, or raise timeout=")))
    }
}

/// Its address, as [`new`](Self::new) reads it.
impl fmt::Display for Peer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", if self.is_awaited { "listen:" } else { "" }, self.address)
    }
}
