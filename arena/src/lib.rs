//! Matches between draughts players, and the statistics that say who is stronger.
//!
//! An [`Entrant`] makes [`Player`]s. A [`Match`] plays two entrants over paired [`Openings`] and counts the pairs in
//! [`PairCounts`], which give Elo with an interval. [`rate_pool`] puts many players on one scale, and a
//! [`Tournament`] also plays the games for that. [`Tuning`] improves a player's constants. [`hub`] and
//! [`dxp`] speak to outside engines.
//!
//! ```
//! use damzero_arena::{Baseline, Match, Openings};
//! use damzero_env::Rules;
//!
//! let openings = Openings::balanced(&Rules::named("english")?);
//! let result = Match::new(&Baseline::Random, &Baseline::Random, &openings, 20).play()?;
//! assert_eq!(result.wins + result.draws + result.losses, 20);
//! println!("Elo {}", result.elo());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod clock;
pub mod dxp;
mod entrants;
pub mod hub;
mod matches;
mod openings;
mod player;
mod ratings;
mod records;
pub mod shell;
mod stats;
mod tournament;

pub use entrants::{Baseline, EngineEntrant};
pub use matches::{
    Adjudication, Forfeit, Match, MatchError, MatchResult, Pair, PlayedGame, Ruling, StoredMatch, Thought,
};
pub use openings::{Opening, Openings};
pub use player::{Entrant, Fault, Player};
pub use ratings::{MAX_POOL, PoolError, Rating, rate_pool};
pub use records::{FileError, FileProblem, verify_games};
pub use stats::{Estimate, Hypothesis, PairCounts, Sprt, difference_interval, mean_interval, share_interval};
pub use tournament::{Constant, GameCount, REACH, Standings, Tournament, TournamentError, Tuning, stored_results};

/// The first 64 bits of the SHA-256, in hexadecimal.
fn short_hash(bytes: impl AsRef<[u8]>) -> String {
    use sha2::{Digest, Sha256};
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
