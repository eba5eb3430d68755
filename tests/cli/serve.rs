//! The guards and limits of `damzero serve`. The page is tested in `tests/clients/test_browser.py`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Lab, Running};

const CROWDED: &str = "W:WK2,K3,K5-8,K16,K18,K43,K55,K66-70:B1,9-11,19,20,23,27,29,32,36,44,45,48,51,58-60,64,K72";

struct Server {
    _process: Running,
    address: String,
    lab: Lab,
}

impl Server {
    fn start() -> Self {
        let (lab, mut url) = (Lab::after("train smoke --out run"), String::new());
        let mut child = lab.command("serve run --port 0").spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { _process: Running(child), address: url["http://".len()..].trim_end_matches(['/', '\n']).to_owned(), lab }
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.replace("OWN", &self.address).as_bytes()).unwrap();
        stream
    }

    /// The whole response. `OWN` stands for the server's address.
    fn exchange(&self, request: &str) -> String {
        let mut response = String::new();
        self.send(request).read_to_string(&mut response).unwrap();
        response
    }

    #[track_caller]
    fn expect(&self, head: &str, status: u16) -> String {
        let response = self.exchange(&format!("{head}\r\n\r\n"));
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{head:.80}: {response:.80}");
        response
    }

    fn post(&self, path: &str, body: impl ToString) -> Value {
        let body = body.to_string();
        let request = format!("POST /api/{path} HTTP/1.1\r\nHost: OWN\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        serde_json::from_str(self.exchange(&request).split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

#[test]
fn only_sound_requests_from_its_own_page_are_answered() {
    let server = Server::start();
    let _stalled: Vec<TcpStream> =
        (0..20).map(|_| server.send("POST /api/move HTTP/1.1\r\nHost: OWN\r\nContent-Length: 5000\r\n\r\n{")).collect();
    for (head, status) in [
        ("GET /?x HTTP/1.1\r\nHost: OWN", 200),
        ("GET /api/setup HTTP/1.1\r\nhost: localhost:9\r\norigin: http://localhost:9", 200),
        ("GET / HTTP/1.1", 403),
        ("GET / HTTP/1.1\r\nHost: other.example", 403),
        ("GET / HTTP/1.1\r\nHost: localhost.other.example:80", 403),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nOrigin: http://other.example", 403),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nOrigin: http://127.0.0.1:9", 403),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nOrigin: null", 403),
        ("GET /../run/metrics.jsonl HTTP/1.1\r\nHost: OWN", 404),
        ("GET /run/metrics.jsonl HTTP/1.1\r\nHost: OWN", 404),
        ("POST /api/import/0 HTTP/1.1\r\nHost: OWN", 404),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nContent-Length: 4194305", 413),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nContent-Length: 9000000000000000000", 413),
        ("POST /api/new HTTP/1.1\r\nHost: OWN\r\nTransfer-Encoding: chunked", 411),
        ("GET / HTTP/1.1\r\nHost: OWN\r\nHost: other.example", 403),
    ] {
        assert!(server.expect(head, status).contains("Content-Security-Policy: default-src 'none'"));
    }
    server.expect("POST /api/new HTTP/1.1\r\nHost: OWN\r\nContent-Length: -1", 400);
    server.expect("POST /api/new HTTP/1.1\r\nHost: OWN\r\nContent-Length: 0\r\nContent-Length: 2", 400);
    server.expect("hello", 400);
    let head = server.expect("HEAD / HTTP/1.1\r\nHost: OWN", 200);
    assert!(head.ends_with("\r\n\r\n") && head.contains("text/html"), "{head}");
    let port = server.address.split_once(':').unwrap().1;
    server.lab.refuses(&format!("serve run --port {port}"), &[port, "in use", "--port 0"]);
}

#[test]
fn requests_choose_among_the_given_bots_and_have_bounds() {
    let server = Server::start();
    let line = json!({ "variant": 0, "start": "W:W28:B23", "moves": [] });
    let ask = |bot: Value| server.post("move", json!({ "line": line, "bot": bot, "level": 10, "seed": 1 }));
    assert_eq!(ask(json!({ "index": 0, "generation": 1 })), json!({ "move": "28x19x23" }));
    let analyze =
        |count: u64| server.post("analysis", json!({ "line": line, "bot": { "index": 0 }, "simulations": count }));
    assert_eq!(analyze(200_000)["lines"][0]["proof"], "win in 1");
    let game =
        |start: &str, moves: Vec<&str>| server.post("game", json!({ "variant": 0, "start": start, "moves": moves }));
    for (answer, words) in [
        (ask(json!({ "index": 2 })), "no bot 2"),
        (ask(json!({ "index": 0, "generation": 999 })), "999"),
        (ask(json!({ "index": 1, "generation": 1 })), "no other checkpoints"),
        (ask(json!("run")), "malformed request"),
        (analyze(200_001), "200000"),
        (game("W:W28:B23", vec!["28-22"]), "not a legal move"),
        (game("W:WK50:BK1", ["50-44", "1-7", "44-50", "7-1"].repeat(501)), "more than the page's 2000"),
        (server.post("new", json!({ "variant": 18, "seed": 1 })), "no rule set 18"),
        (server.post("game", json!({ "variant": 2, "start": CROWDED, "moves": [] })), "798 legal moves"),
        (server.post("import/0/0", "PK\0\0\0"), "not a text file"),
        (server.post("import/0/0", "[Event \"x\"]\n1. 32-28 *\n\n".repeat(5001)), "more than 5000 games"),
    ] {
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(words)), "{words}: {answer}");
    }
    server.lab.refuses("serve hub:./engine --port 0", &["needs a network"]);
    server.lab.write("short.toml", "base = 'international'\nflying_kings = false");
    server.lab.refuses("serve --variant short.toml --port 0", &["no bot here"]);
}

