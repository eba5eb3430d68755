//! Tokens grouped into games. Nothing here knows the rules.

use std::borrow::Cow;

use super::lex::{Gap, Lexeme, Lexer, Score, Token};
use super::{Note, Remark};
use crate::input::excerpt;

const MAX_TAGS: usize = 200;
const MAX_PLIES: usize = 20_000;
const MAX_NESTING: usize = 1000;

pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) value: String,
    pub(super) line: usize,
}

pub(super) struct Ply<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) line: usize,
    pub(super) note: Note,
}

/// A position that replaces the board before move `ply`.
pub(super) struct Setup<'a> {
    pub(super) ply: usize,
    pub(super) fen: &'a str,
    pub(super) line: usize,
}

/// One game as it is written.
#[derive(Default)]
pub(super) struct Script<'a> {
    pub(super) line: usize,
    pub(super) tags: Vec<Tag<'a>>,
    pub(super) comment: String,
    pub(super) plies: Vec<Ply<'a>>,
    pub(super) setups: Vec<Setup<'a>>,
    /// The result after the moves, with its line.
    pub(super) score: Option<(Score, usize)>,
    /// The first fault of syntax.
    pub(super) fault: Option<Remark>,
    pub(super) warnings: Vec<Remark>,
}

impl<'a> Script<'a> {
    /// Reads one game, and whatever stands between it and the next. There is none if the text holds no more.
    pub(super) fn read(lexer: &mut Lexer<'a>) -> Option<Self> {
        let mut script = Self::default();
        script.line = script.skip_interlude(lexer)?;
        script.read_tags(lexer);
        Body { script: &mut script, number: None, numbered: false, last: None }.read(lexer);
        script.skip_interlude(lexer);
        Some(script)
    }

    /// The first tag with this name that is not empty.
    pub(super) fn tag(&self, name: &str) -> Option<&Tag<'a>> {
        self.tags.iter().find(|tag| tag.name.eq_ignore_ascii_case(name) && !tag.value.trim().is_empty())
    }

    /// PlayStrategy calls the players `P1` and `P2`.
    pub(super) fn is_from_playstrategy(&self) -> bool {
        self.tag("P1").is_some()
    }

    fn fail(&mut self, line: usize, message: impl FnOnce() -> String) {
        self.fault.get_or_insert_with(|| Remark::new(line, message()));
    }

    /// Skips titles, spare results and comments. Returns the line on which the next game starts.
    fn skip_interlude(&mut self, lexer: &mut Lexer<'a>) -> Option<usize> {
        let mut has_warned = false;
        loop {
            let mut ahead = lexer.clone();
            let first = ahead.next()?;
            let is_move_text = |next: Lexeme| matches!(next.token, Token::Move | Token::Number { .. });
            match first.token {
                Token::Comment(_) if ahead.clone().next().is_some_and(is_move_text) => return Some(first.line),
                Token::Comment(_) | Token::Score(_) | Token::Star | Token::Mark(_) => {}
                Token::Move | Token::Unknown | Token::Open | Token::Close => {
                    let is_title = is_title(lexer.clone(), first.line);
                    if !is_title && matches!(first.token, Token::Move) {
                        return Some(first.line);
                    }
                    let on_this_line =
                        |next: &Lexeme| next.line == first.line && !matches!(next.token, Token::Tag { .. });
                    while let Some(next) = ahead.clone().next().filter(on_this_line) {
                        if !is_title && matches!(next.token, Token::Move | Token::UnclosedComment | Token::TooLong) {
                            return Some(first.line);
                        }
                        ahead.next();
                    }
                    if !std::mem::replace(&mut has_warned, true) {
                        let message = format!("skipped text outside any game, starting with {}", excerpt(first.text));
                        self.warnings.push(Remark::new(first.line, message));
                    }
                }
                _ => return Some(first.line),
            }
            *lexer = ahead;
        }
    }

    fn read_tags(&mut self, lexer: &mut Lexer<'a>) {
        loop {
            let mut ahead = lexer.clone();
            let Some(next) = ahead.next() else { return };
            match next.token {
                Token::Tag { name, value } => {
                    let tag = Tag { name, value: unescape(value), line: next.line };
                    if self.starts_another_header(&tag, next.gap) {
                        if self.tag("FEN").is_some() {
                            return;
                        }
                        let message = "skipped tags that have no position, moves or `*` after them";
                        self.warnings.push(Remark::new(self.line, message));
                        self.tags.clear();
                        self.comment.clear();
                        self.line = next.line;
                    }
                    if self.tags.len() < MAX_TAGS {
                        self.tags.push(tag);
                    } else {
                        self.fail(next.line, || format!("the game has more than the {MAX_TAGS} tags allowed"));
                    }
                }
                Token::BadTag => self.fail(next.line, || explain(next)),
                Token::Comment(text) => add_comment(&mut self.comment, text),
                _ => return,
            }
            *lexer = ahead;
        }
    }

    /// Tags may repeat within one header, so a repeat alone does not tell.
    fn starts_another_header(&self, tag: &Tag, gap: Gap) -> bool {
        let Some(index) = self.tags.iter().position(|old| old.name.eq_ignore_ascii_case(tag.name)) else {
            return false;
        };
        let leads = index == 0 || tag.name.eq_ignore_ascii_case("FEN");
        gap == Gap::BlankLine || leads && self.tag("FEN").is_some() && self.tags[index].value != tag.value
    }
}

