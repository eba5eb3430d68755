//! The file from which a killed match resumes.

use std::path::Path;
use std::time::Duration;

use damzero_env::{Game, Rules};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::result::Tally;
use crate::openings::transcript;
use crate::records::{JOURNAL, RecordFile};
use crate::{
    Adjudication, Fault, FileError, FileProblem, Forfeit, Match, MatchResult, Pair, PlayedGame, Ruling, Sprt, Thought,
};

#[derive(Serialize, Deserialize)]
struct PairRecord {
    pair: u64,
    games: [GameRecord; 2],
}

#[derive(Serialize, Deserialize)]
struct GameRecord {
    /// The first position, then every move.
    game: String,
    work: [u64; 2],
    /// The entrant that forfeited, and why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    forfeit: Option<(usize, Fault)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ruling: Option<Ruling>,
    /// The ply, the microseconds, the work and the score of each.
    #[serde(default)]
    thoughts: Vec<(usize, u64, u64, Option<i32>)>,
}

pub(super) struct Journal {
    file: RecordFile,
    /// Records not yet replayed, with their line numbers.
    stored: std::vec::IntoIter<(u64, PairRecord)>,
}

/// What a journal's header says of its match, whichever players and release played it.
#[derive(Deserialize)]
pub struct StoredMatch {
    /// The identities of the players.
    pub first: String,
    pub second: String,
    pub rules: Rules,
    pub seed: u64,
}

impl StoredMatch {
    /// Counts all pairs in a journal, and shows each to `watch`. The moves of an opening pass for the players' own.
    pub fn read(
        path: &Path,
        sprt: Option<Sprt>,
        mut watch: impl FnMut(&Self, &Pair),
    ) -> Result<(Self, MatchResult), FileError> {
        let mut file = RecordFile::open_to_read(path, JOURNAL)?;
        let records: Vec<(u64, PairRecord)> = file.read_new()?;
        let terms: Self = file.stored_header()?;
        let mut tally = Tally::default();
        for (index, (line, record)) in (0..).zip(records) {
            let start = record.games[0].game.split(' ').next().and_then(|fen| terms.rules.parse_fen(fen).ok());
            let pair = start.and_then(|start| record.replay(index, [&Game::new(&terms.rules, start); 2]));
            let pair = pair.ok_or_else(|| file.error(FileProblem::Damaged(line)))?;
            tally.add(&pair, sprt);
            watch(&terms, &pair);
        }
        Ok((terms, tally.result))
    }
}

impl Journal {
    /// The number of games and the test are not in the header, since they decide only where a match stops.
    pub(super) fn open(path: &Path, terms: &Match<'_>) -> Result<Self, FileError> {
        let rules = terms.openings.rules();
        let header = vec![
            ("variant", json!(rules.name())),
            ("rules", json!(rules)),
            ("first", json!(terms.entrants[0].identity())),
            ("second", json!(terms.entrants[1].identity())),
            ("seed", json!(terms.seed)),
            ("openings", json!(terms.openings.identity())),
            ("adjudication", json!(terms.adjudication.and_then(Adjudication::identity))),
        ];
        let mut file = RecordFile::claim(path, JOURNAL, header)?;
        Ok(Self { stored: file.read_new()?.into_iter(), file })
    }

    /// The next stored pair, which must be pair `index` and start with the next two of `openings`.
    pub(super) fn replay(
        &mut self,
        index: u64,
        openings: &mut impl Iterator<Item = Game>,
    ) -> Result<Option<Pair>, FileError> {
        let Some((line, record)) = self.stored.next() else { return Ok(None) };
        let dealt = [(); 2].map(|()| openings.next().expect("a deal never ends"));
        record.replay(index, dealt.each_ref()).map(Some).ok_or_else(|| self.file.error(FileProblem::Damaged(line)))
    }

    pub(super) fn has_more(&self) -> bool {
        self.stored.len() > 0
    }

    pub(super) fn append(&mut self, pair: &Pair) -> Result<(), FileError> {
        let thought = |own: &Thought| (own.ply, own.time.as_micros() as u64, own.work, own.score);
        let record = |played: &PlayedGame| GameRecord {
            game: transcript(&played.game),
            work: played.work,
            forfeit: played.forfeit.clone().map(|forfeit| (forfeit.entrant, forfeit.reason)),
            ruling: played.ruling,
            thoughts: played.thoughts.iter().map(thought).collect(),
        };
        self.file.append(&PairRecord { pair: pair.index, games: pair.games.each_ref().map(record) })
    }
}

impl PairRecord {
    fn replay(&self, index: u64, openings: [&Game; 2]) -> Option<Pair> {
        let [first, second] = [0, 1].map(|half| self.games[half].replay(openings[half], 2 * index + half as u64));
        (self.pair == index).then_some(Pair { index, games: [first?, second?], from_journal: true })
    }
}

impl GameRecord {
    fn replay(&self, opening: &Game, number: u64) -> Option<PlayedGame> {
        let mut played = PlayedGame::begin(opening.clone(), number);
        for text in self.game.strip_prefix(&transcript(opening))?.split_whitespace() {
            played.game.play_text(text).ok()?;
        }
        let thought = |&(ply, micros, work, score)| Thought { ply, time: Duration::from_micros(micros), work, score };
        played.work = self.work;
        played.ruling = self.ruling;
        played.thoughts = self.thoughts.iter().map(thought).collect();
        played.forfeit = self.forfeit.clone().map(|(entrant, reason)| Forfeit { game: number, entrant, reason });
        let is_sound = played.forfeit.iter().all(|forfeit| forfeit.entrant < 2)
            && played.thoughts.iter().all(|thought| thought.ply < played.game.moves().len());
        (is_sound && played.is_over()).then_some(played)
    }
}
