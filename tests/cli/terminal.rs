//! What reaches a terminal or a pipe, and names that mean two things.

use crate::support::Lab;

#[test]
fn a_reader_that_leaves_does_not_hide_a_failure() {
    let lab = Lab::new();
    lab.write("bad.pdn", "[Event \"a\"] 1. 32-29 *\n\n".repeat(2000));
    lab.write("good.pdn", "[Event \"a\"] 1. 32-28\n\n".repeat(2000));
    for (file, code) in [("bad.pdn", 2), ("good.pdn", 0)] {
        let mut child = lab.command(&format!("pdn check {file}")).spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(child.wait().unwrap().code(), Some(code), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_name_are_shown_as_escapes() {
    let (lab, name) = (Lab::new(), "a\u{1b}[2J\u{9b}\rb");
    for line in ["train smoke --generations 1 --out", "info", "verify", "eval random --games 2", "export --out x/y"] {
        let output = lab.command(line).arg(name).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\r']), "{line}: {text:?}");
    }
    assert_eq!(lab.json(&format!("info '{name}'"))["player"], name);
}

#[test]
fn a_file_with_a_built_in_name_gets_a_warning() {
    let lab = Lab::after("train smoke --generations 1 --out random");
    lab.write("balanced", "32-28");
    let warnings = lab.outcome("eval random alphabeta:1 --games 2").2;
    assert!(warnings.contains("./random") && warnings.contains("./balanced"), "{warnings}");
    assert!(!lab.outcome("eval ./random alphabeta:1 --games 2 --openings ./balanced").2.contains("warning"));
}

#[test]
fn a_guessed_encoding_gets_a_warning() {
    let lab = Lab::new();
    lab.write("games.pdn", b"[White \"Andr\xe9\"] 1. 32-28 *");
    for line in
        ["pdn check games.pdn", "analyze games.pdn --sims 1", "eval random random --games 2 --openings games.pdn"]
    {
        assert!(lab.outcome(line).2.contains("games.pdn is not UTF-8, and was read as windows-1252"), "{line}");
    }
}
