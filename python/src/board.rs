use damzero_env::pdn::{GameResult, Reader, Record};
use damzero_env::{Encoding, Game, Outcome, Piece, Side, input, seeded};
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyType};

use crate::arrays::array;
use crate::caller::run_long;
use crate::error::{bad_value, raised};
use crate::moves::Move;
use crate::rules::{Rules, Variant};

/// A game: a first position, by default the usual start, and the moves played from it.
///
/// `str(board)` is a diagram. Boards can be copied, compared and pickled.
#[pyclass(eq, from_py_object, module = "damzero")]
#[derive(Clone, PartialEq)]
pub(crate) struct Board(pub(crate) Game);

/// The games of the boards in an argument, if all are of these `rules` and none is over.
pub(crate) fn open_games(argument: &str, boards: Vec<Board>, rules: &damzero_env::Rules) -> PyResult<Vec<Game>> {
    let check = |(index, Board(game))| {
        if !game.rules().is_same_game(rules) {
            let (found, due) = (game.rules().name(), rules.name());
            return Err(bad_value(format!("{argument}[{index}] is of {found}, not {due}: use one rule set")));
        } else if game.bounded_outcome().is_some() {
            return Err(bad_value(format!("{argument}[{index}] is a finished game: leave it out")));
        }
        Ok(game)
    };
    boards.into_iter().enumerate().map(check).collect()
}

fn side_name(side: Side) -> &'static str {
    if side == Side::White { "white" } else { "black" }
}

fn letter(Piece { side, king }: Piece) -> char {
    if king { side.letter() } else { side.letter().to_ascii_lowercase() }
}

#[pymethods]
impl Board {
    #[new]
    #[pyo3(signature = (variant = None, fen = None))]
    fn new(variant: Option<Variant>, fen: Option<&str>) -> PyResult<Self> {
        let rules = Variant::or_international(variant)?;
        let start = fen.map_or(Ok(rules.start()), |fen| rules.parse_fen(fen)).map_err(raised)?;
        Ok(Self(Game::new(&rules, start)))
    }

    /// Its rule set.
    #[getter]
    fn rules(&self) -> Rules {
        Rules(self.0.rules().clone())
    }

