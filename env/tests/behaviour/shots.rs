//! The search for shots, against trying every step.

use damzero_env::{Move, Position, Rules, seeded};

use crate::support::{named, named_and_random, random_position};

fn lead(position: &Position) -> i32 {
    position.planes().iter().zip([1, 3, -1, -3]).map(|(pieces, worth)| worth * pieces.len() as i32).sum()
}

fn lead_after_captures(rules: &Rules, position: &Position) -> i32 {
    let captures = rules.legal_moves(position).into_iter().filter(|played| played.is_capture());
    captures.map(|capture| -lead_after_captures(rules, &position.after(capture))).max().unwrap_or(lead(position))
}

fn plain_shots(rules: &Rules, position: &Position) -> Vec<Move> {
    let rank = |square| rules.board().coordinates(square).1;
    let wins = |step: &Move| {
        let next = position.after(*step);
        !step.is_capture()
            && rank(step.from()).abs_diff(rank(step.to())) == 1
            && -lead_after_captures(rules, &next) > -lead(&next)
    };
    let applies = rules.spec().must_capture && !rules.is_giveaway();
    rules.legal_moves(position).into_iter().filter(|step| applies && wins(step)).collect()
}

#[test]
fn a_shot_is_found_whenever_there_is_one() {
    let mut random = seeded(&[5]);
    let mut found = 0;
    for rules in named_and_random(&mut random, 30) {
        for _ in 0..400 {
            let position = random_position(&rules, &mut random);
            let mut stack = Vec::new();
            let shot = rules.find_shot(&position, &mut stack);
            let all = plain_shots(&rules, &position);
            let is_right = shot.map_or(all.is_empty(), |shot| all.contains(&shot));
            assert!(is_right && stack.is_empty(), "{shot:?} in {} under {:?}", rules.fen(&position), rules.spec());
            found += usize::from(shot.is_some());
        }
    }
    assert!(found > 100, "only {found} shots were tried");
}

#[test]
fn two_for_one() {
    let rules = named("english");
    let shot = rules.find_shot(&rules.parse_fen("W:W23,27,31,32:B4,15,16").unwrap(), &mut Vec::new());
    assert_eq!(shot.map(|shot| rules.canonical_move(shot)).as_deref(), Some("23-19"));
}
