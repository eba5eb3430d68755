//! Tokens grouped into games. Nothing here knows the rules.

use std::borrow::Cow;

use super::lex::{Gap, Lexeme, Lexer, Score, Token, explain};
use super::{Note, Remark, prose, variation};
use crate::input::excerpt;

const MAX_TAGS: usize = 200;
const MAX_PLIES: usize = 20_000;

pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) value: String,
    pub(super) line: usize,
}

pub(super) struct Ply<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) line: usize,
    /// Whether a move number stands before it.
    pub(super) is_numbered: bool,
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
        script.line = script.skip_interlude(lexer, false)?;
        script.read_tags(lexer);
        Body { script: &mut script, number: None, numbered: false, last: None }.read(lexer);
        script.skip_interlude(lexer, true);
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

    /// The comment on the last move so far, or on the game before its first.
    fn comment_mut(&mut self) -> &mut String {
        self.plies.last_mut().map_or(&mut self.comment, |ply| &mut ply.note.comment)
    }

    /// Before the first move, only the game's comment can hold a mark or a variation.
    fn add_glyph(&mut self, number: u32, written: Lexeme) {
        match self.plies.last_mut() {
            Some(ply) => ply.note.add_glyph(number),
            None => add_comment(&mut self.comment, written.text),
        }
    }

    fn add_variation(&mut self, text: String) {
        match self.plies.last_mut() {
            Some(ply) => ply.note.variations.push(text),
            None => add_comment(&mut self.comment, &format!("({text})")),
        }
    }

    /// Skips titles and spare results, and keeps annotations. Returns the line on which the next game starts.
    fn skip_interlude(&mut self, lexer: &mut Lexer<'a>, is_after_game: bool) -> Option<usize> {
        let mut has_warned = false;
        loop {
            let mut ahead = lexer.clone();
            let first = ahead.next()?;
            match first.token {
                Token::Comment(_) if is_after_game && prose::introduces_game(first, ahead.clone()) => {
                    return Some(first.line);
                }
                Token::Comment(text) => add_comment(self.comment_mut(), text),
                Token::Score(_) | Token::Star => {}
                Token::Mark(mark) if is_after_game && first.gap != Gap::BlankLine => {
                    self.add_glyph(mark.glyph(), first)
                }
                Token::Glyph(number) if is_after_game => self.add_glyph(number, first),
                Token::Open if is_after_game && let Some(text) = prose::last_variation(lexer.clone(), &mut ahead) => {
                    self.add_variation(text);
                }
                Token::Move | Token::Unknown | Token::Open | Token::Close | Token::Mark(_) | Token::Glyph(_) => {
                    let is_title = prose::is_title(lexer.clone(), first.line);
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
        let mut has_warned = false;
        // If a blank or stray line has come since the last tag, this is the length of the comment before that line.
        let mut parting = None;
        loop {
            let mut ahead = lexer.clone();
            let Some(next) = ahead.next() else { return };
            if next.gap == Gap::BlankLine {
                parting = Some(self.comment.len());
            }
            match next.token {
                Token::Tag { name, value } => {
                    let tag = Tag { name, value: unescape(value), line: next.line };
                    let parted_at = parting.take();
                    if self.starts_another_header(&tag, parted_at.is_some(), ahead.clone()) {
                        if self.tag("FEN").is_some() {
                            return;
                        }
                        let message = "skipped tags that have no position, moves or `*` after them";
                        self.warnings.push(Remark::new(self.line, message));
                        self.tags.clear();
                        self.comment = self.comment[parted_at.unwrap_or(self.comment.len())..].trim_start().into();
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
                _ if self.tags.is_empty() || self.is_open_result(next, ahead.clone()) => return,
                _ => {
                    let Some(after) = prose::skip_among_tags(lexer.clone()) else { return };
                    ahead = after;
                    if ahead.line > lexer.line {
                        parting = Some(self.comment.len());
                    }
                    if !std::mem::replace(&mut has_warned, true) {
                        let message = format!("skipped text among the tags, starting with {}", excerpt(next.text));
                        self.warnings.push(Remark::new(next.line, message));
                    }
                }
            }
            *lexer = ahead;
        }
    }

    /// Whether `word` ends the game without a score: a dash, or the `Result` tag's own sign, with no move after it.
    fn is_open_result(&self, word: Lexeme, mut ahead: Lexer) -> bool {
        let is_sign = matches!(word.token, Token::Unknown | Token::Mark(_)) && word.gap != Gap::None;
        let ends_game = |next: Lexeme| match next.token {
            // Between two tags, it is the end of a game only if a header starts again.
            Token::Tag { name, .. } => !self.plies.is_empty() || self.tag(name).is_some(),
            Token::Number { value: 1, resumes: false } => next.gap >= Gap::NewLine && !self.plies.is_empty(),
            Token::Unknown | Token::BadTag => next.gap == Gap::BlankLine,
            _ => false,
        };
        is_sign
            && (word.is_dash() || self.tag("Result").is_some_and(|tag| tag.value.trim() == word.text))
            && ahead.find(|next| !matches!(next.token, Token::Comment(_))).is_none_or(ends_game)
    }

    /// Tags may repeat within one header, so a repeat alone does not tell. It takes a parting line or a FEN.
    fn starts_another_header(&self, tag: &Tag, is_parted: bool, ahead: Lexer) -> bool {
        let Some(index) = self.tags.iter().position(|old| old.name.eq_ignore_ascii_case(tag.name)) else {
            return is_parted && self.is_contradicted_by(ahead);
        };
        let leads = index == 0 || tag.name.eq_ignore_ascii_case("FEN");
        is_parted || leads && self.tag("FEN").is_some() && self.tags[index].value != tag.value
    }

    /// Whether the unbroken block of tags in `ahead` gives another value to a tag that is already known.
    fn is_contradicted_by(&self, ahead: Lexer) -> bool {
        let mut block = ahead.map_while(|next| match next.token {
            Token::Tag { name, value } if next.gap != Gap::BlankLine => Some((name, value)),
            _ => None,
        });
        block.any(|(name, value)| self.tag(name).is_some_and(|old| old.value != unescape(value)))
    }
}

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
            if self.starts_next_game(next, ahead.clone()) {
                break self.end_without_result(true);
            }
            *lexer = ahead;
            match next.token {
                Token::Score(score) => break self.script.score = Some((score, next.line)),
                Token::Star if !self.goes_on_after(next, lexer.clone()) => break,
                Token::Open => self.take_variation(next, lexer),
                _ if self.script.is_open_result(next, lexer.clone()) => break,
                _ => self.take(next),
            }
            self.last = Some(next);
        }
        self.expect_no_number();
    }

    fn starts_next_game(&self, next: Lexeme, ahead: Lexer) -> bool {
        let plies = self.script.plies.len() - self.script.setups.last().map_or(0, |setup| setup.ply);
        match next.token {
            Token::Tag { .. } => true,
            Token::BadTag => next.gap == Gap::BlankLine,
            Token::Unknown => next.gap >= Gap::NewLine && next.text.starts_with('[') && prose::ends_at_tag(ahead),
            Token::Number { value: 1, resumes: false } => {
                plies >= 1 && next.gap == Gap::BlankLine || plies >= 2 && next.gap == Gap::NewLine
            }
            _ => false,
        }
    }

    /// Old books put a star after a forced move. A new game without tags would start with move 1.
    fn goes_on_after(&self, star: Lexeme, mut ahead: Lexer) -> bool {
        let Some(next) = ahead.find(|next| !matches!(next.token, Token::Comment(_))) else { return false };
        let follows_move =
            self.last.is_some_and(|last| matches!(last.token, Token::Move | Token::Mark(_) | Token::Glyph(_)));
        follows_move
            && match next.token {
                Token::Number { value, resumes } => value > 1 || resumes,
                Token::Move => next.gap != Gap::BlankLine && (self.numbered || star.gap == Gap::None),
                Token::Score(_) | Token::Star | Token::Open | Token::Ellipsis => true,
                Token::Mark(_) | Token::Glyph(_) => true,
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
                self.number = (!resumes).then_some(next);
                self.numbered = true;
            }
            Token::Comment(text) => add_comment(script.comment_mut(), text),
            Token::Mark(mark) => script.add_glyph(mark.glyph(), next),
            Token::Glyph(number) => script.add_glyph(number, next),
            Token::Setup(fen) => script.setups.push(Setup { ply: script.plies.len(), fen, line: next.line }),
            Token::Ellipsis => self.number = None,
            Token::Star => {}
            Token::Unknown if self.last.is_some_and(|last| last.token == Token::Move) && prose::is_glued(next) => {
                let message = format!("skipped the text {} after a move: put it in {{braces}}", excerpt(next.text));
                script.warnings.push(Remark::new(next.line, message));
            }
            _ => script.fail(next.line, || explain(next)),
        }
    }

    fn take_move(&mut self, next: Lexeme<'a>) {
        let is_numbered = self.number.take().is_some();
        let script = &mut *self.script;
        // PlayStrategy writes each jump as a move. No reply can start where the last move ended.
        let last_end = script.plies.last().and_then(|ply| ply.text.rsplit_once('x')).map(|(_, end)| end);
        let hop =
            next.text.split_once('x').filter(|(start, _)| Some(*start) == last_end && script.is_from_playstrategy());
        if let (Some((_, end)), Some(ply)) = (hop, script.plies.last_mut()) {
            ply.text.to_mut().extend(["x", end]);
        } else if script.plies.len() < MAX_PLIES {
            script.plies.push(Ply { text: next.text.into(), line: next.line, is_numbered, note: Note::default() });
        } else {
            script.fail(next.line, || format!("the game has more than the {MAX_PLIES} plies allowed"));
        }
    }

    fn take_variation(&mut self, open: Lexeme, lexer: &mut Lexer<'a>) {
        match variation::read(lexer, open.line) {
            Ok(text) => self.script.add_variation(text),
            Err(fault) => self.script.fail(fault.line, || fault.message),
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
        let text = text.to_string();
        let line = *line;
        if script.tag("Result").is_some_and(|tag| tag.value.trim() == text) {
            script.fail(line, || format!("{} is not a PDN result: end the game with `*`", excerpt(&text)));
        } else if another_follows {
            script.warnings.push(Remark::new(line, "the game has no `*` or result after its last move"));
        }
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
