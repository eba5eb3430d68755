//! Encodings, and files that are not text.

use damzero_env::input::{decode, read_text};

use crate::support::assert_says;

#[test]
fn encodings_and_line_ends_read_alike() {
    let (clean, windows) = ("[White \"Сергей Фадеев\"]\n1. c3-d4\n", "[White \"Сергей Фадеев\"]\r\n1. c3-d4\r\n");
    let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        format!("\u{feff}{windows}\u{1a}").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        [&[0xff, 0xfe], &little[..]].concat(),
        [&[0xfe, 0xff], &big[..]].concat(),
        little,
        big,
        encoding_rs::WINDOWS_1251.encode(windows).0.into_owned(),
    ] {
        assert_eq!(decode(&bytes), clean);
    }
    assert_eq!(decode(b"69\xb0 Andr\xe9 M\xfcller"), "69° André Müller");
    for text in ["{½–½} 19-23", "“Café…”", "«\u{a0}…\u{a0}»"] {
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0), text);
    }
    assert_eq!(decode(&Vec::from_iter("Турнир 1990".encode_utf16().flat_map(u16::to_le_bytes))), "Турнир 1990");
    assert_eq!(decode("\u{feff}a\n\u{feff}b".as_bytes()), "a\nb");
}

#[test]
fn unreadable_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.zip");
    assert_says(read_text(&path, 8).unwrap_err(), "games.zip");
    assert_says(read_text(folder.path(), 8).unwrap_err(), "cannot read");
    std::fs::write(&path, b"PK\x03\x04\x14\0\0\0").unwrap();
    assert_says(read_text(&path, 8).unwrap_err(), "not a text file");
    assert_says(read_text(&path, 7).unwrap_err(), "is larger than");
}