/// The reading of a game's moves.
struct Body<'s, 'a> {
    script: &'s mut Script<'a>,
    /// A move number that still waits for its move.
    number: Option<Lexeme<'a>>,
    numbered: bool,
    last: Option<Lexeme<'a>>,
}

impl<'a> Body<'_, 'a> {
    fn read(mut self, lexer: &mut Lexer<'a>) {
        loop {
            let mut ahead = lexer.clone();
            let Some(next) = ahead.next() else { break self.end_without_result(false) };
            if self.starts_next_game(next) {
                break self.end_without_result(true);
            }
            *lexer = ahead;
            match next.token {
                Token::Score(score) => break self.script.score = Some((score, next.line)),
                Token::Star if !self.goes_on_after(next, lexer.clone()) => break,
                Token::Open => self.skip_variation(next, lexer),
                _ => self.take(next),
            }
            self.last = Some(next);
        }
        self.expect_no_number();
    }

    fn starts_next_game(&self, next: Lexeme) -> bool {
        let plies = self.script.plies.len() - self.script.setups.last().map_or(0, |setup| setup.ply);
        match next.token {
            Token::Tag { .. } => true,
            Token::BadTag => next.gap == Gap::BlankLine,
            Token::Number { value: 1, resumes: false } => {
                plies >= 1 && next.gap == Gap::BlankLine || plies >= 2 && next.gap == Gap::NewLine
            }
            _ => false,
        }
    }

    /// Old books put a star after a forced move. A new game without tags would start with move 1.
    fn goes_on_after(&self, star: Lexeme, mut ahead: Lexer) -> bool {
        let Some(next) = ahead.find(|next| !matches!(next.token, Token::Comment(_))) else { return false };
        let follows_move = self.last.is_some_and(|last| matches!(last.token, Token::Move | Token::Mark(_)));
        follows_move
            && match next.token {
                Token::Number { value, resumes } => value > 1 || resumes,
                Token::Move => next.gap != Gap::BlankLine && (self.numbered || star.gap == Gap::None),
                Token::Score(_) | Token::Star | Token::Mark(_) | Token::Open | Token::Ellipsis => true,
                _ => false,
            }
    }

    fn take(&mut self, next: Lexeme<'a>) {
        let script = &mut *self.script;
        match next.token {
            Token::Move => self.take_move(next),
            Token::Number { resumes, .. } => {
                if !resumes {
                    self.expect_no_number();
                }
                (self.number, self.numbered) = ((!resumes).then_some(next), true);
            }
            Token::Comment(text) => {
                add_comment(script.plies.last_mut().map_or(&mut script.comment, |ply| &mut ply.note.comment), text);
            }
            Token::Mark(mark) => {
                script.plies.last_mut().into_iter().for_each(|ply| ply.note.mark = ply.note.mark.or(mark))
            }
            Token::Setup(fen) => script.setups.push(Setup { ply: script.plies.len(), fen, line: next.line }),
            Token::Ellipsis => self.number = None,
            Token::Star => {}
            Token::Unknown if self.last.is_some_and(|last| last.token == Token::Move) && is_glued_prose(next) => {
                let message = format!("skipped the text {} after a move: put it in {{braces}}", excerpt(next.text));
                script.warnings.push(Remark::new(next.line, message));
            }
            _ => script.fail(next.line, || explain(next)),
        }
    }

    fn take_move(&mut self, next: Lexeme<'a>) {
        self.number = None;
        let script = &mut *self.script;
        // PlayStrategy writes each jump as a move. No reply can start where the last move ended.
        let last_end = script.plies.last().and_then(|ply| ply.text.rsplit_once('x')).map(|(_, end)| end);
        let hop =
            next.text.split_once('x').filter(|(start, _)| Some(*start) == last_end && script.is_from_playstrategy());
        if let (Some((_, end)), Some(ply)) = (hop, script.plies.last_mut()) {
            ply.text.to_mut().extend(["x", end]);
        } else if script.plies.len() < MAX_PLIES {
            script.plies.push(Ply { text: next.text.into(), line: next.line, note: Note::default() });
        } else {
            script.fail(next.line, || format!("the game has more than the {MAX_PLIES} plies allowed"));
        }
    }

    fn skip_variation(&mut self, open: Lexeme, lexer: &mut Lexer<'a>) {
        let mut depth = 1;
        while depth > 0 {
            let mut ahead = lexer.clone();
            let Some(next) = ahead.next().filter(|next| !matches!(next.token, Token::Tag { .. })) else {
                return self
                    .script
                    .fail(open.line, || "this `(` starts a variation that never ends: add its `)`".into());
            };
            *lexer = ahead;
            match next.token {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::UnclosedComment | Token::TooLong => self.script.fail(next.line, || explain(next)),
                _ => {}
            }
            if depth > MAX_NESTING {
                self.script.fail(next.line, || format!("variations nest deeper than the {MAX_NESTING} levels allowed"));
            }
        }
    }

    fn expect_no_number(&mut self) {
        if let Some(Lexeme { text, line, .. }) = self.number.take() {
            self.script
                .fail(line, || format!("the move number {} has no move: add it, or remove the number", excerpt(text)));
        }
    }

    fn end_without_result(&mut self, another_follows: bool) {
        let script = &mut *self.script;
        let Some(Ply { text, line, .. }) = script.plies.last() else { return };
        let (text, line) = (text.to_string(), *line);
        if script.tag("Result").is_some_and(|tag| tag.value.trim() == text) {
            script.fail(line, || format!("{} is not a PDN result: end the game with `*`", excerpt(&text)));
        } else if another_follows {
            script.warnings.push(Remark::new(line, "the game has no `*` or result after its last move"));
        }
    }
}

