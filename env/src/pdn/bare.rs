//! Moves without tags or results, as lists of openings and cells of tables have them.

use super::Remark;
use super::lex::{Lexer, Token};
use super::replay::replay;
use super::script::Script;
use crate::input::excerpt;
use crate::{Game, Position, Rules};

/// Whether each of these lines is a game from the start position, rather than a part of one that was wrapped.
pub(crate) fn is_one_game_to_a_line<'a>(lines: impl Iterator<Item = &'a str> + Clone, rules: &Rules) -> bool {
    let tokens = || lines.clone().flat_map(Lexer::new).map(|lexeme| lexeme.token);
    if tokens().any(|token| matches!(token, Token::Tag { .. } | Token::Setup(_) | Token::Score(_) | Token::Star)) {
        return false;
    }
    let first_token = |line| Lexer::new(line).next().map(|first| first.token);
    let replays = |line: &str| read_moves(rules, rules.start(), &line.replace(',', " "), &mut Vec::new()).is_ok();
    if tokens().any(|token| matches!(token, Token::Number { .. })) {
        lines.clone().all(|line| first_token(line) == Some(Token::Number { value: 1, resumes: false }))
    } else {
        lines.clone().skip(1).any(replays)
    }
}

/// A warning if a game without tags has an unnumbered line that could as well be a game of its own.
pub(super) fn doubt_about_lines(script: &Script, rules: &Rules) -> Option<Remark> {
    if !script.tags.is_empty() || !script.setups.is_empty() {
        return None;
    }
    let mut later_lines = script.plies.chunk_by(|a, b| a.line == b.line).skip(1);
    let own_game =
        later_lines.find(|line| !line[0].is_numbered && replay(rules, rules.start(), line, &mut Vec::new()).is_ok())?;
    let message = "this line is read as going on from the one above, but it also replays from the start: \
                   end each game with `*`, or number the moves";
    Some(Remark::new(own_game[0].line, message))
}

/// Whether a PDN file could start with this line.
pub(crate) fn looks_like_pdn(line: &str) -> bool {
    let mut tokens =
        Lexer::new(line).map(|lexeme| lexeme.token).skip_while(|token| matches!(token, Token::Number { .. }));
    matches!(tokens.next(), Some(Token::Tag { .. } | Token::Move | Token::Setup(_)))
}

/// Plays bare move text from `start`. It adds to `warnings`, or tells why the moves cannot be played.
pub(crate) fn read_moves(
    rules: &Rules,
    start: Position,
    text: &str,
    warnings: &mut Vec<String>,
) -> Result<Game, String> {
    let not_moves = || format!("{} is not a list of moves", excerpt(text));
    let mut lexer = Lexer::new(text);
    let mut script = Script::read(&mut lexer).ok_or_else(not_moves)?;
    if let Some(fault) = script.fault {
        return Err(fault.message);
    }
    if !script.tags.is_empty() || !script.setups.is_empty() || lexer.next().is_some() {
        return Err(not_moves());
    }
    let game = replay(rules, start, &script.plies, &mut script.warnings).map_err(|fault| fault.message)?;
    warnings.extend(script.warnings.into_iter().map(|warning| warning.message));
    Ok(game)
}
