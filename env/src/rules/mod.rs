mod check;
mod error;
#[cfg(feature = "files")]
mod house;
mod named;
mod spec;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::error::RulesError;
pub use self::named::RULE_SETS;
#[cfg(feature = "files")]
pub(crate) use self::named::{id as named_id, spec as named_spec};
pub(crate) use self::spec::MAX_ENDINGS;
pub use self::spec::{Crowning, DrawRules, Ending, EndingKind, Goal, Notation, Numbering, Priority, RuleSpec};
use crate::movegen::Generator;
use crate::{Board, Position, Side, SquareSet};

/// A rule set that is ready to play. It is cheap to clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "RuleSpec", into = "RuleSpec")]
pub struct Rules {
    spec: Arc<RuleSpec>,
    pub(crate) generator: Generator,
    pub(crate) played: SquareSet,
    pub(crate) long_diagonal: SquareSet,
    /// White's, then Black's.
    pub(crate) far_rows: [SquareSet; 2],
}

impl Rules {
    /// Checks a mix of switches.
    ///
    /// # Errors
    /// If a value is out of range or two switches contradict each other.
    pub fn new(spec: RuleSpec) -> Result<Self, RulesError> {
        check::check(&spec)?;
        let board = Board::new(spec.board_size, spec.numbering);
        let rules = Self {
            generator: Generator::new(&spec),
            played: board.squares().collect(),
            long_diagonal: board.long_diagonal(),
            far_rows: [board.far_row(Side::White), board.far_row(Side::Black)],
            spec: Arc::new(spec),
        };
        rules.check_ballots()?;
        Ok(rules)
    }

    /// The rule set with this id or common name, in any letter case.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, RulesError> {
        Self::new(named::spec(&named::id(name)).ok_or_else(|| RulesError::Unknown { name: name.to_owned() })?)
    }

    /// The switches.
    #[inline]
    pub fn spec(&self) -> &RuleSpec {
        &self.spec
    }

    /// The rule set's label.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The board.
    #[inline]
    pub fn board(&self) -> Board {
        Board::new(self.spec.board_size, self.spec.numbering)
    }

    /// The position before the first move, and before any ballot.
    pub fn start(&self) -> Position {
        let board = self.board();
        let men = (board.size() - usize::from(self.spec.empty_rows)) / 2 * (board.size() / 2);
        let army = |side: Side| board.squares().take(men).map(|square| board.seen_by(!side, square)).collect();
        let turn = self.spec.first_move;
        Position::new(turn, army(turn), army(!turn), SquareSet::default())
    }

    /// Whether any position plays out alike under both, so that only names, notation or ballots differ. Spanish and
    /// portuguese are one game, as are english and three-move.
    pub fn is_same_game(&self, other: &Self) -> bool {
        self.has_same_moves(other) && self.spec.draws == other.spec.draws
    }

    /// Whether both have the same moves and the same goal, so that at most their draw counts make another game of them.
    /// A network that was trained under one can play under the other.
    pub fn has_same_moves(&self, other: &Self) -> bool {
        let RuleSpec { name, notation, three_move_ballots, draws, .. } = self.spec().clone();
        *self.spec == RuleSpec { name, notation, three_move_ballots, draws, ..other.spec().clone() }
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.spec == other.spec
    }
}

impl Eq for Rules {}

impl TryFrom<RuleSpec> for Rules {
    type Error = RulesError;

    fn try_from(spec: RuleSpec) -> Result<Self, RulesError> {
        Self::new(spec)
    }
}

impl From<Rules> for RuleSpec {
    fn from(rules: Rules) -> Self {
        Arc::unwrap_or_clone(rules.spec)
    }
}
