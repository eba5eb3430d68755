//! The entrants that search, and the openings that a search picks.

use std::collections::HashSet;

use damzero_arena::*;
use damzero_env::{Game, RULE_SETS, Rules};
use damzero_search::{EngineSettings, Evaluation, Limits, Request, Yardstick};

fn counter(limits: Limits, settings: EngineSettings) -> impl Entrant {
    let count_pieces = |request: Request<'_>| {
        request.logits.fill(0.0);
        let lead = request.position.own().len() as f32 - request.position.enemy().len() as f32;
        Evaluation { value: (lead / 3.0).tanh(), draw: 0.0 }
    };
    EngineEntrant::new("counter", "counter 1", count_pieces, settings, limits)
}

#[test]
fn searches_beat_random_and_repeat_on_any_thread_count() {
    let openings = Openings::balanced(&Rules::named("english").unwrap());
    let engine = counter(Limits::simulations(60), EngineSettings::default());
    for entrant in [&engine as &dyn Entrant, &YardstickEntrant(3)] {
        let [alone, together] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Match::new(entrant, &RandomEntrant, &openings).games(30).play().unwrap())
        });
        assert_eq!(alone, together);
        assert!(alone.score() > 0.85 && alone.forfeits.is_empty() && alone.work[0] > 10_000, "{alone:?}");
    }
}

#[test]
fn limits_and_settings_are_part_of_an_identity() {
    let usual = EngineSettings::default();
    let varied = EngineSettings { variety: 0.5, ..EngineSettings::default() };
    let identity = |sims, settings| counter(Limits::simulations(sims), settings).identity();
    assert_eq!(
        HashSet::from([identity(5, usual), identity(5, usual), identity(6, usual), identity(5, varied)]).len(),
        3
    );
}

#[test]
fn a_search_without_limits_does_not_start() {
    let openings = Openings::balanced(&Rules::named("english").unwrap());
    let error = Match::new(&RandomEntrant, &counter(Limits::default(), EngineSettings::default()), &openings).play();
    assert!(error.unwrap_err().to_string().starts_with("counter does not start"));
}

#[test]
fn unbalanced_openings_are_distinct_and_seeded() {
    for name in RULE_SETS {
        let openings = Openings::unbalanced(&Rules::named(name).unwrap());
        let games: Vec<Game> = openings.deal(1).take(300).collect();
        assert_eq!(games.iter().map(Game::position).collect::<HashSet<_>>().len(), 300, "{name}");
        let is_uneven = |game: &Game| Yardstick::new(4).score(game.rules(), game.position()).abs() == 1;
        assert!(games.iter().all(is_uneven), "{name}");
        assert!(openings.deal(1).take(5).eq(games[..5].iter().cloned()));
        assert!(openings.deal(2).take(5).ne(games[..5].iter().cloned()));
        assert_ne!(openings.identity(), Openings::balanced(openings.rules()).identity());
    }
}
