use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use damzero_arena::*;
use damzero_env::Side;
use damzero_search::{EngineSettings, Evaluation, Limits, Request};

use crate::support::{Scripted, balanced, first_move, on_threads, scripted};

#[test]
fn pairs_share_an_opening_and_are_counted_in_order() {
    let openings = balanced("english");
    let first = scripted("first", first_move);
    let mut pairs = Vec::new();
    let terms = Match { seed: 3, ..Match::new(&first, &Baseline::Random, &openings, 41) };
    let watch = |pair: &Pair, so_far: &MatchResult| {
        pairs.push(pair.clone());
        assert_eq!((pair.index + 1, so_far.pairs.total()), (pairs.len() as u64, pairs.len() as u64));
    };
    let result = on_threads(3, || terms.play_watched(watch)).unwrap();
    assert!(first.spawned.load(Ordering::Relaxed) <= 3);
    let mut wins = 0;
    let mut turns = 0;
    for (pair, opening) in pairs.iter().zip(openings.deal(3)) {
        for (played, side) in pair.games.iter().zip([Side::White, Side::Black]) {
            assert!(played.first_side == side && played.game.moves().starts_with(opening.moves()));
            wins += u64::from(played.game.outcome().unwrap().winner() == Some(side));
            turns += played.game.history().skip(opening.moves().len()).filter(|(at, _)| at.turn() == side).count();
        }
    }
    assert_eq!((result.games(), result.wins, result.work), (42, wins, [turns as u64, 0]));
    assert_eq!(result.score(), (result.wins as f64 + result.draws as f64 / 2.0) / 42.0);
    assert_eq!((result.distinct_games, result.repeated_pairs(), result.interrupted), (42, 0, false));
}

#[test]
fn repeated_pairs_are_no_evidence() {
    let english = balanced("english");
    let openings = Openings::given(english.rules(), english.deal(0).take(3).collect()).unwrap();
    let first = scripted("first", first_move);
    let last = scripted("last", |game, _| Ok(*game.legal_moves().last().unwrap()));
    let [short, long] = [6, 60].map(|games| Match::new(&first, &last, &openings, games).play().unwrap());
    assert_eq!((long.games(), long.distinct_games, long.repeated_pairs()), (60, 6, 27));
    assert_eq!(long.elo(), short.elo());
}

#[test]
#[should_panic = "only once"]
fn a_panic_in_one_game_ends_the_match() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let buggy = scripted("buggy", |game, _| {
        assert!(HAS_FAILED.swap(true, Ordering::Relaxed), "only once");
        Ok(game.legal_moves()[0])
    });
    on_threads(3, || Match::new(&buggy, &Baseline::Random, &balanced("english"), u64::MAX).play()).ok();
}

#[test]
fn a_player_that_waits_gets_more_games_at_once_while_its_opponent_keeps_to_the_threads() {
    static THINKING: [AtomicUsize; 2] = [AtomicUsize::new(0), AtomicUsize::new(0)];
    let evaluator = |_: Request<'_>| {
        THINKING[1].fetch_max(THINKING[0].fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::yield_now();
        THINKING[0].fetch_sub(1, Ordering::SeqCst);
        Evaluation::default()
    };
    let engine = |limits| EngineEntrant::new("engine", "", evaluator, EngineSettings::default(), limits);
    let openings = balanced("english");
    let opponent = engine(Limits::simulations(4));
    let play = |first: &dyn Entrant| on_threads(1, || Match::new(first, &opponent, &openings, 20).play().unwrap());
    // Its players wait, at their first move, until twelve of them do.
    let mut barrier = Some(Arc::new(Barrier::new(12)));
    let gathering = scripted("gathering", move |game, random| {
        barrier.take().inspect(|barrier| _ = barrier.wait());
        first_move(game, random)
    });
    let together = play(&Scripted { games_at_once: 12..=usize::MAX, ..gathering });
    let alone = play(&scripted("first", first_move));
    assert_eq!((together.pairs, together.work[1]), (alone.pairs, alone.work[1]));
    assert_eq!(THINKING[1].load(Ordering::SeqCst), 1);
    assert_eq!(engine(Limits::time(std::time::Duration::from_millis(1))).games_at_once(), 1..=1);
    assert_eq!(engine(Limits::simulations(1_000_000_000)).games_at_once(), 1..=8);
}

#[test]
fn an_entrants_failure_ends_the_match_and_its_game_does_not_count() {
    let openings = balanced("english");
    let mut moves = 0;
    let count = |pair: &Pair, _: &MatchResult| moves += pair.games.iter().map(|game| game.work[1]).sum::<u64>();
    let sound = scripted("sound", first_move);
    let failing = Scripted { most_moves: 300, ..scripted("failing", first_move) };
    let result = on_threads(1, || Match::new(&failing, &sound, &openings, 100).play_watched(count));
    let error = result.unwrap_err();
    assert!(error.to_string() == "the GPU is gone" && !error.is_bad_input() && (100..=310).contains(&moves), "{moves}");
}
