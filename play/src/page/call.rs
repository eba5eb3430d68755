use serde::Serialize;
use serde::de::DeserializeOwned;

use super::catalogue::Catalogue;
use super::{api, records};
use crate::{PlayError, Result};

/// A kind of request. Its body is JSON, but for an import, whose body is a user's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    New,
    Game,
    Ratings,
    Move,
    /// `analysis` asks a bot for its [`PositionAnalysis`](crate::PositionAnalysis).
    Analysis,
    Export,
    /// `import/VARIANT/GAME` reads a FEN or a PDN file.
    Import {
        /// The rule set for a game that names none.
        variant: usize,
        /// The game to show, from 0.
        game: usize,
    },
}

impl Call {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "new" => Self::New,
            "game" => Self::Game,
            "ratings" => Self::Ratings,
            "move" => Self::Move,
            "analysis" => Self::Analysis,
            "export" => Self::Export,
            _ => {
                let (variant, game) = name.strip_prefix("import/")?.split_once('/')?;
                Self::Import { variant: variant.parse().ok()?, game: game.parse().ok()? }
            }
        })
    }

    /// Whether it can take seconds, so that a server should limit how many run at once.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Move | Self::Analysis | Self::Import { .. })
    }

    /// The answer, as JSON.
    // A WebAssembly module then holds only the code of the calls that it names.
    #[inline(always)]
    pub fn answer(self, catalogue: &Catalogue, body: &[u8]) -> Result<String> {
        match self {
            Self::New => json(api::new_game(catalogue, parse(body)?)?),
            Self::Game => json(api::show(catalogue, parse(body)?)?),
            Self::Ratings => json(api::ratings(catalogue, parse(body)?)?),
            Self::Move => json(api::choose(catalogue, parse(body)?)?),
            Self::Analysis => json(api::analyze(catalogue, parse(body)?)?),
            Self::Export => json(records::export(catalogue, parse(body)?)?),
            Self::Import { variant, game } => json(records::import(catalogue, variant, game, body)?),
        }
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| PlayError::BadInput(format!("malformed request: {error}")))
}

fn json(answer: impl Serialize) -> Result<String> {
    serde_json::to_string(&answer).map_err(|error| PlayError::Failed(error.to_string()))
}