    /// The side to move: "white" or "black".
    #[getter]
    fn turn(&self) -> &'static str {
        side_name(self.0.position().turn())
    }

    /// "white" or "black" for the winner, "draw", or None while the game goes on.
    #[getter]
    fn outcome(&self) -> Option<&'static str> {
        self.0.outcome().map(|outcome| outcome.winner().map_or("draw", side_name))
    }

    /// The rule that drew the game, such as "repetition", or None.
    #[getter]
    fn draw_reason(&self) -> Option<String> {
        if let Some(Outcome::Draw(reason)) = self.0.outcome() { Some(reason.to_string()) } else { None }
    }

    /// Whether the rules let this game go on for ever, and 100 plies have passed without a capture or a move by a man.
    #[getter]
    fn is_stalled(&self) -> bool {
        self.0.is_stalled()
    }

    /// The moves played so far.
    #[getter]
    fn history(&self) -> Vec<Move> {
        Move::line(self.0.rules(), *self.0.start(), self.0.moves())
    }

    /// The legal moves, in a fixed order. A draw does not empty the list: look at `outcome`.
    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = self.0.legal_moves();
        moves.sort_unstable();
        moves.into_iter().map(|played| Move::new(&self.0, played)).collect()
    }

    /// Plays a `Move`, its text or its action, and returns the move. An illegal one raises ValueError.
    fn push(&mut self, r#move: &Bound<'_, PyAny>) -> PyResult<Move> {
        let (rules, position) = (self.0.rules(), self.0.position());
        let played = if let Ok(known) = r#move.cast::<Move>() {
            rules.parse_move(position, &known.get().canonical()).map_err(raised)?
        } else if let Ok(text) = r#move.extract::<&str>() {
            rules.parse_move(position, text).map_err(raised)?
        } else if r#move.hasattr("__index__")? {
            let action = r#move.extract().ok();
            let (moves, actions) = Encoding::new(rules).legal(rules, position).map_err(bad_value)?;
            let illegal = || bad_value(format!("action {move} is illegal here: the legal ones are {actions:?}"));
            moves[actions.iter().position(|&legal| Some(legal) == action).ok_or_else(illegal)?]
        } else {
            return Err(PyTypeError::new_err(format!("{move:?} is not a move: give a Move, its text or its action")));
        };
        let made = Move::new(&self.0, played);
        self.0.play(played);
        Ok(made)
    }

    /// Takes back the last move, and returns it.
    fn pop(&mut self) -> PyResult<Move> {
        let &last = self.0.moves().last().ok_or_else(|| PyIndexError::new_err("there is no move to take back"))?;
        self.0.truncate(self.0.moves().len() - 1);
        Ok(Move::new(&self.0, last))
    }

    /// The pieces by square number: "w" and "b" for men, "W" and "B" for kings.
    fn pieces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (board, position) = (self.0.rules().board(), self.0.position());
        let piece = |number| Some((number, letter(position.piece_at(board.numbered(number)?)?)));
        (1..=board.square_count()).filter_map(piece).into_py_dict(py)
    }

    /// The current position as FEN.
    fn fen(&self) -> String {
        self.0.rules().fen(self.0.position())
    }

    /// The game as PDN, with these tags: `board.pdn(White="Ann")`.
    #[pyo3(signature = (**tags))]
    fn pdn(&self, tags: Option<&Bound<'_, PyDict>>) -> PyResult<String> {
        let mut record = Record::new(self.0.clone());
        for (name, value) in tags.into_iter().flatten() {
            record.set_tag(name.extract()?, value.extract::<&str>()?);
        }
        Ok(record.to_string())
    }

    /// The position as the side to move sees it: float32, of `rules.observation_shape`.
    fn observation<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let encoding = Encoding::new(self.0.rules());
        let mut observation = Vec::new();
        encoding.append_observation(self.0.position(), &mut observation);
        array(py, observation, [Encoding::PLANES, encoding.squares()])
    }

    /// For each action, whether it is one of the legal moves.
    fn action_mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let encoding = Encoding::new(self.0.rules());
        let mut mask = vec![false; encoding.action_count()];
        let (_, actions) = encoding.legal(self.0.rules(), self.0.position()).map_err(bad_value)?;
        actions.into_iter().for_each(|legal| mask[legal as usize] = true);
        array(py, mask, [encoding.action_count()])
    }

    /// An independent board with the same game.
    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn __str__(&self) -> String {
        let (board, position) = (self.0.rules().board(), self.0.position());
        let cell = |file, rank| board.at(file, rank).map_or(' ', |at| position.piece_at(at).map_or('.', letter));
        let row = |rank| (0..board.size()).flat_map(|file| [cell(file, rank), ' ']).collect::<String>();
        (0..board.size()).rev().map(|rank| row(rank).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    fn __repr__(&self) -> String {
        format!("Board('{}', '{}')", self.0.rules().name(), self.fen())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Rules, String), Vec<String>) {
        let rules = self.0.rules();
        let moves = self.0.moves().iter().map(|&played| rules.canonical_move(played)).collect();
        (py.get_type::<Self>(), (self.rules(), rules.fen(self.0.start())), moves)
    }

    fn __setstate__(&mut self, moves: Vec<String>) -> PyResult<()> {
        moves.iter().try_for_each(|text| self.0.play_text(text).map(drop)).map_err(raised)
    }
}

/// A new game, after a ballot if the rules have them.
#[pyfunction]
pub(crate) fn ballot(variant: Variant, seed: u64) -> Board {
    Board(variant.0.new_game(&mut seeded(&[seed])))
}

type Parsed = (Board, Vec<(String, String)>, Option<&'static str>);

/// Each game with its tags and its result. `strict` decides whether a game that does not replay raises or warns.
#[pyfunction]
pub(crate) fn parse_pdn(
    py: Python<'_>,
    file: &[u8],
    name: &str,
    variant: Option<Variant>,
    strict: bool,
) -> PyResult<Vec<Parsed>> {
    run_long(py, |caller| {
        let text = input::decode_file(name.as_ref(), file, |warning| caller.warn(warning)).map_err(bad_value)?;
        let mut games = Vec::new();
        for entry in Reader::new(&text, variant.as_ref().map(|variant| &variant.0)).take_while(|_| !caller.is_stopped())
        {
            entry.warnings.iter().for_each(|warning| caller.warn(warning));
            match entry.record {
                Ok(record) => games.push((Board(record.game), record.tags, record.result.and_then(result_name))),
                Err(error) if strict => return Err(bad_value(format!("{error}. strict=False skips such games"))),
                Err(error) => caller.warn(error),
            }
        }
        Ok(games)
    })
}

fn result_name(result: GameResult) -> Option<&'static str> {
    match result {
        GameResult::Win(side) => Some(side_name(side)),
        GameResult::Draw => Some("draw"),
        _ => None,
    }
}
