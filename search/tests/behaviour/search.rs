//! The searches against exhaustive search and against the rules.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use damzero_env::{Game, Move, Position, RULE_SETS, Random, Rules, seeded};
use damzero_search::*;
use rand::RngExt;

use crate::support::{ALGORITHMS, after, clueless, engine, game_at, haarlem_shot};

fn material(request: Request<'_>) -> Evaluation {
    let lead = request.position.own().len() as f32 - request.position.enemy().len() as f32;
    Evaluation { value: (lead / 3.0).tanh(), draw: 0.1 }
}

/// [`material`], with a policy that gives one move this logit.
fn favouring(favourite: Move, bonus: f32) -> impl Evaluator {
    move |request: Request<'_>| {
        for (logit, &played) in request.logits.iter_mut().zip(request.moves) {
            *logit = bonus * f32::from(played == favourite);
        }
        material(request)
    }
}

fn random_game(rules: &Rules, random: &mut Random) -> Game {
    let mut game = rules.new_game(random);
    while game.outcome().is_none() {
        let moves = game.legal_moves();
        game.play(moves[random.random_range(0..moves.len())]);
    }
    game
}

/// 1 or -1 if the side to move wins or loses by force within `plies`, else 0.
fn forced_result(game: &mut Game, plies: u16) -> i32 {
    if let Some(outcome) = game.outcome() {
        return outcome.value_for(game.position().turn()) as i32;
    }
    let length = game.moves().len();
    let mut best = if plies == 0 { 0 } else { -1 };
    for next in game.legal_moves() {
        if plies > 0 && best < 1 {
            game.play(next);
            best = best.max(-forced_result(game, plies - 1));
            game.truncate(length);
        }
    }
    best
}

#[test]
fn proofs_agree_with_exhaustive_search() {
    for algorithm in ALGORITHMS {
        let mut checked = 0;
        for (name, seed) in RULE_SETS.iter().flat_map(|name| (0..12).map(move |seed| (name, seed))) {
            let mut game = random_game(&Rules::named(name).unwrap(), &mut seeded(&[seed]));
            game.truncate(game.moves().len() - 1 - seed as usize % 4);
            let analysis = engine(clueless, algorithm).analyze(&game, Limits::simulations(3000));
            match analysis.lines[0].proof {
                Some(Proof::Win(plies @ ..6)) => assert_eq!(forced_result(&mut game, plies), 1, "{name} {seed}"),
                Some(Proof::Loss(plies @ ..6)) => assert_eq!(forced_result(&mut game, plies), -1, "{name} {seed}"),
                None | Some(Proof::Draw) => assert_ne!(forced_result(&mut game, 1), 1, "{name} {seed}"),
                _ => {}
            }
            checked += usize::from(analysis.lines[0].proof.is_some());
        }
        assert!(checked > 50, "{algorithm:?} proved only {checked}");
    }
}

#[test]
fn a_sacrifice_is_found() {
    let game = haarlem_shot();
    for algorithm in ALGORITHMS {
        let chosen = engine(material, algorithm).choose(&game, Limits::simulations(20_000)).unwrap();
        assert_eq!(game.rules().canonical_move(chosen), "23-29", "{algorithm:?}");
    }
}

#[test]
fn the_expected_line_goes_through_forced_moves() {
    for algorithm in ALGORITHMS {
        let mut game = game_at("international", "W:WK46,K47,K48,K49:BK5");
        let line = &engine(material, algorithm).analyze(&game, Limits::simulations(20_000)).lines[0];
        line.moves.iter().for_each(|&played| game.play(played));
        assert!(line.moves.len() >= 3 && game.outcome().is_some(), "{algorithm:?}: {line:?}");
    }
}

#[test]
fn a_stopped_search_ends_within_a_few_evaluations() {
    let game = game_at("international", "W:W31-50:B1-20");
    for (algorithm, due) in ALGORITHMS.into_iter().flat_map(|a| [(a, 300), (a, 1000)]) {
        let calls = Cell::new(0);
        let counted = |request: Request<'_>| {
            calls.set(calls.get() + 1);
            material(request)
        };
        engine(counted, algorithm).analyze_while(&game, Limits::default(), |_| calls.get() < due);
        assert!((due..due + 40).contains(&calls.get()), "{algorithm:?} made {}", calls.get());
    }
}

