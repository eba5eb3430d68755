mod curve;
mod exam;
mod ledger;
mod results;

pub use self::curve::{StrengthPoint, strength_curve};
pub(crate) use self::exam::Exam;
pub(crate) use self::ledger::{Ledger, Pairing};
pub(crate) use self::results::ANCHOR;
pub use self::results::{ANCHOR_DEPTH, NamedResult, Opponent, RatingMatch, fit_ratings};
