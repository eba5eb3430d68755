use crate::input::{excerpt, plain};
use crate::routes::Stops;
use crate::{Move, Notation, Position, Rules, Square, SquareSet};

/// An error names at most this many moves. Only contrived set-ups have more.
const MAX_LISTED: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain them")]
pub enum MoveError {
    #[error("{} is not a legal move in {rules}{hint}; {}", excerpt(text), list_legal(legal))]
    Illegal { text: String, rules: String, hint: &'static str, legal: Vec<String> },
    #[error("{} is ambiguous: write {}", excerpt(text), choices.join(" or "))]
    Ambiguous { text: String, choices: Vec<String> },
}

fn list_legal(legal: &[String]) -> String {
    match legal.len() {
        0 => "there are no legal moves".into(),
        MAX_LISTED => format!("the legal moves include {}", legal.join(" ")),
        _ => format!("the legal moves are {}", legal.join(" ")),
    }
}

fn shares_ends(played: Move, moves: &[Move]) -> bool {
    moves.iter().any(|other| *other != played && (other.from(), other.to()) == (played.from(), played.to()))
}

impl Rules {
    /// A square's customary name: its number, or its algebraic name.
    pub fn square_name(&self, square: Square) -> String {
        match self.spec().notation {
            Notation::Numeric => self.board().number(square).to_string(),
            Notation::Algebraic | Notation::AlgebraicColon => self.board().algebraic(square),
        }
    }

    /// The numbers of a move's start and end, and then those of its victims, rising.
    pub fn move_numbers(&self, played: Move) -> Vec<usize> {
        let squares = [played.from(), played.to()].into_iter().chain(played.victims());
        let mut numbers: Vec<usize> = squares.map(|square| self.board().number(square)).collect();
        numbers[2..].sort_unstable();
        numbers
    }

    /// The canonical form, which needs no position to be unique: `32-28`, or `FROMxTOxVICTIM...` with victims rising.
    pub fn canonical_move(&self, played: Move) -> String {
        let numbers = self.move_numbers(played);
        numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(if played.is_capture() { "x" } else { "-" })
    }

    /// A legal move as players and PDN write it: its ends, or every landing square if another move has the same ends.
    pub fn customary_move(&self, position: &Position, played: Move) -> String {
        self.name_move(position, played, played.is_capture() && shares_ends(played, &self.legal_moves(position)))
    }

    /// Every legal move with its [`customary_move`](Self::customary_move) name, in the order of [`Move`]. The moves are
    /// generated only once.
    pub fn customary_moves(&self, position: &Position) -> Vec<(Move, String)> {
        let mut legal = self.legal_moves(position);
        legal.sort_unstable();
        let groups = legal.chunk_by(|a, b| (a.from(), a.to()) == (b.from(), b.to()));
        groups
            .flat_map(|group| group.iter().map(|&one| (one, self.name_move(position, one, group.len() > 1))))
            .collect()
    }

    fn name_move(&self, position: &Position, played: Move, in_full: bool) -> String {
        let mut landings = vec![played.to()];
        if played.is_capture() && in_full {
            landings = self.capture_routes(position, played, Stops::Including(&[]), 1).pop().unwrap_or(landings);
        }
        let separator = match self.spec().notation {
            _ if !played.is_capture() => "-",
            Notation::AlgebraicColon => ":",
            Notation::Numeric | Notation::Algebraic => "x",
        };
        let squares = [played.from()].into_iter().chain(landings);
        squares.map(|square| self.square_name(square)).collect::<Vec<_>>().join(separator)
    }

    /// Reads a move in canonical or customary notation. See [`matching_moves`](Self::matching_moves). Two squares that
    /// fit both a single jump and a longer capture mean the single jump, which has no longer form.
    ///
    /// # Errors
    /// If the text names no legal move, or several.
    pub fn parse_move(&self, position: &Position, text: &str) -> Result<Move, MoveError> {
        match self.matching_moves(position, text).as_slice() {
            [] => Err(self.illegal_move(position, text)),
            &[only] => Ok(only),
            &[first, ..] if first.victims().len() == 1 => Ok(first),
            several => Err(MoveError::Ambiguous { text: text.into(), choices: self.listed(position, several) }),
        }
    }

    pub(crate) fn illegal_move(&self, position: &Position, text: &str) -> MoveError {
        let legal = self.legal_moves(position);
        let hint = self.likely_cause(position, text, &legal);
        MoveError::Illegal { text: text.into(), rules: self.name().into(), hint, legal: self.listed(position, &legal) }
    }

    fn listed(&self, position: &Position, moves: &[Move]) -> Vec<String> {
        let mut names: Vec<String> =
            moves.iter().take(MAX_LISTED).map(|&one| self.name_move(position, one, shares_ends(one, moves))).collect();
        names.sort();
        names
    }

    /// The legal moves that `text` can mean. Only the squares count, since real records mix up `-`, `x` and `:`. After
    /// the start come either the end and all the victims, or any of the landing squares in order and then the end.
    /// A single jump is listed first.
    pub fn matching_moves(&self, position: &Position, text: &str) -> Vec<Move> {
        let squares = self.written_squares(text).unwrap_or_default();
        let [from, via @ .., last] = squares.as_slice() else { return Vec::new() };
        let mut moves = self.legal_moves(position);
        moves.retain(|legal| legal.from() == *from);
        if via.is_empty() {
            moves.retain(|legal| legal.to() == *last);
            // A flying king that may decline can reach one square by a step or by a capture; only the sign tells.
            if moves.iter().any(|legal| !legal.is_capture()) && moves.len() > 1 {
                moves
                    .retain(|legal| legal.is_capture() == text.contains(|sign| matches!(plain(sign), 'x' | 'X' | ':')));
            }
            moves.sort_by_key(|legal| legal.victims().len() > 1);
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
        let has_route = |legal: Move, stops| !self.capture_routes(position, legal, stops, 1).is_empty();
        match moves.iter().find(|&&legal| has_route(legal, Stops::Exactly(via))) {
            Some(&exact) => *moves = vec![exact],
            None => moves.retain(|&legal| has_route(legal, Stops::Including(via))),
        }
    }

    fn written_squares(&self, text: &str) -> Option<Vec<Square>> {
        let is_separator = |letter: char| letter.is_whitespace() || "-xX:".contains(letter);
        let text: String = text.chars().map(plain).collect();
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
        let run = position.king_runs()[position.turn() as usize];
        let is_barred = |king| run.is_some_and(|run| run.square == king && run.steps >= self.spec().king_step_limit);
        match self.written_squares(text).unwrap_or_default().as_slice() {
            [] | [_] => " (it does not name a start and an end square on this board)",
            [from, ..] if position.enemy().contains(*from) => " (that piece belongs to the side that is not to move)",
            [from, ..] if !position.own().contains(*from) => " (its first square is empty)",
            _ if self.is_won_by_crowning(position) => " (a man has been crowned, which ends the game)",
            [from, ..] if !must_capture && is_barred(*from) => {
                " (that king has made all the steps in a row that it may)"
            }
            _ if must_capture && self.spec().capture_priority.is_empty() => " (a capture must be made and finished)",
            _ if must_capture => " (the capture with the highest priority must be made and finished)",
            _ => "",
        }
    }
}
