use std::collections::HashSet;

use damzero_arena::Openings;
use damzero_env::{Game, RULE_SETS, Rules};
use damzero_search::Yardstick;

use crate::support::{balanced, named};

/// The first openings of a seed. They must differ from one another and from those of another seed.
fn distinct_and_seeded(openings: &Openings, count: usize) -> Vec<Game> {
    let games: Vec<Game> = openings.deal(1).take(count).collect();
    assert_eq!(games.iter().map(Game::position).collect::<HashSet<_>>().len(), count, "{}", openings.rules().name());
    assert!(openings.deal(1).take(20).eq(games[..20].iter().cloned()));
    assert!(openings.deal(2).take(5).ne(games[..5].iter().cloned()));
    games
}

#[test]
fn cramped_house_rules_never_run_out_of_openings() {
    let rules = Rules::from_toml("base = 'english'\nempty_rows = 6", "tiny").unwrap();
    for openings in [Openings::balanced(&rules), Openings::unbalanced(&rules)] {
        assert_eq!(openings.deal(0).take(3000).filter(|game| game.outcome().is_none()).count(), 3000);
    }
}

#[test]
fn generated_openings_are_distinct_and_seeded() {
    for name in RULE_SETS {
        // These use up their shortest lines, which takes seconds on 8x8.
        let count = if ["international", "english", "three-move"].contains(name) { 1500 } else { 60 };
        let games = distinct_and_seeded(&balanced(name), count);
        assert!(games.iter().all(|game| game.outcome().is_none() && game.moves().len() <= 7), "{name}");
        let unbalanced = Openings::unbalanced(&named(name));
        let is_uneven = |game: &Game| Yardstick::new(4).score(game.rules(), game.position()).abs() == 1;
        assert!(distinct_and_seeded(&unbalanced, 300).iter().all(is_uneven), "{name}");
        assert_ne!(unbalanced.identity(), balanced(name).identity());
    }
}

#[test]
fn three_move_deals_the_deck_first() {
    let rules = named("three-move");
    let ballots = rules.ballots();
    let games = Openings::balanced(&rules).deal(0).take(200).collect::<Vec<_>>();
    assert!(games[..156] != ballots && ballots.iter().all(|ballot| games[..156].contains(ballot)));
    let extends =
        |game: &Game| game.moves().len() > 3 && ballots.iter().any(|ballot| ballot.moves() == &game.moves()[..3]);
    assert!(games[156..].iter().all(extends));
}

#[test]
fn ballots_are_distinct_and_three_plies_long() {
    for name in RULE_SETS {
        let rules = named(name);
        let games: Vec<Game> = Openings::ballots(&rules).unwrap().deal(1).take(1000).collect();
        assert!(games.iter().all(|game| game.moves().len() == 3 && *game.rules() == rules));
        let count = games.iter().map(|game| *game.position()).collect::<HashSet<_>>().len();
        assert!(count > 50 && games[count] == games[0], "{name}: {count}");
        assert!(count == 156 || !["english", "three-move"].contains(name), "{name}: {count}");
    }
}

#[test]
fn balanced_openings_of_any_length_lose_no_man() {
    let is_sound = |game: Game| Yardstick::new(6).score(game.rules(), game.position()) == 0;
    assert!(balanced("international").deal(0).take(500).all(is_sound));
    let rules = named("russian");
    let is_level = |game: &Game| Yardstick::new(10).score(&rules, game.position()) == 0;
    let games: Vec<Game> = Openings::balanced(&rules).deal(1).take(1000).collect();
    let longer: Vec<&Game> = games.iter().filter(|game| game.moves().len() > 4).collect();
    assert!(games[..50].iter().all(is_level) && !longer.is_empty() && longer.into_iter().all(is_level));
    assert!(!Openings::roughly_balanced(&rules).deal(1).take(50).all(|game| is_level(&game)));
}
