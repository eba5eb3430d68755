//! Spreading games over threads, and putting them back in order.
//!
//! No worker ever waits for another, so a match also runs inside a task of a busy or one-thread pool.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use damzero_env::Game;

use super::game::referee;
use super::result::Tally;
use crate::{Match, MatchError, MatchResult, Pair, PlayedGame, Player};

pub(super) type Watcher<'a> = dyn FnMut(&Pair, &MatchResult) -> Result<(), MatchError> + Send + 'a;

type Players = [Box<dyn Player>; 2];

struct Runner<'a> {
    terms: &'a Match<'a>,
    /// The number and opening of each game not yet begun.
    waiting: Mutex<Box<dyn Iterator<Item = (u64, Game)> + Send + 'a>>,
    /// Finished games whose turn to be counted has not come.
    finished: Mutex<BTreeMap<u64, PlayedGame>>,
    scorer: Mutex<(Tally, &'a mut Watcher<'a>)>,
    is_decided: AtomicBool,
    failure: OnceLock<MatchError>,
}

pub(super) fn run<'a>(terms: &'a Match<'a>, watch: &'a mut Watcher<'a>) -> Result<MatchResult, MatchError> {
    let players = spawn(terms)?;
    let games = terms.pairs.saturating_mul(2);
    let openings = terms.openings.deal(terms.seed).flat_map(|opening| [opening.clone(), opening]);
    let runner = Runner {
        terms,
        waiting: Mutex::new(Box::new((0..games).zip(openings))),
        finished: Mutex::default(),
        scorer: Mutex::new((Tally::default(), watch)),
        is_decided: AtomicBool::new(false),
        failure: OnceLock::new(),
    };
    rayon::scope(|scope| {
        for _ in 1..games.min(rayon::current_num_threads() as u64) {
            scope.spawn(|_| runner.work(None));
        }
        runner.work(Some(players));
    });
    runner.count_ready_pairs();
    let mut result = std::mem::take(&mut lock(&runner.scorer).0.result);
    result.interrupted = result.verdict.is_none() && result.games() < games;
    runner.failure.into_inner().map_or(Ok(result), Err)
}

fn spawn(terms: &Match<'_>) -> Result<Players, MatchError> {
    let spawn = |index: usize| {
        let entrant = terms.entrants[index];
        entrant.spawn().map_err(|fault| MatchError::Start { name: entrant.name(), fault })
    };
    Ok([spawn(0)?, spawn(1)?])
}

/// A panic elsewhere reaches the caller through the rayon scope, so poison needs no report of its own.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runner<'_> {
    /// A worker without players makes them only once it has a game, since its thread may have been busy until the end.
    fn work(&self, mut players: Option<Players>) {
        while let Some((number, opening)) = self.next_game() {
            let players = match players.take().map_or_else(|| spawn(self.terms), Ok) {
                Ok(ready) => players.insert(ready),
                Err(error) => return self.fail(error),
            };
            if let Some(played) = referee(players, opening, (self.terms.seed, number), || self.is_cancelled()) {
                lock(&self.finished).insert(number, played);
                self.count_ready_pairs();
            }
        }
    }

    fn next_game(&self) -> Option<(u64, Game)> {
        if self.is_cancelled() { None } else { lock(&self.waiting).next() }
    }

    fn is_cancelled(&self) -> bool {
        self.is_decided.load(Ordering::Relaxed) || self.terms.stop.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    fn fail(&self, error: MatchError) {
        self.failure.get_or_init(|| error);
        self.is_decided.store(true, Ordering::Relaxed);
    }

    /// If another worker is counting, it takes these games too, or else the next call does.
    fn count_ready_pairs(&self) {
        let Ok(mut scorer) = self.scorer.try_lock() else { return };
        let (tally, watch) = &mut *scorer;
        while !self.is_decided.load(Ordering::Relaxed)
            && let Some(pair) = self.take_pair(tally.result.pairs.total())
        {
            tally.add(&pair, self.terms.sprt);
            self.is_decided.fetch_or(tally.result.verdict.is_some(), Ordering::Relaxed);
            if let Err(error) = watch(&pair, &tally.result) {
                self.fail(error);
            }
        }
    }

    fn take_pair(&self, index: u64) -> Option<Pair> {
        let mut finished = lock(&self.finished);
        if !finished.contains_key(&(2 * index + 1)) {
            return None;
        }
        Some(Pair { index, games: [finished.remove(&(2 * index))?, finished.remove(&(2 * index + 1))?] })
    }
}
