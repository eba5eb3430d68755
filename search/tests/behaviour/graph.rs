//! What is particular to MCTS on a graph: shared positions, kept searches, bounded memory and threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use damzero_env::{Game, Notation, RuleSpec, Rules};
use damzero_search::*;

use crate::support::{game, game_at, haarlem_shot};

/// Counts each thread's bytes, and their peak.
struct Counting;

thread_local!(static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) });

fn count(change: isize) {
    let (now, peak) = BYTES.get();
    BYTES.set((now + change, peak.max(now + change)));
}

// SAFETY: every call goes on to the system's allocator unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn noise(request: Request<'_>) -> Evaluation {
    let lead = request.position.own().len() as f32 - request.position.enemy().len() as f32;
    Evaluation { value: (lead / 3.0 + (request.position.key() % 200) as f32 / 2000.0 - 0.05).tanh(), draw: 0.1 }
}

fn engine<E: Evaluator>(evaluator: E, memory_mb: u32) -> Engine<E> {
    Engine::new(evaluator, EngineSettings { memory_mb, ..EngineSettings::default() })
}

fn visits(analysis: &Analysis) -> u64 {
    analysis.lines.iter().map(|line| u64::from(line.visits)).sum()
}

#[test]
fn a_position_is_expanded_once_however_it_is_reached() {
    let mut seen = HashSet::new();
    let mut repeats = 0;
    let watched = |request: Request<'_>| {
        repeats += usize::from(!request.moves.is_empty() && !seen.insert(*request.position));
        noise(request)
    };
    engine(watched, 256).analyze(&game("international", ""), Limits::simulations(20_000));
    // Only a node that met a full store is made again.
    assert!(seen.len() > 2000 && repeats < 10, "{repeats} of {}", seen.len());
}

#[test]
fn a_long_search_keeps_to_its_memory_and_repeats_itself() {
    for name in ["international", "suicide"] {
        let game = game(name, "");
        let mut engine = engine(noise, 1);
        BYTES.set((0, 0));
        let analysis = engine.analyze(&game, Limits::simulations(400_000));
        assert!((1 << 19..=1 << 20).contains(&BYTES.get().1), "{name}: {:?}", BYTES.get());
        assert_eq!((analysis.effort.simulations, visits(&analysis)), (400_000, 400_000));
        engine.new_game(0);
        assert_eq!(engine.analyze(&game, Limits::simulations(400_000)), analysis);
    }
}

#[test]
fn every_line_that_is_asked_for_gets_its_share_even_after_a_proof() {
    for (game, is_won) in [(haarlem_shot(), false), (game_at("international", "W:W28,33,39,50:B17"), true)] {
        let settings = EngineSettings { lines: 4, ..EngineSettings::default() };
        let analysis = Engine::new(noise, settings).analyze(&game, Limits::simulations(40_000));
        assert!(analysis.lines[..4].iter().all(|line| line.visits > 4000 || line.proof.is_some()), "{analysis:?}");
        assert_eq!(analysis.lines[0].proof.is_some(), is_won);
        assert!(is_won || analysis.chosen == engine(noise, 256).choose(&game, Limits::simulations(40_000)));
    }
}

#[test]
fn a_search_can_be_stopped_at_any_call_and_the_next_one_works() {
    let game = game("international", "32-28");
    let mut engine = engine(noise, 1);
    for due in 1..400 {
        let mut calls = 0;
        let analysis = engine.analyze_while(&game, Limits::default(), |_| {
            calls += 1;
            calls != due % 97 + 1
        });
        assert_eq!((calls, analysis.lines.len()), (due % 97 + 1, game.legal_moves().len()));
    }
}

#[test]
fn the_search_of_a_played_move_is_kept_even_without_its_history() {
    let mut game = game("english", "");
    let mut engine = engine(noise, 256);
    let best = engine.analyze(&game, Limits::simulations(3000)).lines.swap_remove(0);
    game.play(best.moves[0]);
    let kept = engine.analyze(&Game::new(game.rules(), *game.position()), Limits::simulations(10));
    assert!(visits(&kept) + 1 >= u64::from(best.visits) + 10 && best.visits > 100);
}

#[test]
fn an_unrelated_position_is_analysed_as_by_a_new_engine() {
    let mut used = engine(noise, 256);
    let far = "c3-d4 b6-a5 b2-c3 a7-b6 a1-b2 h6-g5 g3-h4 g7-h6 h2-g3 h8-g7";
    for game in [game("russian", ""), game("brazilian", ""), game("brazilian", far)] {
        let limits = Limits::simulations(2000);
        assert_eq!(used.analyze(&game, limits), engine(noise, 256).analyze(&game, limits));
    }
}

#[test]
fn threads_grow_one_graph_through_its_collections() {
    let callers = Arc::new(Mutex::new(HashSet::new()));
    let seen = callers.clone();
    let watched = move |request: Request<'_>| {
        seen.lock().unwrap().insert(std::thread::current().id());
        noise(request)
    };
    let game = haarlem_shot();
    let mut engine = engine(watched, 1).with_threads(3);
    let is_helped = |now: Analysis| now.effort.simulations > 50_000 && visits(&now) > 2 * now.effort.simulations;
    let mut calls = 0;
    let analysis = engine.analyze_while(&game, Limits::simulations(5_000_000), |report| {
        calls += 1;
        calls % 1000 != 0 || !is_helped(report())
    });
    assert_eq!(game.rules().canonical_move(analysis.chosen.unwrap()), "23-29");
    assert!(callers.lock().unwrap().len() >= 3 && visits(&analysis) > analysis.effort.simulations);
}

#[test]
fn a_position_with_more_moves_than_the_store_holds_gets_a_move_at_once() {
    let russian = Rules::named("russian").unwrap().spec().clone();
    let rules = Rules::new(RuleSpec { board_size: 12, notation: Notation::Numeric, ..russian }).unwrap();
    let fen = "W:WK1,K3,K6,K7,K31,K42,K66,K70,K72:B8-12,20,21,23,24,27,32,34,36,40,44,45,47,48,56-61,K67";
    let game = Game::new(&rules, rules.parse_fen(fen).unwrap());
    assert_eq!(engine(noise, 1).analyze_while(&game, Limits::default(), |_| false).lines.len(), 40_632);
}
