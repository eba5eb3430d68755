//! A tournament in progress. Players are the distinct identities, numbered in the order of the entrants.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::time::{Duration, Instant};

use super::store::{Sample, Store, distinct_counts};
use crate::{
    Entrant, GameCount, Match, MatchError, PoolError, Rating, Standings, Tournament, TournamentError, rate_pool,
};

/// Between writes to the store within one pairing.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

type Watcher<'a> = dyn FnMut(GameCount) + Send + 'a;

pub(super) struct Session<'a> {
    terms: &'a Tournament<'a>,
    /// Each player's identity, and the first entrant that has it.
    pub(super) players: Vec<(String, &'a dyn Entrant)>,
    numbers: HashMap<String, usize>,
    store: Store,
    progress: GameCount,
}

impl<'a> Session<'a> {
    pub(super) fn open(terms: &'a Tournament<'a>) -> Result<Self, MatchError> {
        terms.entrants.iter().try_for_each(|entrant| entrant.meet(terms.stop))?;
        let store = Store::open(terms.store, terms.other_stores, terms.openings, None, terms.seed)?;
        let mut session =
            Self { terms, players: Vec::new(), numbers: HashMap::new(), store, progress: GameCount::default() };
        terms.entrants.iter().for_each(|&entrant| _ = session.admit(entrant));
        Ok(session)
    }

    /// Makes the entrant a player and gives its number, unless one has its identity already.
    pub(super) fn admit(&mut self, entrant: &'a dyn Entrant) -> Option<usize> {
        let Entry::Vacant(place) = self.numbers.entry(entrant.identity()) else { return None };
        self.players.push((place.key().clone(), entrant));
        Some(*place.insert(self.players.len() - 1))
    }

    /// Brings each pairing up to its number of pairs.
    pub(super) fn play(&mut self, round: &[[usize; 2]], watch: &mut Watcher<'_>) -> Result<(), TournamentError> {
        let missing = |&pairing: &[usize; 2]| self.terms.pairs().saturating_sub(self.samples(pairing).len() as u64);
        let open: Vec<[usize; 2]> = self.oriented(round).into_iter().filter(|pairing| missing(pairing) > 0).collect();
        let pairs = open.iter().map(missing).fold(0, u64::saturating_add);
        for &player in open.iter().flatten().collect::<BTreeSet<_>>() {
            self.players[player].1.start()?;
        }
        self.progress.planned = self.progress.planned.saturating_add(pairs.saturating_mul(2));
        open.into_iter().try_for_each(|pairing| self.play_pairing(pairing, watch))
    }

    /// Ratings from just the scheduled pairs of `round`. Whatever else is stored must not sway the next round's draw,
    /// or a resumed tournament would play other games.
    pub(super) fn provisional_ratings(&self, round: &[[usize; 2]]) -> Result<Vec<Rating>, PoolError> {
        let result = |pairing: [usize; 2]| {
            let samples = self.samples(pairing);
            (pairing[0], pairing[1], distinct_counts(&samples[..samples.len().min(self.terms.pairs() as usize)]))
        };
        rate_pool(self.players.len(), &self.oriented(round).into_iter().map(result).collect::<Vec<_>>(), 0)
    }

    pub(super) fn standings(&self) -> Result<Standings, PoolError> {
        let mut results = Vec::new();
        let mut forfeits = vec![0; self.players.len()];
        let mut pairs = 0;
        for (key, samples) in &self.store.pairings {
            let [Some(&first), Some(&second)] = key.each_ref().map(|identity| self.numbers.get(identity)) else {
                continue;
            };
            results.push((first, second, distinct_counts(samples)));
            pairs += samples.len() as u64;
            for sample in samples {
                forfeits[first] += u64::from(sample.forfeits[0]);
                forfeits[second] += u64::from(sample.forfeits[1]);
            }
        }
        let numbers: Vec<usize> = self.terms.entrants.iter().map(|entrant| self.numbers[&entrant.identity()]).collect();
        let standings = Standings {
            ratings: Vec::new(),
            forfeits: numbers.iter().map(|&player| forfeits[player]).collect(),
            played_games: self.progress.played,
            reused_games: (2 * pairs).saturating_sub(self.progress.played),
            repeated_pairs: pairs - results.iter().map(|result| result.2.total()).sum::<u64>(),
            players: self.players.len(),
            numbers,
            results,
        };
        Ok(Standings { ratings: standings.anchored_at(0)?, ..standings })
    }

    fn play_pairing(&mut self, pairing: [usize; 2], watch: &mut Watcher<'_>) -> Result<(), TournamentError> {
        let key = self.key(pairing);
        let [first, second] = pairing.map(|player| self.players[player].1);
        // Pairings that shared their openings would not be independent.
        let [high, low] = key.each_ref().map(|identity| u64::from(crc32c::crc32c(identity.as_bytes())));
        let seed = self.terms.seed ^ (high << 32 | low);
        let mut from = self.samples(pairing).len();
        let terms = Match::new(first, second, self.terms.openings, self.terms.games.max(1));
        let terms = Match { seed, first_pair: from as u64, stop: self.terms.stop, ..terms };

        let is_kept = !first.is_anonymous() && !second.is_anonymous();
        let mut unsaved = Vec::new();
        let mut saved_at = Instant::now();
        let outcome = crate::matches::run(&terms, &mut |pair, _| {
            unsaved.push(Sample::from(pair));
            self.progress.played += 2;
            watch(self.progress);
            if saved_at.elapsed() >= SAVE_INTERVAL {
                self.store.add(&key, from, mem::take(&mut unsaved), is_kept)?;
                from = pair.index as usize + 1;
                saved_at = Instant::now();
            }
            Ok(())
        });
        self.store.add(&key, from, unsaved, is_kept).map_err(MatchError::File)?;
        if outcome?.interrupted { Err(TournamentError::Interrupted) } else { Ok(()) }
    }

    /// Each pairing once, with the lower identity first, so that its games do not depend on the order of the list.
    fn oriented(&self, round: &[[usize; 2]]) -> BTreeSet<[usize; 2]> {
        round.iter().map(|&[a, b]| if self.players[a].0 < self.players[b].0 { [a, b] } else { [b, a] }).collect()
    }

    fn key(&self, pairing: [usize; 2]) -> [String; 2] {
        pairing.map(|player| self.players[player].0.clone())
    }

    fn samples(&self, pairing: [usize; 2]) -> &[Sample] {
        self.store.samples(&self.key(pairing))
    }
}
