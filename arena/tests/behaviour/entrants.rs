use std::collections::HashSet;

use damzero_arena::*;
use damzero_search::{EngineSettings, Evaluation, Limits, Request};

use crate::support::balanced;

fn counter(limits: Limits, settings: EngineSettings) -> EngineEntrant<fn(Request<'_>) -> Evaluation> {
    EngineEntrant::new("counter", "counter 1", |_| Evaluation::default(), settings, limits)
}

#[test]
fn limits_and_settings_are_part_of_an_identity() {
    let usual = EngineSettings::default();
    let varied = EngineSettings { variety: Some(0.5), ..EngineSettings::default() };
    let identity = |sims, settings| counter(Limits::simulations(sims), settings).identity();
    let identities = [identity(5, usual), identity(5, usual), identity(6, usual), identity(5, varied)];
    assert_eq!(HashSet::from(identities).len(), 3);
    assert!(identity(5, usual).ends_with(&format!(",version={}", damzero_search::fingerprint())));
    let built = |limits, build| EngineEntrant { build, ..counter(limits, usual) }.identity();
    let timed = Limits::time(std::time::Duration::from_secs(1));
    assert_ne!(built(timed, "a"), built(timed, "b"));
    assert_eq!(built(Limits::simulations(5), "a"), built(Limits::simulations(5), "b"));
}

#[test]
fn a_search_without_limits_does_not_start() {
    let openings = balanced("english");
    let error =
        Match::new(&Baseline::Random, &counter(Limits::default(), EngineSettings::default()), &openings, 2).play();
    assert!(error.unwrap_err().to_string().starts_with("counter does not start"));
}
