//! Many games stepped together.

use damzero_env::{BatchEnv, DrawReason, Game, Outcome, StepError, seeded};
use rand::RngExt;

use crate::support::{all_named, house, named};

#[test]
fn slots_follow_single_games_and_restart() {
    let mut random = seeded(&[8]);
    for rules in all_named() {
        let mut env = BatchEnv::new(&rules, 4, 1);
        let mut finished = 0;
        for _ in 0..400 {
            let mut expected: Vec<Game> = env.games().cloned().collect();
            let actions: Vec<usize> =
                (0..4).map(|slot| random.random_range(0..env.legal_moves(slot).len() as u32) as usize).collect();
            let transitions: Vec<_> = env.step(&actions).unwrap().collect();
            for (slot, now) in env.games().enumerate() {
                let game = &mut expected[slot];
                let mover = game.position().turn();
                game.play(game.legal_moves()[actions[slot]]);
                let reward = game
                    .bounded_outcome()
                    .and_then(|outcome| outcome.winner())
                    .map_or(0.0, |side| if side == mover { 1.0 } else { -1.0 });
                assert_eq!((transitions[slot].outcome, transitions[slot].reward), (game.bounded_outcome(), reward));
                assert_eq!(env.legal_moves(slot), now.legal_moves());
                if game.bounded_outcome().is_some() {
                    assert_eq!(now.moves().len(), if rules.spec().three_move_ballots { 3 } else { 0 });
                    finished += 1;
                } else {
                    assert_eq!(now, game);
                }
            }
        }
        assert!(finished >= 4, "{}", rules.name());
    }
}

#[test]
fn observations_are_from_the_side_to_move() {
    let mut env = BatchEnv::new(&named("english"), 1, 0);
    let occupied = |env: &BatchEnv| {
        let mut planes = vec![9.0];
        env.observe(&mut planes);
        assert_eq!(planes.len(), 4 * 32);
        (0..planes.len()).filter(|&index| planes[index] == 1.0).collect::<Vec<_>>()
    };
    assert_eq!(occupied(&env), (20..32).chain(64..76).collect::<Vec<_>>());
    let rules = named("english");
    let action = env.legal_moves(0).iter().position(|&played| rules.canonical_move(played) == "12-16").unwrap();
    assert_eq!(env.step(&[action]).unwrap().len(), 1);
    assert_eq!(occupied(&env), (20..32).chain(64..75).chain([64 + 15]).collect::<Vec<_>>());
}

#[test]
fn a_refused_step_changes_nothing() {
    let mut env = BatchEnv::new(&named("english"), 2, 0);
    assert_eq!(env.step(&[0]).err(), Some(StepError::WrongCount { actions: 1, games: 2 }));
    assert_eq!(env.step(&[0, 7]).err(), Some(StepError::IllegalAction { game: 1, action: 7, legal: 7 }));
    assert!(env.games().all(|game| game.moves().is_empty()));
}

#[test]
fn the_seed_decides_the_ballots() {
    let mut env = BatchEnv::new(&named("three-move"), 8, 1);
    let mut games_after_reset = |seed| {
        env.reset(seed);
        env.games().cloned().collect::<Vec<_>>()
    };
    let first = games_after_reset(1);
    assert_ne!(first, games_after_reset(2));
    assert_eq!(first, games_after_reset(1));
    assert!(first.iter().any(|game| *game != first[0]));
}

#[test]
fn a_game_that_the_rules_never_end_is_restarted() {
    let rules =
        house("base = 'english'\nempty_rows = 6\nmust_capture = false\ndraws = { repetition = 0, no_progress = 0 }");
    let mut env = BatchEnv::new(&rules, 1, 0);
    // Captures come first, so the last move is a step while there is one.
    let mut step = || env.step(&[env.legal_moves(0).len() - 1]).unwrap().next().unwrap().outcome;
    assert_eq!((0..1000).find_map(|_| step()), Some(Outcome::Draw(DrawReason::Stalled)));
}
