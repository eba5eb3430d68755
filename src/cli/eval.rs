//! `damzero eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use damzero::arena::{EloModel, Hypothesis, Match, MatchResult, Pair, Sprt};
use damzero::env::pdn::Record;
use damzero::env::{Outcome, Side};
use damzero::{Error, Player, Result};
use serde_json::json;

use super::console::{Progress, print_json};
use super::flags::{DeviceName, OpeningSource, Thinking, Threads, Variant};
use super::output::{begin_file, cannot_write, check_pdn_output, check_place, warn_if_torn};
use super::signals::interrupt;

const DEFAULT_GAMES: u64 = 200;
const DEFAULT_SPRT_GAMES: u64 = 100_000;

const HELP: &str = "\
A player is RUN (its newest checkpoint), RUN@GENERATION, RUN@best, a bot file, builtin, random, alphabeta:DEPTH or \
hub:COMMAND. Options follow after commas, and win over the flags: sims=, nodes=, move-time=, depth=, \
search=alphabeta, threads=, endgames=, memory=, level=1..10, variety=0..1.

Examples:
  damzero eval runs/international alphabeta:6
  damzero eval runs/new runs/old --sims 400 --sprt 0,10
  damzero eval runs/a@40,sims=1600 'hub:./engine hub,depth=4' --games 400 --pdn games.pdn --out match.jsonl";

