//! A shard: the file of one generation's rows. It ends with its CRC-32C.

use damzero_env::Rules;
use damzero_models::Rows;

use super::notes;

const MAGIC: &[u8; 8] = b"damzrows";
const VERSION: u32 = 3;
/// The magic and the version.
pub(crate) const HEADER_BYTES: usize = 12;
/// Enough for most rows, so that the bytes seldom have to move.
const ROW_BYTES: usize = 64;

pub(crate) fn encode(rows: &Rows) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(20 + rows.len() * ROW_BYTES);
    bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
    notes::write(rows, &mut bytes);
    rows.write_bytes(&mut bytes);
    bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
    bytes
}

/// The checksum at the end of a file's bytes.
pub(crate) fn checksum(bytes: &[u8]) -> u32 {
    bytes.last_chunk().map_or(0, |&last| u32::from_le_bytes(last))
}

/// Refuses a file that starts as one of a later version does. That may checksum differently.
pub(crate) fn check_version(bytes: &[u8]) -> Result<(), String> {
    match bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).map(|&version| u32::from_le_bytes(version)) {
        Some(later) if later > VERSION => Err(format!("has format version {later}: upgrade damzero")),
        _ => Ok(()),
    }
}

/// Errors read on from the file's name.
pub(crate) fn decode(bytes: &[u8], rules: &Rules) -> Result<Rows, String> {
    check_version(bytes)?;
    let body = &bytes[..bytes.len().saturating_sub(4)];
    let parts = body.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let Some((&version, mut content)) = parts.filter(|_| crc32c::crc32c(body) == checksum(bytes)) else {
        return Err("is damaged: its checksum does not match".into());
    };
    let mut notes = match u32::from_le_bytes(version) {
        1 => Vec::new(),
        version => notes::read(&mut content, version).ok_or("is damaged: its list of games is cut short")?,
    };
    let mut rows = Rows::from_bytes(content, rules)?;
    for (note, row) in notes.iter_mut().zip(rows.samples()) {
        note.iter_mut().for_each(|note| note.result = notes::result_for(row.position.turn(), note.result));
    }
    rows.notes_mut().zip(notes).for_each(|(place, note)| *place = note);
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use damzero_models::Note;
    use damzero_search::Evaluation;

    use super::*;

    #[test]
    fn a_file_reads_back_and_any_damage_is_found() {
        let rules = Rules::named("canadian").unwrap();
        let mut rows = Rows::default();
        for _ in 0..3 {
            let policy = rules.legal_moves(&rules.start()).into_iter().map(|legal| (legal, 0.09));
            rows.push(rules.start(), policy, Evaluation { value: -0.2, draw: 0.3 });
        }
        let search_value = notes::as_stored(-0.3);
        let note = Note { game: 1 << 40, ply: 7, plies_left: Some(9), played: 2, search_value, ..Note::default() };
        *rows.notes_mut().nth(1).unwrap() = Some(Note { result: -1, is_adjudicated: true, ..note });
        let bytes = encode(&rows);
        assert_eq!(decode(&bytes, &rules), Ok(rows));
        assert!(decode(&bytes, &Rules::named("english").unwrap()).is_err());
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(decode(&flipped, &rules).is_err() && decode(&bytes[..at], &rules).is_err());
        }
    }
}
