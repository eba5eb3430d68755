//! One game as it is written, turned into a record under one rule set.

use super::game_type::{self, is_derived};
use super::lex::Score;
use super::replay::replay;
use super::script::{Ply, Script};
use super::{Note, Record, Remark, bare};
use crate::input::excerpt;
use crate::{FenError, Game, Numbering, Position, RuleSpec, Rules, Side};

pub(super) struct Loaded {
    pub(super) record: Record,
    pub(super) warnings: Vec<Remark>,
    /// Why the game is no source of positions, although it replays.
    pub(super) doubt: Option<String>,
}

/// As [`load_as_written`], but a game of a mirrored board may also be written on the usual one.
pub(super) fn load(script: &Script, rules: &Rules) -> Result<Loaded, Remark> {
    let Some(usual) = unmirrored(script, rules) else { return load_as_written(script, rules) };
    let mut loaded = load_as_written(script, &usual)?;
    // Both boards have one shape inside the engine, so the position and the moves carry over.
    let mut game = Game::new(rules, *loaded.record.game.start());
    loaded.record.game.moves().iter().for_each(|&played| game.play(played));
    loaded.record.game = game;
    if !script.is_from_playstrategy() {
        let message =
            format!("the squares are those of a board with a1 played, so they are mirrored for {}", rules.name());
        loaded.warnings.push(Remark::new(script.line, message));
    }
    Ok(loaded)
}

/// The rules on the usual board, if the first move starts on a square that only that board plays on.
fn unmirrored(script: &Script, rules: &Rules) -> Option<Rules> {
    let first = &script.plies.first()?.text;
    let rank = first.strip_prefix(|file: char| file.is_ascii_alphabetic())?;
    let square = &first[..=rank.bytes().take_while(u8::is_ascii_digit).count()];
    if rules.board().parse_square(square).is_some() {
        return None;
    }
    let usual = Rules::new(RuleSpec { numbering: Numbering::Standard, ..rules.spec().clone() }).ok()?;
    usual.board().parse_square(square).map(|_| usual)
}

pub(super) fn load_as_written(script: &Script, rules: &Rules) -> Result<Loaded, Remark> {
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
        start = loaded.set_up(setup.fen, setup.line, script.plies.get(setup.ply))?;
        skipped = setup.ply;
    }
    let plies = &script.plies[skipped..];
    let annotated = plies.iter().rposition(|ply| ply.note != Note::default()).map_or(0, |last| last + 1);
    let variant_is_rules = script.is_from_playstrategy() || script.tag(game_type::HOUSE_RULES).is_some();
    let kept_tags = script.tags.iter().filter(|tag| !is_derived(tag.name, &tag.value, variant_is_rules));
    loaded.record = Record {
        tags: kept_tags.map(|tag| (tag.name.to_owned(), tag.value.clone())).collect(),
        game: replay(rules, start, plies, &mut loaded.warnings)?,
        result: score(script, &mut loaded.warnings).map(|score| score.result(first_mover)),
        comment: script.comment.clone(),
        notes: plies[..annotated].iter().map(|ply| ply.note.clone()).collect(),
    };
    loaded.warnings.extend(bare::doubt_about_lines(script, rules));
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
