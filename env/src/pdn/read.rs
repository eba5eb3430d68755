//! PDN text as replayed games.

use serde::Serialize;

use super::game_type::{self, RuleFinder};
use super::lex::{Lexer, Score, Token};
use super::replay::replay;
use super::script::{Ply, Script};
use super::write::is_derived;
use super::{Note, Record, Remark};
use crate::input::excerpt;
use crate::{FenError, Game, Position, Rules, Side};

/// The limit to give [`read_text`](crate::input::read_text) for a PDN file: 512 MiB, or half a million games.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// An error or a warning about one game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("game {game}, line {line}: {message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// The game's place in the file, from 1.
    pub game: usize,
    /// The line, from 1.
    pub line: usize,
    /// What is wrong, and the remedy.
    pub message: String,
}

/// What became of one game of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The game's place in the file, from 1.
    pub number: usize,
    /// The line on which it starts.
    pub line: usize,
    /// The game, or why it does not replay. After a set-up among the moves, it holds what follows the last one.
    pub record: Result<Record, Diagnostic>,
    /// The moves of the main line, those before a set-up included. None count if the game does not replay.
    pub plies: usize,
    /// What was guessed or skipped.
    pub warnings: Vec<Diagnostic>,
    /// Why the game is no source of positions, although it replays.
    pub(crate) doubt: Option<String>,
}

/// Replays the games of a text one by one. A bad game does not stop it, and a text with no game gives one error.
#[derive(Debug)]
pub struct Reader<'a> {
    lexer: Lexer<'a>,
    rules: Option<Rules>,
    finder: RuleFinder,
    games: usize,
}

impl<'a> Reader<'a> {
    /// Each game is read under `rules`, or else the rule set that its tags name, or else international rules.
    pub fn new(text: &'a str, rules: Option<&Rules>) -> Self {
        Self { lexer: Lexer::new(text), rules: rules.cloned(), finder: RuleFinder::default(), games: 0 }
    }

    fn load(&mut self, script: &Script) -> Result<Loaded, Remark> {
        if let Some(fault) = &script.fault {
            return Err(fault.clone());
        }
        match (&self.rules, self.finder.find(script)) {
            (Some(rules), Ok(Some(tagged))) if !tagged.is_same_game(rules) => {
                let clash = format!("the tags name {}, but the game is read as {}", tagged.name(), rules.name());
                let mut loaded = load(script, rules)
                    .map_err(|fault| Remark::new(fault.line, format!("{}. Note that {clash}", fault.message)))?;
                if tagged.board() != rules.board() {
                    loaded.doubt = Some(clash.clone());
                }
                loaded.warnings.push(Remark::new(script.line, clash));
                Ok(loaded)
            }
            (Some(rules), _) => load(script, rules),
            (None, Ok(Some(tagged))) => load(script, &tagged),
            (None, Ok(None)) => load_untagged(script),
            (None, Err(fault)) => Err(fault),
        }
    }
}

impl Iterator for Reader<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let empty = || {
            let fault = Remark::new(1, "there is no game here: expected PDN tags, or moves such as 1. 32-28");
            Script { line: 1, fault: Some(fault), ..Script::default() }
        };
        let script = Script::read(&mut self.lexer).or_else(|| (self.games == 0).then(empty))?;
        self.games += 1;
        let (number, line) = (self.games, script.line);
        let in_game = |Remark { line, message }| Diagnostic { game: number, line, message };
        let (record, plies, mut warnings, doubt) = match self.load(&script) {
            Ok(Loaded { record, warnings, doubt }) => (Ok(record), script.plies.len(), warnings, doubt),
            Err(fault) => (Err(in_game(fault)), 0, Vec::new(), None),
        };
        warnings.extend(script.warnings);
        warnings.sort_by_key(|warning| warning.line);
        Some(Entry { number, line, record, plies, warnings: warnings.into_iter().map(in_game).collect(), doubt })
    }
}

/// What [`check`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The games that replay.
    pub games: usize,
    /// Their main-line moves.
    pub plies: usize,
    /// One for each game that does not replay.
    pub errors: Vec<Diagnostic>,
    /// What was guessed or skipped.
    pub warnings: Vec<Diagnostic>,
}

