use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_arena::Baseline::{AlphaBeta, Random};
use damzero_arena::*;
use rand::seq::IndexedRandom;

use crate::support::{balanced, scratch, scripted};

const LADDER: [&dyn Entrant; 4] = [&Random, &AlphaBeta(4), &AlphaBeta(1), &AlphaBeta(2)];

fn equals(count: usize) -> Vec<impl Entrant> {
    (0..count).map(|name| scripted(name, |game, random| Ok(*game.legal_moves().choose(random).unwrap()))).collect()
}

fn stored<'a>(terms: Tournament<'a>, path: &'a Path) -> Tournament<'a> {
    Tournament { store: Some(path), ..terms }
}

fn rate(terms: Tournament<'_>) -> Standings {
    terms.rate(|_| ()).unwrap()
}

#[test]
fn deeper_searches_rate_higher_and_twins_are_one_player() {
    let entrants = [&LADDER[..], &[&AlphaBeta(4)]].concat();
    let openings = balanced("english");
    let mut last = GameCount::default();
    let standings = Tournament::new(&entrants, &openings, 60).rate(|progress| last = progress).unwrap();
    let [random, four, one, two, twin] = standings.anchored_at(2).unwrap()[..] else { panic!("{standings:?}") };
    assert!(random.high < 0.0 && one.elo == 0.0 && two.low > 0.0 && four.low > two.elo, "{standings:?}");
    assert_eq!((twin, last.played, last.planned), (four, standings.played_games, standings.played_games));
}

#[test]
fn rungs_join_only_until_the_anchor_is_in_reach() {
    let (openings, peer) = (balanced("english"), equals(1));
    let rungs = [LADDER[1], LADDER[3], &peer[0], LADDER[2]];
    let pairings =
        |entrants| rate(Tournament { rungs: &rungs, ..Tournament::new(entrants, &openings, 20) }).played_games / 20;
    // The first rung is an entrant already. The next two join, and all four players meet.
    assert_eq!((pairings(&LADDER[..2]), pairings(&[LADDER[0], &peer[0]])), (6, 1));
}

#[test]
fn only_missing_games_are_played() {
    let (_dir, path, openings) = scratch("english");
    let terms = stored(Tournament::new(&LADDER[..3], &openings, 10), &path);
    let first = rate(terms);
    let again = rate(terms);
    let longer = rate(Tournament { games: 16, ..terms });
    assert_eq!((first.played_games, again.played_games, again.reused_games, longer.played_games), (30, 0, 30, 18));
    assert_eq!(first.ratings, again.ratings);
    assert_eq!(longer.ratings, rate(Tournament::new(&LADDER[..3], &openings, 16)).ratings);
    assert_eq!(rate(stored(Tournament::new(&[LADDER[2], LADDER[0]], &openings, 16), &path)).played_games, 0);
    assert_eq!(rate(stored(Tournament::new(&LADDER, &openings, 16), &path)).reused_games, 48);
    assert_eq!(rate(Tournament { seed: 1, ..terms }).reused_games, 0);
    let others = Openings::unbalanced(openings.rules());
    assert_eq!(rate(stored(Tournament::new(&LADDER, &others, 2), &path)).reused_games, 0);
}

#[test]
fn the_games_of_an_anonymous_entrant_count_but_are_not_stored() {
    let (_dir, path, openings) = scratch("english");
    let stranger = scripted("anonymous", crate::support::first_move);
    let entrants = [LADDER[0], LADDER[2], &stranger];
    let [first, again] = [0, 1].map(|_| rate(stored(Tournament::new(&entrants, &openings, 10), &path)));
    assert_eq!((first.played_games, again.played_games, first.ratings), (30, 20, again.ratings));
}

