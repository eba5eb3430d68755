//! Positions as text, and the checks that make a set-up a position.

use crate::input::{excerpt, plain};
use crate::king_run::KingRun;
use crate::{Goal, Position, Rules, Side, Square, SquareSet};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain them")]
pub enum FenError {
    #[error("{} is not a FEN: write the turn and both sides' squares, such as W:W31,32,K45:B1-5", excerpt(.0))]
    Shape(String),
    #[error("the FEN does not say whose turn it is: replace the `?` with W or B")]
    UnknownTurn,
    #[error("{} is not a square in {rules}: use 1 to {last}, or the name of a played square", excerpt(square))]
    NoSuchSquare { square: String, rules: String, last: usize },
    #[error("the range {} runs backward: put the lower square first", excerpt(.0))]
    BackwardRange(String),
    #[error("square {0} is listed twice: keep one piece on it")]
    Repeated(String),
    #[error("{side} has a man on square {square}, where it would be crowned: write K{square}, or move it")]
    UncrownedMan { side: Side, square: String },
    #[error("{} marks a capture in progress: give the position before or after the move", excerpt(.0))]
    MidCapture(String),
    #[error("the position has no pieces: list at least one")]
    EmptyBoard,
    #[error(
        "{0} is to move and has a king, so it has won already: make the king a man, or give the other side the move"
    )]
    AlreadyWon(Side),
    #[error(
        "{} does not count king steps: write +BLACK+WHITE, each 0, or a count up to {limit} and the king's square \
         in two digits, such as +0+{limit}07",
        excerpt(field)
    )]
    KingSteps { field: String, limit: u8 },
    #[error(
        "{} counts king steps, which {rules} does not limit: choose rules that do, such as frisian, or remove it",
        excerpt(field)
    )]
    NoStepLimit { field: String, rules: String },
}

impl Rules {
    /// The position with these pieces. `kings` tells which of them are crowned.
    ///
    /// # Errors
    /// If there are no pieces, the sides overlap, a man stands on its far row, or in breakthrough the side to move has
    /// a king.
    pub fn position(
        &self,
        turn: Side,
        white: SquareSet,
        black: SquareSet,
        kings: SquareSet,
    ) -> Result<Position, FenError> {
        if (white | black).is_empty() {
            return Err(FenError::EmptyBoard);
        }
        if let Some(square) = (white & black).next() {
            return Err(FenError::Repeated(self.square_name(square)));
        }
        for (side, pieces) in [(Side::White, white), (Side::Black, black)] {
            if let Some(square) = ((pieces - kings) & self.far_rows[side as usize]).next() {
                return Err(FenError::UncrownedMan { side, square: self.square_name(square) });
            }
        }
        let (own, enemy) = if turn == Side::White { (white, black) } else { (black, white) };
        if self.spec().goal == Goal::Breakthrough && !(own & kings).is_empty() {
            return Err(FenError::AlreadyWon(turn));
        }
        Ok(Position::new(turn, own, enemy, kings & (white | black)))
    }

    /// The canonical FEN: numbers rising, no ranges, such as `W:W31,32,K45:B1,2`. While the steps of a king count
    /// towards a limit, they follow as on Lidraughts: `:+0+245` is none for Black, and two for White's king on 45.
    pub fn fen(&self, position: &Position) -> String {
        self.fen_with(position, |square| self.board().number(square).to_string())
    }

    pub(crate) fn fen_with(&self, position: &Position, name: impl Fn(Square) -> String) -> String {
        let list = |side: Side| {
            let mut squares: Vec<Square> = position.pieces(side).collect();
            squares.sort_by_key(|&square| self.board().number(square));
            let piece =
                |square| format!("{}{}", if position.kings().contains(square) { "K" } else { "" }, name(square));
            squares.into_iter().map(piece).collect::<Vec<_>>().join(",")
        };
        let count = |run: Option<KingRun>| {
            run.map_or("0".into(), |run| format!("{}{:02}", run.steps, self.board().number(run.square)))
        };
        let runs = match position.king_runs() {
            [None, None] => String::new(),
            [white, black] => format!(":+{}+{}", count(black), count(white)),
        };
        format!("{}:W{}:B{}{runs}", position.turn().letter(), list(Side::White), list(Side::Black))
    }

