mod report;

use std::path::{Path, PathBuf};

use damzero::shared::GameFile;
use damzero::{Error, Player, Result};
use damzero_arena::{Match, MatchResult, Sprt, StoredMatch};

use self::report::{MatchSummary, Usage, tally};
use super::console::Gauge;
use super::flags::{Adjudicate, DeviceName, Force, Terms, Variant};
use super::signals::interrupt;
use damzero::shared::output::{Output, check_place, warn_if_torn};

const DEFAULT_GAMES: u64 = 200;
const DEFAULT_SPRT_GAMES: u64 = 100_000;

const HELP: &str = "\
A player is RUN (its newest checkpoint), RUN@GENERATION, RUN@best, a bot file, builtin, random, alphabeta:DEPTH, \
hub:COMMAND or dxp:ADDRESS. Options follow after commas, and win over the flags: sims=, nodes=, move-time=, depth=, \
search=alphabeta, threads=, endgames=, memory=, level=1..10, elo=, variety=0..1.

Examples:
  damzero eval runs/international alphabeta:6
  damzero eval runs/new runs/old --sims 400 --sprt 0,10 --adjudicate
  damzero eval runs/a@40,sims=1600 \"hub:./engine hub,depth=4\" --games 400 --pdn games.pdn --out match.jsonl
  damzero eval --out match.jsonl            the stored result, whichever version played it
  damzero eval builtin dxp:listen:27531 --move-time 0.1s";

/// Play a match between two players, and report the Elo difference
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// The player whose side the results are told from
    #[arg(required_unless_present = "out", requires = "b")]
    a: Option<String>,
    /// Its opponent
    b: Option<String>,
    #[command(flatten)]
    variant: Variant,
    /// Games to play, rounded up to whole pairs [default: 200; with --sprt, at most 100000]
    #[arg(long, value_name = "N", requires = "a", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    games: Option<u64>,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    adjudicate: Adjudicate,
    /// Stop once the games decide between a lead of E0 and of E1 logistic Elo. Error rates of 0.05 may be changed with
    /// E0,E1,ALPHA,BETA
    #[arg(long, value_name = "E0,E1", allow_hyphen_values = true, value_parser = parse_sprt)]
    sprt: Option<Sprt>,
    #[command(flatten)]
    device: DeviceName,
    /// Save the games as they finish, with each move's score and time
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,
    /// Keep each finished pair in this file, so that the same command resumes a killed match
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replace: Force,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn parse_sprt(text: &str) -> Result<Sprt, String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[low, high]) => Sprt::new([low, high], [0.05, 0.05]),
        Some(&[low, high, alpha, beta]) => Sprt::new([low, high], [alpha, beta]),
        _ => Err("give two Elo bounds, as in 0,10".into()),
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        match (&self.a, &self.b, &self.out) {
            (Some(a), Some(b), _) => self.play([a, b]),
            (.., Some(journal)) => self.print_stored(journal),
            _ => unreachable!("clap requires both players or --out"),
        }
    }

    fn print_stored(&self, journal: &Path) -> Result<()> {
        let pdn = self.check_outputs()?;
        let mut pdn = pdn.as_ref().map(GameFile::begin).transpose()?;
        let mut usage = Usage::default();
        let read = StoredMatch::read(journal, self.sprt, |terms, pair| {
            usage.add(pair);
            // `finish` reports a failure.
            pdn.iter_mut().for_each(|file| _ = file.add(pair, [&terms.first, &terms.second]));
        });
        let (StoredMatch { first, second, rules, seed }, result) = &read.map_err(Error::bad_input)?;
        let saved = pdn.map_or(Ok(()), |file| file.finish(false));
        let report =
            MatchSummary { names: [first, second], variant: rules.name(), seed: *seed, sprt: self.sprt, result, usage };
        report.print(self.json).and(saved)
    }

    fn play(&self, names: [&str; 2]) -> Result<()> {
        let mut players = [Player::parse(names[0])?, Player::parse(names[1])?];
        self.device.seat(&mut players)?;
        let rules = self.variant.rules(&players)?;
        let (limits, seed) = (self.terms.thinking.limits(), self.terms.seed);
        let first = players[0].entrant(&rules, limits)?;
        let second = players[1].entrant(&rules, limits)?;
        let openings = self.terms.load_openings(&rules)?;
        let pdn = self.check_outputs()?;
        let pool = self.terms.threads.pool_for(&players)?;
        let adjudication = self.terms.threads.pool()?.install(|| self.adjudicate.load(&rules))?;
        let games = self.games.unwrap_or(if self.sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES });
        let contest = Match { seed, sprt: self.sprt, ..Match::new(&*first, &*second, &openings, games) };
        let (journal, stop) = (self.out.as_deref(), Some(interrupt()));
        let contest = Match { journal, stop, adjudication: Some(&adjudication), ..contest };

        let mut pdn = pdn.as_ref().map(GameFile::begin).transpose()?;
        let mut progress = Gauge::new();
        let mut usage = Usage::default();
        let result = pool.install(|| {
            contest.play_watched(|pair, result| {
                for forfeit in pair.games.iter().filter_map(|played| played.forfeit.as_ref()) {
                    let name = players[forfeit.entrant].name();
                    progress.line(&format!("FORFEIT in game {}: {name}: {}", forfeit.game + 1, forfeit.reason));
                }
                usage.add(pair);
                progress
                    .update(self.share_done(result, games), || format!("{}, Elo {:.0}", tally(result), result.elo()));
                if let Some(Err(error)) = pdn.as_mut().map(|file| file.add(pair, names)) {
                    progress.line(&format!("warning: {error}. The match goes on, but no more games are saved there"));
                }
            })
        })?;
        drop(progress);
        if let Some(out) = self.out.as_deref().filter(|_| result.interrupted_reading) {
            let out = out.display();
            return Err(Error::Failed(format!(
                "interrupted while reading {out}, whose games are all kept: run the same command to resume"
            )));
        }
        let saved = pdn.map_or(Ok(()), |file| file.finish(result.interrupted));
        let report = MatchSummary { names, variant: rules.name(), seed, sprt: self.sprt, result: &result, usage };
        report.print(self.json).and(saved)?;
        match (result.interrupted, &self.out) {
            (false, _) => Ok(()),
            (true, Some(_)) => Err(Error::failed("interrupted: run the same command to resume")),
            (true, None) => Err(Error::failed("interrupted. With --out FILE, a match can be resumed")),
        }
    }

    fn check_outputs(&self) -> Result<Option<Output>> {
        self.out.iter().try_for_each(|path| check_place("--out", path))?;
        self.out.iter().for_each(|path| warn_if_torn(path));
        let others: Vec<&Path> = self.out.as_deref().into_iter().chain([Path::new(&self.terms.openings)]).collect();
        self.pdn.as_deref().map(|path| GameFile::check("--pdn", path, &others, self.replace.force)).transpose()
    }

    fn share_done(&self, result: &MatchResult, games: u64) -> f64 {
        let towards_verdict = self.sprt.map_or(0.0, |sprt| {
            let llr = sprt.llr(&result.distinct_pairs);
            let (lower, upper) = sprt.thresholds();
            (llr / lower).max(llr / upper)
        });
        towards_verdict.max(result.games() as f64 / games as f64).min(1.0)
    }
}
