//! The positions of `selfplay.starts`, and the one form in which they are kept and sent.

use std::path::Path;

use damzero_env::position_list::read_openings;
use damzero_env::{Game, Rules};

use crate::TrainError;

/// Where a run keeps its copy.
pub(crate) const STARTS_FOLDER: &str = "starts";
const HEADER: &str = "fen\tmoves\n";

/// Games to go on from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Starts(pub(crate) Vec<Game>);

impl Starts {
    /// Reads a user's file. An empty `name` gives no starts.
    pub(crate) fn read(name: &str, rules: &Rules, warnings: &mut Vec<String>) -> Result<Self, TrainError> {
        if name.is_empty() {
            return Ok(Self::default());
        }
        let list = read_openings(Path::new(name), rules)
            .map_err(|error| TrainError::BadInput(format!("selfplay.starts: {error}")))?;
        warnings.extend(list.warnings);
        Ok(Self(list.items))
    }

    /// A table that [`read`](Self::read) takes too.
    pub(crate) fn text(&self) -> String {
        let line = |game: &Game| {
            let moves: Vec<_> = game.moves().iter().map(|&played| game.rules().canonical_move(played)).collect();
            format!("{}\t{}\n", game.rules().fen(game.start()), moves.join(" "))
        };
        std::iter::once(HEADER.to_owned()).chain(self.0.iter().map(line)).collect()
    }

    /// Reads exactly what [`text`](Self::text) wrote.
    pub(crate) fn from_text(text: &str, rules: &Rules) -> Option<Self> {
        let game = |line: &str| {
            let (fen, moves) = line.split_once('\t')?;
            let mut game = Game::new(rules, rules.parse_fen(fen).ok()?);
            moves.split_whitespace().try_for_each(|played| game.play_text(played).map(drop)).ok()?;
            Some(game)
        };
        text.strip_prefix(HEADER)?.lines().map(game).collect::<Option<_>>().map(Self)
    }

    /// The copy's place in a run, or nothing if there are no starts. It follows from the content, so a run and its bots
    /// record which positions they had, and no path.
    pub(crate) fn name(&self) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        format!("{STARTS_FOLDER}/{:08x}.tsv", crc32c::crc32c(self.text().as_bytes()))
    }
}
