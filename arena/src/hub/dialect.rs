//! Positions and moves as Hub writes them.

use damzero_env::input::excerpt;
use damzero_env::{Board, Game, Move, MoveError, Notation, Numbering, Piece, Position, Rules, Side, Square, SquareSet};

use super::Line;
use crate::Fault;

/// How squares and colours are named. Hub defines only 10x10; the others are the custom of pydraughts on 8x8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The rule set's own numbers throughout. Also Russian and Brazilian in pydraughts 0.5 and lidraughts-bot.
    Standard,
    /// Positions are turned round with the colours swapped, so that White starts. Moves are standard.
    Turned,
    /// Positions are standard. Moves count the squares from a1, rank by rank.
    FromA1,
}

impl Dialect {
    /// What pydraughts 0.6 speaks: turned for English and its kin, from a1 for the algebraic 8x8 games.
    pub fn customary(rules: &Rules) -> Self {
        let spec = rules.spec();
        match (spec.board_size, spec.numbering, spec.first_move, spec.notation) {
            (8, Numbering::Standard, Side::Black, _) => Self::Turned,
            (8, Numbering::Standard, _, Notation::Algebraic | Notation::AlgebraicColon) => Self::FromA1,
            _ => Self::Standard,
        }
    }

    /// The turn, then a letter for each square.
    pub fn position_text(self, rules: &Rules, position: &Position) -> String {
        let letter = |square| position.piece_at(square).map_or('e', |piece| self.letter(piece));
        let turn = self.letter(Piece { side: position.turn(), king: true });
        [turn].into_iter().chain(self.squares(rules.board()).map(letter)).collect()
    }

    /// Reads what [`position_text`](Self::position_text) writes.
    pub fn parse_position(self, rules: &Rules, text: &str) -> Result<Position, Fault> {
        let squares = rules.board().square_count();
        let is_valid = text.starts_with(['W', 'B']) && text.chars().all(|letter| "wbWBe".contains(letter));
        if !is_valid || text.len() != 1 + squares {
            let remedy = format!("write W or B, then {squares} of the letters w b W B e");
            return Err(Fault::new(format!("{} is not a position in {}: {remedy}", excerpt(text), rules.name())));
        }
        let holding = |side, king| -> SquareSet {
            let letters = self.squares(rules.board()).zip(text.chars().skip(1));
            letters
                .filter(|&(_, letter)| letter == self.letter(Piece { side, king }))
                .map(|(square, _)| square)
                .collect()
        };
        let [white, black] = [Side::White, Side::Black].map(|side| holding(side, false) | holding(side, true));
        let is_whites_turn = text.starts_with(self.letter(Piece { side: Side::White, king: true }));
        let turn = if is_whites_turn { Side::White } else { Side::Black };
        let kings = holding(Side::White, true) | holding(Side::Black, true);
        rules.position(turn, white, black, kings).map_err(Fault::new)
    }

    /// `32-28`, or a capture's start, end and every victim: `28x19x23`.
    pub fn move_text(self, rules: &Rules, played: Move) -> String {
        self.renumber(rules.board(), &rules.canonical_move(played))
    }

    /// Reads a legal move. Victims may come in any order, or be left out if only one move fits.
    pub fn parse_move(self, rules: &Rules, position: &Position, text: &str) -> Result<Move, Fault> {
        rules.parse_move(position, &self.renumber(rules.board(), text)).map_err(|mut error| {
            if let MoveError::Illegal { text: quoted, legal, .. } = &mut error {
                *quoted = text.into();
                *legal = rules.legal_moves(position).into_iter().map(|legal| self.move_text(rules, legal)).collect();
            }
            Fault::new(error)
        })
    }

