mod field;
mod report;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use damzero_arena::{Entrant, GameCount, Openings, Tournament, TournamentError};
use damzero_search::Limits;
use damzero_train::GAMES_FILE;
use rayon::ThreadPool;

use self::field::Field;
pub use self::field::check_pool_size;
use self::report::Best;
pub use self::report::Ratings;
use super::output::warn_if_torn;
use crate::{Error, Player, Result};

pub struct RateRequest<'a> {
    pub openings: &'a Openings,
    /// The search of players that have no limits of their own.
    pub limits: Option<Limits>,
    /// Whether a run stands for every checkpoint that it has kept.
    pub all: bool,
    /// For each pairing.
    pub games: u64,
    pub seed: u64,
    /// Where new games are kept, if not in the first run.
    pub out: Option<&'a Path>,
    pub pool: &'a ThreadPool,
    pub stop: &'a AtomicBool,
}

impl RateRequest<'_> {
    /// The last of the `players` is the anchor.
    pub fn rate(
        &self,
        mut players: Vec<Player>,
        mut warn: impl FnMut(&str),
        watch: impl FnMut(GameCount) + Send,
    ) -> Result<Ratings> {
        let rules = self.openings.rules();
        let in_runs = players.iter().filter_map(Player::run).map(|run| run.path().join(GAMES_FILE)).collect();
        players.rotate_right(1);
        let field = Field::gather(&players, rules, self.limits, self.all, &mut warn)?;
        check_pool_size(field.members.len())?;

        let entrants: Vec<&dyn Entrant> = field.members.iter().map(|member| member.entrant.as_ref()).collect();
        let (store, others) = self.stores(in_runs, &mut warn);
        store.iter().chain(&others).for_each(|path| warn_if_torn(path));
        let rungs: Vec<&dyn Entrant> = field.rungs.iter().map(Box::as_ref).collect();
        let terms =
            Tournament { rungs: &rungs, seed: self.seed, ..Tournament::new(&entrants, self.openings, self.games) };
        let terms = Tournament { store: store.as_deref(), other_stores: &others, stop: Some(self.stop), ..terms };
        let standings = match self.pool.install(|| terms.rate(watch)) {
            Err(TournamentError::Interrupted) if store.is_some() => {
                return Err(Error::failed("interrupted: run the same command to resume"));
            }
            outcome => outcome?,
        };
        let best = field.runs.iter().map(|run| Best::find(run, &standings, &mut warn)).collect::<Result<_>>()?;
        Ok(Ratings { variant: rules.name().into(), field, standings, best })
    }

    /// The file that takes new games, and the others that hold some.
    fn stores(&self, mut in_runs: Vec<PathBuf>, warn: &mut dyn FnMut(&str)) -> (Option<PathBuf>, Vec<PathBuf>) {
        let is_writable = |path: &&PathBuf| File::options().append(true).create(true).open(path).is_ok();
        let store = self.out.map(Path::to_owned).or_else(|| in_runs.iter().find(is_writable).cloned());
        if let (None, Some(path)) = (&store, in_runs.first()) {
            warn(&format!("cannot write {}, so new games are not kept. Use --out FILE to keep them", path.display()));
        }
        in_runs.sort();
        in_runs.dedup();
        in_runs.retain(|path| path.is_file() && Some(path) != store.as_ref());
        (store, in_runs)
    }
}
