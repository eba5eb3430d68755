//! The rules of draughts, for eighteen rule sets and for house rules.
//!
//! A [`Rules`] value generates [`Move`]s for a [`Position`], and reads and writes both as text. A [`Game`] adds the
//! history that draw rules need. [`BatchEnv`] steps many games for reinforcement learning.
//!
//! The default feature `files` adds PDN, lists of positions, rules files and the reading of text in any encoding.
//!
//! ```
//! use damzero_env::{Game, Rules};
//!
//! let rules = Rules::named("international")?;
//! let mut game = Game::new(&rules, rules.start());
//! game.play_text("32-28")?;
//! game.play_text("19-23")?;
//! let moves = game.legal_moves();
//! assert_eq!(rules.canonical_move(moves[0]), "28x19x23");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ballots;
mod batch;
mod board;
mod direction;
mod draws;
mod encoding;
pub mod endgame;
mod fen;
mod game;
mod goal;
pub mod input;
mod king_run;
mod movegen;
mod moves;
mod notation;
#[cfg(feature = "files")]
pub mod pdn;
mod planes;
mod position;
mod position_bytes;
#[cfg(feature = "files")]
pub mod position_list;
mod routes;
mod rules;
mod seed;
mod square;

pub use batch::{BatchEnv, StepError, Transitions};
pub use board::Board;
pub use draws::DrawReason;
pub use encoding::{Encoding, TooManyMoves};
pub use fen::FenError;
pub use game::{Game, Outcome};
pub use moves::Move;
pub use notation::MoveError;
pub use position::{Piece, Position, Side};
pub use rules::{
    Crowning, DrawRules, Ending, EndingKind, Goal, Notation, Numbering, Priority, RULE_SETS, RuleSpec, Rules,
    RulesError,
};
pub use seed::{Random, seeded};
pub use square::{Square, SquareSet};
