//! What the functions fill in. Nothing here points to memory, so nothing has to be freed.

use std::ffi::c_char;

use damzero_env::{Game, Move, Position, Rules, Side, Square};
use damzero_play::line_names;
use damzero_search::Analysis;

use crate::failure::{Result, bad_argument};

/// The most played squares that a board has.
pub const DZ_MAX_SQUARES: usize = 72;
/// Room for any move or FEN, and its NUL.
pub const DZ_MAX_TEXT: usize = 512;

#[repr(C)]
#[derive(Clone, Copy)]
#[allow(non_camel_case_types, reason = "these are the names in C")]
pub enum DzSide {
    DZ_NOBODY = 0,
    DZ_WHITE = 1,
    DZ_BLACK = 2,
}

impl From<Option<Side>> for DzSide {
    fn from(side: Option<Side>) -> Self {
        side.map_or(Self::DZ_NOBODY, |side| if side == Side::White { Self::DZ_WHITE } else { Self::DZ_BLACK })
    }
}

/// A played square, and what stands on it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DzSquare {
    /// From 0 on White's left.
    pub file: i32,
    /// From 0 on White's side.
    pub rank: i32,
    pub side: DzSide,
    pub is_king: i32,
}

/// A game as it stands.
#[repr(C)]
pub struct DzState {
    /// The squares along one side of the board.
    pub board_size: i32,
    pub square_count: i32,
    /// Everywhere else, a square is an index into this list.
    pub squares: [DzSquare; DZ_MAX_SQUARES],
    pub turn: DzSide,
    /// The moves played so far.
    pub plies: i32,
    /// The legal moves. It is 0 exactly when the game is over.
    pub move_count: i32,
    /// `DZ_NOBODY` during the game, and after a draw.
    pub winner: DzSide,
    pub fen: [c_char; DZ_MAX_TEXT],
}

/// A move that is legal, or was played.
#[repr(C)]
pub struct DzMove {
    pub from: i32,
    pub to: i32,
    pub victim_count: i32,
    pub victims: [i32; DZ_MAX_SQUARES],
    pub landing_count: i32,
    /// The squares that it lands on, in order, ending with `to`.
    pub landings: [i32; DZ_MAX_SQUARES],
    /// As players write it. `dz_game_play` reads this.
    pub text: [c_char; DZ_MAX_TEXT],
}

/// What a search has found.
#[repr(C)]
pub struct DzThought {
    pub simulations: u64,
    /// The chances of the side that is to move. All are 0 if the bot did not look ahead.
    pub win: f32,
    pub draw: f32,
    pub loss: f32,
    /// The move and the expected replies, as players write them, with spaces between.
    pub line: [c_char; DZ_MAX_TEXT],
}

/// Words for a screen.
#[repr(C)]
pub struct DzText {
    pub text: [c_char; DZ_MAX_TEXT],
}

impl DzThought {
    pub(crate) fn of(game: &Game, analysis: &Analysis) -> Result<Self> {
        let line = analysis.chosen_line();
        let [win, draw, loss] = line.and_then(|line| line.forecast).map_or([0.0; 3], |forecast| forecast.chances());
        let mut names = line_names(game.rules(), game.position(), line.map_or(&[], |line| &line.moves));
        while names.join(" ").len() >= DZ_MAX_TEXT {
            names.pop();
        }
        Ok(Self { simulations: analysis.effort.simulations, win, draw, loss, line: text(&names.join(" "))? })
    }
}

impl DzState {
    pub(crate) fn of(game: &Game) -> Result<Self> {
        let (board, position) = (game.rules().board(), game.position());
        let mut squares = [DzSquare { file: 0, rank: 0, side: DzSide::DZ_NOBODY, is_king: 0 }; DZ_MAX_SQUARES];
        for (entry, square) in squares.iter_mut().zip(board.squares()) {
            let ((file, rank), piece) = (board.coordinates(square), position.piece_at(square));
            let (side, is_king) = (piece.map(|piece| piece.side).into(), piece.is_some_and(|piece| piece.king).into());
            *entry = DzSquare { file: file as i32, rank: rank as i32, side, is_king };
        }
        Ok(Self {
            board_size: board.size() as i32,
            square_count: board.square_count() as i32,
            squares,
            turn: Some(position.turn()).into(),
            plies: game.moves().len() as i32,
            move_count: legal_moves(game).len() as i32,
            winner: game.outcome().and_then(|outcome| outcome.winner()).into(),
            fen: text(&game.rules().fen(position))?,
        })
    }
}

impl DzMove {
    pub(crate) fn of(rules: &Rules, position: &Position, played: Move) -> Result<Self> {
        let index = |square: Square| rules.board().index(square) as i32;
        let list =
            |squares: &[Square]| std::array::from_fn(|place| squares.get(place).map_or(0, |&square| index(square)));
        let victims: Vec<Square> = played.victims().collect();
        let landings = rules.routes(position, played).into_iter().next().unwrap_or_default();
        Ok(Self {
            from: index(played.from()),
            to: index(played.to()),
            victim_count: victims.len() as i32,
            victims: list(&victims),
            landing_count: landings.len() as i32,
            landings: list(&landings),
            text: text(&rules.customary_move(position, played))?,
        })
    }
}

/// In a fixed order, and none in a game that is over.
pub(crate) fn legal_moves(game: &Game) -> Vec<Move> {
    let mut moves = if game.outcome().is_none() { game.legal_moves() } else { Vec::new() };
    moves.sort_unstable();
    moves
}

/// The item at an index that the caller gave.
pub(crate) fn pick<T>(what: &str, items: impl IntoIterator<Item = T>, index: i32) -> Result<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    let place = usize::try_from(index).ok().filter(|&place| place < items.len());
    let place = place.ok_or_else(|| bad_argument(format!("there is no {what} {index}: there are {}", items.len())))?;
    Ok(items.swap_remove(place))
}

pub(crate) fn text(words: &str) -> Result<[c_char; DZ_MAX_TEXT]> {
    if words.len() >= DZ_MAX_TEXT {
        return Err(bad_argument(format!("{words} is longer than DZ_MAX_TEXT")));
    }
    Ok(std::array::from_fn(|place| words.as_bytes().get(place).map_or(0, |&byte| byte as c_char)))
}
