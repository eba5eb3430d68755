//! PDN text as replayed games.

use std::iter;

use serde::Serialize;

use super::game_type::{self, RuleFinder};
use super::lex::Lexer;
use super::load::{Loaded, load, load_as_written};
use super::script::Script;
use super::{Record, Remark};
use crate::Rules;

/// The limit to give [`read_file`](crate::input::read_file) for a PDN file: 512 MiB, or half a million games.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// An error or a warning about one game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("game {game}, line {line}: {message}")]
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
    text: &'a str,
    lexer: Lexer<'a>,
    /// The rules that win over the tags.
    forced: Option<Rules>,
    /// The rules that are tried first for a game that names none.
    usual: Rules,
    /// Whether the caller chose `usual`.
    has_preference: bool,
    /// Whether any game of the text needs a larger board than 8x8, once that has been asked.
    needs_large_board: Option<bool>,
    finder: RuleFinder,
    games: usize,
}

impl<'a> Reader<'a> {
    /// Each game is read under `rules`, or else the rule set that its tags name, or else international rules. Set-ups
    /// that name none are refused if nothing in the text needs more than an 8x8 board.
    pub fn new(text: &'a str, rules: Option<&Rules>) -> Self {
        Self {
            text,
            lexer: Lexer::new(text),
            forced: rules.cloned(),
            usual: game_type::named_rules()[0].clone(),
            has_preference: false,
            needs_large_board: None,
            finder: RuleFinder::default(),
            games: 0,
        }
    }

    /// Tries `rules` first for each game that names no rule set. If they are house rules, they also serve, with a
    /// warning, for a game that is none of the named ones.
    #[must_use]
    pub fn preferring(self, rules: &Rules) -> Self {
        Self { usual: rules.clone(), has_preference: true, ..self }
    }

    fn load(&mut self, script: &Script) -> Result<Loaded, Remark> {
        if let Some(fault) = &script.fault {
            return Err(fault.clone());
        }
        let mut warnings = Vec::new();
        let is_named = |rules: &Rules| game_type::named_rules().iter().any(|named| named.has_same_moves(rules));
        let mut loaded = match (&self.forced, self.finder.find(script, &mut warnings)) {
            (Some(rules), Ok(Some(tagged))) if !tagged.is_same_game(rules) && !game_type::covers(&tagged, rules) => {
                let clash = format!("the tags name {}, but the game is read as {}", tagged.name(), rules.name());
                let doubt = (tagged.board() != rules.board()).then(|| clash.clone());
                let loaded = load_despite(script, rules, clash)?;
                Loaded { doubt: doubt.or(loaded.doubt), ..loaded }
            }
            (Some(rules), Ok(_)) => load(script, rules)?,
            (None, Ok(Some(tagged))) if game_type::covers(&tagged, &self.usual) => load(script, &self.usual)?,
            (None, Ok(Some(tagged))) => load(script, &tagged)?,
            (None, Ok(None)) => {
                let loaded = load_untagged(script, &self.usual)?;
                match self.doubt_about_board(script, loaded.record.game.rules()) {
                    Some(doubt) if !self.has_preference => return Err(doubt),
                    doubt => warnings.extend(doubt),
                }
                loaded
            }
            (None, Err(unknown)) if is_named(&self.usual) => return Err(unknown.refusal()),
            (rules, Err(unknown)) => {
                let rules = rules.as_ref().unwrap_or(&self.usual);
                load_despite(script, rules, format!("{}, but the game is read as {}", unknown.problem, rules.name()))?
            }
        };
        loaded.warnings.extend(warnings);
        Ok(loaded)
    }

    /// An 8x8 problem is usually legal on a larger board too, and only the other games of its file can tell.
    fn doubt_about_board(&mut self, script: &Script, rules: &Rules) -> Option<Remark> {
        if rules.board().size() == 8 || script.tag("FEN").is_none() && script.setups.is_empty() {
            return None;
        }
        let needs_it = |script: Script| {
            let mut small = game_type::named_rules().iter().filter(|named| named.board().size() == 8);
            load_as_written(&script, rules).is_ok() && !small.any(|small| load_as_written(&script, small).is_ok())
        };
        let mut lexer = Lexer::new(self.text);
        if *self.needs_large_board.get_or_insert_with(|| iter::from_fn(|| Script::read(&mut lexer)).any(needs_it)) {
            return None;
        }
        let doubt = format!("the game names no rule set, and its file fits an 8x8 board as well as {}", rules.name());
        Some(Remark::new(script.line, format!("{doubt}: choose one with --variant, or add a GameType tag")))
    }
}

/// Loads a game under other rules than its tags name, and says so.
fn load_despite(script: &Script, rules: &Rules, clash: String) -> Result<Loaded, Remark> {
    let with_clash = |fault: Remark| Remark::new(fault.line, format!("{}. Note that {clash}", fault.message));
    let mut loaded = load(script, rules).map_err(with_clash)?;
    loaded.warnings.push(Remark::new(script.line, clash));
    Ok(loaded)
}

fn load_untagged(script: &Script, usual: &Rules) -> Result<Loaded, Remark> {
    let named = game_type::named_rules();
    load_as_written(script, usual).or_else(|Remark { line, message }| {
        let replays = |rules: &&Rules| load_as_written(script, rules).is_ok();
        let fitting: Vec<&str> = named.iter().filter(replays).map(Rules::name).collect();
        let advice = match fitting.as_slice() {
            [first, ..] if *first == named[0].name() => return load_as_written(script, &named[0]),
            [] if script.plies.is_empty() => return Err(Remark::new(line, message)),
            [] => "it replays in no named one".to_owned(),
            ids => format!("it replays in {}: choose one with --variant, or add a GameType tag", ids.join(", ")),
        };
        Err(Remark::new(line, format!("the game names no rule set, and {advice}. Read as {}: {message}", usual.name())))
    })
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
        let number = self.games;
        let line = script.line;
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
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
