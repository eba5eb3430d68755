//! Text files as editors and spreadsheets save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, ISO_8859_7, ISO_8859_8, UTF_16BE, UTF_16LE, WINDOWS_1252, WINDOWS_1253, WINDOWS_1255};

/// Why a text file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system refused.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is past the limit for its kind.
    #[error("{} is larger than the {} MiB allowed for this kind of file: check the path, or split it", path.display(), limit >> 20)]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The limit in bytes.
        limit: u64,
    },
    /// The file is not text.
    #[error("{} is not a text file: unpack it, or save it as plain text", path.display())]
    Binary {
        /// The file.
        path: PathBuf,
    },
}

/// Reads a text file of at most `limit` bytes, and [`decode`]s it.
///
/// # Errors
/// If it cannot be read, is too large, or is not text.
pub fn read_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    let (mut bytes, too_large) = (Vec::new(), || ReadError::TooLarge { path: path.to_owned(), limit });
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > limit) {
        return Err(too_large());
    }
    // A pipe has no length.
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| ReadError::Io { path: path.to_owned(), cause })?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    let text = decode(&bytes);
    if text.contains('\0') { Err(ReadError::Binary { path: path.to_owned() }) } else { Ok(text) }
}

/// Decodes UTF-8, UTF-16 or a legacy code page. Byte-order marks, of which joined files have several, and a DOS
/// end-of-file mark are dropped, and every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _) = guess_encoding(bytes).decode_with_bom_removal(bytes);
    let text = text.trim_end_matches('\u{1a}').replace('\u{feff}', "");
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    // In UTF-16, ASCII has a zero in its high byte.
    let units = bytes[..bytes.len().min(4096)].as_chunks::<2>().0;
    let zeros = |half: usize| units.iter().filter(|unit| unit[half] == 0).count();
    let is_high = |half: usize| zeros(half) > units.len() / 4 && zeros(half) > 8 * zeros(1 - half);
    // These are the dashes, quotes, `…`, `½`, `°` and the no-break space of Windows-1252.
    let is_foreign = |byte: &u8| !matches!(byte, 0..=0x7f | 0x85 | 0x91..=0x97 | 0xa0 | 0xab | 0xb0 | 0xbb | 0xbd);
    match bytes {
        _ if is_high(1) => UTF_16LE,
        _ if is_high(0) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        // Whole words outside ASCII mean another script. With only stray accents, a detector guesses at random.
        _ if !bytes.windows(3).any(|run| run.iter().all(is_foreign)) => WINDOWS_1252,
        _ => {
            let mut detector = chardetng::EncodingDetector::new();
            detector.feed(bytes, true);
            // A few Cyrillic names can pass for Hebrew or Greek, which are far rarer in draughts files.
            let guess = detector.guess(None, true);
            let is_unlikely = [WINDOWS_1253, WINDOWS_1255, ISO_8859_7, ISO_8859_8].contains(&guess);
            if is_unlikely { detector.guess(Some(b"ru"), true) } else { guess }
        }
    }
}

/// The ASCII character that looks like this one, as a Russian keyboard or a word processor gives it.
pub(crate) fn plain(letter: char) -> char {
    if letter.is_ascii() {
        return letter;
    }
    let mut twins = "аАвВсСеЕкКхХ×–—".chars().zip("aAbBcCeEkKxXx--".chars());
    twins.find(|twin| twin.0 == letter).map_or(letter, |twin| twin.1)
}

/// The start of `text` in quotes, with control characters escaped, for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
