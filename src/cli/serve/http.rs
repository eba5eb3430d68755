//! The HTTP server: one request to a connection, bounded in size and in time.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};

const MAX_HEAD_BYTES: usize = 32 << 10;
/// No header is shorter than three bytes, so only their size limits their number.
const MAX_HEADERS: usize = MAX_HEAD_BYTES / 3;
const MAX_BODY_BYTES: u64 = 4 << 20;
const MAX_CONNECTIONS: usize = 128;
/// The time in which a whole request must arrive.
const PATIENCE: Duration = Duration::from_secs(10);
/// No connection lasts longer, even if its client never reads. The longest answers wait for endgame tables.
const LONGEST_CONNECTION: Duration = Duration::from_secs(300);
const STACK_BYTES: usize = 16 << 20;

const FIXED_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) type Request = hyper::Request<Bytes>;
pub(super) type Response = hyper::Response<Full<Bytes>>;
type Answer = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

pub(super) fn content(media_type: &str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    let headers = response.headers_mut();
    headers.extend(HeaderValue::try_from(format!("{media_type}; charset=utf-8")).map(|value| (CONTENT_TYPE, value)));
    for (name, value) in FIXED_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(super) fn refusal(status: StatusCode, message: impl ToString) -> Response {
    let mut response = content("application/json", json!({ "error": message.to_string() }).to_string());
    *response.status_mut() = status;
    response
}

/// Answers requests for ever. `answer` may block, since each call has a thread of its own.
pub(super) fn serve(
    listener: std::net::TcpListener,
    answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
    let answer: Answer = Arc::new(answer);
    let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    listener.set_nonblocking(true)?;
    runtime.block_on(async {
        let listener = TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // The system is short of something, which may pass.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let Ok(slot) = connections.clone().try_acquire_owned() else { continue };
            let conversation = timeout(LONGEST_CONNECTION, converse(stream, answer.clone()));
            // A connection that fails concerns no other.
            tokio::spawn(async move { drop((conversation.await, slot)) });
        }
    })
}

async fn converse(mut stream: TcpStream, answer: Answer) -> io::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    let respond = |request| {
        let answer = answer.clone();
        async move { Ok::<_, Infallible>(respond(request, deadline, answer).await.unwrap_or_else(|refused| refused)) }
    };
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    settings.max_header_size(MAX_HEAD_BYTES).max_headers(MAX_HEADERS).max_buf_size(MAX_HEAD_BYTES);
    settings.keep_alive(false).half_close(true).title_case_headers(true);
    // If a request is malformed, hyper has answered it by the time it reports that.
    let _ = settings.serve_connection(TokioIo::new(&mut stream), service_fn(respond)).await;
    // Closing with input unread resets the connection, and the client would never see why it was refused.
    let _ = stream.shutdown().await;
    timeout_at(deadline, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await?.map(drop)
}

async fn respond(request: hyper::Request<Incoming>, deadline: Instant, answer: Answer) -> Result<Response, Response> {
    let (head, body) = request.into_parts();
    let unmeasured = || refusal(StatusCode::LENGTH_REQUIRED, "send the body with a Content-Length");
    if body.size_hint().exact().ok_or_else(unmeasured)? > MAX_BODY_BYTES {
        let message = format!("that is more than the {} MiB allowed: split the file", MAX_BODY_BYTES >> 20);
        return Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    let late = |_| refusal(StatusCode::REQUEST_TIMEOUT, format!("a request must arrive within {PATIENCE:?}"));
    let body = timeout_at(deadline, body.collect()).await.map_err(late)?;
    let body = body.map_err(|error| refusal(StatusCode::BAD_REQUEST, error))?;
    let request = Request::from_parts(head, body.to_bytes());
    let answered = tokio::task::spawn_blocking(move || answer(&request)).await;
    answered.map_err(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, error))
}