/// Replays every game of `text` as a [`Reader`] does, and keeps only the counts and the messages.
pub fn check(text: &str, rules: Option<&Rules>) -> Summary {
    let mut summary = Summary::default();
    for entry in Reader::new(text, rules) {
        summary.games += usize::from(entry.record.is_ok());
        summary.plies += entry.plies;
        summary.errors.extend(entry.record.err());
        summary.warnings.extend(entry.warnings);
    }
    summary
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

struct Loaded {
    record: Record,
    warnings: Vec<Remark>,
    doubt: Option<String>,
}

fn load_untagged(script: &Script) -> Result<Loaded, Remark> {
    let (international, others) = (&game_type::named_rules()[0], &game_type::named_rules()[1..]);
    load(script, international).map_err(|Remark { line, message }| {
        let fitting: Vec<&str> = others.iter().filter(|rules| load(script, rules).is_ok()).map(Rules::name).collect();
        let advice = match fitting.join(", ") {
            ids if ids.is_empty() => "it replays in no named one".to_owned(),
            ids => format!("it replays in {ids}: choose one with --variant, or add a GameType tag"),
        };
        Remark::new(line, format!("the game names no rule set, and {advice}. Read as international: {message}"))
    })
}

fn load(script: &Script, rules: &Rules) -> Result<Loaded, Remark> {
    let first_mover = if game_type::has_white_first(script) { Side::White } else { rules.spec().first_move };
    let mut loaded = Loaded { record: Record::new(Game::new(rules, rules.start())), warnings: Vec::new(), doubt: None };
    let mut start = match script.tag("FEN") {
        Some(tag) => loaded.set_up(&tag.value, tag.line, script.plies.first())?,
        None => rules.start().with_turn(first_mover),
    };
    let mut skipped = 0;
    for setup in &script.setups {
        if setup.ply > skipped {
            replay(rules, start, &script.plies[skipped..setup.ply], &mut loaded.warnings)?;
            let message = "a set-up replaces the position: the moves before it are checked, but not kept";
            loaded.warnings.push(Remark::new(setup.line, message));
        }
        (start, skipped) = (loaded.set_up(setup.fen, setup.line, script.plies.get(setup.ply))?, setup.ply);
    }
    let plies = &script.plies[skipped..];
    let annotated = plies.iter().rposition(|ply| ply.note != Note::default()).map_or(0, |last| last + 1);
    let kept_tags = script.tags.iter().filter(|tag| !is_derived(tag.name));
    loaded.record = Record {
        tags: kept_tags.map(|tag| (tag.name.to_owned(), tag.value.clone())).collect(),
        game: replay(rules, start, plies, &mut loaded.warnings)?,
        result: score(script, &mut loaded.warnings).map(|score| score.result(first_mover)),
        comment: script.comment.clone(),
        notes: plies[..annotated].iter().map(|ply| ply.note.clone()).collect(),
    };
    Ok(loaded)
}

impl Loaded {
    /// Reads a FEN. If its turn is `?`, the move that follows may tell.
    fn set_up(&mut self, fen: &str, line: usize, next: Option<&Ply>) -> Result<Position, Remark> {
        let rules = self.record.game.rules();
        let refuse = |error: FenError| Remark::new(line, error);
        match rules.parse_fen(fen) {
            Err(FenError::UnknownTurn) => {}
            parsed => return parsed.map_err(refuse),
        }
        let usual = rules.parse_fen(&fen.replacen('?', "W", 1)).map_err(refuse)?.with_turn(rules.spec().first_move);
        let fits = |position: &Position| next.is_some_and(|ply| !rules.matching_moves(position, &ply.text).is_empty());
        let shown = [usual, usual.with_turn(!usual.turn())].into_iter().find(fits);
        if shown.is_none() {
            self.doubt = Some(FenError::UnknownTurn.to_string());
        }
        let position = shown.unwrap_or(usual);
        let message = format!("the FEN does not say whose turn it is: read with {} to move", position.turn());
        self.warnings.push(Remark::new(line, message));
        Ok(position)
    }
}

/// The tag's result, or else the one after the moves.
fn score(script: &Script, warnings: &mut Vec<Remark>) -> Option<Score> {
    let tag = script
        .tag("Result")
        .or_else(|| script.tag("Risultato"))
        .filter(|tag| !["*", "?", "-"].contains(&tag.value.trim()));
    let at_end = script.score.map(|(score, _)| score);
    let Some(tag) = tag else { return at_end };
    let tagged = Score::parse(&tag.value);
    match (tagged, script.score) {
        (None, _) => {
            warnings.push(Remark::new(tag.line, format!("ignored the unknown result {}", excerpt(&tag.value))))
        }
        (Some(_), Some((_, line))) if tagged != at_end => {
            let message = format!("the result here contradicts the tag's {}, which is kept", excerpt(&tag.value));
            warnings.push(Remark::new(line, message));
        }
        _ => {}
    }
    tagged.or(at_end)
}
