use damzero_env::{Rules, input, seeded};

use crate::support::{assert_says, giveaway_toml, house, mutate, named, named_and_random, rounds};

#[test]
fn common_names_work_in_any_case() {
    for (name, id) in
        [("Checkers", "english"), (" POLISH ", "international"), ("giveaway", "suicide"), ("Three_Move", "three-move")]
    {
        assert_eq!(named(name).name(), id);
    }
    assert_says(Rules::named("rusian").unwrap_err(), "Did you mean `russian`?");
    assert!(named("spanish").is_same_game(&named("portuguese")) && named("english").is_same_game(&named("three-move")));
    assert!(!named("english").is_same_game(&named("suicide")));
}

#[test]
fn the_example_lists_every_switch_with_its_real_value() {
    let example = giveaway_toml();
    let rules = Rules::from_toml(&example, "international-giveaway").unwrap();
    assert!(rules.is_giveaway());
    assert!(rules.is_same_game(&house("base = 'international'\ngoal = 'giveaway'")));
    let is_switch = |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
    let switches: Vec<&str> = example.lines().map(|line| line.trim_start_matches("# ")).filter(is_switch).collect();
    let mut listed = input::parse_toml(&switches.join("\n")).unwrap();
    assert_eq!(Rules::from_toml(&switches.join("\n"), "house").unwrap(), rules);
    listed.remove("base");
    // The stored form leaves these out while they are off.
    for later in ["straight_captures", "halt_behind_king", "king_step_limit"] {
        assert!(listed.remove(later).is_some(), "{later}");
    }
    assert_eq!(listed, toml::Table::try_from(&rules).unwrap());
}

#[test]
fn faults_name_the_key_and_a_remedy() {
    for (toml, expected) in [
        ("", "`base` is missing"),
        ("Base = 'russian'", "is written `Base`"),
        (r#"name = "C:\Users""#, "single quotes"),
        ("base = 20", "not a name in quotes"),
        ("base = 'turkish'", "unknown rule set \"turkish\""),
        ("base = english", "line 1"),
        ("base = “english”", "curly quotes"),
    ] {
        assert_says(Rules::from_toml(toml, "house").unwrap_err(), expected);
    }
    for (change, expected) in [
        ("flying_king = true", "Did you mean `flying_kings`?"),
        ("no_progress = 10", "Did you mean `draws.no_progress`?"),
        ("flying_kings = 'yes'", "expected true or false"),
        ("goal = 'win'", "`normal`, `giveaway`, `breakthrough`"),
        ("board_size = 9", "use 8, 10 or 12"),
        ("board_size = -8", "bad value for `board_size`"),
        ("empty_rows = 8", "from 2 to 6"),
        ("empty_rows = 3", "an even number"),
        ("name = '../x'", "name = "),
        ("must_capture = false\ncapture_priority = ['by-king']", "contradicts"),
        ("capture_priority = ['by-king', 'by-king']", "twice"),
        ("three_move_ballots = true\nboard_size = 10", "needs the english opening"),
        ("draws = 3", "bad value for `draws`"),
        ("draws.repetition = 1", "at once"),
        ("draws.no_progress = 1", "2 to 1000"),
        ("straight_capture = true", "Did you mean `straight_captures`?"),
        ("straight_captures = true", "men_capture_backward = false does not"),
        ("straight_captures = true\nmen_capture_backward = true\nboard_size = 12", "not played with board_size = 12"),
        ("halt_behind_king = true", "needs flying_kings = true"),
        ("halt_behind_king = true\nflying_kings = true\ngoal = 'breakthrough'", "set halt_behind_king = false"),
        ("king_step_limit = 4", "king_step_limit = 4: use 1 to 3"),
        ("king_step_limit = 2\nboard_size = 12", "not played with board_size = 12"),
        ("king_step_limit = 2\ngoal = 'breakthrough'", "set king_step_limit = 0"),
        ("capture_priority = ['most-kings', 'most-value']", "already weighs"),
        ("draws.endings = [{ kind = 'king-against-two', plies = 0 }]", "1 to 250"),
        ("draws.endings = [{ kind = 'king-against-two' }]", "plies"),
    ] {
        assert_says(Rules::from_toml(&format!("base = 'english'\n{change}"), "house").expect_err(change), expected);
    }
}

#[test]
fn a_later_switch_can_be_turned_off_again() {
    let off = "straight_captures = false\nking_step_limit = 0\ncapture_priority = ['most-pieces']";
    assert!(house(&format!("base = 'frisian'\n{off}")).has_same_moves(&named("international")));
    assert!(house("base = 'killer'\nhalt_behind_king = false").has_same_moves(&named("international")));
}

#[test]
fn switches_change_the_start_and_the_name_comes_from_the_file() {
    let rules = Rules::from_toml("base = 'spanish'\nboard_size = 10\nempty_rows = 6", "my rules (2)").unwrap();
    assert_eq!(rules.parse_fen("W:W1-10:B41-50"), Ok(rules.start()));
    assert_eq!(rules.name(), "my-rules-2");
    assert_eq!(Rules::from_toml("base = 'czech'", "da\u{301}ma").unwrap().name(), "da\u{301}ma");
}

#[test]
fn rules_survive_storage_and_damaged_files_are_playable_or_refused() {
    let mut random = seeded(&[9]);
    let mut accepted = 0;
    for rules in named_and_random(&mut random, 30) {
        let stored = toml::to_string(&rules).unwrap();
        assert_eq!(toml::from_str::<Rules>(&stored).unwrap(), rules);
        for _ in rounds(100) {
            let damaged = mutate(&stored, &["0", "1", "\n", "#", " ", "\"", "é"], &mut random);
            if let Ok(rules) = Rules::from_toml(&format!("base = 'czech'\n{}", input::decode(&damaged)), "house") {
                assert!(rules.perft(&rules.start(), 2) > 0);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 20, "{accepted}");
}
