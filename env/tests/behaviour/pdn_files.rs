//! Real PDN files, against the counts of an independent reader.

use damzero_env::input::read_file;
use damzero_env::{Rules, pdn};

use crate::support::{assert_says, giveaway_toml, house, named, reference_data};

fn check(file: &str, rules: Option<&Rules>) -> pdn::Summary {
    pdn::check(&read_file(&reference_data("pdn").join(file), pdn::MAX_FILE_BYTES, |_| {}).unwrap(), rules)
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_file_has_its_listed_outcome() {
    let listing = std::fs::read_to_string(reference_data("pdn/SOURCES.md")).unwrap();
    let rows: Vec<&str> = listing.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(rows.len(), 40);
    for row in rows {
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let [_, file, variant, games, plies, _, outcome, ..] = cells[..] else { panic!("{row}") };
        let rules = if variant == "10x10 giveaway" { house(&giveaway_toml()) } else { named(variant) };
        let found = check(file, Some(&rules));
        assert_eq!((found.games + found.errors.len()).to_string(), games, "{file}");
        assert_eq!(found.errors.is_empty(), matches!(outcome, "read" | "either"), "{file}: {:?}", found.errors);
        if outcome == "read" {
            assert_eq!(found.plies.to_string(), plies, "{file}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_known_faults_and_no_others_are_reported() {
    let none: &[usize] = &[];
    for (file, id, error_lines, warning_lines) in [
        ("pdn-standard/fail/Cat.A1.pdn", "international", &[405][..], none),
        ("pdn-standard/fail/abatsiev.pdn", "russian", &[595], none),
        ("pdn-standard/fail/mrdrcd07.pdn", "czech", &[198, 326, 583], none),
        ("pdn-standard/succeed/beginner.pdn", "english", &[78], none),
        ("pdn-standard/succeed/bridges.pdn", "english", &[124], none),
        ("pdn-standard/succeed/fen.pdn", "international", none, &[1]),
        ("checkerboard/tinsley.pdn", "english", &[5588], &[6434, 7170]),
    ] {
        let found = check(file, Some(&named(id)));
        let lines = |list: &[pdn::Diagnostic]| list.iter().map(|item| item.line).collect::<Vec<_>>();
        assert_eq!([lines(&found.errors), lines(&found.warnings)], [error_lines, warning_lines], "{file}");
    }
    let tinsley = check("checkerboard/tinsley.pdn", Some(&named("english")));
    assert_says(&tinsley.errors[0], "game 541, line 5588: ply 123: \"32-28\"");
}

#[test]
#[ignore = "needs ../shared/data"]
fn ambiguous_captures_get_warnings() {
    for (file, id, expected, verdict) in [
        ("Campionato_Assoluto_2005", "italian", &[(46, 26)][..], "fits the rest of the game too"),
        ("Tricks_traps_and_shots", "english", &[(57, 37), (90, 22)], "later moves show"),
        ("schildpad", "international", &[(3, 69), (7, 111)], "later moves show"),
    ] {
        let warnings = check(&format!("pdn-standard/succeed/{file}.pdn"), Some(&named(id))).warnings;
        assert_eq!(warnings.len(), expected.len(), "{file}");
        for (warning, (game, ply)) in warnings.iter().zip(expected) {
            assert_eq!(warning.game, *game);
            assert_says(warning, &format!("ply {ply}:"));
            assert_says(warning, verdict);
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn tags_name_the_rule_set() {
    for (file, games) in
        [("lidraughts/brazilian.pdn", 17), ("playstrategy/english.pdn", 30), ("pdn-standard/succeed/kurnik.pdn", 4)]
    {
        assert_eq!(check(file, None).games, games, "{file}");
    }
    let giveaway = check("lidraughts/giveaway.pdn", None);
    assert_eq!((giveaway.games, giveaway.errors.len()), (17, 0));
}
