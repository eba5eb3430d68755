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

/// What is stored as such a line.
pub(super) trait Sealed: Serialize + DeserializeOwned {
    /// The version that is written, and the newest that is read.
    const VERSION: u32;

    /// Brings the content of any version to the newest.
    fn migrate(_content: &mut Json) {}

    /// The line, with its newline. The checksum covers all before its key.
    fn seal(&self) -> String {
        let versioned = Versioned { version: Self::VERSION, content: self };
        let json = serde_json::to_string(&versioned).expect("stored records are plain data");
        let open = &json[..json.len() - 1];
        format!("{open}{CHECKSUM_KEY}{:08x}\"}}\n", crc32c::crc32c(open.as_bytes()))
    }

    /// Errors read on from the file's name.
    fn unseal(line: &str) -> Result<Self, String> {
        if !is_sound(line) {
            return Err("is damaged or was edited: its checksum does not match".into());
        }
        let unreadable = |error: serde_json::Error| format!("cannot be understood: {error}");
        let Versioned { version, mut content } = serde_json::from_str(line).map_err(unreadable)?;
        let newest = Self::VERSION;
        if !(1..=newest).contains(&version) {
            return Err(format!(
                "has format version {version}, and this program reads up to {newest}: upgrade damzero"
            ));
        }
        Self::migrate(&mut content);
        // Its checksum is sound, so a program wrote what this one does not know.
        serde_json::from_value(content)
            .map_err(|error| format!("{}. It is probably from a later release: upgrade damzero", unreadable(error)))
    }
}

/// Whether the line's checksum matches.
pub(super) fn is_sound(line: &str) -> bool {
    let matches = |(open, checksum): (&str, &str)| checksum == format!("{:08x}\"}}", crc32c::crc32c(open.as_bytes()));
    line.trim_end().rsplit_once(CHECKSUM_KEY).is_some_and(matches)
}
