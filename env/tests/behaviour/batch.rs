use damzero_env::{BatchEnv, DrawReason, Outcome, StepError};

use crate::support::{all_named, house, named};

#[test]
fn slots_follow_single_games_and_restart() {
    for rules in all_named() {
        let mut env = BatchEnv::new(&rules, 4, 1).unwrap();
        let mut finished = 0;
        for _ in 0..400 {
            let (before, masks, actions) = (env.games().to_vec(), env.action_masks(), env.sample_actions());
            let transitions = env.step(&actions).unwrap();
            let width = env.encoding().action_count();
            for (slot, (mut game, now)) in before.into_iter().zip(env.games()).enumerate() {
                let (moves, legal) = env.encoding().legal(&rules, game.position()).unwrap();
                let mask = &masks[slot * width..][..width];
                assert_eq!(mask.iter().filter(|&&is_legal| is_legal).count(), moves.len());
                assert!(legal.iter().all(|&action| mask[usize::from(action)]));

                let mover = game.position().turn();
                game.play(moves[legal.iter().position(|&action| i64::from(action) == actions[slot]).unwrap()]);
                let winner = game.bounded_outcome().and_then(|outcome| outcome.winner());
                let reward = winner.map_or(0.0, |side| if side == mover { 1.0 } else { -1.0 });
                let is_done = game.bounded_outcome().is_some();
                assert_eq!((transitions.dones[slot], transitions.rewards[slot]), (is_done, reward));
                if is_done {
                    assert_eq!(now.moves().len(), if rules.spec().three_move_ballots { 3 } else { 0 });
                    finished += 1;
                } else {
                    assert_eq!(*now, game);
                }
            }
        }
        assert!(finished >= 4, "{}", rules.name());
    }
}

#[test]
fn observations_are_from_the_side_to_move() {
    for rules in all_named() {
        let (board, mut env) = (rules.board(), BatchEnv::new(&rules, 1, 0).unwrap());
        for _ in 0..200 {
            let position = env.positions()[0];
            let mut expected = vec![0.0; 4 * board.square_count()];
            for (pieces, plane) in position.planes().into_iter().zip(expected.chunks_mut(board.square_count())) {
                pieces.for_each(|square| plane[board.index(board.seen_by(position.turn(), square))] = 1.0);
            }
            assert_eq!(env.observe(), expected, "{}", rules.name());
            let actions = env.sample_actions();
            env.step(&actions).unwrap();
        }
    }
}

#[test]
fn a_refused_step_changes_nothing() {
    let mut env = BatchEnv::new(&named("english"), 2, 0).unwrap();
    let good = env.sample_actions()[0];
    assert_eq!(env.step(&[good]), Err(StepError::WrongCount { actions: 1, games: 2 }));
    assert!(
        matches!(env.step(&[good, 7]), Err(StepError::IllegalAction { game: 1, action: 7, legal }) if legal.len() == 7)
    );
    assert!(env.games().iter().all(|game| game.moves().is_empty()));
}

#[test]
fn the_seed_decides_the_ballots() {
    let games = |seed| BatchEnv::new(&named("three-move"), 8, seed).unwrap().games().to_vec();
    let first = games(1);
    assert!(first == games(1) && first != games(2));
    assert!(first.iter().any(|game| *game != first[0]));
}

#[test]
fn a_game_that_the_rules_never_end_is_restarted() {
    let rules =
        house("base = 'english'\nempty_rows = 6\nmust_capture = false\ndraws = { repetition = 0, no_progress = 0 }");
    let mut env = BatchEnv::new(&rules, 1, 0).unwrap();
    let ending = (0..1000).find_map(|_| {
        let mut game = env.games()[0].clone();
        // Captures come first, so the last move is a step while there is one.
        let played = game.legal_moves().pop().unwrap();
        let (moves, actions) = env.encoding().legal(&rules, game.position()).unwrap();
        game.play(played);
        env.step(&[actions[moves.binary_search(&played).unwrap()].into()]).unwrap().dones[0]
            .then(|| game.bounded_outcome())
    });
    assert_eq!(ending, Some(Some(Outcome::Draw(DrawReason::Stalled))));
}
