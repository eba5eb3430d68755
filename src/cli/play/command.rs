use std::path::PathBuf;

use damzero_env::{Side, input};
use damzero_play::casual::parse_level;

pub(super) const HELP: &str = "\
Type a move, such as 32-28, 28x19 or c3-d4, or a command:
  hint               the best moves, with their chances
  moves              the legal moves
  undo               take back your last move
  level [1-10]       show or change the bot's level
  new [white|black]  start another game
  board, flip        show the board again, or from the other side
  fen                the position as FEN
  save [FILE]        save the game as PDN; save! FILE replaces a file
  resign, help, quit
Without colours, w and b are men, W and B are kings, and brackets mark the last move.";

const WORDS: [&str; 12] =
    ["hint", "moves", "undo", "level", "new", "board", "flip", "fen", "save", "resign", "help", "quit"];

pub(super) enum Command {
    Nothing,
    Move(String),
    Hint,
    Moves,
    Undo,
    Level(Option<i64>),
    New(Option<Side>),
    Board,
    Flip,
    Fen,
    Save { path: Option<PathBuf>, may_replace: bool },
    Resign,
    Help,
    Quit,
}

impl Command {
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let word = word.to_lowercase();
        let argument = Some(rest.trim()).filter(|rest| !rest.is_empty());
        Ok(match (word.as_str(), argument) {
            ("", _) => Self::Nothing,
            ("hint", None) => Self::Hint,
            ("moves", None) => Self::Moves,
            ("undo", None) => Self::Undo,
            ("level", level) => Self::Level(level.map(parse_level).transpose().map_err(|error| error.to_string())?),
            ("new", side) => Self::New(side.map(parse_side).transpose()?),
            ("board", None) => Self::Board,
            ("flip", None) => Self::Flip,
            ("fen", None) => Self::Fen,
            ("save" | "save!", path) => Self::Save {
                path: path.map(|path| path.trim_matches(['"', '\'']).into()),
                may_replace: word == "save!",
            },
            ("resign", None) => Self::Resign,
            ("help" | "?", _) => Self::Help,
            ("quit" | "exit" | "q", None) => Self::Quit,
            (word, _) if WORDS.contains(&word) => return Err(format!("Type {word} alone, with nothing after it.")),
            (word, _) if word.contains(|letter: char| letter.is_ascii_digit()) => Self::Move(line.to_owned()),
            (word, _) => {
                let shown = input::excerpt(word);
                let suggestion = input::suggestion(word, WORDS);
                return Err(format!("{shown} is neither a move nor a command.{suggestion} Type help for the list."));
            }
        })
    }
}

pub(super) fn parse_side(text: &str) -> Result<Side, String> {
    match text.to_lowercase().as_str() {
        "white" | "w" => Ok(Side::White),
        "black" | "b" => Ok(Side::Black),
        _ => Err(format!("{} is not a side: use white or black", input::excerpt(text))),
    }
}