/// Whether `line` is words and one thing like a move, such as `10x10 games`, with a whole game below it.
fn is_title(lexer: Lexer, line: usize) -> bool {
    let (mut words, mut moves) = (0, 0);
    for next in lexer.take(20) {
        match next.token {
            Token::Tag { .. } | Token::Number { value: 1, resumes: false } if next.line > line => {
                return words > 0 && moves == 1;
            }
            Token::Unknown if next.line == line => words += 1,
            Token::Move if next.line == line => moves += 1,
            Token::Open | Token::Close if next.line == line => {}
            _ => break,
        }
    }
    false
}

fn is_glued_prose(word: Lexeme) -> bool {
    let starts_as_word = word.text.chars().take_while(|letter| letter.is_alphabetic()).nth(2).is_some();
    word.gap == Gap::None && starts_as_word && !word.text.contains(|letter: char| letter.is_ascii_digit())
}

/// Why a token cannot stand in a game.
fn explain(found: Lexeme) -> String {
    let text = excerpt(found.text);
    match (found.token, found.text) {
        (Token::BadTag, _) => format!("{text} is not a tag: write [Name \"value\"] on one line"),
        (Token::UnclosedComment, _) => format!("the comment {text} never ends: add its `}}`"),
        (Token::TooLong, _) => format!("{text} is longer than the 1 MiB allowed for a tag, comment or word"),
        (Token::Close, _) => "this `)` ends no variation: remove it".into(),
        (_, "}") => "this `}` ends no comment, as comments do not nest: remove the inner braces".into(),
        (_, "-" | "--") => format!("{text} stands for an unknown move, so the game cannot be replayed"),
        _ => format!("{text} is not a move, a move number or a result: remove it, or put it in {{braces}}"),
    }
}

fn add_comment(comment: &mut String, text: &str) {
    for word in text.split_whitespace() {
        comment.extend([if comment.is_empty() { "" } else { " " }, word]);
    }
}

fn unescape(value: &str) -> String {
    value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