#[test]
fn a_shot_is_seen_by_the_first_simulation() {
    let game = game_at("english", "W:W23,27,31,32:B4,15,16");
    let shot = game.rules().find_shot(game.position(), &mut Vec::new()).unwrap();
    let line = &engine(material, Algorithm::Mcts).analyze(&game, Limits::simulations(1)).lines[0];
    assert_eq!(line.moves[0], shot);
    let before = material(Request { position: game.position(), moves: &[], logits: &mut [] });
    assert!(line.forecast.unwrap().value > before.value);
}

#[test]
fn threads_share_a_search_and_the_caller_can_stop_them() {
    let callers = Arc::new(Mutex::new(HashSet::new()));
    let seen = callers.clone();
    let watched = move |request: Request<'_>| {
        seen.lock().unwrap().insert(std::thread::current().id());
        material(request)
    };
    let game = haarlem_shot();
    let mut engine = engine(watched, Algorithm::AlphaBeta).with_threads(3);
    let analysis = engine.analyze_while(&game, Limits::default(), |report| report().depth < 9);
    assert_eq!(game.rules().canonical_move(analysis.chosen.unwrap()), "23-29");
    assert!(callers.lock().unwrap().len() >= 3);
}

#[test]
fn the_losing_side_takes_a_draw_by_repetition() {
    let game = after(game_at("english", "B:WK5:BK32,K31,K30"), "32-28 5-1 28-32 1-5 32-28 5-1 28-32");
    for algorithm in ALGORITHMS {
        let chosen = engine(material, algorithm).choose(&game, Limits::simulations(200)).unwrap();
        assert_eq!(game.rules().canonical_move(chosen), "1-5", "{algorithm:?}");
    }
}

#[test]
fn a_position_from_before_the_root_is_no_draw_when_it_comes_up_again() {
    let game = after(game_at("international", "W:W26,35,36,45,K46,K47,K48:BK1,15,16"), "47-42 1-6 42-47");
    for algorithm in ALGORITHMS {
        let best = &engine(material, algorithm).analyze(&game, Limits::simulations(2000)).lines[0];
        assert!(best.forecast.unwrap().value < -0.5, "{algorithm:?}: {best:?}");
    }
}

#[test]
fn the_side_that_leads_does_not_go_round_in_circles() {
    for algorithm in ALGORITHMS {
        let game = after(game_at("english", "B:WK5:BK32,K31,K30"), "32-28 5-1 28-32 1-5");
        let again = game.moves()[0];
        let eager = favouring(again, 5.0);
        assert_ne!(engine(eager, algorithm).choose(&game, Limits::simulations(300)), Some(again), "{algorithm:?}");
    }
}

#[test]
fn a_repetition_in_a_kept_search_is_no_draw_once_its_start_is_before_the_root() {
    let mut game = game_at("english", "B:WK5:BK32,K31,K30");
    let mut engine = engine(material, Algorithm::Mcts);
    engine.analyze(&game, Limits::simulations(100_000));
    game = after(game, "31-27 5-1 32-28 1-5 28-32");
    let best = &engine.analyze(&game, Limits::simulations(4)).lines[0];
    assert!(best.visits > 4 && best.forecast.unwrap().value < -0.3, "{best:?}");
}

#[test]
fn the_smallest_searches_play_the_policys_move_rather_than_a_bad_sacrifice() {
    let game = game_at("international", "W:W32,50:B1,2,22");
    let favourite = game.rules().parse_move(game.position(), "50-45").unwrap();
    for (algorithm, simulations) in ALGORITHMS.into_iter().flat_map(|algorithm| [(algorithm, 0), (algorithm, 1)]) {
        let analysis = engine(favouring(favourite, 1.0), algorithm).analyze(&game, Limits::simulations(simulations));
        assert_eq!(analysis.chosen, Some(favourite), "{algorithm:?} {simulations}");
        assert!(simulations > 0 || analysis.effort.evaluations == 1);
    }
}

