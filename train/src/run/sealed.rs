//! A JSON object on one line that starts with its format's version and ends with its checksum.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Only `run.json` has a second version.
const NEWEST: u32 = 2;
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
    let is_sound =
        |(open, checksum): &(&str, &str)| *checksum == format!("{:08x}\"}}", crc32c::crc32c(open.as_bytes()));
    if line.trim_end().rsplit_once(CHECKSUM_KEY).filter(is_sound).is_none() {
        return Err("is damaged or was edited: its checksum does not match".into());
    }
    let unreadable = |error: serde_json::Error| format!("cannot be understood: {error}");
    match serde_json::from_str::<Versioned<serde_json::Value>>(line).map_err(unreadable)? {
        Versioned { version: 1..=NEWEST, content } => serde_json::from_value(content)
            // Its checksum is sound, so a program wrote what this one does not know.
            .map_err(|error| format!("{}. It is probably from a later release: upgrade damzero", unreadable(error))),
        Versioned { version, .. } => {
            Err(format!("has format version {version}, and this program reads up to {NEWEST}: upgrade damzero"))
        }
    }
}
