//! Tables with a header, as spreadsheets and scripts save them. They are read a row at a time, so they may be of any size.

use std::io::{self, BufRead, BufReader, Read};

use csv::StringRecord;
use encoding_rs::{Decoder, UTF_8};

use super::text::with_plain_lines;

pub(crate) const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];
const MAX_ROW_BYTES: usize = 1 << 20;

/// A line, counted from 1, and what is wrong with it.
pub type Fault = (usize, String);

/// The rows of a table in UTF-8, or in UTF-16 with a byte-order mark.
pub struct Table<R> {
    reader: csv::Reader<Text<R>>,
    separator: char,
    /// The lines before the header.
    preamble: usize,
    header: Vec<String>,
    row: StringRecord,
}

impl<R: Read> Table<R> {
    /// Reads up to the end of the header, which comes after `preamble` lines.
    pub(crate) fn open(source: R, preamble: usize, separator: char) -> Result<Self, Fault> {
        let text = Text::new(source, preamble);
        let reader =
            csv::ReaderBuilder::new().delimiter(separator as u8).flexible(true).has_headers(false).from_reader(text);
        let mut table = Self { reader, separator, preamble, header: Vec::new(), row: StringRecord::new() };
        table.read_record()?;
        table.header = table.row.iter().map(column_name).collect();
        Ok(table)
    }

    /// The names of the columns, in lower case.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The place of each of these columns, if it is there.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Option<usize>; N], Fault> {
        if let Some(name) = names.iter().find(|&name| self.header.iter().filter(|&known| known == name).count() > 1) {
            return Err((self.preamble + 1, format!("the header has two `{name}` columns: remove or rename one")));
        }
        Ok(names.map(|name| self.header.iter().position(|known| known == name)))
    }

    /// Moves on to the next row, and returns its line. Empty rows, comments and copies of the header are passed over.
    pub fn next_row(&mut self) -> Result<Option<usize>, Fault> {
        while let Some(line) = self.read_record()? {
            let fen = self.cell(self.header.iter().position(|name| name == "fen")).unwrap_or_default();
            let cells = || self.row.iter().map(str::trim);
            let first = self.row[0].trim();
            // A first cell such as `#12` can also be a name.
            let is_comment = is_blank(first) && !first.is_empty() && (is_blank(fen) || !has_fen(fen));
            if is_comment || cells().all(str::is_empty) || cells().map(column_name).eq(self.header.iter().cloned()) {
                continue;
            }
            // The commas of an unquoted FEN would shift every later cell.
            let has_extra = cells().skip(self.header.len()).any(|cell| !cell.is_empty());
            if has_extra || self.separator == ',' && self.row.len() != self.header.len() && !fen.contains(',') {
                let counts = format!("the row has {} cells, but the header has {}", self.row.len(), self.header.len());
                return Err((
                    line,
                    format!("{counts}: put double quotes round any cell that holds {:?}", self.separator),
                ));
            }
            return Ok(Some(line));
        }
        Ok(None)
    }

    /// A cell of the current row, if that reaches so far.
    pub fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.row.get(column?).map(str::trim)
    }

    fn read_record(&mut self) -> Result<Option<usize>, Fault> {
        self.reader.get_mut().row_bytes = 0;
        let found = self.reader.read_record(&mut self.row);
        let next_line = self.preamble + self.reader.position().line() as usize;
        let Text { has_ended, row_bytes, .. } = *self.reader.get_ref();
        if !found.map_err(|error| (next_line, error.to_string()))? && row_bytes <= MAX_ROW_BYTES {
            return Ok(None);
        }
        // The reader's own line number is that of any empty lines before the row, so count back from its end.
        let line = next_line - self.row.as_slice().matches('\n').count() - usize::from(!has_ended);
        if row_bytes > MAX_ROW_BYTES {
            return Err((
                line,
                "the row is longer than 1 MiB: if a quote is not closed, close it, or remove it".into(),
            ));
        }
        // Every line ends in a newline, so a row meets the end of the text only if that newline is inside quotes.
        if has_ended || self.row.iter().any(|cell| cell.split_once('\n').is_some_and(|(_, below)| has_fen(below))) {
            return Err((line, "a quote is not closed, and takes in the rows below: close it, or remove it".into()));
        }
        Ok(Some(line))
    }
}

/// A source as UTF-8 in which every line ends in `\n`. It ends early if a row is too long.
struct Text<R> {
    source: BufReader<R>,
    /// There is none once the source is used up.
    decoder: Option<Decoder>,
    lines_to_skip: usize,
    is_after_return: bool,
    ready: io::Cursor<String>,
    /// What was handed out since the last row ended.
    row_bytes: usize,
    has_ended: bool,
}

impl<R: Read> Text<R> {
    fn new(source: R, lines_to_skip: usize) -> Self {
        let (source, decoder, ready) = (BufReader::new(source), Some(UTF_8.new_decoder()), io::Cursor::default());
        Self { source, decoder, lines_to_skip, is_after_return: false, ready, row_bytes: 0, has_ended: false }
    }

    /// Decodes the next part of the source, unless there is none.
    fn refill(&mut self) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let bytes = self.source.fill_buf()?;
        let is_last = bytes.is_empty();
        let mut part = String::with_capacity(3 * bytes.len() + 16);
        let (_, used, _) = decoder.decode_to_string(bytes, &mut part, is_last);
        self.source.consume(used);
        if is_last {
            self.decoder = None;
            part.push('\n');
        }
        let rest = if self.is_after_return { part.strip_prefix('\n').unwrap_or(&part) } else { &part };
        let plain = with_plain_lines(rest);
        self.is_after_return = part.ends_with('\r');
        let skipped: Vec<&str> = plain.split_inclusive('\n').take(self.lines_to_skip).collect();
        self.lines_to_skip -= skipped.iter().filter(|line| line.ends_with('\n')).count();
        self.ready = io::Cursor::new(plain[skipped.concat().len()..].to_owned());
        Ok(true)
    }
}

impl<R: Read> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.row_bytes <= MAX_ROW_BYTES {
            let count = self.ready.read(buffer)?;
            self.row_bytes += count;
            if count > 0 {
                return Ok(count);
            } else if !self.refill()? {
                break;
            }
        }
        self.has_ended = true;
        Ok(0)
    }
}

pub(crate) fn column_name(cell: &str) -> String {
    let name = cell.trim_matches(|letter: char| letter.is_whitespace() || "\"'#".contains(letter)).to_lowercase();
    if name == "status" { "class".into() } else { name }
}

/// Whether a line is a comment, or has nothing but separators.
pub(crate) fn is_blank(line: &str) -> bool {
    let rest =
        line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"' || SEPARATORS.contains(&letter));
    rest.is_empty() || rest.starts_with(['#', '%']) || rest.starts_with("//")
}

/// Whether any word starts like a FEN: one letter and a colon.
pub(crate) fn has_fen(text: &str) -> bool {
    let is_turn = |before: &str| {
        let mut letters = before.trim_end().chars().rev();
        letters.next().is_some_and(|turn| "WBwb?".contains(turn)) && !letters.next().is_some_and(char::is_alphanumeric)
    };
    text.split(':').rev().skip(1).any(is_turn)
}
