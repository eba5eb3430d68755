//! Just enough HTTP/1.1 for one page on loopback: one request to a connection, bounded in size and in time.
//!
//! It is written out because `tiny_http` has no deadlines, and allocates whatever length a client announces.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

const MAX_HEAD_BYTES: u64 = 32 << 10;
const MAX_BODY_BYTES: u64 = 4 << 20;
const MAX_CONNECTIONS: usize = 128;
/// The time in which a whole request must arrive.
const PATIENCE: Duration = Duration::from_secs(10);
const STACK_BYTES: usize = 16 << 20;

const FIXED_HEADERS: &str = "\
Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n\
X-Content-Type-Options: nosniff\r\n\
Cross-Origin-Resource-Policy: same-origin\r\n\
Cache-Control: no-store\r\n\
Connection: close\r\n";

pub(super) struct Request {
    pub(super) method: String,
    /// Without its query.
    pub(super) path: String,
    headers: Vec<(String, String)>,
    pub(super) body: Vec<u8>,
}

impl Request {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1.as_str())
    }
}

pub(super) struct Response {
    status: &'static str,
    media_type: &'static str,
    body: Cow<'static, str>,
}

impl Response {
    pub(super) fn ok(media_type: &'static str, body: impl Into<Cow<'static, str>>) -> Self {
        Self { status: "200 OK", media_type, body: body.into() }
    }

    pub(super) fn refusal(status: &'static str, message: impl ToString) -> Self {
        Self { status, ..Self::ok("application/json", json!({ "error": message.to_string() }).to_string()) }
    }
}

/// Bounds how many of something go on at once.
pub(super) struct Slots(AtomicUsize);

/// A place among [`Slots`], until it is dropped.
pub(super) struct Slot<'a>(&'a Slots);

impl Slots {
    pub(super) fn new(count: usize) -> Self {
        Self(AtomicUsize::new(count))
    }

    pub(super) fn take(&self) -> Option<Slot<'_>> {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(1)).ok().map(|_| Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// Answers requests for ever, each on its own thread.
pub(super) fn serve(listener: &TcpListener, answer: &(dyn Fn(&Request) -> Response + Sync)) {
    let connections = Slots::new(MAX_CONNECTIONS);
    thread::scope(|scope| {
        for stream in listener.incoming() {
            match (stream, connections.take()) {
                // A connection that fails, or gets no thread, is closed and concerns no other.
                (Ok(stream), Some(slot)) => {
                    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                        let _ = converse(&stream, answer);
                        drop(slot);
                    });
                }
                (Ok(_), None) => {}
                (Err(_), _) => thread::sleep(Duration::from_millis(50)),
            }
        }
    });
}

fn converse(mut stream: &TcpStream, answer: &dyn Fn(&Request) -> Response) -> io::Result<()> {
    let mut reader = BufReader::new(Impatient { stream, deadline: Instant::now() + PATIENCE });
    // Browsers open connections ahead of need, and would take an answer to silence for that to their next request.
    if reader.fill_buf()?.is_empty() {
        return Ok(());
    }
    let Response { status, media_type, body } = read_request(&mut reader).map_or_else(|no| no, |sound| answer(&sound));
    let about_body = format!("Content-Type: {media_type}; charset=utf-8\r\nContent-Length: {}\r\n", body.len());
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(format!("HTTP/1.1 {status}\r\n{about_body}{FIXED_HEADERS}\r\n{body}").as_bytes())?;
    stream.shutdown(Shutdown::Write)?;
    // Closing with input unread resets the connection, and the client would never see why it was refused.
    io::copy(&mut reader, &mut io::sink()).map(drop)
}

fn read_request(reader: &mut impl BufRead) -> Result<Request, Response> {
    let malformed = || Response::refusal("400 Bad Request", "this is not a complete HTTP/1.1 request");
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => {
            Response::refusal("408 Request Timeout", format!("a request must arrive within {PATIENCE:?}"))
        }
        _ => malformed(),
    };
    let (mut head, mut limited) = (Vec::new(), reader.take(MAX_HEAD_BYTES));
    while !head.ends_with(b"\r\n\r\n") {
        if limited.limit() == 0 {
            let message = format!("the headers are larger than {} KiB", MAX_HEAD_BYTES >> 10);
            return Err(Response::refusal("431 Request Header Fields Too Large", message));
        } else if limited.read_until(b'\n', &mut head).map_err(unreadable)? == 0 {
            return Err(malformed());
        }
    }
    let mut request = parse_head(String::from_utf8_lossy(&head).trim_end()).ok_or_else(malformed)?;
    if request.header("Transfer-Encoding").is_some() {
        return Err(Response::refusal("411 Length Required", "send the body with a Content-Length"));
    }
    let length: u64 = request.header("Content-Length").unwrap_or("0").parse().map_err(|_| malformed())?;
    if length > MAX_BODY_BYTES {
        let message = format!("that is more than the {} MiB allowed: split the file", MAX_BODY_BYTES >> 20);
        return Err(Response::refusal("413 Content Too Large", message));
    }
    let read = limited.into_inner().take(length).read_to_end(&mut request.body).map_err(unreadable)?;
    if read as u64 == length { Ok(request) } else { Err(malformed()) }
}

fn parse_head(head: &str) -> Option<Request> {
    let mut lines = head.split("\r\n");
    let [method, target, "HTTP/1.1" | "HTTP/1.0"] = lines.next()?.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let header = |line: &str| line.split_once(':').map(|(name, value)| (name.to_owned(), value.trim().to_owned()));
    let (path, headers) = (target.split('?').next()?.to_owned(), lines.map(header).collect::<Option<_>>()?);
    Some(Request { method: method.to_owned(), path, headers, body: Vec::new() })
}

/// A stream with one deadline for all its reads, which a trickle of bytes cannot put off.
struct Impatient<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
}

impl Read for Impatient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}
