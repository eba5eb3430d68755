//! One bot behind one function, which takes a request's name and body, and answers in JSON.
//!
//! The requests are `load`, `think` and those of the [page](damzero_play::page). `../src/instance.js` is the other side.

mod host;
mod think;

use std::sync::OnceLock;

use damzero_models::{Bot, Network};
use damzero_play::BotPlayer;
use damzero_play::page::{Catalogue, answer_file, answer_play};
use serde_json::json;

struct Loaded {
    player: BotPlayer,
    network: OnceLock<Network>,
    catalogue: Catalogue,
}

/// It never changes, so a callback may make further requests in the middle of a search.
static LOADED: OnceLock<Loaded> = OnceLock::new();

fn answer(name: &str, body: &[u8]) -> Result<String, String> {
    let Some(loaded @ Loaded { catalogue, .. }) = LOADED.get() else { return load(body) };
    let answer = match name {
        _ if cfg!(feature = "files") => answer_file(catalogue, name, body),
        "think" => return think::think(loaded, body),
        _ => answer_play(catalogue, name, body),
    };
    answer.ok_or_else(|| format!("there is no request {name}"))?.map_err(|error| error.to_string())
}

/// The first request's body is the bot file.
fn load(bytes: &[u8]) -> Result<String, String> {
    let bot = Bot::from_bytes(bytes).map_err(|error| format!("the bot {error}"))?;
    let facts = json!({ "sha256": bot.id() }).to_string();
    let player = BotPlayer { own_limits: Some(bot.limits()), ..BotPlayer::new(bot).varied() };
    let catalogue = Catalogue::of_one(player.clone());
    LOADED.get_or_init(|| Loaded { network: OnceLock::new(), player, catalogue });
    Ok(facts)
}
