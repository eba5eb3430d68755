//! One bot behind one function, which takes a request's name and body, and answers in JSON.
//!
//! The requests are `load`, `think` and those of the [page](damzero_play::page). `../src/instance.js` is the other side.

mod host;
mod think;

use std::sync::{Arc, OnceLock};

use damzero_models::{Bot, Network};
use damzero_play::BotPlayer;
use damzero_play::page::{Call, Catalogue};
use serde_json::json;

struct Loaded {
    player: BotPlayer,
    network: OnceLock<Network>,
    catalogue: Catalogue,
}

/// It never changes, so a callback may make further requests in the middle of a search.
static LOADED: OnceLock<Loaded> = OnceLock::new();

fn answer(name: &str, body: &[u8]) -> Result<String, String> {
    const IS_ENGINE: bool = !cfg!(feature = "files");
    let Some(loaded @ Loaded { catalogue, .. }) = LOADED.get() else { return load(body) };
    let answer = match (name, Call::named(name)) {
        ("setup", _) if IS_ENGINE => Ok(catalogue.describe()),
        ("think", _) if IS_ENGINE => return think::think(loaded, body),
        (_, Some(Call::New)) if IS_ENGINE => Call::New.answer(catalogue, body),
        (_, Some(Call::Game)) if IS_ENGINE => Call::Game.answer(catalogue, body),
        (_, Some(Call::Ratings)) if IS_ENGINE => Call::Ratings.answer(catalogue, body),
        (_, Some(Call::Move)) if IS_ENGINE => Call::Move.answer(catalogue, body),
        (_, Some(Call::Analysis)) if IS_ENGINE => Call::Analysis.answer(catalogue, body),
        (_, Some(Call::Export)) if !IS_ENGINE => Call::Export.answer(catalogue, body),
        (_, Some(Call::Import { variant, game })) if !IS_ENGINE => {
            Call::Import { variant, game }.answer(catalogue, body)
        }
        _ => return Err(format!("there is no request {name}")),
    };
    answer.map_err(|error| error.to_string())
}

/// The first request's body is the bot file.
fn load(bytes: &[u8]) -> Result<String, String> {
    let bot = Bot::from_bytes(bytes).map_err(|error| format!("the bot {error}"))?;
    let facts = json!({ "sha256": bot.id() }).to_string();
    let player = BotPlayer { own_limits: Some(bot.limits()), ..BotPlayer::new(bot).varied() };
    let catalogue = Catalogue::of_one(player.clone(), Arc::new(host::Script));
    LOADED.get_or_init(|| Loaded { network: OnceLock::new(), player, catalogue });
    Ok(facts)
}
