//! PDN text as tokens. No token is an error here, and each character is looked at only a few times.

use super::{GameResult, Mark};
use crate::input::{excerpt, plain};
use crate::{Rules, Side};

const MAX_TOKEN_BYTES: usize = 1 << 20;
const DASHES: [char; 3] = ['-', '–', '—'];
const QUOTES: [char; 3] = ['"', '“', '”'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// The value still has its escapes.
    Tag {
        name: &'a str,
        value: &'a str,
    },
    /// Starts like a tag, but is not one.
    BadTag,
    /// `12.`, or `12...` if it `resumes` after the first mover's move.
    Number {
        value: u32,
        resumes: bool,
    },
    Ellipsis,
    Move,
    Score(Score),
    Star,
    Mark(Mark),
    /// A numbered annotation, such as `$14`.
    Glyph(u32),
    Comment(&'a str),
    UnclosedComment,
    Open,
    Close,
    /// The FEN of `/FEN "..."/`.
    Setup(&'a str),
    TooLong,
    Unknown,
}

/// A result, before it is known which side moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Score {
    FirstWins,
    SecondWins,
    Draw,
    BothLose,
}

impl Score {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (first, second) = text.split_once(DASHES)?;
        match (first.trim(), second.trim()) {
            ("1" | "2", "0") => Some(Self::FirstWins),
            ("0", "1" | "2") => Some(Self::SecondWins),
            ("1", "1") | ("1/2", "1/2") | ("½", "½") | ("0.5", "0.5") => Some(Self::Draw),
            ("0", "0") => Some(Self::BothLose),
            _ => None,
        }
    }

    pub(super) fn result(self, first_mover: Side) -> GameResult {
        match self {
            Self::FirstWins => GameResult::Win(first_mover),
            Self::SecondWins => GameResult::Win(!first_mover),
            Self::Draw => GameResult::Draw,
            Self::BothLose => GameResult::BothLose,
        }
    }
}

impl GameResult {
    /// Reads a [`score`](Self::score) on either scale.
    pub(crate) fn parse(score: &str, rules: &Rules) -> Option<Self> {
        Score::parse(score).map(|score| score.result(rules.spec().first_move))
    }
}

/// The white space before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    NewLine,
    BlankLine,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme<'a> {
    pub(super) token: Token<'a>,
    pub(super) text: &'a str,
    pub(super) line: usize,
    pub(super) gap: Gap,
}

impl Lexeme<'_> {
    /// Whether it is nothing but dashes, which stand for an unknown move or result.
    pub(super) fn is_dash(&self) -> bool {
        self.text.chars().all(|letter| DASHES.contains(&letter))
    }
}

/// A place in the text. Copy it to look ahead.
#[derive(Clone, Debug)]
pub(super) struct Lexer<'a> {
    rest: &'a str,
    /// The line on which the last token ended.
    pub(super) line: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn skip_gap(&mut self) -> Gap {
        // Files that were joined together have byte-order and end-of-file marks in the middle.
        let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}' | '\u{200b}');
        let mut gap = Gap::None;
        loop {
            let rest = self.rest.trim_start_matches(is_blank);
            let line = self.line;
            let space = self.advance_to(rest);
            gap = gap.max(match self.line - line {
                0 if space.is_empty() => Gap::None,
                0 => Gap::Space,
                1 => Gap::NewLine,
                _ => Gap::BlankLine,
            });
            if !rest.starts_with('%') {
                return gap;
            }
            self.rest = from_first(rest, |letter| letter == '\n');
        }
    }

    /// Moves on to `rest`, and returns the text that was passed.
    fn advance_to(&mut self, rest: &'a str) -> &'a str {
        let passed = before(self.rest, rest);
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        passed
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    fn next(&mut self) -> Option<Lexeme<'a>> {
        let gap = self.skip_gap();
        let line = self.line;
        let text = self.rest;
        let mut letters = text.chars();
        let first = letters.next()?;
        let tail = letters.as_str();
        let found = match first {
            '[' => Some(tag(tail)),
            '{' => Some(comment(tail)),
            '(' => Some(
                marks(tail)
                    .and_then(|(mark, rest)| Some((mark, rest.strip_prefix(')')?)))
                    .unwrap_or((Token::Open, tail)),
            ),
            ')' => Some((Token::Close, tail)),
            '*' => Some((Token::Star, tail)),
            '!' | '?' => marks(text),
            '$' => glyph(tail),
            '/' => setup(tail),
            '.' | '…' => ellipsis(text).map(|rest| (Token::Ellipsis, rest)),
            _ => draw(text).or_else(|| number(text)).or_else(|| move_or_score(text)),
        };
        let word_end = || from_first(tail, |letter| letter.is_whitespace() || "{}()[".contains(letter));
        let (token, rest) = found.unwrap_or_else(|| (Token::Unknown, word_end()));
        let text = self.advance_to(rest);
        Some(Lexeme { token: if text.len() > MAX_TOKEN_BYTES { Token::TooLong } else { token }, text, line, gap })
    }
}

