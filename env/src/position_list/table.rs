//! Text cut into rows: a table with a header, or one FEN or one list of moves to a line.

use super::rows::{Fault, Row};
use crate::input::excerpt;
use crate::{Rules, pdn};

const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

/// Where the rows start, and how they are written.
#[derive(Default)]
pub(super) struct Layout {
    /// The lines before the header or the first FEN.
    preamble: usize,
    /// None for FEN lines.
    separator: Option<char>,
    has_header: bool,
    /// Whether each line is moves from the start position, without a FEN.
    is_moves_only: bool,
}

impl Layout {
    /// The first line that is a header, a FEN or PDN decides. PDN has no layout.
    pub(super) fn detect(text: &str) -> Option<Self> {
        for (preamble, line) in text.lines().enumerate() {
            let is_header =
                |separator: &char| line.split(*separator).any(|cell| ["fen", "moves"].contains(&&*column_name(cell)));
            let separator = SEPARATORS.into_iter().filter(|&separator| line.contains(separator)).find(is_header);
            if pdn::looks_like_pdn(line) && !is_title(line) || line.trim_start().starts_with('{') {
                return None;
            } else if is_blank(line) && line.contains(':') {
                continue;
            } else if separator.is_some() || is_header(&'\t') {
                // With one column, the commas are those of the FEN.
                let separator = separator.or((column_name(line) == "moves").then_some('\t'));
                return Some(Self { preamble, separator, has_header: true, ..Self::default() });
            } else if has_fen(line) && !is_blank(line) && (!has_prose(line) || line.matches(':').count() > 1) {
                return Some(Self { preamble, ..Self::default() });
            }
        }
        Some(Self::default())
    }

    /// For text that starts like PDN, but has one game to a line, and nothing else that would tell them apart.
    pub(super) fn of_move_lines(text: &str, rules: &Rules) -> Option<Self> {
        let preamble = text.lines().take_while(|line| !pdn::looks_like_pdn(line) || is_title(line)).count();
        let lines = text.lines().skip(preamble).filter(|line| !is_blank(line)).map(without_remark);
        pdn::is_one_game_to_a_line(lines, rules).then_some(Self { preamble, is_moves_only: true, ..Self::default() })
    }

    pub(super) fn read(
        &self,
        text: &str,
        rules: &Rules,
        warnings: &mut Vec<Fault>,
        mut visit: impl FnMut(&Row, &mut Vec<Fault>) -> Result<(), String>,
    ) -> Result<(), Fault> {
        let mut lines = text.split_inclusive('\n').zip(1..);
        let mut offset = 0;
        for (title, line) in lines.by_ref().take(self.preamble) {
            offset += title.len();
            if !is_blank(title) && !self.has_header {
                warnings.push((line, format!("skipped {}, which is not a position", excerpt(title.trim()))));
            }
        }
        let mut visit = |row: &Row| visit(row, warnings).map_err(|message| (row.line, message));
        if let Some(separator) = self.separator {
            return read_table(&text[offset..], self.preamble + 1, separator, rules, visit);
        }
        for (text, line) in lines.skip(usize::from(self.has_header)).filter(|(text, _)| !is_blank(text)) {
            if self.is_moves_only {
                let advice = "Each line is read as one opening: if they are one game, number its moves";
                let row = Row { line, moves: without_remark(text).trim(), ..Row::default() };
                visit(&row).map_err(|(line, fault)| (line, format!("{fault}. {advice}")))?;
            } else {
                visit(&fen_line(text, line, rules)?)?;
            }
        }
        Ok(())
    }
}

