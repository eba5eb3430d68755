//! Text files as editors and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

/// Reads a text file of at most `limit` bytes, and decodes it as [`decode_file`] does.
pub fn read_file(path: &Path, limit: u64, warn: impl FnOnce(&str)) -> Result<String, ReadError> {
    let (name, mib) = (path.display(), limit >> 20);
    let remedy = "check the path, or split it";
    let too_large =
        || ReadError(format!("{name} is larger than the {mib} MiB allowed for this kind of file: {remedy}"));
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > limit) {
        return Err(too_large());
    }
    // A pipe has no length, so the limit is checked again after reading.
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| ReadError(format!("cannot read {name}: {cause}")))?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { decode_file(path, &bytes, warn) }
}

/// Decodes the content of the file `path` as [`decode`] does. If the encoding is a guess, `warn` is told its name.
pub fn decode_file(path: &Path, bytes: &[u8], warn: impl FnOnce(&str)) -> Result<String, ReadError> {
    let (text, encoding, is_malformed) = detect_and_decode(bytes);
    let (name, read_as) = (path.display(), encoding.name());
    let refuse = |problem: &str| Err(ReadError(format!("{name} {problem}")));
    if text.contains('\0') {
        return refuse("is not a text file, or is UTF-16 without a byte-order mark: unpack it, or save it as UTF-8");
    } else if is_malformed {
        return refuse(&format!("starts as {read_as}, but has bytes that are not {read_as}: save all of it as UTF-8"));
    } else if encoding.output_encoding() != UTF_8 {
        warn(&format!("{name} is not UTF-8, and was read as {read_as}: if names look wrong, save all of it as UTF-8"));
    }
    Ok(text)
}

/// Decodes UTF-8, UTF-16 with a byte-order mark, or the likeliest legacy code page. Byte-order marks, of which joined
/// files have several, and a DOS end-of-file mark are dropped, and every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    detect_and_decode(bytes).0
}

fn detect_and_decode(bytes: &[u8]) -> (String, &'static Encoding, bool) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    (with_plain_lines(&text), encoding, is_malformed)
}

pub(super) fn with_plain_lines(text: &str) -> String {
    let text = text.trim_end_matches('\u{1a}').replace('\u{feff}', "");
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