/// Play a match between two players, and report the Elo difference
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// The player whose side the results are told from
    a: String,
    /// Its opponent
    b: String,
    #[command(flatten)]
    variant: Variant,
    /// Games to play, rounded up to whole pairs [default: 200; with --sprt, at most 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    games: Option<u64>,
    #[command(flatten)]
    thinking: Thinking,
    #[command(flatten)]
    openings: OpeningSource,
    /// Stop once the games decide between a lead of E0 and of E1 logistic Elo. Error rates of 0.05 may be changed with
    /// E0,E1,ALPHA,BETA
    #[arg(long, value_name = "E0,E1", allow_hyphen_values = true, value_parser = parse_sprt)]
    sprt: Option<Sprt>,
    /// Chooses the openings and breaks ties
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: DeviceName,
    /// Save the games
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,
    /// Keep each finished pair in this file, so that the same command resumes a killed match
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn parse_sprt(text: &str) -> Result<Sprt, String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let sprt = match numbers.as_deref() {
        Some(&[low, high]) => Sprt::new(EloModel::Logistic, low, high),
        Some(&[low, high, alpha, beta]) => {
            Sprt::new(EloModel::Logistic, low, high).and_then(|sprt| sprt.error_rates(alpha, beta))
        }
        _ => return Err("give two Elo bounds, as in 0,10".into()),
    };
    sprt.map_err(|error| error.to_string())
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut players = [Player::parse(&self.a)?, Player::parse(&self.b)?];
        self.device.seat(&mut players)?;
        let (rules, limits) = (self.variant.rules(&players)?, self.thinking.limits());
        let (first, second) = (players[0].entrant(&rules, limits)?, players[1].entrant(&rules, limits)?);
        let openings = self.openings.load(&rules)?;
        self.check_outputs()?;
        let pool = self.threads.pool_for(&players)?;
        let games = self.games.unwrap_or(if self.sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES });
        let mut contest =
            Match::new(first.as_ref(), second.as_ref(), &openings).games(games).seed(self.seed).stop_on(interrupt());
        contest = self.sprt.map_or(contest, |sprt| contest.sprt(sprt));
        contest = self.out.as_deref().map_or(contest, |path| contest.journal(path));

        let (mut pdn, mut progress) = (self.pdn.as_deref().map(begin_file).transpose()?, Progress::new());
        let result = pool.install(|| {
            contest.play_watched(|pair, result| {
                for forfeit in pair.games.iter().filter_map(|played| played.forfeit.as_ref()) {
                    let name = players[forfeit.entrant].name();
                    progress.line(&format!("FORFEIT in game {}: {name}: {}", forfeit.game + 1, forfeit.reason));
                }
                progress
                    .update(self.share_done(result, games), || format!("{}, Elo {:.0}", tally(result), result.elo()));
                pdn.iter_mut().try_for_each(|file| self.records(pair).try_for_each(|record| writeln!(file, "{record}")))
            })
        })?;
        drop(progress);
        if let Some((file, path)) = pdn.zip(self.pdn.as_ref()) {
            let saved = file.into_inner().map_err(|error| error.into_error()).and_then(AtomicWriteFile::commit);
            saved.map_err(|error| cannot_write(path, &error))?;
        }
        self.report(&result, rules.name())
    }

    fn check_outputs(&self) -> Result<()> {
        self.out.iter().try_for_each(|path| check_place("--out", path))?;
        self.out.iter().for_each(|path| warn_if_torn(path));
        let others: Vec<&Path> = self.out.as_deref().into_iter().chain([self.openings.path()]).collect();
        self.pdn.iter().try_for_each(|path| check_pdn_output("--pdn", path, &others))
    }

    fn share_done(&self, result: &MatchResult, games: u64) -> f64 {
        let towards_verdict = self.sprt.map_or(0.0, |sprt| {
            let (llr, (lower, upper)) = (sprt.llr(&result.distinct_pairs), sprt.thresholds());
            (llr / lower).max(llr / upper)
        });
        towards_verdict.max(result.games() as f64 / games as f64).min(1.0)
    }

    fn records(&self, pair: &Pair) -> impl Iterator<Item = Record> {
        pair.games.iter().zip(2 * pair.index + 1..).map(|(played, round)| {
            let mut record = Record::new(played.game.clone());
            let (white, black) = if played.first_side == Side::White { (&self.a, &self.b) } else { (&self.b, &self.a) };
            for (tag, value) in
                [("Event", "damzero match"), ("Round", &round.to_string()), ("White", white), ("Black", black)]
            {
                record.set_tag(tag, value);
            }
            if let Some((forfeit, winner)) = played.forfeit.as_ref().zip(played.winner()) {
                record.set_tag("Termination", format!("forfeit: {}", forfeit.reason));
                record.result = Some(Outcome::Win(winner).into());
            }
            record
        })
    }

    fn report(&self, result: &MatchResult, variant: &str) -> Result<()> {
        if !result.forfeits.is_empty() {
            note!(
                "WARNING: {} of the games were forfeited. They count as losses, and say nothing of strength",
                result.forfeits.len()
            );
        }
        if result.repeated_pairs() > 0 {
            note!(
                "warning: {} pairs repeat an earlier one, so Elo leaves them out: use more openings",
                result.repeated_pairs()
            );
        }
        let (elo, pairs) = (result.elo(), &result.distinct_pairs);
        let verdict = result.verdict.map(|verdict| if verdict == Hypothesis::H1 { "H1" } else { "H0" });
        if self.json {
            let sprt = self
                .sprt
                .map(|sprt| json!({ "llr": sprt.llr(pairs), "bounds": sprt.thresholds(), "accepted": verdict }));
            print_json(&json!({
                "a": self.a, "b": self.b, "variant": variant, "seed": self.seed, "games": result.games(),
                "wins": result.wins, "draws": result.draws, "losses": result.losses, "pairs": result.pairs,
                "score": result.score(), "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high,
                "normalised_elo": pairs.normalised_elo().value, "superiority": pairs.superiority(),
                "distinct_games": result.distinct_games, "repeated_pairs": result.repeated_pairs(),
                "forfeits": result.forfeits.len(), "sprt": sprt, "interrupted": result.interrupted,
            }))?;
        } else {
            say!("{} against {} ({variant})", self.a, self.b)?;
            say!("  games        {}, of which {} distinct", result.games(), result.distinct_games)?;
            say!("  result       {}", tally(result))?;
            say!("  pairs        {:?} with 0, 0.5, 1, 1.5 and 2 points", result.pairs.0)?;
            say!("  Elo (95%)    {elo}")?;
            say!("  superiority  {:.1}%", 100.0 * pairs.superiority())?;
            if !result.forfeits.is_empty() {
                say!("  forfeits     {}", result.forfeits.len())?;
            }
            if let Some(sprt) = self.sprt {
                let words = match result.verdict {
                    Some(Hypothesis::H1) => "H1 accepted: the lead is nearer the upper bound",
                    Some(_) => "H0 accepted: the lead is nearer the lower bound",
                    None if result.repeated_pairs() > 0 => "no verdict: more openings are needed",
                    None => "no verdict: more games are needed",
                };
                say!("  SPRT         {words} (LLR {:.2}). Elo at an early stop is biased", sprt.llr(pairs))?;
            }
        }
        match (result.interrupted, &self.out) {
            (false, _) => Ok(()),
            (true, Some(_)) => Err(Error::failed("interrupted: run the same command to resume")),
            (true, None) => Err(Error::failed("interrupted. With --out FILE, a match can be resumed")),
        }
    }
}

fn tally(result: &MatchResult) -> String {
    format!("{} won, {} drawn, {} lost: {:.1}%", result.wins, result.draws, result.losses, 100.0 * result.score())
}
