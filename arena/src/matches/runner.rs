//! Spreading games over threads, and putting them back in order.
//!
//! No worker ever waits for another, so a match also runs inside a task of a busy or one-thread pool.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use damzero_env::Game;

use super::journal::Journal;
use super::referee::referee;
use super::result::Tally;
use super::semaphore::Semaphore;
use crate::{Match, MatchError, MatchResult, Pair, PlayedGame, Player};

pub(crate) type Watcher<'a> = dyn FnMut(&Pair, &MatchResult) -> Result<(), MatchError> + Send + 'a;

/// A search may recurse deeply.
const STACK_BYTES: usize = 16 << 20;

type Players = [Box<dyn Player>; 2];

struct Runner<'a, 'o> {
    terms: &'a Match<'a>,
    /// The number and opening of each game not yet begun.
    waiting: Mutex<Box<dyn Iterator<Item = (u64, Game)> + Send + 'o>>,
    /// Finished games whose turn to be counted has not come.
    finished: Mutex<BTreeMap<u64, PlayedGame>>,
    scorer: Mutex<Scorer<'a>>,
    is_decided: AtomicBool,
    failure: OnceLock<MatchError>,
    /// Only if there are more games at once than threads in the pool.
    cores: Option<Semaphore>,
}

/// What happens to each pair, in order.
struct Scorer<'a> {
    terms: &'a Match<'a>,
    tally: Tally,
    journal: Option<Journal>,
    watch: &'a mut Watcher<'a>,
}

/// As [`Match::play_watched`], for a `watch` that can fail, which ends the match.
pub(crate) fn run<'a>(terms: &'a Match<'a>, watch: &'a mut Watcher<'a>) -> Result<MatchResult, MatchError> {
    let is_single = terms.entrants.iter().any(|entrant| entrant.is_single());
    let (threads, at_once) = if is_single { (1, 1) } else { (rayon::current_num_threads(), games_at_once(terms)) };
    let cores = (at_once > threads).then(|| Semaphore::new(threads));
    // Before the journal, so that an engine that does not start leaves no file behind.
    check_openings(terms)?;
    let players = spawn_both(terms)?;
    if terms.journal.is_some() {
        terms.entrants.iter().try_for_each(|entrant| entrant.meet(terms.stop))?;
    }
    let journal = terms.journal.map(|path| Journal::open(path, terms)).transpose()?;
    let mut scorer = Scorer { terms, tally: Tally::default(), journal, watch };
    let mut openings = terms.deal();
    scorer.resume(&mut openings)?;

    let games = 2 * scorer.next_pair()..terms.games.div_ceil(2).saturating_mul(2);
    let workers = games.end.saturating_sub(games.start).min(threads.max(at_once) as u64);
    let runner = Runner {
        terms,
        waiting: Mutex::new(Box::new(games.zip(openings))),
        finished: Mutex::default(),
        is_decided: AtomicBool::new(scorer.is_finished()),
        scorer: Mutex::new(scorer),
        failure: OnceLock::new(),
        cores,
    };
    if runner.cores.is_some() {
        // A thread that the system refuses only leaves its games to the others.
        thread::scope(|scope| {
            let waiter = || thread::Builder::new().stack_size(STACK_BYTES);
            (1..workers).for_each(|_| _ = waiter().spawn_scoped(scope, || runner.work(None)));
            runner.work(Some(players));
        });
    } else {
        rayon::scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| runner.work(None)));
            runner.work(Some(players));
        });
    }
    runner.count_ready_pairs();
    let scorer = runner.scorer.into_inner().unwrap_or_else(PoisonError::into_inner);
    let interrupted = !scorer.is_finished();
    let interrupted_reading = interrupted && scorer.journal.as_ref().is_some_and(Journal::has_more);
    let result = MatchResult { interrupted, interrupted_reading, ..scorer.tally.result };
    runner.failure.into_inner().map_or(Ok(result), Err)
}

