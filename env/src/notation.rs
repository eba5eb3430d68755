//! Moves as text.

use crate::input::excerpt;
use crate::{Move, Notation, Position, Rules, Square, SquareSet};

/// Why text names no single legal move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// No legal move fits, or the text is not a move at all.
    #[error("{} is not a legal move in {rules}{hint}; {}", excerpt(text), list_legal(legal))]
    Illegal {
        /// The text as given.
        text: String,
        /// The rule set's name.
        rules: String,
        /// The likely cause in brackets, or nothing.
        hint: &'static str,
        /// The legal moves in customary notation.
        legal: Vec<String>,
    },
    /// Several captures fit.
    #[error("{} is ambiguous: write {}", excerpt(text), choices.join(" or "))]
    Ambiguous {
        /// The text as given.
        text: String,
        /// The moves that fit, in customary notation.
        choices: Vec<String>,
    },
}

fn list_legal(legal: &[String]) -> String {
    if legal.is_empty() {
        "there are no legal moves".into()
    } else {
        format!("the legal moves are {}", legal.join(" "))
    }
}

impl Rules {
    /// A square's customary name: its number, or its algebraic name.
    pub fn square_name(&self, square: Square) -> String {
        match self.spec().notation {
            Notation::Numeric => self.board().number(square).to_string(),
            Notation::Algebraic | Notation::AlgebraicColon => self.board().algebraic(square),
        }
    }

    /// The canonical form, which needs no position to be unique: `32-28`, or `FROMxTOxVICTIM...` with victims rising.
    pub fn canonical_move(&self, played: Move) -> String {
        let board = self.board();
        let mut numbers = vec![board.number(played.from()), board.number(played.to())];
        numbers.extend(played.victims().map(|victim| board.number(victim)));
        numbers[2..].sort_unstable();
        numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(if played.is_capture() { "x" } else { "-" })
    }

    /// A legal move as players and PDN write it: its ends, or every landing square if another move has the same ends.
    pub fn customary_move(&self, position: &Position, played: Move) -> String {
        let same_ends = |other: &Move| *other != played && (other.from(), other.to()) == (played.from(), played.to());
        let mut landings = vec![played.to()];
        if played.is_capture() && self.legal_moves(position).iter().any(same_ends) {
            landings = self.routes(position, played).into_iter().next().unwrap_or(landings);
        }
        let separator = match self.spec().notation {
            _ if !played.is_capture() => "-",
            Notation::AlgebraicColon => ":",
            Notation::Numeric | Notation::Algebraic => "x",
        };
        let squares = [played.from()].into_iter().chain(landings);
        squares.map(|square| self.square_name(square)).collect::<Vec<_>>().join(separator)
    }

    /// Reads a move in canonical or customary notation. See [`matching_moves`](Self::matching_moves).
    ///
    /// # Errors
    /// If the text names no legal move, or several.
    pub fn parse_move(&self, position: &Position, text: &str) -> Result<Move, MoveError> {
        let names = |moves: &[Move]| {
            let mut names: Vec<String> = moves.iter().map(|&legal| self.customary_move(position, legal)).collect();
            names.sort();
            names
        };
        match self.matching_moves(position, text).as_slice() {
            &[only] => Ok(only),
            [] => {
                let legal = self.legal_moves(position);
                let hint = self.likely_cause(position, text, &legal);
                Err(MoveError::Illegal { text: text.into(), rules: self.name().into(), hint, legal: names(&legal) })
            }
            several => Err(MoveError::Ambiguous { text: text.into(), choices: names(several) }),
        }
    }

    /// The legal moves that `text` can mean. Only the squares count, since real records mix up `-`, `x` and `:`. After
    /// the start come either the end and all the victims, or any of the landing squares in order and then the end.
    pub fn matching_moves(&self, position: &Position, text: &str) -> Vec<Move> {
        let squares = self.written_squares(text).unwrap_or_default();
        let [from, via @ .., last] = squares.as_slice() else { return Vec::new() };
        let mut moves = self.legal_moves(position);
        moves.retain(|legal| legal.from() == *from);
        if via.is_empty() {
            moves.retain(|legal| legal.to() == *last);
            // A flying king that may decline can reach one square by a step or by a capture; only the sign tells.
            if moves.iter().any(|legal| !legal.is_capture()) && moves.len() > 1 {
                moves.retain(|legal| legal.is_capture() == text.contains(['x', 'X', ':', '×']));
            }
        } else if position.enemy().contains(*last) {
            let victims: SquareSet = squares[2..].iter().copied().collect();
            moves.retain(|legal| legal.to() == via[0] && legal.victims() == victims);
        } else {
            moves.retain(|legal| legal.to() == *last);
            self.keep_routes_via(position, via, &mut moves);
        }
        moves
    }

    /// A complete route outranks a partial one, or a full long form could be ambiguous.
    fn keep_routes_via(&self, position: &Position, via: &[Square], moves: &mut Vec<Move>) {
        let has_route = |legal: Move, fits: &dyn Fn(&[Square]) -> bool| {
            self.routes(position, legal).iter().any(|route| fits(&route[..route.len() - 1]))
        };
        let is_exact = |legal: &Move| has_route(*legal, &|stops| stops == via);
        let passes = |stops: &[Square]| {
            let mut stops = stops.iter();
            via.iter().all(|square| stops.any(|stop| stop == square))
        };
        if moves.iter().any(is_exact) {
            moves.retain(is_exact);
        } else {
            moves.retain(|&legal| has_route(legal, &passes));
        }
    }

    fn written_squares(&self, text: &str) -> Option<Vec<Square>> {
        let is_separator = |letter: char| letter.is_whitespace() || "-xX:×–—".contains(letter);
        let mut rest = text.trim().trim_end_matches(['!', '?']);
        let mut squares = Vec::new();
        while !rest.is_empty() {
            let digits = rest.find(|letter: char| letter.is_ascii_digit())?;
            let length =
                rest[digits..].find(|letter: char| !letter.is_ascii_digit()).map_or(rest.len(), |end| digits + end);
            squares.push(self.board().parse_square(&rest[..length])?);
            rest = rest[length..].trim_start_matches(is_separator);
        }
        Some(squares)
    }

    fn likely_cause(&self, position: &Position, text: &str, legal: &[Move]) -> &'static str {
        let must_capture = self.spec().must_capture && legal.first().is_some_and(|first| first.is_capture());
        match self.written_squares(text).unwrap_or_default().as_slice() {
            [] | [_] => " (it does not name a start and an end square on this board)",
            [from, ..] if position.enemy().contains(*from) => " (that piece belongs to the side that is not to move)",
            [from, ..] if !position.own().contains(*from) => " (its first square is empty)",
            _ if must_capture && self.spec().capture_priority.is_empty() => " (a capture must be made and finished)",
            _ if must_capture => " (the capture with the highest priority must be made and finished)",
            _ => "",
        }
    }
}
