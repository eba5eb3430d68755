//! Telling the stray words of real files from the games around them.

use super::lex::{Gap, Lexeme, Lexer, Token};
use super::variation;

/// Stray text is at most this many tokens long. That also bounds the work of looking ahead.
const MAX_TOKENS: usize = 20;

/// Whether `line` is words and one thing like a move, such as `10x10 games`, with a whole game below it.
pub(super) fn is_title(lexer: Lexer, line: usize) -> bool {
    let mut words = 0;
    let mut moves = 0;
    for next in lexer.take(MAX_TOKENS) {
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

/// Whether a word that touches the move before it is plainly prose, and not a slip in that move.
pub(super) fn is_glued(word: Lexeme) -> bool {
    let starts_as_word = word.text.chars().take_while(|letter| letter.is_alphabetic()).nth(2).is_some();
    word.gap == Gap::None && starts_as_word && !word.text.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether a comment after one game belongs to the next, because it stands apart and that game follows it at once.
pub(super) fn introduces_game(comment: Lexeme, mut ahead: Lexer) -> bool {
    match ahead.next().map(|next| (next.token, next.gap)) {
        Some((Token::Tag { .. }, _)) => comment.gap == Gap::BlankLine,
        Some((Token::Move | Token::Number { .. }, gap)) => comment.gap >= Gap::NewLine || gap <= Gap::Space,
        _ => false,
    }
}

/// Reads the variation that `lexer` stands before, if it belongs to the game that has just ended. Only then does
/// `after` move past it.
pub(super) fn last_variation<'a>(mut lexer: Lexer<'a>, after: &mut Lexer<'a>) -> Option<String> {
    let before = lexer.clone();
    let open = lexer.next()?;
    let mut on_its_line = lexer.clone().take(MAX_TOKENS).take_while(|next| next.line == open.line);
    if is_title(before, open.line) || !on_its_line.any(|next| next.token == Token::Move) {
        return None;
    }
    let text = variation::read(&mut lexer, open.line).ok()?;
    let starts_game =
        |next: Lexeme| next.gap != Gap::BlankLine && matches!(next.token, Token::Move | Token::Number { .. });
    if open.gap == Gap::BlankLine && lexer.clone().next().is_some_and(starts_game) {
        return None;
    }
    *after = lexer;
    Some(text)
}

/// Whether only words stand before the next tag, or the end of the text.
pub(super) fn ends_at_tag(ahead: Lexer) -> bool {
    let next = ahead.take(MAX_TOKENS).find(|next| next.token != Token::Unknown);
    next.is_none_or(|next| matches!(next.token, Token::Tag { .. }))
}

/// The place after the stray text that follows a tag. There is none if the moves start here.
pub(super) fn skip_among_tags(mut lexer: Lexer) -> Option<Lexer> {
    let first = lexer.clone().next()?;
    // Words on the line of the last tag are skipped even if no other tag follows.
    let mut after_words = None;
    let mut is_only_words = first.gap <= Gap::Space;
    let mut has_move = false;
    for _ in 0..MAX_TOKENS {
        let before = lexer.clone();
        let Some(next) = lexer.next() else { break };
        match next.token {
            Token::Tag { .. } if !has_move || next.gap != Gap::BlankLine => return Some(before),
            Token::Move if first.token != Token::Move => has_move = true,
            Token::Unknown | Token::Open | Token::Close | Token::Mark(_) | Token::Ellipsis => {}
            _ => break,
        }
        is_only_words &= next.token == Token::Unknown && next.line == first.line;
        if is_only_words {
            after_words = Some(lexer.clone());
        }
    }
    after_words
}
