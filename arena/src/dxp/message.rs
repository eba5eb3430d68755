//! The messages, which are ASCII in fields of fixed width.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use damzero_env::{Game, Move, Outcome, Position, Rules, Side};

use crate::Fault;
use crate::hub::Dialect;

const NAME_WIDTH: usize = 32;

/// What the sender of a game's end says of its own result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Nothing,
    Loss,
    Draw,
    Win,
}

impl Claim {
    /// What `side` can claim by the rules.
    pub fn of(game: &Game, side: Side) -> Self {
        match game.bounded_outcome() {
            None => Self::Nothing,
            Some(Outcome::Draw(_)) => Self::Draw,
            Some(Outcome::Win(winner)) if winner == side => Self::Win,
            Some(Outcome::Win(_)) => Self::Loss,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GameRequest {
    pub version: u8,
    pub name: String,
    pub follower: Side,
    /// On each side's clock; 0 is no clock.
    pub minutes: f64,
    /// Each side's moves in that time, after which the game ends; 0 is no limit.
    pub moves: u32,
    /// The turn and a letter for each square, or `None` for the usual start.
    pub setup: Option<String>,
}

impl GameRequest {
    pub(super) fn setup_of(rules: &Rules, position: &Position) -> String {
        Dialect::Standard.position_text(rules, position).replace('b', "z").replace('B', "Z")
    }

    pub fn game(&self, rules: &Rules) -> Result<Game, Fault> {
        let read = |setup: &String| Dialect::Standard.parse_position(rules, &setup.replace('z', "b").replace('Z', "B"));
        let start = self.setup.as_ref().map_or(Ok(rules.start()), read);
        Ok(Game::new(rules, start.map_err(|cause| Fault::new(format!("its position cannot be played: {cause}")))?))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Request(GameRequest),
    /// The code 0 accepts a request.
    Accept {
        name: String,
        code: u8,
    },
    /// The squares are its start, its end, and its victims in rising order.
    Move {
        seconds: u32,
        squares: Vec<usize>,
    },
    /// With `is_last`, its sender wants no more games.
    End {
        claim: Claim,
        is_last: bool,
    },
    Chat(String),
    /// Engines number the moves differently, so the move is not read.
    TakeBack,
    TakeBackRefusal,
}

impl Message {
    pub fn of_move(rules: &Rules, played: Move, time: Duration) -> Self {
        Self::Move { seconds: time.as_secs().min(9999) as u32, squares: rules.move_numbers(played) }
    }

    /// The legal move that has these squares.
    pub fn legal_move(game: &Game, squares: &[usize]) -> Result<Move, Fault> {
        let rules = game.rules();
        game.legal_moves().into_iter().find(|&legal| rules.move_numbers(legal) == squares).ok_or_else(|| {
            let numbers: Vec<String> = squares.iter().map(usize::to_string).collect();
            let text = numbers.join(if squares.len() > 2 { "x" } else { "-" });
            Fault::new(format!("it played the illegal move {text} in {}", rules.fen(game.position())))
        })
    }

    /// Reads a message without its final NUL. What follows its last field is ignored.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let name =
            |start: usize| Some(String::from_utf8_lossy(bytes.get(start..start + NAME_WIDTH)?).trim().to_owned());
        Some(match bytes.first()? {
            b'R' => Self::Request(GameRequest {
                version: field(bytes, 1..3)?,
                name: name(3)?,
                follower: side(*bytes.get(35)?)?,
                minutes: field(bytes, 36..39).filter(|minutes| (0.0..1000.0).contains(minutes))?,
                moves: field(bytes, 39..42)?,
                setup: match bytes.get(42)? {
                    b'A' => None,
                    b'B' => Some(field(bytes, 43..94)?),
                    _ => return None,
                },
            }),
            b'A' => Self::Accept { name: name(1)?, code: field(bytes, 33..34)? },
            b'M' => {
                let victims = (0..field(bytes, 9..11)?).map(|victim: usize| 11 + 2 * victim);
                let squares = [5, 7].into_iter().chain(victims).map(|start| field(bytes, start..start + 2));
                let mut squares = squares.collect::<Option<Vec<usize>>>()?;
                squares[2..].sort_unstable();
                Self::Move { seconds: field(bytes, 1..5)?, squares }
            }
            b'E' => {
                let claim =
                    *[Claim::Nothing, Claim::Loss, Claim::Draw, Claim::Win].get(field::<usize>(bytes, 1..2)?)?;
                Self::End { claim, is_last: field::<u8>(bytes, 2..3)? != 0 }
            }
            b'C' => Self::Chat(String::from_utf8_lossy(&bytes[1..]).into_owned()),
            b'B' => field::<u32>(bytes, 1..4).and(side(*bytes.get(4)?)).map(|_| Self::TakeBack)?,
            b'K' => field::<u8>(bytes, 1..2).map(|_| Self::TakeBackRefusal)?,
            _ => return None,
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Request(_) => "a request for a game",
            Self::Accept { .. } | Self::TakeBackRefusal => "an answer to no request",
            Self::Move { .. } => "a move",
            Self::End { .. } => "the end of a game",
            Self::Chat(_) => "a chat",
            Self::TakeBack => "a request to take back",
        }
    }
}

/// The message without its final NUL.
impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(GameRequest { version, name, follower, minutes, moves, setup }) => {
                let follower = if *follower == Side::White { 'W' } else { 'Z' };
                write!(out, "R{version:02}{:32.32}{follower}{}{moves:03}", ascii(name), minutes_text(*minutes))?;
                out.write_str(&setup.as_ref().map_or("A".into(), |setup| format!("B{setup}")))
            }
            Self::Accept { name, code } => write!(out, "A{:32.32}{code}", ascii(name)),
            Self::Move { seconds, squares } => {
                write!(out, "M{seconds:04}{:02}{:02}{:02}", squares[0], squares[1], squares.len() - 2)?;
                squares[2..].iter().try_for_each(|victim| write!(out, "{victim:02}"))
            }
            Self::End { claim, is_last } => write!(out, "E{}{}", *claim as u8, u8::from(*is_last)),
            Self::Chat(text) => write!(out, "C{:.200}", ascii(text)),
            Self::TakeBack => out.write_str("B001W"),
            Self::TakeBackRefusal => out.write_str("K1"),
        }
    }
}

pub fn check_board(rules: &Rules) -> Result<(), Fault> {
    match rules.board().size() {
        10 => Ok(()),
        size => {
            Err(Fault::new(format!("DXP carries only 10x10 games, and {} is {size}x{size}: use Hub", rules.name())))
        }
    }
}

/// Minutes as exactly as three characters allow. Not every engine reads a fraction, so a whole number has no point.
pub(super) fn minutes_text(minutes: f64) -> String {
    match (minutes * 100.0).round() as u32 {
        hundredths @ 1..100 => format!(".{hundredths:02}"),
        100..995 if (minutes * 10.0).round() % 10.0 != 0.0 => format!("{:.1}", (minutes * 10.0).round() / 10.0),
        _ => format!("{:03}", minutes.round()),
    }
}

fn field<T: FromStr>(bytes: &[u8], place: Range<usize>) -> Option<T> {
    str::from_utf8(bytes.get(place)?).ok()?.trim().parse().ok()
}

fn side(letter: u8) -> Option<Side> {
    [(b'W', Side::White), (b'Z', Side::Black)].into_iter().find(|known| known.0 == letter).map(|known| known.1)
}

/// Any other letter would shift the fields, or end the message.
fn ascii(text: &str) -> String {
    text.chars().map(|letter| if letter.is_ascii_graphic() || letter == ' ' { letter } else { '?' }).collect()
}
