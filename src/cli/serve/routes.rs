//! Who may ask, and what each path gives.

use damzero_play::PlayError;
use damzero_play::page::{Catalogue, answer_file, answer_play};
use hyper::StatusCode;
use hyper::header::{HOST, ORIGIN};
use tokio::sync::Semaphore;

use super::http::{Request, Response, content, refusal};

/// Searches and file loads that may go on at once.
static JOBS: Semaphore = Semaphore::const_new(4);

macro_rules! assets {
    ($($media_type:literal: $($name:literal),*;)*) => {
        &[$($((concat!("/", $name), $media_type, include_str!(concat!("page/", $name))),)*)*]
    };
}

/// The path, the media type and the text of each file of the page.
pub(crate) const ASSETS: &[(&str, &str, &str)] = assets! {
    "text/html": "index.html";
    "image/svg+xml": "icon.svg", "crown.svg";
    "text/css": "page.css", "board.css";
    "text/javascript": "analysis.js", "api.js", "app.js", "backend.js", "board.js", "chart.js", "dom.js", "entry.js", "files.js",
        "game.js", "local.js", "moves.js", "problems.js", "settings.js", "shelf.js", "status.js", "storage.js", "table.js";
};

pub(super) fn answer(catalogue: &Catalogue, request: &Request) -> Response {
    if !is_from_this_page(request) {
        return refusal(StatusCode::FORBIDDEN, "only its own page, at 127.0.0.1 or localhost, may use damzero");
    }
    let body = request.body().as_ref();
    let not_found = || refusal(StatusCode::NOT_FOUND, "there is no such page");
    let path = if request.uri().path() == "/" { "/index.html" } else { request.uri().path() };
    match (request.method().as_str(), path.strip_prefix("/api/")) {
        ("GET" | "HEAD", None) => {
            let asset = ASSETS.iter().find(|asset| asset.0 == path);
            asset.map_or_else(not_found, |&(_, media_type, text)| content(media_type, text))
        }
        ("GET" | "HEAD", Some(name @ "setup")) | ("POST", Some(name)) => {
            let is_slow = ["move", "analysis", "import/"].iter().any(|slow| name.starts_with(slow));
            let Ok(_slot) = JOBS.try_acquire_many(is_slow.into()) else {
                return refusal(StatusCode::SERVICE_UNAVAILABLE, "damzero is busy with other searches: try again");
            };
            match answer_play(catalogue, name, body).or_else(|| answer_file(catalogue, name, body)) {
                Some(Ok(json)) => content("application/json", json),
                Some(Err(PlayError::BadInput(message))) => refusal(StatusCode::BAD_REQUEST, message),
                Some(Err(error)) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
                None => not_found(),
            }
        }
        _ => not_found(),
    }
}

/// Another site can point its own name at 127.0.0.1, or post to it, but can forge neither Host nor Origin. Any port
/// passes, so that a forwarded one works.
fn is_from_this_page(request: &Request) -> bool {
    let mut hosts = request.headers().get_all(HOST).iter();
    let (Some(Ok(host)), None) = (hosts.next().map(|host| host.to_str()), hosts.next()) else { return false };
    let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].iter().any(|own| own.eq_ignore_ascii_case(name))
        && port.parse::<u16>().is_ok()
        && request.headers().get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
}
