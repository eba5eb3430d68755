use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use damzero::{Error, Result, cache_directory};
use damzero_env::endgame::{self, EndgameError, Material, Tables};
use damzero_env::{Game, Move, Position, Rules};
use damzero_lab::Table;
use damzero_search::{exact_result, likely_result};
use rayon::ThreadPool;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::console::{Gauge, print_json};
use super::exam::{Answer, Exam, Score, count_forfeits, nearest_result};
use super::signals::interrupt;

const HELP: &str = "\
The tables are built on first use, and kept in $DAMZERO_CACHE or else your cache directory. Baselines and hub engines \
give no values, so only their moves are judged.

Examples:
  damzero accuracy runs/international
  damzero accuracy alphabeta:6 --variant english --pieces 3";

/// Measure how often a player's values and moves agree with exact endgame tables
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    exam: Exam,
    /// The most pieces on the board: up to 5 on 8x8, and 4 on larger boards [default: 4; on 12x12 and where
    /// king steps are limited, 3]
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// Positions to draw at random from the tables
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    positions: u32,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (rules, candidate, pool) = self.exam.open()?;
        let pieces = self.pieces.unwrap_or(Tables::usual_pieces(&rules));
        let tables = open_tables(&rules, pieces, &pool)?;
        // Neither a network nor an outside engine can be told a count of king steps.
        let playable =
            tables.samples(self.exam.seed).filter(|position| rules.can_move(position) && !position.counts_king_steps());
        let positions: Vec<Position> = playable.take(self.positions as usize).collect();
        let answers = candidate.ask(&rules, &positions, self.exam.seed, &pool)?;
        let judge = |(&position, answer): (&Position, &Answer)| {
            if interrupt().load(Ordering::Relaxed) {
                return Err(Error::failed("interrupted"));
            }
            Ok(Truth::of(&tables, Game::new(&rules, position), answer.played))
        };
        let truths: Vec<Option<Truth>> =
            pool.install(|| positions.par_iter().zip(&answers).map(judge).collect::<Result<_>>())?;
        let unproven = truths.iter().filter(|truth| truth.is_none()).count();
        if unproven > 0 {
            note!("{unproven} positions are left out, as it takes too long to tell whether a draw count ends them");
        }

        let mut all = Tally::default();
        let mut materials = BTreeMap::<_, Tally>::new();
        for ((position, answer), truth) in positions.iter().zip(&answers).zip(&truths) {
            let Some(truth) = truth else { continue };
            let material = Material::of(position).ok_or_else(|| Error::failed("a position is not in the tables"))?;
            for tally in [&mut all, materials.entry((material.pieces(), material)).or_default()] {
                tally.add(truth, answer);
            }
        }
        let forfeits = count_forfeits(&answers);
        let rows = materials.iter().map(|((_, material), tally)| (material.to_string(), tally));
        if self.exam.json {
            let mut report = all.json(json!({
                "player": self.exam.player, "variant": rules.name(), "pieces": pieces, "seed": self.exam.seed,
                "forfeits": forfeits, "unproven": unproven,
            }));
            report["materials"] = rows.map(|(name, tally)| tally.json(json!({ "material": name }))).collect();
            return print_json(&report);
        }
        let mut table = Table::new(["Material", "Positions", "Network value", "Search value", "Critical", "Move"]);
        rows.chain([("all".into(), &all)]).for_each(|(name, tally)| table.add(tally.row(name)));
        say!("{} against the exact tables of up to {pieces} pieces ({})\n", self.exam.player, rules.name())?;
        say!("{}\n", table.plain())?;
        all.explain()
    }
}

fn open_tables(rules: &Rules, pieces: usize, pool: &ThreadPool) -> Result<Tables> {
    let cache = cache_directory();
    let stop = interrupt();
    let mut progress = Gauge::new();
    let show = |news: endgame::News| match news {
        endgame::News::Building { pieces, done, total } => {
            progress.update(done as f64 / total as f64, || format!("building the {pieces}-piece endgame tables"));
        }
        other => progress.line(&format!("warning: {other}")),
    };
    pool.install(|| Tables::open(rules, pieces, cache.as_deref(), stop, show)).map_err(|error| match error {
        EndgameError::Stopped => Error::failed(error),
        _ => Error::bad_input(error),
    })
}

/// What holds in one position, draw counts included.
struct Truth {
    /// 1, 0 or -1 for the side to move.
    result: i8,
    /// Whether the player's move keeps it.
    is_kept: bool,
    /// The share of all moves that keep it. It would take too long to prove this of each.
    sound_share: f64,
}

impl Truth {
    fn of(tables: &Tables, mut game: Game, played: Option<Move>) -> Option<Self> {
        let result = exact_result(tables, &mut game)?;
        let legal = game.legal_moves();
        let mut sound = 0;
        let mut is_kept = false;
        for &next in &legal {
            let is_played = Some(next) == played;
            game.play(next);
            let reply = if is_played { exact_result(tables, &mut game) } else { likely_result(tables, &mut game) }?;
            game.truncate(0);
            let keeps_result = -reply >= result;
            sound += usize::from(keeps_result);
            is_kept |= keeps_result && is_played;
        }
        Some(Self { result, is_kept, sound_share: sound.max(1) as f64 / legal.len() as f64 })
    }
}

#[derive(Default)]
struct Tally {
    /// Losses, draws and wins for the side to move.
    results: [u64; 3],
    network: Score,
    search: Score,
    /// Only in critical positions: those in which some move gives up the result.
    moves: Score,
    /// How many of those a random move would get right, on average.
    by_chance: f64,
}

impl Tally {
    fn add(&mut self, truth: &Truth, answer: &Answer) {
        self.results[(truth.result + 1) as usize] += 1;
        let is_exact = |claim| claim == nearest_result(truth.result.into());
        self.network.add(answer.network.map(is_exact));
        self.search.add(answer.search.map(is_exact));
        if truth.sound_share < 1.0 {
            self.moves.add(Some(truth.is_kept));
            self.by_chance += truth.sound_share;
        }
    }

    fn positions(&self) -> u64 {
        self.results.iter().sum()
    }

    fn random_move(&self) -> Option<f64> {
        (self.moves.asked > 0).then(|| self.by_chance / self.moves.asked as f64)
    }

    fn row(&self, name: String) -> [String; 6] {
        let positions = self.positions().to_string();
        let critical = self.moves.asked.to_string();
        [name, positions, self.network.percent(), self.search.percent(), critical, self.moves.percent()]
    }

    fn explain(&self) -> Result<()> {
        say!("K is a king and M a man, with the side to move first. Intervals are 95%.")?;
        if self.network.asked > 0 {
            let commonest = self.results.into_iter().max().unwrap_or(0) as f64 / self.positions() as f64;
            say!(
                "A value is right if it is nearest to the exact result. A constant guess gets {:.1}%.",
                100.0 * commonest
            )?;
        }
        say!(
            "A move is right if it keeps the result. It counts only in critical positions, where a wrong move exists."
        )?;
        let Some(share) = self.random_move() else { return Ok(()) };
        say!("A random move gets {:.1}%.", 100.0 * share)
    }

    /// Adds its figures to an object.
    fn json(&self, mut object: Value) -> Value {
        let [losses, draws, wins] = self.results;
        object["positions"] = self.positions().into();
        object["exact"] = json!({ "wins": wins, "draws": draws, "losses": losses });
        object["network_value"] = self.network.json();
        object["search_value"] = self.search.json();
        object["move"] = self.moves.json();
        object["random_move"] = self.random_move().into();
        object
    }
}
