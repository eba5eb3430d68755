//! The pairs played so far, in memory and in a file that several processes may share.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::records::{RecordFile, STORE};
use crate::{FileError, Pair, PairCounts};

/// Pairs are listed one by one, not summed, so that two processes that played the same ones count them once.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Sample {
    /// The first player's half points, from 0 to 4.
    pub(super) points: usize,
    /// A hash of the moves.
    moves: u32,
    /// Games forfeited by each player.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) forfeits: [u8; 2],
}

fn is_zero(forfeits: &[u8; 2]) -> bool {
    *forfeits == [0; 2]
}

impl From<&Pair> for Sample {
    fn from(pair: &Pair) -> Self {
        let forfeits = || pair.games.iter().filter_map(|played| played.forfeit.as_ref());
        let forfeits = [0, 1].map(|entrant| forfeits().filter(|forfeit| forfeit.entrant == entrant).count() as u8);
        let [first, second] = pair.games.each_ref().map(|played| played.fingerprint());
        Self { points: pair.half_points(), moves: (first ^ second >> 32) as u32, forfeits }
    }
}

/// The counts of those samples that repeat no earlier one.
pub(super) fn distinct_counts(samples: &[Sample]) -> PairCounts {
    let (mut seen, mut counts) = (HashSet::new(), PairCounts::default());
    for sample in samples.iter().filter(|sample| seen.insert(sample.moves)) {
        counts.0[sample.points.min(4)] += 1;
    }
    counts
}

/// A run of pairs of one pairing.
#[derive(Serialize, Deserialize)]
struct Record {
    players: [String; 2],
    openings: String,
    seed: u64,
    from: usize,
    pairs: Vec<Sample>,
}

/// Holds the pairs of one supply of openings and one seed. The file may hold others too.
pub(super) struct Store {
    file: Option<RecordFile>,
    openings: String,
    seed: u64,
    /// By the two identities, in rising order.
    pub(super) pairings: BTreeMap<[String; 2], Vec<Sample>>,
}

impl Store {
    pub(super) fn open(
        path: Option<&Path>,
        others: &[PathBuf],
        openings: String,
        seed: u64,
    ) -> Result<Self, FileError> {
        let mut store = Self { file: None, openings, seed, pairings: BTreeMap::new() };
        let mut records: Vec<(u64, Record)> = Vec::new();
        if let Some(path) = path {
            records = store.file.insert(RecordFile::open(path, STORE, Vec::new())?).locked(RecordFile::read_new)?;
        }
        for path in others {
            records.extend(RecordFile::open_to_read(path, STORE)?.locked(RecordFile::read_new)?);
        }
        // One file may go on where another stopped.
        records.sort_by_key(|(_, record)| record.from);
        records.into_iter().for_each(|(_, record)| store.absorb(record));
        Ok(store)
    }

    pub(super) fn samples(&self, players: &[String; 2]) -> &[Sample] {
        self.pairings.get(players).map_or(&[], Vec::as_slice)
    }

    /// Stores the pairs numbered from `from`, and takes in what other processes have stored meanwhile.
    pub(super) fn add(&mut self, players: &[String; 2], from: usize, pairs: Vec<Sample>) -> Result<(), FileError> {
        if pairs.is_empty() {
            return Ok(());
        }
        let record = Record { players: players.clone(), openings: self.openings.clone(), seed: self.seed, from, pairs };
        let append = |file: &mut RecordFile| file.read_new().and_then(|others| file.append(&record).map(|()| others));
        let others = self.file.as_mut().map_or(Ok(Vec::new()), |file| file.locked(append))?;
        others.into_iter().map(|(_, other)| other).chain([record]).for_each(|record| self.absorb(record));
        Ok(())
    }

    /// The first result of each pair stands.
    fn absorb(&mut self, record: Record) {
        if record.openings == self.openings && record.seed == self.seed {
            let known = self.pairings.entry(record.players).or_default();
            if let Some(overlap) = known.len().checked_sub(record.from) {
                known.extend(record.pairs.into_iter().skip(overlap));
            }
        }
    }
}
