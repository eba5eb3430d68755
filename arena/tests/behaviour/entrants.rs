use std::collections::HashSet;

use damzero_arena::*;
use damzero_search::{EngineSettings, Evaluation, Limits, Request};

use crate::support::{balanced, on_threads};

fn counter(limits: Limits, settings: EngineSettings) -> EngineEntrant<fn(Request<'_>) -> Evaluation> {
    let count_pieces = |request: Request<'_>| {
        request.logits.fill(0.0);
        let lead = request.position.own().len() as f32 - request.position.enemy().len() as f32;
        Evaluation { value: (lead / 3.0).tanh(), draw: 0.0 }
    };
    EngineEntrant::new("counter", "counter 1", count_pieces, settings, limits)
}

#[test]
fn searches_beat_random_and_repeat_on_any_thread_count() {
    let openings = balanced("english");
    let engine = counter(Limits::simulations(60), EngineSettings::default());
    for entrant in [&engine as &dyn Entrant, &YardstickEntrant(3)] {
        let terms = Match::new(entrant, &RandomEntrant, &openings).games(30);
        let [alone, together] = [1, 3].map(|threads| on_threads(threads, || terms.play().unwrap()));
        assert_eq!(alone, together);
        assert!(alone.score() > 0.85 && alone.forfeits.is_empty() && alone.work[0] > 10_000, "{alone:?}");
    }
}

#[test]
fn limits_and_settings_are_part_of_an_identity() {
    let usual = EngineSettings::default();
    let varied = EngineSettings { variety: 0.5, ..EngineSettings::default() };
    let identity = |sims, settings| counter(Limits::simulations(sims), settings).identity();
    let identities = [identity(5, usual), identity(5, usual), identity(6, usual), identity(5, varied)];
    assert_eq!(HashSet::from(identities).len(), 3);
    assert!(identity(5, usual).ends_with(&format!(",version={}", damzero_search::fingerprint())));
    let built = |limits, build| counter(limits, usual).with_build(build).identity();
    let timed = Limits::time(std::time::Duration::from_secs(1));
    assert_ne!(built(timed, "a"), built(timed, "b"));
    assert_eq!(built(Limits::simulations(5), "a"), built(Limits::simulations(5), "b"));
}

#[test]
fn a_search_without_limits_does_not_start() {
    let openings = balanced("english");
    let error = Match::new(&RandomEntrant, &counter(Limits::default(), EngineSettings::default()), &openings).play();
    assert!(error.unwrap_err().to_string().starts_with("counter does not start"));
}
