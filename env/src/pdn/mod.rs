//! Games in Portable Draughts Notation.
//!
//! A [`Record`] prints as PDN 3.0.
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
//! assert!(record.to_string().contains("1. 11-15 {The usual start} *"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod game_type;
mod record;
mod write;

pub use self::record::{GameResult, Mark, Note, Record};