/// A token and the text after it.
type Found<'a> = (Token<'a>, &'a str);

/// The part of `text` that comes before its suffix `rest`.
fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..text.len() - rest.len()]
}

fn from_first(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    text.trim_start_matches(|letter| !wanted(letter))
}

fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}'])
}

fn skip_digits(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_ascii_digit())
}

/// After the `[`: the name, and the text after the opening quote.
fn tag_start(text: &str) -> Option<(&str, &str)> {
    let text = skip_spaces(text);
    let rest = text.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_-".contains(letter));
    let value = skip_spaces(rest).strip_prefix(QUOTES)?;
    (rest.len() < text.len()).then(|| (before(text, rest), value))
}

/// The value ends at a quote that a bracket follows, so quotes inside it need no escape.
fn tag(text: &str) -> Found<'_> {
    let Some((name, value)) = tag_start(text) else {
        let rest = from_first(text, |letter| matches!(letter, ']' | '\n'));
        // A word in brackets, such as `[Empty]`, has no value that could be lost.
        let is_word = rest.starts_with(']') && before(text, rest).trim().chars().all(char::is_alphabetic);
        return (if is_word { Token::Unknown } else { Token::BadTag }, rest.strip_prefix(']').unwrap_or(rest));
    };
    let mut letters = value.chars();
    loop {
        let here = letters.as_str();
        match letters.next() {
            Some('\\') if letters.as_str().starts_with(['\\', '"']) => _ = letters.next(),
            Some(quote) if QUOTES.contains(&quote) => {
                if let Some(rest) = skip_spaces(letters.as_str()).strip_prefix(']') {
                    return (Token::Tag { name, value: before(value, here) }, rest);
                }
            }
            Some('\n') | None => {
                // A Windows path can end in a backslash that escapes nothing.
                let value = before(value, here).trim_end().strip_suffix("\"]");
                return (value.map_or(Token::BadTag, |value| Token::Tag { name, value }), here);
            }
            Some(_) => {}
        }
    }
}

/// A comment that lacks its `}` would swallow games up to the end of the next comment. So if another `{` or the end of
/// the text comes first, it stops at a line that starts with a tag.
fn comment(text: &str) -> Found<'_> {
    let mut span = text;
    loop {
        let brace = from_first(span, |letter| matches!(letter, '{' | '}'));
        if let Some(rest) = brace.strip_prefix('}') {
            return (Token::Comment(before(text, brace)), rest);
        }
        let mut brackets = before(span, brace).match_indices("\n[").map(|(index, _)| &span[index..]);
        match (brackets.find(|line| tag_start(&line[2..]).is_some()), brace.strip_prefix('{')) {
            (None, Some(rest)) => span = rest,
            (tag_line, _) => return (Token::UnclosedComment, tag_line.unwrap_or(brace)),
        }
    }
}

