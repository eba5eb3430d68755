use std::time::{Duration, Instant};

use damzero_env::pdn::{Entry, GameResult, Mark, Note, Reader, Record};
use damzero_env::{Game, Rules, Side, input, position_list};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::HAS_CLOCK;
use super::catalogue::Catalogue;
use super::game::{Line, check, describe};
use crate::{PlayError, Result};

/// The server never learns the name of a file.
const FILE: &str = "The file";
const MAX_GAMES: usize = 5000;
const MAX_READING_TIME: Duration = Duration::from_secs(10);

const RESULTS: [GameResult; 4] =
    [GameResult::Win(Side::White), GameResult::Win(Side::Black), GameResult::Draw, GameResult::BothLose];

/// All that a record holds besides its moves.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Remarks {
    tags: Vec<(String, String)>,
    /// The score, as PDN writes it.
    result: Option<String>,
    comment: String,
    /// A mark and a comment for each ply.
    notes: Vec<(String, String)>,
    /// For each ply, its numbered marks.
    glyphs: Vec<Vec<u32>>,
    /// For each ply, the text of its variations.
    variations: Vec<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Export {
    line: Line,
    remarks: Remarks,
}

pub(super) fn export(catalogue: &Catalogue, Export { line, remarks }: Export) -> Result<Value> {
    let mut record = Record::new(line.replay(catalogue)?);
    let is_written = |result: &GameResult| remarks.result.as_deref() == Some(result.score(record.game.rules()));
    record.result = RESULTS.into_iter().find(is_written).or(record.result);
    record.tags = remarks.tags;
    record.comment = remarks.comment;
    let plies = record.game.moves().len();
    if record.tag("PlyCount").is_some() {
        record.set_tag("PlyCount", plies.to_string());
    }
    record.notes.resize(plies, Note::default());
    for (note, (symbol, comment)) in record.notes.iter_mut().zip(remarks.notes) {
        note.mark = Mark::ALL.into_iter().find(|mark| mark.symbol() == symbol);
        note.comment = comment;
    }
    record.notes.iter_mut().zip(remarks.glyphs).for_each(|(note, glyphs)| note.glyphs = glyphs);
    record.notes.iter_mut().zip(remarks.variations).for_each(|(note, variations)| note.variations = variations);
    Ok(json!({ "pdn": record.to_string() }))
}

/// Lists the positions or the games of a file, and shows the one at index `wanted`. A game that does not replay
/// gives `problem` instead, and as `usable` the first one that does, if there is any.
pub(super) fn import(catalogue: &Catalogue, variant: usize, wanted: usize, bytes: &[u8]) -> Result<Value> {
    let rules = catalogue.rules(variant)?;
    let mut guessed_encoding = None;
    let text = input::decode_file(FILE.as_ref(), bytes, |warning| guessed_encoding = Some(warning.to_owned()))?;
    let (titles, usable, entry) = if position_list::is_list_of_fens(&text) {
        let (titles, game, warnings) = list_positions(&text, rules, wanted)?;
        (titles, None, Ok((Record::new(game), warnings)))
    } else {
        let (titles, usable, entry) = list_games(catalogue, &text, rules, wanted)?;
        let warnings = entry.warnings.iter().map(ToString::to_string).collect();
        (titles, usable, entry.record.map(|record| (record, warnings)).map_err(PlayError::bad_input))
    };
    let shown = entry.and_then(|(record, warnings)| {
        check(&record.game)?;
        let view = describe(catalogue.variant_of(record.game.rules())?, &record.game);
        let warnings: Vec<String> = guessed_encoding.into_iter().chain(warnings.into_iter().take(3)).collect();
        Ok(json!({ "titles": titles, "view": view, "remarks": remarks(record), "warnings": warnings }))
    });
    let for_page = |problem: PlayError| {
        let problem = problem.to_string().replace(", or name the rule set with --variant", "");
        problem.replace("choose one with --variant", "choose one under Rules and load the file again")
    };
    Ok(shown.unwrap_or_else(|problem| json!({ "titles": titles, "usable": usable, "problem": for_page(problem) })))
}

/// The titles, the wanted position with any moves after it, and the warnings.
fn list_positions(text: &str, rules: &Rules, wanted: usize) -> Result<(Vec<String>, Game, Vec<String>)> {
    let list = position_list::parse_positions(FILE.as_ref(), text, rules).map_err(PlayError::bad_input)?;
    if list.items.len() > MAX_GAMES {
        return Err(PlayError::BadInput(format!("the file has more than {MAX_GAMES} positions: split it")));
    }
    let title = |(game, number): (&Game, usize)| format!("{number}. {:.100}", rules.fen(game.start()));
    let titles = list.items.iter().zip(1..).map(title).collect();
    let game =
        list.items.into_iter().nth(wanted).ok_or_else(|| PlayError::bad_input("the file has no such position"))?;
    Ok((titles, game, list.warnings))
}

/// The titles, the index of the first game that the page can show, and the wanted game.
type Listing = (Vec<String>, Option<usize>, Entry);

/// A game that names no rule set is tried under `rules`, those on the page.
fn list_games(catalogue: &Catalogue, text: &str, rules: &Rules, wanted: usize) -> Result<Listing> {
    let mut titles = Vec::new();
    let mut usable = None;
    let mut found = None;
    let started = HAS_CLOCK.then(Instant::now);
    for entry in Reader::new(text, None).preferring(rules) {
        if titles.len() == MAX_GAMES || started.is_some_and(|started| started.elapsed() > MAX_READING_TIME) {
            let limits = format!("{MAX_GAMES} games, or takes more than {MAX_READING_TIME:?} to read");
            return Err(PlayError::BadInput(format!("the file has more than {limits}: split it")));
        }
        if usable.is_none() && entry.record.as_ref().is_ok_and(|it| catalogue.variant_of(it.game.rules()).is_ok()) {
            usable = Some(titles.len());
        }
        titles.push(title(&entry));
        found = found.or((entry.number - 1 == wanted).then_some(entry));
    }
    found.map(|entry| (titles, usable, entry)).ok_or_else(|| PlayError::bad_input("the file has no such game"))
}

fn title(entry: &Entry) -> String {
    let Ok(record) = &entry.record else { return format!("{}. (has an error)", entry.number) };
    let first = record.game.rules().spec().first_move;
    let known = |name: &str| record.tag(name).filter(|value| !["", "?"].contains(value));
    let players: Vec<&str> = [first, !first].iter().filter_map(|side| known(&side.to_string())).collect();
    let players = players.join(" – ");
    let score = record.result.map(|result| result.score(record.game.rules()));
    let parts = [Some(players.as_str()).filter(|players| !players.is_empty()), known("Event"), score];
    let words: String = parts.into_iter().flatten().collect::<Vec<_>>().join(", ").chars().take(100).collect();
    format!("{}. {words}", entry.number)
}

fn remarks(record: Record) -> Remarks {
    let note = |note: Note| (note.mark.map_or("", Mark::symbol).to_owned(), note.comment);
    Remarks {
        result: record.result.map(|result| result.score(record.game.rules()).to_owned()),
        glyphs: record.notes.iter().map(|note| note.glyphs.clone()).collect(),
        variations: record.notes.iter().map(|note| note.variations.clone()).collect(),
        tags: record.tags,
        comment: record.comment,
        notes: record.notes.into_iter().map(note).collect(),
    }
}