#[test]
fn broken_networks_still_give_legal_moves() {
    let game = game_at("international", "W:W31-50:B1-20");
    for broken in [f32::NAN, -1000.0, f32::INFINITY] {
        let network = move |request: Request<'_>| {
            request.logits.fill(broken);
            Evaluation { value: broken, draw: broken }
        };
        for algorithm in ALGORITHMS {
            let chosen = engine(network, algorithm).choose(&game, Limits::simulations(500)).unwrap();
            assert!(game.legal_moves().contains(&chosen));
        }
    }
}

#[test]
fn a_million_simulations_of_king_against_king_end() {
    for (name, fen) in [("english", "W:WK1:BK32"), ("international", "W:WK1:BK50")] {
        let settings = EngineSettings { memory_mb: 16, ..EngineSettings::default() };
        let analysis = Engine::new(clueless, settings).analyze(&game_at(name, fen), Limits::simulations(1_000_000));
        assert!(analysis.chosen.is_some() && analysis.effort.simulations <= 1_000_000);
    }
}

#[test]
fn limits_are_kept() {
    let game = game_at("international", "W:W31-50:B1-20");
    assert_eq!(engine(material, Algorithm::Mcts).analyze(&game, Limits::simulations(123)).effort.simulations, 123);
    let limits = Limits { evaluations: Some(1000), ..Limits::default() };
    for algorithm in ALGORITHMS {
        let spent = engine(material, algorithm).analyze(&game, limits).effort.evaluations;
        assert!((1000..1040).contains(&spent), "{algorithm:?} spent {spent}");
        assert!(engine(material, algorithm).analyze_while(&game, Limits::default(), |_| false).chosen.is_some());
    }
}

#[test]
fn self_play_targets_are_distributions_over_the_legal_moves() {
    for rule in [RootRule::Gumbel(GumbelSettings::default()), RootRule::Classic(ClassicSettings::default())] {
        for (seed, name) in RULE_SETS.iter().enumerate() {
            let mut random = seeded(&[seed as u64]);
            let mut search =
                SelfPlaySearch::new(TreeSettings::default(), rule, &Rules::named(name).unwrap().new_game(&mut random));
            while search.game().bounded_outcome().is_none() {
                let legal = search.game().legal_moves();
                search.begin(16, seed % 2 == 0);
                while let Some(request) = search.request(&mut random) {
                    let evaluation = material(request);
                    search.answer(evaluation);
                }
                let decision = search.decision(&mut random).unwrap();
                assert_eq!((decision.moves, decision.policy.len()), (&legal[..], legal.len()));
                assert!((decision.policy.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{name} {:?}", decision.policy);
                let played = decision.played;
                search.play(played);
            }
        }
    }
}

fn minimax(rules: &Rules, position: &Position, depth: i32, ply: i32) -> i32 {
    let sign = if rules.is_giveaway() { -1 } else { 1 };
    let mut moves = rules.legal_moves(position);
    if moves.is_empty() {
        return sign * (ply - 10_000);
    }
    moves.retain(|next| ply < depth || next.is_capture());
    let worth = |pieces: damzero_env::SquareSet| (pieces.len() + 2 * (pieces & position.kings()).len()) as i32;
    let may_stand = ply >= depth && (moves.is_empty() || !rules.spec().must_capture);
    let stand = may_stand.then(|| sign * (worth(position.own()) - worth(position.enemy())));
    moves.iter().map(|&next| -minimax(rules, &position.after(next), depth, ply + 1)).chain(stand).max().unwrap()
}

#[test]
fn the_yardstick_plays_a_minimax_move() {
    for (seed, name) in RULE_SETS.iter().enumerate() {
        let rules = Rules::named(name).unwrap();
        let mut random = seeded(&[seed as u64]);
        for (position, _) in random_game(&rules, &mut random).history().step_by(7) {
            let chosen = Yardstick::new(3).choose(&rules, position, &mut random, &|| false).unwrap();
            assert_eq!(-minimax(&rules, &position.after(chosen), 3, 1), minimax(&rules, position, 3, 0), "{name}");
        }
    }
}

#[test]
fn a_cancelled_yardstick_does_no_work() {
    let rules = Rules::named("canadian").unwrap();
    let mut deep = Yardstick::new(16);
    assert!(deep.choose(&rules, &rules.start(), &mut seeded(&[1]), &|| true).is_some());
    assert_eq!(deep.nodes(), 0);
}