impl Scorer<'_> {
    fn next_pair(&self) -> u64 {
        self.terms.first_pair + self.tally.result.pairs.total()
    }

    fn is_finished(&self) -> bool {
        let result = &self.tally.result;
        // Once repeats outnumber new pairs, the openings are used up and a test can learn no more.
        let is_stuck = self.terms.sprt.is_some() && result.repeated_pairs() > result.distinct_pairs.total().max(20);
        result.verdict.is_some() || is_stuck || self.next_pair() >= self.terms.games.div_ceil(2)
    }

    fn resume(&mut self, openings: &mut impl Iterator<Item = Game>) -> Result<(), MatchError> {
        while !self.is_finished()
            && !self.terms.is_stopped()
            && let index = self.next_pair()
            && let Some(journal) = &mut self.journal
            && let Some(pair) = journal.replay(index, openings)?
        {
            self.count(&pair)?;
        }
        Ok(())
    }

    fn count(&mut self, pair: &Pair) -> Result<(), MatchError> {
        if let Some(journal) = self.journal.as_mut().filter(|_| !pair.from_journal) {
            journal.append(pair)?;
        }
        self.tally.add(pair, self.terms.sprt);
        (self.watch)(pair, &self.tally.result)
    }
}

/// What one entrant would like, as far as both can bear it.
fn games_at_once(terms: &Match<'_>) -> usize {
    let [first, second] = terms.entrants.map(|entrant| entrant.games_at_once());
    *first.start().max(second.start()).min(first.end()).min(second.end())
}

fn check_openings(terms: &Match<'_>) -> Result<(), MatchError> {
    terms.entrants.iter().try_for_each(|entrant| {
        let checked = terms.openings.listed().try_for_each(|opening| entrant.check_opening(&opening));
        checked.map_err(|fault| MatchError::Start { name: entrant.name(), fault })
    })
}

fn spawn_both(terms: &Match<'_>) -> Result<Players, MatchError> {
    Ok([terms.entrants[0].start()?, terms.entrants[1].start()?])
}

/// A panic elsewhere reaches the caller through the rayon scope, so poison needs no report of its own.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stops the other workers, which would otherwise play on behind a game that never arrives.
struct StopOnPanic<'a>(&'a AtomicBool);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Ordering::Relaxed);
    }
}

impl Runner<'_, '_> {
    /// A worker without players makes them only once it has a game, since its thread may have been busy until the end.
    fn work(&self, mut players: Option<Players>) {
        let _guard = StopOnPanic(&self.is_decided);
        while let Some((number, opening)) = self.next_game() {
            let players = match players.take().map_or_else(|| spawn_both(self.terms), Ok) {
                Ok(ready) => players.insert(ready),
                Err(error) => return self.fail(error),
            };
            let played = referee(players, opening, (self.terms, number), self.cores.as_ref(), || self.is_cancelled());
            if let Some(fault) = self.terms.entrants.iter().find_map(|entrant| entrant.failure()) {
                return self.fail(MatchError::Broken(fault));
            }
            if let Some(played) = played {
                lock(&self.finished).insert(number, played);
                self.count_ready_pairs();
            }
        }
    }

    fn next_game(&self) -> Option<(u64, Game)> {
        if self.is_cancelled() { None } else { lock(&self.waiting).next() }
    }

    fn is_cancelled(&self) -> bool {
        self.is_decided.load(Ordering::Relaxed) || self.terms.is_stopped()
    }

    fn fail(&self, error: MatchError) {
        self.failure.get_or_init(|| error);
        self.is_decided.store(true, Ordering::Relaxed);
    }

    /// If another worker is counting, it takes these games too, or else the next call does.
    fn count_ready_pairs(&self) {
        let Ok(mut scorer) = self.scorer.try_lock() else { return };
        while !self.is_decided.load(Ordering::Relaxed)
            && let Some(pair) = self.take_pair(scorer.next_pair())
        {
            if let Err(error) = scorer.count(&pair) {
                self.fail(error);
            }
            self.is_decided.fetch_or(scorer.is_finished(), Ordering::Relaxed);
        }
    }

    fn take_pair(&self, index: u64) -> Option<Pair> {
        let mut finished = lock(&self.finished);
        if !finished.contains_key(&(2 * index + 1)) {
            return None;
        }
        let games = [finished.remove(&(2 * index))?, finished.remove(&(2 * index + 1))?];
        Some(Pair { index, games, from_journal: false })
    }
}
