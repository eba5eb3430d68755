use std::path::Path;

use damzero_env::input::{ReadError, decode, decode_file, read_file};

use crate::support::assert_says;

fn read(bytes: &[u8]) -> Result<(String, Option<String>), ReadError> {
    let mut warning = None;
    decode_file(Path::new("games.pdn"), bytes, |text| warning = Some(text.to_owned())).map(|text| (text, warning))
}

#[test]
fn unicode_and_line_ends_read_alike_without_a_warning() {
    let clean = "[White \"Сергей Фадеев\"]\n1. c3-d4\n";
    let windows = "[White \"Сергей Фадеев\"]\r\n1. c3-d4\r\n";
    let marked = format!("\u{feff}{windows}");
    for bytes in [
        format!("{marked}\u{1a}").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(read(&bytes).unwrap(), (clean.to_owned(), None));
    }
    assert_eq!(decode("\u{feff}a\n\u{feff}b".as_bytes()), "a\nb");
}

#[test]
fn a_guessed_encoding_is_named() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "69° André Müller"),
        (encoding_rs::WINDOWS_1251, "Чемпионат СССР, Москва"),
        (encoding_rs::WINDOWS_1250, "Jiří Dvořák"),
    ] {
        let (found, warning) = read(&encoding.encode(text).0).unwrap();
        assert_eq!(found, text);
        assert_says(warning.unwrap(), &format!("games.pdn is not UTF-8, and was read as {}", encoding.name()));
    }
    assert_says(read(b"M\xc3\xbcller, Andr\xe9").unwrap().1.unwrap(), "is not UTF-8");
}

#[test]
fn unreadable_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.zip");
    assert_says(read_file(&path, 8, |_| {}).unwrap_err(), "games.zip");
    assert_says(read_file(folder.path(), 8, |_| {}).unwrap_err(), "cannot read");
    std::fs::write(&path, b"PK\x03\x04\x14\0\0\0").unwrap();
    assert_says(read_file(&path, 8, |_| {}).unwrap_err(), "not a text file");
    assert_says(read_file(&path, 7, |_| {}).unwrap_err(), "is larger than");
    assert_says(read(b"1\0.\0").unwrap_err(), "UTF-16 without a byte-order mark");
    assert_says(read(b"\xef\xbb\xbfAndr\xe9 ").unwrap_err(), "has bytes that are not UTF-8");
}