#[test]
fn a_file_is_read_by_its_tags_or_else_by_the_rules_on_the_page() {
    let server = Server::start();
    let (international, english) = (0, 1);
    let load = |page: u64, text: &str| server.post(&format!("import/{page}/0"), text);
    assert_eq!(load(english, "[FEN \"W:W28:B23\"]")["view"]["variant"], english);
    assert_eq!(load(english, "[GameType \"20\"] [FEN \"W:W28:B23\"]")["view"]["variant"], international);
    assert_eq!(load(english, "1. 11-15 23-19")["view"]["variant"], english);
    assert_eq!(load(english, "[GameType \"40\"] 1. 32-28 2-0")["view"]["variant"], 12);
    let problem = load(international, "1. 11-15 23-19")["problem"].to_string();
    assert!(problem.contains("replays in english") && problem.contains("under Rules"), "{problem}");
    for (text, words) in [
        ("[GameType \"30\"] 1. 32-28 2-0", "turkish"),
        ("[Variant \"Thai\"] 1. 32-28 2-0", "thai"),
        ("X:W31,32:B1", "is not a FEN"),
        ("W31,32:B1,2", "is not a FEN"),
        ("[FEN \"W:W99:B1\"]", "line 1: \"99\" is not a square"),
    ] {
        let answer = load(international, text);
        let problem = answer["problem"].as_str().or(answer["error"].as_str());
        assert!(answer["view"].is_null() && problem.unwrap().contains(words), "{text}: {answer}");
    }
}

#[test]
fn headers_are_limited_by_their_exact_size_and_not_by_their_number() {
    let server = Server::start();
    let start = format!("GET / HTTP/1.1\r\nHost: {}\r\nX: ", server.address);
    for (bytes, status) in [(32 << 10, 200), ((32 << 10) + 1, 431), (40_000, 431), (100_000, 431)] {
        server.expect(&format!("{start}{}", "x".repeat(bytes - start.len() - "\r\n\r\n".len())), status);
    }
    server.expect(&(0..2000).fold(start, |head, index| format!("{head}\r\nX{index}: 1")), 200);
}

#[test]
fn the_page_reads_the_lists_of_positions_that_the_commands_read() {
    let server = Server::start();
    let load = |index: usize, text: &str| server.post(&format!("import/0/{index}"), text);
    let alone = load(0, "W:W31:B1")["view"].take();
    assert_eq!(alone["fen"], "W:W31:B1");
    assert_eq!(load(0, "# my position\nW:W31:B1\n")["view"], alone);
    assert_eq!(load(0, "W:W32:B1 32-28")["view"]["fen"], "B:W28:B1");
    for text in ["W:W32:B2\nW:W31:B1\n", "name;fen\na;W:W32:B2\nb;W:W31:B1"] {
        let second = load(1, text);
        assert_eq!((&second["view"], &second["titles"]), (&alone, &json!(["1. W:W32:B2", "2. W:W31:B1"])), "{text}");
    }
}
