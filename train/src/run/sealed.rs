//! A JSON object on one line that starts with its format's version and ends with its checksum.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

const CHECKSUM_KEY: &str = ",\"crc32c\":\"";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// The line, with its newline. The checksum covers all before its key.
pub(super) fn seal(content: &impl Serialize) -> String {
    seal_as(1, content)
}

pub(super) fn seal_as(version: u32, content: &impl Serialize) -> String {
    let json = serde_json::to_string(&Versioned { version, content }).expect("stored records are plain data");
    let open = &json[..json.len() - 1];
    format!("{open}{CHECKSUM_KEY}{:08x}\"}}\n", crc32c::crc32c(open.as_bytes()))
}

/// Errors read on from the file's name.
pub(super) fn unseal<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    unseal_up_to(1, line, |_| {})
}

/// As [`unseal`], for a format with several versions. `migrate` brings the content to the `newest`.
pub(super) fn unseal_up_to<T: DeserializeOwned>(newest: u32, line: &str, migrate: fn(&mut Json)) -> Result<T, String> {
    if !is_sound(line) {
        return Err("is damaged or was edited: its checksum does not match".into());
    }
    let unreadable = |error: serde_json::Error| format!("cannot be understood: {error}");
    let Versioned { version, mut content } = serde_json::from_str(line).map_err(unreadable)?;
    if !(1..=newest).contains(&version) {
        return Err(format!("has format version {version}, and this program reads up to {newest}: upgrade damzero"));
    }
    migrate(&mut content);
    // Its checksum is sound, so a program wrote what this one does not know.
    serde_json::from_value(content)
        .map_err(|error| format!("{}. It is probably from a later release: upgrade damzero", unreadable(error)))
}

/// Whether the line's checksum matches.
pub(super) fn is_sound(line: &str) -> bool {
    let matches = |(open, checksum): (&str, &str)| checksum == format!("{:08x}\"}}", crc32c::crc32c(open.as_bytes()));
    line.trim_end().rsplit_once(CHECKSUM_KEY).is_some_and(matches)
}
