use super::Remark;
use super::lex::{Gap, Lexer, Token, explain};

const MAX_NESTING: usize = 1000;

/// Reads from after a `(` on `line` up to its `)`. Returns what stands between them, with single spaces.
///
/// It reads on after a fault, so that the rest of the variation is not taken for the main line.
pub(super) fn read(lexer: &mut Lexer, line: usize) -> Result<String, Remark> {
    let mut text = String::new();
    let mut depth = 1;
    let mut fault = None;
    loop {
        let mut ahead = lexer.clone();
        let Some(next) = ahead.next().filter(|next| !matches!(next.token, Token::Tag { .. })) else {
            return Err(fault.unwrap_or(Remark::new(line, "this `(` starts a variation that never ends: add its `)`")));
        };
        *lexer = ahead;
        match next.token {
            Token::Open => depth += 1,
            Token::Close if depth == 1 => return fault.map_or(Ok(text), Err),
            Token::Close => depth -= 1,
            Token::UnclosedComment | Token::TooLong => _ = fault.get_or_insert(Remark::new(next.line, explain(next))),
            _ => {}
        }
        if depth > MAX_NESTING && fault.is_none() {
            fault =
                Some(Remark::new(next.line, format!("variations nest deeper than the {MAX_NESTING} levels allowed")));
        }
        if next.gap != Gap::None && !text.is_empty() {
            text.push(' ');
        }
        let words = || next.text.split_whitespace().collect::<Vec<_>>();
        match next.token {
            // A line must not be wrapped inside one of these.
            Token::Move | Token::Number { .. } | Token::Score(_) => text += &words().concat(),
            // A bracket that is left open would take in the rest of its new line.
            Token::BadTag => text += &format!("{{{}}}", words().join(" ").replace('{', "(").replace('}', ")")),
            _ => text += &words().join(" "),
        }
    }
}
