//! Warnings, and text that is safe to show on a terminal.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

/// `text` with its control characters written as JSON escapes, apart from line ends and tabs. A name from a file or a
/// folder then cannot command the terminal, and JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && !matches!(letter, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Writes a line on stderr.
pub fn note(line: &str) {
    // A closed stderr must not stop the work.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Writes a warning on stderr, for functions that have no other way to give one. A repeat is left out.
pub fn warn(message: &str) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if GIVEN.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_owned()) {
        note(&format!("warning: {message}"));
    }
}

/// The warning for a file or a run that has the name of something built in, and so is used in its place.
pub(crate) fn shadowing(name: &str, built_in: &str) -> String {
    format!("{name} means ./{name} here, not {built_in}: write ./{name} if you mean that, or else rename it")
}
