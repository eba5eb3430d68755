//! Asking a player about many positions, for `accuracy` and `solve`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use damzero::{Error, Player, Result};
use damzero_arena::{Entrant, Estimate, Fault, share_interval};
use damzero_env::position_list::Verdict;
use damzero_env::{Game, Move, Position, Rules};
use damzero_models::Network;
use damzero_play::BotPlayer;
use damzero_search::{Evaluator, Limits, Request};
use rayon::ThreadPool;
use serde_json::{Value, json};

use super::console::Gauge;
use super::flags::{Thinking, Threads, Variant};
use super::signals::interrupt;

#[derive(clap::Args)]
pub(super) struct Exam {
    /// Any player: see `damzero eval --help`
    pub(super) player: String,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    thinking: Thinking,
    /// All randomness follows from this
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub(super) seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Answer {
    /// There is none if an outside engine failed.
    pub(super) played: Option<Move>,
    /// The network's own value, if the player has a network.
    pub(super) network: Option<Verdict>,
    /// The value of its best line.
    pub(super) search: Option<Verdict>,
}

pub(super) enum Candidate {
    Bot { network: Box<Network>, player: Box<BotPlayer>, limits: Limits },
    Other(Box<dyn Entrant>),
}

/// One thread's copy of a candidate. It answers a game under a seed.
type Worker = Box<dyn FnMut(&Game, u64) -> Result<Answer, Fault>>;

impl Exam {
    /// An outside engine is started once, so that one that does not start is found before any work.
    pub(super) fn open(&self) -> Result<(Rules, Candidate, ThreadPool)> {
        let (player, flags) = (Player::parse(&self.player)?, self.thinking.limits());
        let rules = self.variant.rules([&player])?;
        let pool = self.threads.pool_for([&player])?;
        let candidate = if player.is_bot() {
            let player = player.bot(&rules)?;
            let (network, limits) = (player.bot.network().into(), player.limits(flags));
            Candidate::Bot { network, limits, player: player.into() }
        } else {
            Candidate::Other(player.entrant(&rules, flags)?)
        };
        drop(candidate.worker()?);
        Ok((rules, candidate, pool))
    }
}

impl Candidate {
    /// Each position needs a legal move. It is asked as a new game, so no answer depends on the thread that gave it.
    pub(super) fn ask(
        &self,
        rules: &Rules,
        positions: &[Position],
        seed: u64,
        pool: &ThreadPool,
    ) -> Result<Vec<Answer>> {
        let next = AtomicUsize::new(0);
        let stop = interrupt();
        let shared = Mutex::new((vec![Answer::default(); positions.len()], Gauge::new()));
        let work = |_: rayon::BroadcastContext<'_>| {
            let mut worker = self.worker()?;
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(&position) = positions.get(index)
            {
                let answer = worker(&Game::new(rules, position), seed.wrapping_add(index as u64));
                if stop.load(Ordering::Relaxed) {
                    return Err(Error::failed("interrupted"));
                }
                let (answers, progress) = &mut *shared.lock().map_err(Error::failed)?;
                match answer {
                    Ok(answer) => answers[index] = answer,
                    Err(fault) => progress.line(&format!("FORFEIT in {}: {fault}", rules.fen(&position))),
                }
                progress.update(index as f64 / positions.len() as f64, || format!("{index} positions"));
            }
            Ok(())
        };
        pool.broadcast(work).into_iter().collect::<Result<()>>()?;
        Ok(shared.into_inner().map_err(Error::failed)?.0)
    }

    fn worker(&self) -> Result<Worker> {
        let is_stopped = || interrupt().load(Ordering::Relaxed);
        Ok(match self {
            &Self::Bot { ref network, ref player, limits } => {
                let mut network = Network::clone(network);
                let mut engine = player.engine_over(network.clone());
                Box::new(move |game, seed| {
                    engine.new_game(seed);
                    let own = network.evaluate(Request { position: game.position(), moves: &[], logits: &mut [] });
                    let analysis = engine.analyze_while(game, limits, |_| !is_stopped());
                    // The lowest levels do not search.
                    let searched = analysis.lines.first().and_then(|best| best.forecast).unwrap_or(own);
                    let [network, search] = [own, searched].map(|forecast| Some(nearest_result(forecast.value)));
                    Ok(Answer { played: analysis.chosen, network, search })
                })
            }
            Self::Other(entrant) => {
                let mut player = entrant.start()?;
                Box::new(move |game, seed| {
                    player.new_game(seed, &is_stopped)?;
                    Ok(Answer { played: Some(player.choose(game, &is_stopped)?), ..Answer::default() })
                })
            }
        })
    }
}

/// The result that a value from -1 to 1 is nearest to.
pub(super) fn nearest_result(value: f32) -> Verdict {
    match value {
        0.5.. => Verdict::Win,
        ..=-0.5 => Verdict::Loss,
        _ => Verdict::Draw,
    }
}

/// The number of positions on which an outside engine failed, after a warning if there are any.
pub(super) fn count_forfeits(answers: &[Answer]) -> usize {
    let forfeits = answers.iter().filter(|answer| answer.played.is_none()).count();
    if forfeits > 0 {
        note!("WARNING: {forfeits} of the positions were forfeited. They count as wrong, and say nothing of strength");
    }
    forfeits
}

#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    pub(super) right: u64,
    pub(super) asked: u64,
}

impl Score {
    /// Counts an answer, unless the question does not apply.
    pub(super) fn add(&mut self, is_right: Option<bool>) {
        self.asked += u64::from(is_right.is_some());
        self.right += u64::from(is_right == Some(true));
    }

    /// Such as `91.2% (90.6 to 91.7)`, or nothing if none was asked.
    pub(super) fn percent(self) -> String {
        let Estimate { value: Some(share), low: Some(low), high: Some(high) } = self.share() else {
            return String::new();
        };
        format!("{:.1}% ({:.1} to {:.1})", 100.0 * share, 100.0 * low, 100.0 * high)
    }

    /// Null if none was asked.
    pub(super) fn json(self) -> Value {
        let Estimate { value: Some(share), low, high } = self.share() else { return Value::Null };
        json!({ "right": self.right, "positions": self.asked, "share": share, "low": low, "high": high })
    }

    fn share(self) -> Estimate {
        share_interval(self.right, self.asked)
    }
}
