//! The positions of `selfplay.starts`, and the one form in which they are kept and sent.

use std::path::Path;

use damzero_env::position_list::read_openings_as;
use damzero_env::{Game, Rules};

use crate::TrainError;

/// Where a run keeps its copy.
pub(crate) const STARTS_FOLDER: &str = "starts";
const HEADER: &str = "fen\tmoves\n";

/// Games to go on from, each as its row of the table. A [`Game`] takes ten times the memory or more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Starts(pub(crate) Vec<Box<str>>);

impl Starts {
    /// Reads a user's file. An empty `name` gives no starts.
    pub(crate) fn read(name: &str, rules: &Rules, warnings: &mut Vec<String>) -> Result<Self, TrainError> {
        if name.is_empty() {
            return Ok(Self::default());
        }
        let list = read_openings_as(Path::new(name), rules, |game| Self::row(&game))
            .map_err(|error| TrainError::BadInput(format!("selfplay.starts: {error}")))?;
        warnings.extend(list.warnings);
        let forced = list.items.iter().filter(|row| Self::game(row, rules).is_some_and(is_forced_to_the_end)).count();
        let problem =
            format!("selfplay.starts: every move is forced from {forced} of the {} starts in {name}", list.items.len());
        if forced == list.items.len() {
            return Err(TrainError::BadInput(format!("{problem}: list positions that leave a choice")));
        } else if forced > 0 {
            warnings.push(format!("{problem}, so those teach nothing"));
        }
        Ok(Self(list.items))
    }

    pub(crate) fn row(game: &Game) -> Box<str> {
        let moves: Vec<_> = game.moves().iter().map(|&played| game.rules().canonical_move(played)).collect();
        format!("{}\t{}\n", game.rules().fen(game.start()), moves.join(" ")).as_str().into()
    }

    /// Reads exactly what [`row`](Self::row) wrote.
    pub(crate) fn game(row: &str, rules: &Rules) -> Option<Game> {
        let (fen, moves) = row.split_once('\t')?;
        let mut game = Game::new(rules, rules.parse_fen(fen).ok()?);
        moves.split_whitespace().try_for_each(|played| game.play_text(played).map(drop)).ok()?;
        Some(game)
    }

    /// A table that [`read`](Self::read) takes too.
    pub(crate) fn text(rows: &[Box<str>]) -> String {
        std::iter::once(HEADER).chain(rows.iter().map(|row| &**row)).collect()
    }

    /// Reads exactly what [`text`](Self::text) wrote.
    pub(crate) fn from_text(text: &str, rules: &Rules) -> Option<Self> {
        let rows = text.strip_prefix(HEADER)?.split_inclusive('\n');
        rows.map(|row| Self::game(row, rules).map(|_| row.into())).collect::<Option<_>>().map(Self)
    }

    /// The copy's place in a run, or nothing if there are no starts. It follows from the content, so a run and its bots
    /// record which positions they had, and no path.
    pub(crate) fn name(&self) -> String {
        if self.0.is_empty() { String::new() } else { Self::name_of(&Self::text(&self.0)) }
    }

    pub(crate) fn name_of(text: &str) -> String {
        format!("{STARTS_FOLDER}/{:08x}.tsv", crc32c::crc32c(text.as_bytes()))
    }
}

fn is_forced_to_the_end(mut game: Game) -> bool {
    while game.bounded_outcome().is_none() {
        let [forced] = game.legal_moves()[..] else { return false };
        game.play(forced);
    }
    true
}
