use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::str::FromStr;
use std::time::{Duration, Instant};

use damzero_env::input::excerpt;

use super::Message;
use crate::Fault;

const USUAL_PORT: u16 = 27531;
const MAX_MESSAGE_BYTES: usize = 4096;
/// How soon a wait notices that it is cancelled.
pub(super) const TICK: Duration = Duration::from_millis(20);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// `PORT`, `HOST` or `HOST:PORT`. The host is this computer unless it is named.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl FromStr for Address {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let text = text.trim();
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some(parts) => parts,
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", text),
            None => (text, ""),
        };
        let port = if port.is_empty() { Some(USUAL_PORT) } else { port.parse().ok() };
        let is_plain = host.starts_with('[') || !host.contains([':', '/', ' ']);
        let port = port.filter(|_| is_plain).ok_or_else(|| {
            Fault::new(format!("{} is not an address: write PORT or HOST:PORT, with a port up to 65535", excerpt(text)))
        })?;
        Ok(Self { host: if host.is_empty() { Ipv4Addr::LOCALHOST.to_string() } else { host.to_owned() }, port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

impl Address {
    /// The listener, and the address that it got.
    pub fn listen(&self) -> Result<(TcpListener, SocketAddr), Fault> {
        let bound = TcpListener::bind(self.to_string()).and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (place, listener) =
            bound.map_err(|cause| Fault::new(format!("cannot listen on {self}: {cause}: choose another address")))?;
        Ok((listener, place))
    }

    /// Keeps trying for as long as `patience`, since the other program may be starting.
    pub fn connect(&self, patience: Duration, is_cancelled: &dyn Fn() -> bool) -> Result<Link, Fault> {
        let failure = |cause: io::Error| {
            Fault::new(format!("cannot connect to {self}: {cause}: start the other program first, and have it listen"))
        };
        let places: Vec<SocketAddr> = self.to_string().to_socket_addrs().map_err(failure)?.collect();
        let started = Instant::now();
        loop {
            let attempt = |earlier: io::Result<TcpStream>, place| {
                earlier.or_else(|_| TcpStream::connect_timeout(place, CONNECT_TIMEOUT))
            };
            match places.iter().fold(Err(ErrorKind::NotFound.into()), attempt).and_then(Link::new) {
                Err(_) if started.elapsed() < patience && !is_cancelled() => std::thread::sleep(5 * TICK),
                outcome => return outcome.map_err(failure),
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error("it hung up")]
    HungUp,
    #[error("it did not answer within {:.1} s", .0.as_secs_f64())]
    Silent(Duration),
    #[error("it sent {}, which is no DXP message", excerpt(.0))]
    Nonsense(String),
}

/// Chats are not passed on, and take-backs are refused here.
#[derive(Debug)]
pub struct Link {
    stream: TcpStream,
    unread: Vec<u8>,
    /// Whether the rest of a message is still to come, whose start was nonsense.
    is_skipping: bool,
    next: Option<Result<Message, LinkError>>,
    /// Engines explain a refusal in a chat.
    pub(super) last_chat: Option<String>,
}

impl Link {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        // Timeouts would not do, since Windows leaves a connection undefined once one has passed.
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, unread: Vec::new(), is_skipping: false, next: None, last_chat: None })
    }

    /// A peer that has let the system's buffers fill up counts as gone.
    pub fn send(&mut self, message: &Message) -> Result<(), LinkError> {
        self.stream.write_all(format!("{message}\0").as_bytes()).map_err(|_| LinkError::HungUp)
    }

    pub fn receive(&mut self, limit: Duration, is_cancelled: &dyn Fn() -> bool) -> Result<Message, LinkError> {
        let started = Instant::now();
        loop {
            if let Some(next) = self.next.take().or_else(|| self.read()) {
                return next;
            } else if started.elapsed() >= limit || is_cancelled() {
                return Err(LinkError::Silent(limit));
            } else if !self.unread.contains(&0) && self.stream.peek(&mut [0]).is_err() {
                // The wait counts on the peer's clock, so it stays a small part of what has passed.
                std::thread::sleep((started.elapsed() / 100).clamp(TICK / 100, TICK));
            }
        }
    }

    /// Whether [`receive`](Self::receive) would return at once. It does not wait.
    pub fn has_news(&mut self) -> bool {
        if self.next.is_none() {
            self.next = self.read();
        }
        self.next.is_some()
    }

    fn read(&mut self) -> Option<Result<Message, LinkError>> {
        if !self.unread.contains(&0) {
            let mut chunk = [0; 1024];
            match self.stream.read(&mut chunk).map_err(|error| error.kind()) {
                Err(ErrorKind::WouldBlock | ErrorKind::Interrupted) => return None,
                Ok(0) | Err(_) => return Some(Err(LinkError::HungUp)),
                Ok(length) => self.unread.extend(&chunk[..length]),
            }
        }
        // Another protocol never sends the NUL, so it is known by its first letter.
        let is_hopeless = self.is_skipping
            || self.unread.len() > MAX_MESSAGE_BYTES
            || self.unread.first().is_some_and(|first| !b"RAMECBK".contains(first));
        let end = self.unread.iter().position(|&byte| byte == 0).or(is_hopeless.then_some(self.unread.len()))?;
        let was_skipping = std::mem::replace(&mut self.is_skipping, end == self.unread.len());
        let text: Vec<u8> = self.unread.drain(..self.unread.len().min(end + 1)).take(end).collect();
        match Message::parse(&text).filter(|_| end <= MAX_MESSAGE_BYTES) {
            _ if was_skipping => {}
            Some(Message::Chat(chat)) => self.last_chat = Some(chat),
            Some(Message::TakeBack) => return self.send(&Message::TakeBackRefusal).err().map(Err),
            Some(message) => return Some(Ok(message)),
            None if text.is_empty() => {}
            None => return Some(Err(LinkError::Nonsense(String::from_utf8_lossy(&text).into_owned()))),
        }
        None
    }
}
