use crate::{Game, Outcome, Rules, Side};

/// One game of a PDN file. [`Display`](std::fmt::Display) writes it as PDN 3.0 with a blank line after it, so records
/// can be appended to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Names and values, in order. The tags for the result, the rule set and the first position are not among them:
    /// they come from `result` and `game`. A `Variant` that names no rule set is kept.
    pub tags: Vec<(String, String)>,
    /// The rule set, the first position and the main line.
    pub game: Game,
    /// The result, which may differ from the game's own outcome: players resign and agree draws.
    pub result: Option<GameResult>,
    /// The comment before the first move, or nothing.
    pub comment: String,
    /// A note for each move, from the first. Moves past the end of the list have none.
    pub notes: Vec<Note>,
}

impl Record {
    /// A record with no tags or notes, and the game's own outcome as its result.
    pub fn new(game: Game) -> Self {
        let result = game.outcome().map(GameResult::from);
        Self { tags: Vec::new(), game, result, comment: String::new(), notes: Vec::new() }
    }

    /// The value of the first tag with this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name)).map(|tag| tag.1.as_str())
    }

    pub fn set_tag(&mut self, name: &str, value: impl Into<String>) {
        match self.tags.iter_mut().find(|tag| tag.0.eq_ignore_ascii_case(name)) {
            Some(tag) => tag.1 = value.into(),
            None => self.tags.push((name.to_owned(), value.into())),
        }
    }

    /// The note on one move, counted from 0. It starts empty.
    pub fn note_mut(&mut self, ply: usize) -> &mut Note {
        if self.notes.len() <= ply {
            self.notes.resize(ply + 1, Note::default());
        }
        &mut self.notes[ply]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    pub mark: Option<Mark>,
    /// Free text, or nothing. Braces are written as round brackets, and each run of white space as one space.
    pub comment: String,
    /// Numbered annotations other than the mark, such as 14 for `$14`.
    pub glyphs: Vec<u32>,
    /// Other ways to play, each as PDN text without its outer brackets. They are kept as written, and not replayed.
    pub variations: Vec<String>,
}

impl Note {
    /// The first of the six strength marks is the move's mark. Anything else keeps its number.
    pub(super) fn add_glyph(&mut self, number: u32) {
        match Mark::ALL.into_iter().find(|mark| mark.glyph() == number) {
            Some(mark) if self.mark.is_none_or(|own| own == mark) => self.mark = Some(mark),
            _ => self.glyphs.push(number),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `!`
    Good,
    /// `?`
    Mistake,
    /// `!!`
    Brilliant,
    /// `??`
    Blunder,
    /// `!?`
    Interesting,
    /// `?!`
    Dubious,
}

impl Mark {
    /// In the order of their numbered forms, `$1` to `$6`.
    pub const ALL: [Self; 6] =
        [Self::Good, Self::Mistake, Self::Brilliant, Self::Blunder, Self::Interesting, Self::Dubious];

    /// The number of its numbered form.
    pub(super) fn glyph(self) -> u32 {
        self as u32 + 1
    }

    /// The mark as it is written after a move.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Good => "!",
            Self::Mistake => "?",
            Self::Brilliant => "!!",
            Self::Blunder => "??",
            Self::Interesting => "!?",
            Self::Dubious => "?!",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    Win(Side),
    Draw,
    /// Both sides forfeited.
    BothLose,
}

impl GameResult {
    /// The score as PDN writes it: the first mover's comes first, out of 1 on 8x8 and out of 2 on larger boards.
    pub fn score(self, rules: &Rules) -> &'static str {
        let [win, draw, loss] =
            if rules.board().size() == 8 { ["1-0", "1/2-1/2", "0-1"] } else { ["2-0", "1-1", "0-2"] };
        match self {
            Self::Win(side) if side == rules.spec().first_move => win,
            Self::Win(_) => loss,
            Self::Draw => draw,
            Self::BothLose => "0-0",
        }
    }
}

impl From<Outcome> for GameResult {
    fn from(outcome: Outcome) -> Self {
        outcome.winner().map_or(Self::Draw, Self::Win)
    }
}
