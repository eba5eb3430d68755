//! A shard: the file of one generation's rows. It ends with its CRC-32C.

use damzero_env::Rules;
use damzero_models::{ModelError, Rows};

const MAGIC: &[u8; 8] = b"damzrows";
const VERSION: u32 = 1;
/// Enough for most rows, so that the bytes seldom have to move.
const ROW_BYTES: usize = 56;

pub(crate) fn encode(rows: &Rows) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(16 + rows.len() * ROW_BYTES);
    bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
    rows.write_bytes(&mut bytes);
    bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
    bytes
}

/// The checksum at the end of a file's bytes.
pub(crate) fn checksum(bytes: &[u8]) -> u32 {
    bytes.last_chunk().map_or(0, |&last| u32::from_le_bytes(last))
}

/// Errors read on from the file's name.
pub(crate) fn decode(bytes: &[u8], rules: &Rules) -> Result<Rows, String> {
    let body = &bytes[..bytes.len().saturating_sub(4)];
    let parts = body.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let Some((&version, rows)) = parts.filter(|_| crc32c::crc32c(body) == checksum(bytes)) else {
        return Err("is damaged: its checksum does not match".into());
    };
    if u32::from_le_bytes(version) != VERSION {
        return Err(format!("has format version {}: upgrade damzero", u32::from_le_bytes(version)));
    }
    Rows::from_bytes(rows, rules).map_err(|error| match error {
        ModelError::BadRow { number } => format!("has a bad row {number} for {}", rules.name()),
        _ => format!("is damaged: {error}"),
    })
}

#[cfg(test)]
mod tests {
    use damzero_search::Evaluation;

    use super::*;

    #[test]
    fn a_file_reads_back_and_any_damage_is_found() {
        let rules = Rules::named("canadian").unwrap();
        let mut rows = Rows::default();
        for row in 0..3 {
            rows.push(rules.start(), rules.legal_moves(&rules.start()).into_iter().map(|legal| (legal, 0.09)));
            rows.set_value(row, Evaluation { value: -0.2, draw: 0.3 });
        }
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
