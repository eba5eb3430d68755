//! Files of openings and problems: FEN lines, lines of moves, tables with a header, or PDN. The content tells which.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod games;
mod problem;
mod rows;
mod table;

use std::cell::Cell;
use std::path::{Path, PathBuf};

pub use self::problem::{Problem, Verdict};
use self::rows::Row;
pub use self::table::open_table;
use crate::input::{self, ReadError};
use crate::pdn;
use crate::{Game, Rules, SquareSet};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List<T> {
    /// At least one, in the file's order.
    pub items: Vec<T>,
    /// What was skipped or guessed, each with the file and the line. Show them to the user.
    pub warnings: Vec<String>,
}

impl<T> List<T> {
    /// A FEN does not name its board, and one for 8x8 is usually legal on a larger board too.
    fn checked_for_board(mut self, path: &Path, rules: &Rules, occupied: impl Fn(&T) -> SquareSet) -> Self {
        let board = rules.board();
        let used = || self.items.iter().flat_map(&occupied);
        let is_small = used().all(|square| board.number(square) <= 32)
            || used().map(|square| board.coordinates(square)).all(|(file, rank)| file < 8 && rank < 8);
        if board.size() > 8 && is_small {
            let doubt = format!("every position fits an 8x8 board, but is read as {}", rules.name());
            self.warnings.push(format!("{}: {doubt}: check that the file is for this rule set", path.display()));
        }
        self
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ListError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{} holds no positions: give one FEN to a line, a table with a `fen` column, or PDN", path.display())]
    Empty { path: PathBuf },
    /// A row is wrong, or no game of a PDN file replays.
    #[error("{}, line {line}: {message}", path.display())]
    Line { path: PathBuf, line: usize, message: String },
}

/// Whether `text` gives its positions as FEN lines or as a table, rather than as PDN. The FENs need not be valid.
pub fn is_list_of_fens(text: &str) -> bool {
    // A FEN with a slip in its turn or a lost colon still has a colon before a side's squares.
    let has_side = |part: &str| {
        part.trim_start().starts_with(['W', 'B', 'w', 'b', 'K'])
            && part.contains(|letter: char| letter.is_ascii_digit())
    };
    table::Layout::detect(text).is_some() && (input::table::has_fen(text) || text.split(':').skip(1).any(has_side))
}

/// Reads games to play on from: each is a position and any moves after it. Rows of class `lost` or `barred` are left
/// out, and PDN games that do not replay are skipped with a warning. It keeps only what `convert` makes of each game,
/// which can be far smaller.
pub fn read_openings_as<T>(path: &Path, rules: &Rules, convert: impl Fn(Game) -> T) -> Result<List<T>, ListError> {
    let used = Cell::new(SquareSet::default());
    let unfinished = |game: Game| {
        used.set(used.get() | game.start().occupied());
        let is_over = game.outcome().is_some() || game.position().enemy().is_empty();
        let remedy = "remove it, or keep only its first moves";
        if is_over {
            Err(format!("this game is already over, so it is no opening: {remedy}"))
        } else {
            Ok(convert(game))
        }
    };
    let mut left_out = None;
    let list = read(
        path,
        rules,
        |row, warnings| {
            if row.is_unfair() {
                left_out.get_or_insert(row.line);
                return Ok(None);
            }
            unfinished(row.opening(rules, warnings)?).map(Some)
        },
        |_, record| unfinished(record.game).map_err(games::Refusal::File),
    );
    match (list, left_out) {
        (Err(ListError::Empty { path }), Some(line)) => {
            let message = "every row is of class `lost` or `barred`: change the class of those to play".into();
            Err(ListError::Line { path, line, message })
        }
        (list, _) => Ok(list?.checked_for_board(path, rules, |_| used.get())),
    }
}

/// Reads problems. A PDN game gives its first position, with its first move as the key and its result as the value;
/// one that does not replay is skipped with a warning.
pub fn read_problems(path: &Path, rules: &Rules) -> Result<List<Problem>, ListError> {
    let playable = |problem: Problem| {
        let stuck = || format!("{} has no move, so there is nothing to solve", problem.position.turn());
        if rules.can_move(&problem.position) { Ok(problem) } else { Err(stuck()) }
    };
    let list = read(
        path,
        rules,
        |row, warnings| playable(row.problem(rules, warnings)?).map(Some),
        |line, record| {
            let position = *record.game.start();
            let key = record.game.moves().first().copied();
            let value = record.result.and_then(|result| Verdict::of(result, position.turn()));
            playable(Problem { line, position, value, key }).map_err(games::Refusal::Game)
        },
    );
    Ok(list?.checked_for_board(path, rules, |problem| problem.position.occupied()))
}

/// Reads the text of the file at `path` as positions to look at: each is a position and any moves after it, even if
/// the game is then over.
pub fn parse_positions(path: &Path, text: &str, rules: &Rules) -> Result<List<Game>, ListError> {
    if text.len() as u64 > MAX_FILE_BYTES {
        let message = format!("a list may have at most {} MiB: split the file", MAX_FILE_BYTES >> 20);
        return Err(ListError::Line { path: path.to_owned(), line: 1, message });
    }
    let list =
        parse(path, text, rules, |row, warnings| row.opening(rules, warnings).map(Some), |_, record| Ok(record.game));
    Ok(list?.checked_for_board(path, rules, |game| game.start().occupied()))
}

/// Reads one position and any moves after it, as a line of a list has them. It adds to `warnings`.
///
/// # Errors
/// If the FEN is wrong or a move is not legal.
pub fn parse_line(text: &str, rules: &Rules, warnings: &mut Vec<String>) -> Result<Game, String> {
    let row = table::fen_line(text, 1, rules).map_err(|(_, problem)| problem)?;
    row.opening(rules, warnings)
}

fn read<T>(
    path: &Path,
    rules: &Rules,
    from_row: impl FnMut(&Row, &mut Vec<String>) -> Result<Option<T>, String>,
    from_game: impl Fn(usize, pdn::Record) -> Result<T, games::Refusal>,
) -> Result<List<T>, ListError> {
    let mut guessed_encoding = None;
    let text = input::read_file(path, MAX_FILE_BYTES, |warning| guessed_encoding = Some(warning.to_owned()))?;
    let List { items, warnings } = parse(path, &text, rules, from_row, from_game)?;
    Ok(List { items, warnings: guessed_encoding.into_iter().chain(warnings).collect() })
}

fn parse<T>(
    path: &Path,
    text: &str,
    rules: &Rules,
    mut from_row: impl FnMut(&Row, &mut Vec<String>) -> Result<Option<T>, String>,
    from_game: impl Fn(usize, pdn::Record) -> Result<T, games::Refusal>,
) -> Result<List<T>, ListError> {
    let mut items = Vec::new();
    let mut warnings = Vec::new();
    let outcome = match table::Layout::detect(text).or_else(|| table::Layout::of_move_lines(text, rules)) {
        Some(layout) => layout.read(text, rules, &mut warnings, |row, warnings| {
            let mut messages = Vec::new();
            items.extend(from_row(row, &mut messages)?);
            warnings.extend(messages.into_iter().map(|message| (row.line, message)));
            Ok(())
        }),
        None => games::read(text, rules, &mut warnings, from_game).map(|found| items = found),
    };
    let at_line = |(line, message)| ListError::Line { path: path.to_owned(), line, message };
    outcome.map_err(at_line)?;
    if items.is_empty() {
        return Err(ListError::Empty { path: path.to_owned() });
    }
    let warnings = warnings.into_iter().map(|warning| at_line(warning).to_string());
    Ok(List { items, warnings: warnings.collect() })
}
