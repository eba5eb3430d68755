use damzero_env::{Encoding, Game, Position};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::error::{bad_value, raised};
use crate::rules::{Rules, Variant};

/// A step, or a whole capture however many jumps it has. `str(move)` is its customary notation.
///
/// Moves come from a `Board` or a search. Two are equal if they have the same start, end and victims.
#[pyclass(frozen, module = "damzero")]
pub(crate) struct Move {
    pub(crate) rules: damzero_env::Rules,
    /// The position that it is played in.
    pub(crate) position: Position,
    pub(crate) played: damzero_env::Move,
}

impl Move {
    pub(crate) fn new(game: &Game, played: damzero_env::Move) -> Self {
        Self { rules: game.rules().clone(), position: *game.position(), played }
    }

    /// Moves that follow one another from `position`.
    pub(crate) fn line(rules: &damzero_env::Rules, mut position: Position, moves: &[damzero_env::Move]) -> Vec<Self> {
        let next = |&played: &damzero_env::Move| {
            let after = position.after(played);
            Self { rules: rules.clone(), position: std::mem::replace(&mut position, after), played }
        };
        moves.iter().map(next).collect()
    }
}

#[pymethods]
impl Move {
    /// The number of the square that the piece leaves.
    #[getter]
    fn start(&self) -> usize {
        self.rules.board().number(self.played.from())
    }

    /// The number of the square where it ends.
    #[getter]
    fn end(&self) -> usize {
        self.rules.board().number(self.played.to())
    }

    /// The squares of the pieces that it takes, rising.
    #[getter]
    fn victims(&self) -> Vec<usize> {
        let mut numbers: Vec<usize> = self.played.victims().map(|square| self.rules.board().number(square)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Whether it makes a man a king.
    #[getter]
    fn crowns(&self) -> bool {
        self.played.crowns()
    }

    /// Its text that is unique in any position: "32-28", or start, end and victims, as in "28x19x23".
    #[getter]
    pub(crate) fn canonical(&self) -> String {
        self.rules.canonical_move(self.played)
    }

    /// Its index in the action space, in the position that it came from.
    #[getter]
    fn action(&self) -> PyResult<u16> {
        let (moves, actions) = Encoding::new(&self.rules).legal(&self.rules, &self.position).map_err(bad_value)?;
        Ok(actions[moves.partition_point(|&other| other < self.played)])
    }

    fn __str__(&self) -> String {
        self.rules.customary_move(&self.position, self.played)
    }

    fn __repr__(&self) -> String {
        format!("<Move {}>", self.__str__())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.canonical() == other.canonical()
    }

    fn __hash__(&self) -> usize {
        self.victims().into_iter().fold(self.start() << 8 | self.end(), |hash, victim| hash.rotate_left(7) ^ victim)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Rules, String, String))> {
        let parts = (Rules(self.rules.clone()), self.rules.fen(&self.position), self.canonical());
        Ok((py.get_type::<Self>().getattr("_from_text")?, parts))
    }

    #[classmethod]
    fn _from_text(_class: &Bound<'_, PyType>, variant: Variant, fen: &str, text: &str) -> PyResult<Self> {
        let position = variant.0.parse_fen(fen).map_err(raised)?;
        Ok(Self { played: variant.0.parse_move(&position, text).map_err(raised)?, rules: variant.0, position })
    }
}
