use std::fs;
use std::path::Path;

use damzero_arena::*;
use damzero_env::Rules;

use crate::support::{balanced, scratch};

fn terms<'a>(openings: &'a Openings, path: &'a Path) -> Match<'a> {
    Match { seed: 5, journal: Some(path), ..Match::new(&Baseline::AlphaBeta(1), &Baseline::Random, openings, 8) }
}

/// The result, and the number of pairs that had to be played for it.
fn play(terms: Match<'_>) -> (MatchResult, usize) {
    let mut played = 0;
    let count = |pair: &Pair, _: &MatchResult| played += usize::from(!pair.from_journal);
    (terms.play_watched(count).unwrap(), played)
}

/// The records of a sound journal, without the times of the moves.
fn timeless(path: &Path) -> Vec<serde_json::Value> {
    verify_games(path).unwrap();
    let record = |line: &str| {
        let mut record: serde_json::Value = line[9..].parse().unwrap();
        for game in record["games"].as_array_mut().into_iter().flatten() {
            game["thoughts"].as_array_mut().unwrap().iter_mut().for_each(|thought| thought[1] = 0.into());
        }
        record
    };
    fs::read_to_string(path).unwrap().lines().map(record).collect()
}

#[track_caller]
fn assert_refused(terms: Match<'_>, path: &Path, message: &str) {
    let before = fs::read(path).unwrap();
    let error = Match { games: 100, ..terms }.play().unwrap_err().to_string();
    assert!(error.contains(message) && error.contains(path.to_str().unwrap()), "{error}");
    assert_eq!(fs::read(path).unwrap(), before);
}

#[test]
fn a_journal_cut_anywhere_resumes_to_the_same_games() {
    let (dir, _, openings) = scratch("russian");
    let path = dir.path().join("new/match.journal");
    let (whole, _) = play(terms(&openings, &path));
    assert_eq!(StoredMatch::read(&path, None, |_, _| ()).unwrap().1, whole);
    let bytes = fs::read(&path).unwrap();
    let games = timeless(&path);
    let line_ends = (0..bytes.len()).filter(|&at| bytes[at] == b'\n').flat_map(|at| [at, at + 1]);
    for cut in (0..bytes.len()).step_by(97).chain(line_ends) {
        fs::write(&path, &bytes[..cut]).unwrap();
        let kept = bytes[..cut].iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
        assert_eq!(play(terms(&openings, &path)), (whole.clone(), 4 - kept), "cut at {cut}");
        assert_eq!(timeless(&path), games);
    }
    fs::write(&path, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"))).unwrap();
    assert_eq!(play(terms(&openings, &path)), (whole, 0));
}

#[test]
fn the_length_and_the_test_may_change() {
    let (_dir, path, openings) = scratch("three-move");
    let fresh = path.with_file_name("fresh");
    let (short, _) = play(terms(&openings, &path));
    let longer = |path| play(Match { games: 100, ..terms(&openings, path) });
    assert_eq!(longer(&path), (longer(&fresh).0, 46));
    assert_eq!(play(terms(&openings, &path)), (short, 0));
    let sprt = Sprt::new([0.0, 100.0], [0.05, 0.05]).unwrap();
    let (tested, played) = play(Match { games: 1000, sprt: Some(sprt), ..terms(&openings, &path) });
    assert_eq!((tested.verdict, played), (Some(Hypothesis::H1), 0));
    assert_eq!(timeless(&path), timeless(&fresh));
}

#[test]
fn other_terms_are_refused() {
    let (_dir, path, english) = scratch("english");
    play(terms(&english, &path));
    assert_refused(Match { seed: 6, ..terms(&english, &path) }, &path, "seed 5, not 6");
    assert_refused(terms(&balanced("czech"), &path), &path, r#"variant "english", not "czech""#);
    let house = Rules::from_toml("base = 'english'\nflying_kings = true", "english").unwrap();
    assert_refused(terms(&Openings::balanced(&house), &path), &path, "rules.flying_kings false, not true");
    assert_refused(terms(&Openings::unbalanced(english.rules()), &path), &path, "with openings");
    let judge = Adjudication { scores: true, ..Adjudication::default() };
    let judged = Match { adjudication: Some(&judge), ..terms(&english, &path) };
    assert_refused(judged, &path, r#"adjudication none, not "scores 2""#);
    let deeper = Match { entrants: [&Baseline::AlphaBeta(2), &Baseline::Random], ..terms(&english, &path) };
    assert_refused(deeper, &path, r#"first "alphabeta:1", not "alphabeta:2""#);
}

#[test]
fn damaged_and_foreign_files_are_refused() {
    let (_dir, path, openings) = scratch("english");
    play(terms(&openings, &path));
    let text = fs::read_to_string(&path).unwrap();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let newer = r#"{"format":"damzero match journal","version":3}"#;
    for (content, message) in [
        (text.replace(r#""pair":1"#, r#""pair":7"#), "line 3 is damaged"),
        ([lines[0], lines[1], lines[3], lines[4]].concat(), "line 3 is damaged"),
        (text.replacen("english", "English", 1), "not a damzero match journal"),
        ("my notes".into(), "not a damzero match journal"),
        (format!("{:08x} {newer}\n", crc32c::crc32c(newer.as_bytes())), "version 3"),
    ] {
        fs::write(&path, content).unwrap();
        assert_refused(terms(&openings, &path), &path, message);
    }
    assert!(matches!(terms(&openings, path.parent().unwrap()).play(), Err(MatchError::File(_))));
}

#[test]
fn a_journal_has_one_writer_and_any_readers() {
    let (_dir, path, openings) = scratch("english");
    let mut refusals = 0;
    let intrude = |_: &Pair, _: &MatchResult| {
        verify_games(&path).unwrap();
        let second = terms(&openings, &path).play();
        refusals += usize::from(matches!(second, Err(MatchError::File(FileError { problem: FileProblem::InUse, .. }))));
    };
    terms(&openings, &path).play_watched(intrude).unwrap();
    assert_eq!(refusals, 4);
}

/// Written by version 0.1. It fails if the format, or the openings of a seed, change without a new number.
#[test]
fn the_first_format_still_resumes() {
    let (_dir, path, english) = scratch("english");
    let (fresh, openings) = (path.with_file_name("fresh"), Openings::roughly_balanced(english.rules()));
    fs::write(&path, include_str!("../data/match-1.journal")).unwrap();
    assert_eq!(play(terms(&openings, &path)), (play(terms(&openings, &fresh)).0, 2));
}

#[test]
fn a_stop_is_heard_while_the_journal_is_replayed() {
    let (_dir, path, openings) = scratch("english");
    let stop = std::sync::atomic::AtomicBool::new(false);
    play(terms(&openings, &path));
    let stop_at_once = |_: &Pair, _: &MatchResult| stop.store(true, std::sync::atomic::Ordering::Relaxed);
    let result = Match { stop: Some(&stop), ..terms(&openings, &path) }.play_watched(stop_at_once).unwrap();
    assert!(result.interrupted && result.interrupted_reading && result.games() == 2);
    assert_eq!(play(terms(&openings, &path)).1, 0);
}
