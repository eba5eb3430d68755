//! The requests by name. Play and files are answered apart, so that a WebAssembly module need hold only one of them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::catalogue::Catalogue;
use super::game::{Line, describe};
use super::{api, records};
use crate::{PlayError, Result};

/// The answer to a request about play, if there is one of this name.
pub fn answer_play(catalogue: &Catalogue, name: &str, body: &[u8]) -> Option<Result<String>> {
    Some(match name {
        "setup" => Ok(catalogue.describe().to_string()),
        "new" => exchange(body, |asked| api::new_game(catalogue, asked)),
        "game" => exchange(body, |line: Line| Ok(describe(line.variant, &line.replay(catalogue)?))),
        "ratings" => exchange(body, |asked| api::ratings(catalogue, asked)),
        "move" => exchange(body, |asked| api::choose(catalogue, asked)),
        "analysis" => exchange(body, |asked| api::analyze(catalogue, asked)),
        _ => return None,
    })
}

/// The answer to `export`, or to `import/VARIANT/GAME`, whose body is a user's file.
pub fn answer_file(catalogue: &Catalogue, name: &str, body: &[u8]) -> Option<Result<String>> {
    if name == "export" {
        return Some(exchange(body, |asked| records::export(catalogue, asked)));
    }
    let (variant, game) = name.strip_prefix("import/")?.split_once('/')?;
    Some(records::import(catalogue, variant.parse().ok()?, game.parse().ok()?, body).map(|answer| answer.to_string()))
}

fn exchange<T: DeserializeOwned, A: Serialize>(body: &[u8], answer: impl FnOnce(T) -> Result<A>) -> Result<String> {
    let malformed = |error| PlayError::BadInput(format!("malformed request: {error}"));
    let answer = answer(serde_json::from_slice(body).map_err(malformed)?)?;
    serde_json::to_string(&answer).map_err(|error| PlayError::Failed(error.to_string()))
}