/// Titles such as `10x10 openings`, `Set B: hard` and `# columns: fen, value` only look like moves, a FEN or a header.
fn has_prose(line: &str) -> bool {
    line.split_whitespace().any(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
}

fn is_title(line: &str) -> bool {
    has_prose(without_remark(line)) && !line.contains(['[', '{', '.'])
}

fn without_remark(line: &str) -> &str {
    line.split(['#', '%']).next().unwrap_or(line)
}

fn column_name(cell: &str) -> String {
    let name = cell.trim_matches(|letter: char| letter.is_whitespace() || "\"'#".contains(letter)).to_lowercase();
    if name == "status" { "class".into() } else { name }
}

/// Whether a line is a comment, or has nothing but separators.
fn is_blank(line: &str) -> bool {
    let rest =
        line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"' || SEPARATORS.contains(&letter));
    rest.is_empty() || rest.starts_with(['#', '%']) || rest.starts_with("//")
}

/// Whether any word starts like a FEN: one letter and a colon.
pub(super) fn has_fen(text: &str) -> bool {
    let is_turn = |before: &str| {
        let mut letters = before.trim_end().chars().rev();
        letters.next().is_some_and(|turn| "WBwb?".contains(turn)) && !letters.next().is_some_and(char::is_alphanumeric)
    };
    text.split(':').rev().skip(1).any(is_turn)
}

/// `FEN [move ...]`, perhaps with a comment after it.
fn fen_line<'a>(text: &'a str, line: usize, rules: &Rules) -> Result<Row<'a>, Fault> {
    let text = text.split(['#', '%', '{']).next().unwrap_or(text);
    let text =
        text.trim_matches(|letter: char| letter.is_whitespace() || letter == '"' || SEPARATORS.contains(&letter));
    let is_gap = |letter: char| letter.is_whitespace() || ";\"|".contains(letter);
    let (fen, moves) = match text.split_once(is_gap) {
        Some((fen, moves))
            if rules.parse_fen(text).is_err() && fen.matches(':').count() >= 2 && !fen.ends_with(',') =>
        {
            (fen, moves.trim_start_matches(|letter| is_gap(letter) || letter == ','))
        }
        _ => (text, ""),
    };
    if !moves.is_empty() && !pdn::looks_like_pdn(moves) {
        let remedy = "only moves may follow a FEN, unless a header line names the columns, such as: fen, value, key";
        return Err((line, format!("cannot read {}: {remedy}", excerpt(moves))));
    }
    Ok(Row { line, fen, moves, ..Row::default() })
}

/// `text` starts with the header, which is on `line`.
fn read_table(
    text: &str,
    mut line: usize,
    separator: char,
    rules: &Rules,
    mut visit: impl FnMut(&Row) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator as u8).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let header: Vec<String> =
        reader.headers().map_err(|error| (line, error.to_string()))?.iter().map(column_name).collect();
    let mut columns = [None; 7];
    for (column, name) in columns.iter_mut().zip(["fen", "moves", "value", "result", "key", "solution", "class"]) {
        *column = header.iter().position(|known| known == name);
        if *column != header.iter().rposition(|known| known == name) {
            return Err((line, format!("the header has two `{name}` columns: remove or rename one")));
        }
    }
    let mut counted = 0;
    for record in reader.records() {
        let record = record.map_err(|error| (line, error.to_string()))?;
        // The reader's own line number is that of any empty lines before the row.
        let start = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start_matches('\n').len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let [fen, moves, value, result, key, solution, class] =
            columns.map(|column| column.and_then(|index| record.get(index)).unwrap_or_default());
        // A first cell such as `#12` can also be a name.
        let is_comment = is_blank(&record[0]) && !record[0].is_empty() && (is_blank(fen) || !has_fen(fen));
        if is_comment || record.iter().all(str::is_empty) || record.iter().map(column_name).eq(header.iter().cloned()) {
            continue;
        }
        if record.iter().any(|cell| cell.split_once('\n').is_some_and(|(_, below)| has_fen(below))) {
            return Err((line, "a quote is not closed, and takes in the rows below: close it, or remove it".into()));
        }
        // The commas of an unquoted FEN would shift every later cell.
        let has_extra = record.iter().skip(header.len()).any(|cell| !cell.is_empty());
        if has_extra || separator == ',' && record.len() != header.len() && !fen.contains(',') {
            let counts = format!("the row has {} cells, but the header has {}", record.len(), header.len());
            return Err((line, format!("{counts}: put double quotes round any cell that holds {separator:?}")));
        }
        let spilled = columns[0].and_then(|index| record.get(index + 1)).filter(|next| !next.is_empty());
        let is_cut = |next| rules.parse_fen(&format!("{fen},{next}")).is_ok();
        let is_quoted = || text[start..].lines().next().is_some_and(|row| row.contains(&format!("{fen}\"")));
        if separator == ',' && !fen.contains(',') && spilled.is_some_and(is_cut) && !is_quoted() {
            return Err((line, "the FEN seems to run on into the next cell: put double quotes round it".into()));
        }
        if columns[0].is_none() && record.iter().any(|cell| rules.parse_fen(cell).is_ok()) {
            return Err((line, "the row has a FEN, but the header has no `fen` column: rename that column".into()));
        }
        visit(&Row { line, fen, moves, value, result, key, solution, class })?;
    }
    Ok(())
}
