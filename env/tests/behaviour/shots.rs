//! The search for shots, against trying every step.

use damzero_env::{Goal, Move, Position, Rules, seeded};

use crate::support::{named_and_random, random_position};

fn lead(rules: &Rules, position: &Position) -> i32 {
    let king = if rules.spec().goal == Goal::Breakthrough { 101 } else { 3 };
    position.planes().iter().zip([1, king, -1, -king]).map(|(pieces, worth)| worth * pieces.len() as i32).sum()
}

fn lead_after_captures(rules: &Rules, position: &Position) -> i32 {
    let captures = rules.legal_moves(position).into_iter().filter(|played| played.is_capture());
    captures.map(|capture| -lead_after_captures(rules, &position.after(capture))).max().unwrap_or(lead(rules, position))
}

fn plain_shots(rules: &Rules, position: &Position) -> Vec<Move> {
    let rank = |square| rules.board().coordinates(square).1;
    let wins = |step: &Move| {
        let next = position.after(*step);
        !step.is_capture()
            && rank(step.from()).abs_diff(rank(step.to())) == 1
            && -lead_after_captures(rules, &next) > -lead(rules, &next)
    };
    let applies = rules.spec().must_capture && !rules.is_giveaway();
    rules.legal_moves(position).into_iter().filter(|step| applies && wins(step)).collect()
}

/// Whether the piece that steps stands between a flying king and the next piece of its own side, with no gap to that.
fn uncovers_a_neighbour(rules: &Rules, position: &Position, step: Move) -> bool {
    let (file, rank) = rules.board().coordinates(step.from());
    let lines = [(1, 1), (1, -1), (2, 0), (0, 2)].into_iter().take(if rules.spec().straight_captures { 4 } else { 2 });
    let is_between = |(across, up): (isize, isize)| {
        let at = |n: isize| rules.board().at(file.checked_add_signed(n * across)?, rank.checked_add_signed(n * up)?);
        let first = (1..).map_while(at).find(|&square| position.occupied().contains(square));
        first.is_some_and(|square| (position.enemy() & position.kings()).contains(square))
            && at(-1).is_some_and(|square| position.own().contains(square))
    };
    rules.spec().flying_kings && lines.flat_map(|(across, up)| [(across, up), (-across, -up)]).any(is_between)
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
            let may_be_missed = |&step: &Move| uncovers_a_neighbour(&rules, &position, step);
            let is_right = shot.map_or(all.iter().all(may_be_missed), |shot| all.contains(&shot));
            assert!(is_right && stack.is_empty(), "{shot:?} in {} under {:?}", rules.fen(&position), rules.spec());
            found += usize::from(shot.is_some());
        }
    }
    assert!(found > 100, "only {found} shots were tried");
}