    /// The `pos` line of a game: its first position and all its moves, which draw rules need.
    pub fn game_line(self, game: &Game) -> Line {
        let line = Line::new("pos").with("pos", self.position_text(game.rules(), game.start()));
        let moves: Vec<String> = game.moves().iter().map(|&played| self.move_text(game.rules(), played)).collect();
        if moves.is_empty() { line } else { line.with("moves", moves.join(" ")) }
    }

    /// Reads a `pos` line. Without a position, its moves are played from the start.
    pub fn parse_game(self, rules: &Rules, line: &Line) -> Result<Game, Fault> {
        check_nothing_is_lost(rules, line)?;
        let start = line.get("pos").map_or(Ok(rules.start()), |text| self.parse_position(rules, text))?;
        let mut game = Game::new(rules, start);
        for text in line.get("moves").unwrap_or_default().split_whitespace() {
            game.play(self.parse_move(rules, game.position(), text)?);
        }
        Ok(game)
    }

    fn letter(self, piece: Piece) -> char {
        let side = if self == Self::Turned { !piece.side } else { piece.side };
        if piece.king { side.letter() } else { side.letter().to_ascii_lowercase() }
    }

    /// The squares in the order of a position's letters.
    fn squares(self, board: Board) -> impl Iterator<Item = Square> {
        let count = board.square_count();
        (1..=count)
            .filter_map(move |place| board.numbered(if self == Self::Turned { count + 1 - place } else { place }))
    }

    /// Translates the numbers of a move, in either direction: counting from a1 only reverses the order of the rows.
    fn renumber(self, board: Board, text: &str) -> String {
        if self != Self::FromA1 {
            return text.into();
        }
        let per_row = board.size() / 2;
        let translate = |part: &str| {
            let digits = part.trim_end_matches(['-', 'x']);
            let Some(index) = digits.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) else {
                return part.to_owned();
            };
            let row = (board.size() - 1).checked_sub(index / per_row);
            format!("{}{}", row.map_or(0, |row| row * per_row + index % per_row + 1), &part[digits.len()..])
        };
        text.split_inclusive(['-', 'x']).map(translate).collect()
    }
}

/// Unknown arguments of `pos` are ignored, unless they are plainly a part of the game.
fn check_nothing_is_lost(rules: &Rules, line: &Line) -> Result<(), Fault> {
    let is_letters =
        |text: &str| text.len() > rules.board().square_count() && text.chars().all(|letter| "WBwbe".contains(letter));
    let is_position = |text: &str| !line.has("pos") && (is_letters(text) || rules.parse_fen(text).is_ok());
    let is_move = |text: &str| text.contains(['-', 'x']) && text.starts_with(|letter: char| letter.is_ascii_digit());
    for (key, value) in &line.arguments {
        let is_lost = match value.as_deref() {
            None => key == "pos" || is_move(key) || has_move(key) || is_position(key.trim_matches('"')),
            // Of two values for one key, only the last is read.
            Some(text) if key == "pos" || key == "moves" => !text.is_empty() && line.get(key) != Some(text),
            Some(text) => is_position(text) || has_move(text),
        };
        if is_lost {
            let part = excerpt(&value.as_ref().map_or(key.clone(), |text| format!("{key}={text}")));
            return Err(Fault::new(format!("{part} is out of place: write pos pos=POSITION moves=\"MOVE MOVE\"")));
        }
    }
    Ok(())
}

/// Whether any word is squares joined by signs. A date or a size such as `10x10` is not.
fn has_move(text: &str) -> bool {
    let is_square = |name: &&str| {
        let digits = name.strip_prefix(|file| matches!(file, 'a'..='l')).unwrap_or(name);
        matches!(digits.len(), 1 | 2) && digits.bytes().all(|digit| digit.is_ascii_digit())
    };
    text.split(|letter: char| letter.is_whitespace() || ",\"'".contains(letter)).any(|word| {
        let squares: Vec<&str> = word.split(['-', 'x']).collect();
        squares.iter().all(is_square) && squares.iter().any(|square| *square != squares[0])
    })
}
