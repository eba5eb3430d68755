//! Rows for and from other programs: a table in CSV, PDN games, and the run's own copy of either.

mod blocks;
mod games;
mod table_reader;
mod table_writer;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use damzero_env::Rules;
use damzero_env::input::decode;
use damzero_env::pdn::Reader;

pub(crate) use self::blocks::{BLOCK_ROWS, Contents, DataFile};
use self::blocks::{BlockWriter, MAGIC};
pub use self::table_writer::TableWriter;
use crate::TrainError;

/// Enough for any header, or for a first game.
const FIRST_BYTES: u64 = 1 << 16;

/// The CRC-32C of a user's file, by which a run knows it again.
pub(crate) fn checksum(path: &Path) -> Result<u32, TrainError> {
    let mut sum = crc32c::Crc32cWriter::new(io::sink());
    io::copy(&mut open(path)?, &mut sum).map_err(unreadable(path))?;
    Ok(sum.crc32c())
}

/// Reads the file at `from` into blocks at `to`. There is no result, and no new file, if `stop` was set.
pub(crate) fn import(
    [from, to]: [&Path; 2],
    rules: &Rules,
    held_out: f32,
    stop: &AtomicBool,
    notices: &mut Vec<String>,
) -> Result<Option<Contents>, TrainError> {
    let start = first_bytes(from)?;
    let mut blocks = BlockWriter::begin(to, rules, held_out, stop)?;
    if start.starts_with(MAGIC) {
        DataFile::open(from)?.for_rules(rules)?.copy_to(&mut blocks)?;
    } else if let Some(table) = table_reader::open(from, &start)? {
        table_reader::read(from, table, rules, &mut blocks)?;
    } else {
        games::read(from, rules, &mut blocks, notices)?;
    }
    blocks.finish(from)
}

/// The rule set that a file of data names for its first row or game, if it can be read and names one that is known.
pub fn rules_of_data(path: &Path) -> Option<Rules> {
    let start = first_bytes(path).ok()?;
    if start.starts_with(MAGIC) {
        Some(DataFile::open(path).ok()?.rules)
    } else if let Some(mut table) = table_reader::open(path, &start).ok()? {
        let [variant, house_rules] = table.columns(["variant", "rules"]).ok()?;
        table.next_row().ok()??;
        let house_rules = table.cell(house_rules).and_then(|cell| serde_json::from_str(cell).ok());
        house_rules.or_else(|| Rules::named(table.cell(variant)?).ok())
    } else {
        Reader::new(&decode(&start), None).find_map(|entry| Some(entry.record.ok()?.game.rules().clone()))
    }
}

fn first_bytes(path: &Path) -> Result<Vec<u8>, TrainError> {
    let mut start = Vec::new();
    open(path)?.take(FIRST_BYTES).read_to_end(&mut start).map_err(unreadable(path))?;
    Ok(start)
}

fn open(path: &Path) -> Result<File, TrainError> {
    if path.exists() && !path.is_file() {
        return Err(TrainError::bad_file(path, "is not a plain file: name a dataset in CSV, or a PDN file"));
    }
    File::open(path).map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> TrainError {
    move |error| TrainError::BadInput(format!("cannot read {}: {error}", path.display()))
}

/// A CSV cell that no spreadsheet takes for a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// A dataset's name for a rule set. Two files of house rules may share a name, so a checksum of their moves follows it.
fn variant_cell(rules: &Rules) -> String {
    let name = csv_text(rules.name());
    if Rules::named(rules.name()).is_ok_and(|named| named == *rules) {
        name
    } else {
        format!("{name}#{}", moves_id(rules))
    }
}

/// It is the same for rule sets that [have the same moves](Rules::has_same_moves).
fn moves_id(rules: &Rules) -> String {
    let mut spec = serde_json::to_value(rules.spec()).unwrap_or_default();
    for key in ["name", "notation", "three_move_ballots", "draws"] {
        spec.as_object_mut().map(|spec| spec.remove(key));
    }
    format!("{:08x}", crc32c::crc32c(spec.to_string().as_bytes()))
}

/// What to say of data that is for the rule set `found`.
fn other_rules(found: &str, rules: &Rules) -> String {
    let found = damzero_env::input::excerpt(found);
    format!("is for the rule set {found}, not {}: name that one, or its file, with --variant", rules.name())
}
