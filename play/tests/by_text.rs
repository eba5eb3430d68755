//! An engine session and the page's logic, driven only by text.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;

use damzero_env::Rules;
use damzero_models::Bot;
use damzero_play::hub::{Client, Message, Session, Setup};
use damzero_play::page::{Call, Catalogue};
use damzero_play::{BotPlayer, Host, NamedBot, PlayError, Result};
use damzero_search::Level;
use serde_json::{Value, json};

/// A host with no disk and no terminal.
struct Bare;

impl Host for Bare {}

struct Builtin;

impl NamedBot for Builtin {
    fn name(&self) -> &str {
        "builtin"
    }

    fn own_rules(&self) -> Option<&Rules> {
        None
    }

    fn bot(&self, rules: &Rules) -> Result<BotPlayer> {
        Ok(BotPlayer::new(Bot::nearest_builtin(rules).unwrap()))
    }

    fn with_option(&self, key: &str, _: &str) -> Result<Box<dyn NamedBot>> {
        Err(PlayError::BadInput(format!("{key} is fixed")))
    }

    fn has_option(&self, _: &str) -> bool {
        false
    }

    fn endgames(&self) -> usize {
        0
    }
}

/// A client whose lines are all there from the start.
struct Script {
    lines: VecDeque<&'static str>,
    heard: Vec<String>,
}

impl Client for Script {
    fn wait(&mut self) -> Option<Message> {
        self.lines.pop_front().map(Message::new)
    }

    fn poll(&mut self) -> Poll<Option<Message>> {
        Poll::Ready(self.wait())
    }

    fn send(&mut self, line: &str) -> Result<()> {
        self.heard.push(line.to_owned());
        Ok(())
    }
}

fn international() -> Rules {
    Rules::named("international").unwrap()
}

/// The engine's answers to `script`, without its `info` and `param` lines.
fn converse(script: &'static str) -> Vec<String> {
    let mut client = Script { lines: script.lines().collect(), heard: Vec::new() };
    let setup = Setup::new(Box::new(Builtin), international(), Arc::new(Bare)).unwrap();
    Session::new(setup, &mut client).run().unwrap();
    client.heard.retain(|line| !line.starts_with("info") && !line.starts_with("param"));
    client.heard
}

#[test]
fn an_engine_greets_and_plays_the_forced_capture() {
    let heard = converse("hub\nset-param name=ponder value=false\ninit\npos moves=\"32-28 19-23\"\ngo think");
    assert!(heard[0].starts_with("id name=damzero"), "{heard:?}");
    assert_eq!(heard[1..], ["wait", "ready", "done move=28x19x23"]);
}

#[test]
fn a_search_that_waits_for_its_client_answers_a_ping_and_ends_on_stop() {
    let heard = converse("set-param name=level value=3\nlevel infinite\ngo analyze\nping\nstop");
    assert_eq!(heard[..2], ["error message=\"level is fixed\"", "pong"]);
    assert!(heard.len() == 3 && heard[2].starts_with("done move="), "{heard:?}");
}

#[test]
fn the_page_plays_saves_and_loads_a_game() {
    let catalogue = Catalogue::new(vec![Box::new(Builtin)], international(), Level::FULL, Arc::new(Bare)).unwrap();
    let call = |name: &str, body: &str| Call::named(name).unwrap().answer(&catalogue, body.as_bytes());
    let ask = |name: &str, body: &str| serde_json::from_str::<Value>(&call(name, body).unwrap()).unwrap();
    let variant = serde_json::from_str::<Value>(&catalogue.describe()).unwrap()["variant"].take();

    let fresh = ask("new", &json!({ "variant": variant }).to_string());
    assert_eq!(fresh["legal"].as_array().unwrap().len(), 9);
    let line = json!({ "variant": variant, "start": fresh["start"], "moves": ["32-28", "19-23"] });
    let reply = ask("move", &json!({ "line": line, "bot": { "index": 0 }, "level": 1 }).to_string());
    assert_eq!(reply["move"], "28x19x23");

    let remarks = json!({ "tags": [], "comment": "", "notes": [] });
    let saved = ask("export", &json!({ "line": line, "remarks": remarks }).to_string());
    let loaded = ask(&format!("import/{variant}/0"), saved["pdn"].as_str().unwrap());
    assert_eq!(loaded["view"], ask("game", &line.to_string()));

    assert!(matches!(call("game", "{"), Err(PlayError::BadInput(message)) if message.starts_with("malformed request")));
    assert_eq!(Call::named("import/0"), None);
}