#[test]
fn stops_kills_and_rivals_change_no_rating() {
    let (_dir, path, openings) = scratch("english");
    let players = equals(9);
    let entrants: Vec<&dyn Entrant> = players.iter().map(|player| player as _).collect();
    let expected = rate(Tournament::new(&entrants, &openings, 10));
    let terms = stored(Tournament::new(&entrants, &openings, 10), &path);

    let stop = AtomicBool::new(false);
    let stopped =
        Tournament { stop: Some(&stop), ..terms }.rate(|count| stop.store(count.played >= 34, Ordering::Relaxed));
    assert!(matches!(stopped, Err(TournamentError::Interrupted)));
    let resumed = rate(terms);
    assert!(resumed.reused_games >= 34 && resumed.ratings == expected.ratings);

    let bytes = fs::read(&path).unwrap();
    for cut in (0..bytes.len()).step_by(bytes.len() / 7) {
        fs::write(&path, &bytes[..cut]).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert_eq!(rate(terms).ratings, expected.ratings));
            }
        });
        assert_eq!((rate(terms).played_games, rate(terms).reused_games), (0, expected.played_games));
    }
}

#[test]
fn cost_grows_in_step_with_the_pool() {
    let openings = balanced("english");
    let players = equals(300);
    let entrants: Vec<&dyn Entrant> = players.iter().map(|player| player as _).collect();
    let standings = rate(Tournament::new(&entrants, &openings, 8));
    assert!(standings.played_games <= 4 * 300 * 8);
    // All are equally strong, so the far end of the list must be placed about as well as the near one.
    assert!(standings.ratings.iter().all(|rating| rating.high - rating.low < 500.0));
}

#[test]
fn repeated_pairs_and_unusable_pools_are_reported() {
    let openings = balanced("english");
    let rules = openings.rules();
    let forced = damzero_env::Game::new(rules, rules.parse_fen("W:W18:B14").unwrap());
    let standings = rate(Tournament::new(&LADDER[..2], &Openings::given(rules, vec![forced]).unwrap(), 40));
    assert_eq!((standings.repeated_pairs, standings.ratings[1].games), (19, 2));
    assert!(matches!(Tournament::new(&[], &openings, 2).rate(|_| ()), Err(TournamentError::Pool(_))));
    assert_eq!(rate(Tournament::new(&LADDER[..1], &openings, 2)).played_games, 0);
}

#[test]
fn with_enough_neighbours_all_meet_all_and_any_entrant_can_be_the_anchor() {
    let openings = balanced("english");
    let players = equals(8);
    let entrants: Vec<&dyn Entrant> = players.iter().map(|player| player as _).collect();
    let standings = rate(Tournament { neighbours: 7, ..Tournament::new(&entrants, &openings, 10) });
    assert!(standings.ratings.iter().all(|rating| rating.games == 70));
    let reversed: Vec<&dyn Entrant> = entrants.iter().rev().copied().collect();
    let direct = rate(Tournament { neighbours: 7, ..Tournament::new(&reversed, &openings, 10) }).ratings;
    let is_alike = |(a, b): (&Rating, &Rating)| (a.elo - b.elo).abs() + (a.low - b.low).abs() < 1e-3;
    assert!(standings.anchored_at(7).unwrap().iter().rev().zip(&direct).all(is_alike));
    assert_eq!(standings.anchored_at(8), Err(PoolError::NoSuchPlayer(8)));
}

#[test]
fn other_stores_are_read_and_left_alone() {
    let (_dir, path, openings) = scratch("english");
    let paths = ["first", "second"].map(|name| path.with_file_name(name));
    let terms = Tournament::new(&LADDER[..2], &openings, 16);
    rate(stored(Tournament { games: 10, ..terms }, &paths[0]));
    let before = fs::read(&paths[0]).unwrap();
    // Readers must ask for no more than this, since NFS would refuse them.
    let other_reader = fs::File::open(&paths[0]).unwrap();
    other_reader.lock_shared().unwrap();
    assert_eq!(rate(Tournament { other_stores: &paths[..1], ..stored(terms, &paths[1]) }).played_games, 6);
    let both = rate(Tournament { other_stores: &[paths[1].clone(), paths[0].clone()], ..terms });
    assert_eq!((both.played_games, both.ratings), (0, rate(terms).ratings));
    assert_eq!(fs::read(&paths[0]).unwrap(), before);
}
