//! Games in Portable Draughts Notation.
//!
//! A [`Record`] prints as PDN 3.0. A [`Reader`] takes PDN as real programs write it, and replays each game.
//!
//! ```
//! use damzero_env::{Game, Rules, pdn};
//!
//! let rules = Rules::named("english")?;
//! let mut game = Game::new(&rules, rules.start());
//! game.play_text("11-15")?;
//! let mut record = pdn::Record::new(game);
//! record.set_tag("Black", "Tinsley");
//! record.note_mut(0).comment = "The usual start".into();
//! let text = record.to_string();
//! assert!(text.contains("1. 11-15 {The usual start} *"));
//!
//! for entry in pdn::Reader::new(&text, None) {
//!     assert_eq!(entry.record?, record);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod bare;
mod game_type;
mod lex;
mod load;
mod prose;
mod read;
mod record;
mod replay;
mod script;
mod variation;
mod write;

pub(crate) use self::bare::{is_one_game_to_a_line, looks_like_pdn, read_moves};
pub use self::read::{Diagnostic, Entry, MAX_FILE_BYTES, Reader, Summary, check};
pub use self::record::{GameResult, Mark, Note, Record};

/// An error or a warning, before it is known which game it belongs to.
#[derive(Clone, Debug)]
struct Remark {
    line: usize,
    message: String,
}

impl Remark {
    fn new(line: usize, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }
}