fn marks(text: &str) -> Option<Found<'_>> {
    let rest = text.trim_start_matches(['!', '?']);
    let symbol = before(text, rest);
    let mark = Mark::ALL.into_iter().find(|mark| mark.symbol() == &symbol[..symbol.len().min(2)])?;
    Some((Token::Mark(mark), rest))
}

fn glyph(text: &str) -> Option<Found<'_>> {
    let rest = skip_digits(text);
    Some((Token::Glyph(before(text, rest).parse().ok()?), rest))
}

fn setup(text: &str) -> Option<Found<'_>> {
    let (_, fen) = tag_start(text).filter(|(name, _)| name.eq_ignore_ascii_case("FEN"))?;
    let end = from_first(fen, |letter| QUOTES.contains(&letter) || letter == '\n');
    let rest = skip_spaces(end.strip_prefix(QUOTES)?).strip_prefix('/')?;
    Some((Token::Setup(before(fen, end)), rest))
}

fn ellipsis(text: &str) -> Option<&str> {
    Some(text.strip_prefix("..").or_else(|| text.strip_prefix('…'))?.trim_start_matches('.'))
}

fn draw(text: &str) -> Option<Found<'_>> {
    let half = |text| ["1/2", "½", "0.5"].into_iter().find_map(|half| str::strip_prefix(text, half));
    Some((Token::Score(Score::Draw), half(skip_spaces(skip_spaces(half(text)?).strip_prefix(DASHES)?))?))
}

fn number(text: &str) -> Option<Found<'_>> {
    let dots = skip_digits(text);
    let resumed = ellipsis(dots).or_else(|| ellipsis(skip_spaces(dots.strip_prefix('.')?)));
    let rest = resumed.or_else(|| dots.strip_prefix('.'))?;
    Some((Token::Number { value: before(text, dots).parse().ok()?, resumes: resumed.is_some() }, rest))
}

/// The text after a square's number or name.
fn square(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(|file| matches!(plain(file), 'a'..='l' | 'A'..='L')).unwrap_or(text);
    let rest = skip_digits(digits);
    matches!(digits.len() - rest.len(), 1 | 2).then_some(rest)
}

fn move_or_score(text: &str) -> Option<Found<'_>> {
    let is_sign = |letter| matches!(plain(letter), '-' | 'x' | 'X' | ':');
    // Algebraic squares need no sign between them.
    let next_square = |rest| square(skip_spaces(rest).strip_prefix(is_sign).map_or(rest, str::trim_start));
    let mut rest = next_square(square(text)?)?;
    // In `12-17 -`, the dash may be a result, and the `1.` on a later line the start of the next game.
    let is_next_game = |rest: &str, further: &str| further.starts_with('.') && before(rest, further).contains('\n');
    while let Some(further) = next_square(rest).filter(|further| !is_next_game(rest, further)) {
        rest = further;
    }
    Some((Score::parse(before(text, rest)).map_or(Token::Move, Token::Score), rest))
}

/// Why a token cannot stand in a game.
pub(super) fn explain(found: Lexeme) -> String {
    let text = excerpt(found.text);
    match (found.token, found.text) {
        (Token::BadTag, _) => format!("{text} is not a tag: write [Name \"value\"] on one line"),
        (Token::UnclosedComment, _) => format!("the comment {text} never ends: add its `}}`"),
        (Token::TooLong, _) => format!("{text} is longer than the 1 MiB allowed for a tag, comment or word"),
        (Token::Close, _) => "this `)` ends no variation: remove it".into(),
        (_, "}") => "this `}` ends no comment, as comments do not nest: remove the inner braces".into(),
        _ if found.is_dash() => format!("{text} stands for an unknown move, so the game cannot be replayed"),
        _ => format!("{text} is not a move, a move number or a result: remove it, or put it in {{braces}}"),
    }
}
