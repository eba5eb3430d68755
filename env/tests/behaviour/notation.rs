use std::collections::BTreeSet;

use damzero_env::{MoveError, Position, Rules, input, seeded};

use crate::support::{assert_says, game_from, house, mutate, named, named_and_random, random_position, rounds};

fn read(rules: &Rules, fen: &str, text: &str) -> Result<String, MoveError> {
    game_from(rules, fen).play_text(text).map(|played| rules.canonical_move(played))
}

/// Checks `sample` of the moves, spread over the list.
pub fn assert_round_trips(rules: &Rules, position: &Position, sample: usize) {
    let names = rules.customary_moves(position);
    assert_eq!(names.iter().map(|(_, name)| name).collect::<BTreeSet<_>>().len(), rules.legal_moves(position).len());
    for (played, name) in names.iter().step_by(names.len() / sample + 1) {
        assert_eq!(rules.customary_move(position, *played), *name);
        let long_form = |route: Vec<_>| {
            let squares: Vec<_> =
                [played.from()].into_iter().chain(route).map(|stop| rules.square_name(stop)).collect();
            squares.join(if played.is_capture() { "x" } else { "-" })
        };
        let last_route = rules.routes(position, *played).pop().unwrap();
        for text in [name.clone(), rules.canonical_move(*played), long_form(last_route)] {
            let parsed = rules.parse_move(position, &text);
            assert_eq!(parsed, Ok(*played), "{text} in {} under {:?}", rules.fen(position), rules.spec());
        }
    }
}

#[test]
fn every_legal_move_reads_back() {
    let mut random = seeded(&[4]);
    let mut shadowed_jumps = 0;
    for (index, rules) in named_and_random(&mut random, 200).iter().enumerate() {
        for _ in 0..if index < damzero_env::RULE_SETS.len() { 200 } else { 15 } {
            let position = random_position(rules, &mut random);
            assert_round_trips(rules, &position, usize::MAX);
            let names = rules.customary_moves(&position);
            shadowed_jumps += names.iter().filter(|(_, name)| rules.matching_moves(&position, name).len() > 1).count();
        }
    }
    assert!(shadowed_jumps > 0, "no single jump shared its ends with a longer capture");
}

#[test]
fn each_rule_set_has_its_customary_form() {
    for (id, plies) in [
        ("international", "32-28 19-23 28x19"),
        ("canadian", "44-38 27-33 38x27"),
        ("english", "11-15 22-18 15x22"),
        ("russian", "c3-d4 b6-c5 d4:b6"),
        ("brazilian", "c3-d4 b6-c5 d4xb6"),
        ("czech", "c3-d4 b6-c5 d4xb6"),
        ("italian", "22-18 9-13 18x9"),
        ("spanish", "10-14 21-18 14x21"),
    ] {
        let rules = named(id);
        let mut position = rules.start();
        for text in plies.split(' ') {
            let played = rules.parse_move(&position, text).unwrap();
            assert_eq!(rules.customary_move(&position, played), text, "{id}");
            position = position.after(played);
        }
    }
}

#[test]
fn squares_are_where_the_diagrams_have_them() {
    for (id, first, last) in [
        ("international", "b10", "i1"),
        ("canadian", "b12", "k1"),
        ("english", "b8", "g1"),
        ("italian", "a8", "h1"),
        ("spanish", "h1", "a8"),
    ] {
        let board = named(id).board();
        let name = |number| board.algebraic(board.numbered(number).unwrap());
        assert_eq!([name(1), name(board.square_count())], [first, last], "{id}");
        assert!(board.squares().all(|square| board.parse_square(&board.algebraic(square)) == Some(square)));
    }
}

#[test]
fn loose_spellings_are_read() {
    for text in ["11-15", "11x15", " 11 - 15 ", "11–15", "11 15", "011-15", "11-15!?", "f6-e5", "F6E5"] {
        assert_eq!(read(&named("english"), "B:W21-32:B1-12", text).unwrap(), "11-15", "{text}");
    }
}

#[test]
fn an_ambiguous_capture_lists_its_choices() {
    let rules = named("international");
    let fen = "W:WK4,20,39,44:B12,18,28,29,37";
    assert_says(read(&rules, fen, "4x24").unwrap_err(), "write 4x22x33x24 or 4x31x42x24");
    assert_eq!(read(&rules, fen, "4x33x24").unwrap(), "4x24x18x28x29");
    assert_eq!(read(&rules, fen, "4x31x24").unwrap(), "4x24x18x29x37");
    assert_eq!(read(&rules, fen, "4x24x37x18x29").unwrap(), "4x24x18x29x37");
    assert!(read(&rules, fen, "4x42x31x24").is_err());
}

#[test]
fn the_sign_tells_a_step_from_an_optional_capture() {
    let rules = house("base = 'international'\nmust_capture = false\ncapture_priority = []");
    assert_eq!(read(&rules, "W:WK28:B12,13,22", "28-19").unwrap(), "28-19");
    assert_eq!(read(&rules, "W:WK28:B12,13,22", "28x19").unwrap(), "28x19x12x13x22");
}

#[test]
fn an_illegal_move_is_explained() {
    let rules = named("international");
    for (fen, text, cause) in [
        ("W:W32:B19", "19-23", "not to move"),
        ("W:W32:B19", "33-28", "first square is empty"),
        ("W:W32:B19", "32-51", "on this board"),
        ("W:W32:B19", "", "on this board"),
        ("W:W32:B19", "32-37", "the legal moves are 32-27 32-28"),
        ("W:W28,45:B23", "45-40", "must be made"),
        ("W:W:B23", "45-40", "there are no legal moves"),
    ] {
        assert_says(read(&rules, fen, text).unwrap_err(), cause);
    }
}

#[test]
fn damaged_moves_are_legal_or_refused() {
    let rules = named("international");
    let mut random = seeded(&[5]);
    let position = rules.parse_fen("W:WK4,20,39,44:B12,18,28,29,37").unwrap();
    let mut accepted = 0;
    for _ in rounds(5000) {
        let text = input::decode(&mutate("4x22x33x24", &["x", "-", "×", "é", "0", "a1", " ", "24"], &mut random));
        if let Ok(played) = rules.parse_move(&position, &text) {
            assert!(rules.legal_moves(&position).contains(&played));
            accepted += 1;
        }
    }
    assert!((10..rounds(4000).end).contains(&accepted), "{accepted}");
}