    /// Reads a FEN. Ranges, algebraic squares, any letter case, spaces, a final dot, either order of sides, quotes, a
    /// whole `[FEN "..."]` tag and Lidraughts' `:H0:F1` suffixes are all accepted; the suffixes are ignored. Its
    /// counts of king steps must be 0, unless the rules limit them.
    ///
    /// # Errors
    /// If the text is not a FEN, or [`position`](Self::position) refuses it.
    pub fn parse_fen(&self, text: &str) -> Result<Position, FenError> {
        let shape = || FenError::Shape(text.to_owned());
        // Dropping the space in `1 2` would make it square 12.
        let is_digit = |letter: char| letter.is_ascii_digit();
        let words = || text.split_whitespace();
        if words().zip(words().skip(1)).any(|(left, right)| left.ends_with(is_digit) && right.starts_with(is_digit)) {
            return Err(shape());
        }
        let compact: String = text.chars().filter(|letter| !letter.is_whitespace()).map(plain).collect();
        let compact = compact.to_ascii_lowercase();
        let bare = compact.strip_prefix("[fen").and_then(|tag| tag.strip_suffix(']')).unwrap_or(&compact);
        let mut fields = bare.trim_matches('"').trim_end_matches(['.', ':']).split(':');
        let turn = match fields.next() {
            Some("w") => Some(Side::White),
            Some("b") => Some(Side::Black),
            Some("?") => None,
            _ => return Err(shape()),
        };
        let mut lists = [None, None];
        let mut runs = None;
        for field in fields {
            match field.split_at_checked(1).ok_or_else(shape)? {
                ("w", list) if lists[0].is_none() => lists[0] = Some(list),
                ("b", list) if lists[1].is_none() => lists[1] = Some(list),
                ("h" | "f", count) if count.parse::<u32>().is_ok() => {}
                ("+", _) if runs.is_none() => runs = Some(self.parse_king_runs(field)?),
                _ => return Err(shape()),
            }
        }
        let [Some(white), Some(black)] = lists else { return Err(shape()) };
        // `g1` is a square among algebraic names, but a ghost on square 1 among numbers; `k1` is as unclear on 12x12.
        let entries = || [white, black].into_iter().flat_map(|list| list.split(',')).filter(|entry| !entry.is_empty());
        let is_number = |entry: &str| entry.strip_prefix('k').unwrap_or(entry).starts_with(is_digit);
        let is_algebraic = !entries()
            .any(|entry| is_number(entry) && self.board().parse_square(entry).is_none() || entry.starts_with(is_digit))
            && !entries().all(is_number);
        let mut kings = SquareSet::default();
        let white = self.parse_pieces(white, is_algebraic, &mut kings)?;
        let black = self.parse_pieces(black, is_algebraic, &mut kings)?;
        let position = self.position(turn.unwrap_or(Side::White), white, black, kings)?;
        // Lidraughts keeps the count of a king that has been captured, and `with_king_runs` drops it.
        turn.map(|_| position.with_king_runs(runs.unwrap_or_default())).ok_or(FenError::UnknownTurn)
    }

    /// Reads `+BLACK+WHITE`, and gives White's run first.
    fn parse_king_runs(&self, field: &str) -> Result<[Option<KingRun>; 2], FenError> {
        let limit = self.spec().king_step_limit;
        let most = if limit == 0 { KingRun::LONGEST } else { limit };
        let run = |text: &str| {
            let (steps, square) = text.split_at_checked(1)?;
            let steps = steps.parse().ok().filter(|&steps| steps <= most)?;
            if steps == 0 && square.is_empty() {
                return Some(None);
            }
            let square = self.board().parse_square(square)?;
            Some((steps > 0).then_some(KingRun { square, steps }))
        };
        let runs = field[1..].split_once('+').and_then(|(black, white)| Some([run(white)?, run(black)?]));
        let field = field.to_owned();
        match runs {
            Some(runs) if limit > 0 || runs == [None; 2] => Ok(runs),
            Some(_) => Err(FenError::NoStepLimit { field, rules: self.name().to_owned() }),
            None => Err(FenError::KingSteps { field, limit: most }),
        }
    }

    fn parse_pieces(&self, list: &str, is_algebraic: bool, kings: &mut SquareSet) -> Result<SquareSet, FenError> {
        let board = self.board();
        let mut pieces = SquareSet::default();
        for entry in list.split(',').filter(|entry| !entry.is_empty()) {
            if entry.starts_with('p') || entry.starts_with('g') && !is_algebraic {
                return Err(FenError::MidCapture(entry.to_uppercase()));
            }
            let names_file_k = is_algebraic && board.parse_square(entry).is_some();
            let squares = entry.strip_prefix('k').filter(|_| !names_file_k).unwrap_or(entry);
            let number = |name: &str| {
                board.parse_square(name).map(|square| board.number(square)).ok_or_else(|| FenError::NoSuchSquare {
                    square: name.to_owned(),
                    rules: self.name().to_owned(),
                    last: board.square_count(),
                })
            };
            let (first, last) = match squares.split_once('-') {
                Some((first, last)) if !first.is_empty() => (number(first)?, number(last.trim_start_matches('k'))?),
                _ => (number(squares)?, number(squares)?),
            };
            if first > last {
                return Err(FenError::BackwardRange(squares.to_owned()));
            }
            for square in (first..=last).filter_map(|number| board.numbered(number)) {
                if pieces.contains(square) {
                    return Err(FenError::Repeated(self.square_name(square)));
                }
                pieces = pieces | square.into();
                if squares.len() < entry.len() {
                    *kings = *kings | square.into();
                }
            }
        }
        Ok(pieces)
    }
}
