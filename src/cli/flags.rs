use damzero::{Error, Player, Result, common_rules, load_openings, shared_tables};
use damzero_arena::{Adjudication, Openings};
use damzero_env::endgame::Tables;
use damzero_env::input::excerpt;
use damzero_env::{Game, Rules, position_list};
use damzero_models::Device;
use damzero_search::Limits;
use damzero_train::Seconds;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The help for `--sims` in the commands that a person waits for.
pub(crate) const SIMS_HELP: &str = "Simulations for each position [default: 20000]";

#[derive(clap::Args)]
pub(crate) struct Variant {
    /// The rule set: international, english, canadian, russian, brazilian, spanish, portuguese, italian, czech,
    /// suicide, junior, three-move, frisian, frysk, breakthrough, killer, antidraughts, pool, or a rules file
    /// [default: that of the run or bot, else international]
    #[arg(long, value_name = "V")]
    pub(crate) variant: Option<String>,
}

impl Variant {
    /// The rule set of a command with these players.
    pub(crate) fn rules<'a>(&self, players: impl IntoIterator<Item = &'a Player>) -> Result<Rules> {
        common_rules(self.variant.as_deref(), players)
    }

    /// The rule set, only if the flag names one.
    pub(crate) fn given(&self) -> Result<Option<Rules>> {
        self.variant.as_deref().map(damzero::load_rules).transpose()
    }
}

#[derive(clap::Args)]
pub(crate) struct Force {
    /// Replace an output file even if damzero did not write it, or it has been changed
    #[arg(long)]
    pub(crate) force: bool,
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// The most threads to keep busy [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn pool(&self) -> Result<ThreadPool> {
        self.pool_for([])
    }

    /// A pool that leaves room for the threads that the players' searches start.
    pub(crate) fn pool_for<'a>(&self, players: impl IntoIterator<Item = &'a Player>) -> Result<ThreadPool> {
        let most =
            self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let Some(widest) = players.into_iter().max_by_key(|player| player.threads()) else { return pool(most) };
        if widest.threads() > most {
            let name = widest.name();
            let threads = widest.threads();
            return Err(Error::BadInput(format!(
                "{name} needs {threads} threads, but has {most}: give it fewer, or raise --threads"
            )));
        }
        pool(most / widest.threads())
    }
}

#[derive(clap::Args)]
pub(crate) struct DeviceName {
    /// Where burn runs a network: cpu, gpu, gpu:N, cuda, cuda:N, or software (an imitated GPU, for tests). Add :f16 to
    /// play in half precision. All but cpu need a build with `--features gpu` or `cuda` [default: cpu]
    #[arg(long, value_name = "D")]
    pub(crate) device: Option<String>,
}

impl DeviceName {
    pub(crate) fn open(&self) -> Result<Device> {
        Ok(Device::open(self.device.as_deref().unwrap_or("cpu"))?)
    }

    /// Moves the `players` that play through burn to the device.
    pub(crate) fn seat(&self, players: &mut [Player]) -> Result<()> {
        let device = self.open()?;
        Player::move_all(players, &device)?;
        if !device.is_cpu() {
            note!("Networks other than the sparse one run on {device}");
        }
        Ok(())
    }
}

pub(crate) fn thread_count() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=1024)
}

pub(crate) fn pool(threads: usize) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20);
    builder.build().map_err(|error| Error::Failed(format!("cannot start {threads} threads: {error}")))
}

#[derive(clap::Args)]
pub(crate) struct Thinking {
    /// Simulations for each move, or 0 for the policy alone [default: the bot's own, usually 800]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
    sims: Option<u64>,
    /// Time for each move, such as 0.1s
    #[arg(long, value_name = "T", conflicts_with = "sims", value_parser = some_time)]
    move_time: Option<Seconds>,
}

impl Thinking {
    pub(crate) fn limits(&self) -> Option<Limits> {
        self.sims.map(Limits::simulations).or(self.move_time.map(|time| Limits::time(time.0)))
    }
}

/// Reads a FEN and any moves after it.
pub(crate) fn typed_game(text: &str, rules: &Rules) -> Result<Game> {
    let mut warnings = Vec::new();
    let game = position_list::parse_line(text, rules, &mut warnings).map_err(Error::BadInput)?;
    warnings.iter().for_each(|warning| note!("warning: {warning}"));
    Ok(game)
}

/// Parses a duration above zero.
pub(crate) fn some_time(text: &str) -> Result<Seconds, String> {
    text.parse().and_then(|time: Seconds| if time.0.is_zero() { Err("use a time above zero".into()) } else { Ok(time) })
}

#[derive(clap::Args)]
pub(crate) struct Terms {
    #[command(flatten)]
    pub(crate) thinking: Thinking,
    /// Where games start: `balanced` (random plies, or ballots in three-move), `unbalanced` (one side is a man up, for
    /// players who draw nearly every level game), `ballots` (the level starts of three plies), or a FEN, TSV or PDN
    /// file. Each opening is played with both colours
    #[arg(long, value_name = "FILE", default_value = "balanced")]
    pub(crate) openings: String,
    /// Chooses the openings, and all else that is random
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) threads: Threads,
}

impl Terms {
    pub(crate) fn load_openings(&self, rules: &Rules) -> Result<Openings> {
        load_openings(&self.openings, rules, |warning| note!("warning: {warning}"))
    }
}

#[derive(clap::Args)]
pub(crate) struct Adjudicate {
    /// End games whose result is clear: by `tables` of three or four pieces (or `tables=N`), by both players'
    /// `scores`, or without a value by both
    #[arg(long, value_name = "BY", num_args = 0..=1, value_delimiter = ',', default_missing_value = "tables,scores")]
    #[arg(value_parser = judge)]
    adjudicate: Vec<Judge>,
}

#[derive(Clone, Copy)]
enum Judge {
    Tables(Option<usize>),
    Scores,
}

fn judge(text: &str) -> Result<Judge, String> {
    let word = text.trim().to_lowercase();
    match (word.as_str(), word.strip_prefix("tables=").and_then(|pieces| pieces.parse().ok())) {
        ("scores", _) => Ok(Judge::Scores),
        ("tables", _) => Ok(Judge::Tables(None)),
        (_, Some(pieces @ 2..=5)) => Ok(Judge::Tables(Some(pieces))),
        _ => Err(format!(
            "{} cannot adjudicate: use scores, tables, or tables=2 to tables=5, and name the players first",
            excerpt(text)
        )),
    }
}

impl Adjudicate {
    /// Builds the tables if the cache lacks them.
    pub(crate) fn load(&self, rules: &Rules) -> Result<Adjudication> {
        let mut adjudication = Adjudication::default();
        for judge in &self.adjudicate {
            match *judge {
                Judge::Scores => adjudication.scores = true,
                Judge::Tables(pieces) => {
                    let pieces = pieces.unwrap_or(Tables::usual_pieces(rules));
                    let refused = |error| Error::BadInput(format!("--adjudicate tables={pieces}: {error}"));
                    adjudication.tables = Some(shared_tables(rules, pieces).map_err(refused)?);
                }
            }
        }
        Ok(adjudication)
    }
}
