//! One `go`: the search, the lines that arrive meanwhile, and its one `done`.

use std::time::{Duration, Instant};

use damzero_arena::hub::{Dialect, Line};
use damzero_env::{Game, Move};
use damzero_models::Network;
use damzero_search::{Analysis, Engine, Limits};

use super::client::{Client, Message};
use super::level::{Allowance, Level};
use super::setup::Setup;
use crate::Result;

/// Enough for a score and a ponder move when there is nothing to choose.
const FORCED_MOVE_SIMULATIONS: u64 = 64;
/// Pondering ends after this many times the move's own time. Making room in a much larger graph would take a good
/// part of the next move's time.
const PONDER_FACTOR: u32 = 8;
/// How long searches go on after the end of input, so that a short script can be piped in.
const GRACE: Duration = Duration::from_secs(1);
/// A search ends once this many lines wait for it.
const MAX_DEFERRED: usize = 32;
/// The time until the first `info` line. It doubles up to the second value.
const INFO_INTERVALS: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Think,
    Ponder,
    Analyze,
}

impl Mode {
    pub(super) fn of(go: &Line) -> Self {
        match (go.has("ponder"), go.has("analyze")) {
            (true, _) => Self::Ponder,
            (_, true) => Self::Analyze,
            _ => Self::Think,
        }
    }
}

pub(super) struct Search<'a> {
    game: &'a Game,
    dialect: Dialect,
    /// The limits on work. Time is kept here instead, because `ponder-hit` restarts it.
    limits: Limits,
    time: Option<Allowance>,
    is_pondering: bool,
    is_on_the_clock: bool,
    names_ponder_move: bool,
    started: Instant,
    /// The start, or the `ponder-hit`.
    timed_from: Instant,
    next_info: Duration,
    /// Lines that must wait until after `done`.
    deferred: Vec<Message>,
}

impl<'a> Search<'a> {
    pub(super) fn new(game: &'a Game, dialect: Dialect, mode: Mode, level: &Level, setup: &Setup) -> Self {
        let mut limits = if mode == Mode::Analyze { level.limits() } else { tighter(level.limits(), setup.cap()) };
        if mode != Mode::Analyze {
            if limits == Limits::default() && !level.is_infinite && !level.has_time() {
                limits = setup.bot.bot.limits();
            }
            if game.legal_moves().len() == 1 {
                limits = tighter(limits, Limits::simulations(FORCED_MOVE_SIMULATIONS));
            }
        }
        let started = Instant::now();
        Self {
            game,
            dialect,
            time: level.allowance(game, setup.move_overhead, limits.time.take()),
            limits,
            is_pondering: mode == Mode::Ponder,
            is_on_the_clock: level.has_clock(),
            names_ponder_move: setup.names_ponder_move,
            started,
            timed_from: started,
            next_info: INFO_INTERVALS.0,
            deferred: Vec::new(),
        }
    }

    /// Answers the client, and returns the move that it was given.
    pub(super) fn run(mut self, engine: &mut Engine<Network>, client: &mut Client) -> Result<Option<Move>> {
        let mut failure = Ok(());
        let analysis = engine.analyze_while(self.game, self.limits, |report| {
            self.goes_on(client, report).map_err(|error| failure = Err(error)) == Ok(true)
        });
        client.put_back(std::mem::take(&mut self.deferred));
        failure?;
        let mut done = Line::new("done");
        if let Some(line) = analysis.chosen_line() {
            client.send(&self.info(&analysis, line))?;
            done = done.with("move", self.text(line.moves[0]));
            if let Some(reply) = self.ponder_move(&line.moves) {
                done = done.with("ponder", self.text(reply));
            }
        }
        // Only py-draughts needs the pause before `done`, and it never plays on a clock.
        if self.is_on_the_clock { client.send(&done) } else { client.conclude(&done) }?;
        Ok(analysis.chosen)
    }

    fn goes_on(&mut self, client: &mut Client, report: &dyn Fn() -> Analysis) -> Result<bool> {
        if let Some(message) = client.poll()
            && !self.goes_on_after(message, client)?
        {
            return Ok(false);
        }
        let elapsed = self.started.elapsed();
        if elapsed >= self.next_info {
            self.next_info = elapsed + elapsed.min(INFO_INTERVALS.1);
            let analysis = report();
            analysis.lines.first().map_or(Ok(()), |best| client.send(&self.info(&analysis, best)))?;
        }
        let is_abandoned = client.ended.is_some_and(|ended| self.waits_for_client() || ended.elapsed() >= GRACE);
        let timed = self.timed_from.elapsed() / if self.is_pondering { PONDER_FACTOR } else { 1 };
        Ok(!is_abandoned && self.time.as_mut().is_none_or(|time| time.covers(timed, report)))
    }

    fn goes_on_after(&mut self, message: Message, client: &mut Client) -> Result<bool> {
        let goes_on = match message.line.command() {
            "ping" => return client.send(&Line::new("pong")).map(|()| true),
            "stop" | "quit" => false,
            "ponder-hit" => {
                if std::mem::take(&mut self.is_pondering) {
                    self.timed_from = Instant::now();
                    self.time.iter_mut().for_each(|time| time.next_check = Duration::ZERO);
                }
                true
            }
            // A client that asks for something new will not send the `stop`.
            "go" | "init" | "hub" => !self.waits_for_client(),
            "pos" | "level" | "new-game" | "set-param" => true,
            _ => return Ok(true),
        };
        // A `stop` is kept too. It reaches a `go` that waits before it, and is ignored otherwise.
        self.deferred.push(message);
        Ok(goes_on && self.deferred.len() < MAX_DEFERRED)
    }

    fn waits_for_client(&self) -> bool {
        self.is_pondering || self.time.is_none() && self.limits == Limits::default()
    }

    /// The expected reply, unless it ends the game: the client would ask for a search of that position.
    fn ponder_move(&self, line: &[Move]) -> Option<Move> {
        let &[played, reply, ..] = line else { return None };
        let is_open = self.game.rules().can_move(&self.game.position().after(played).after(reply));
        (self.names_ponder_move && is_open).then_some(reply)
    }

    fn info(&self, analysis: &Analysis, line: &damzero_search::Line) -> Line {
        let nodes = analysis.effort.evaluations;
        let seconds = self.started.elapsed().as_secs_f64();
        let mut info = Line::new("info").with("depth", analysis.depth);
        if let Some(score) = line.score() {
            info = info.with("score", format!("{score:.2}").replace("-0.00", "0.00"));
        }
        let moves: Vec<String> = line.moves.iter().map(|&played| self.text(played)).collect();
        info.with("nodes", nodes)
            .with("time", format!("{seconds:.3}"))
            .with("nps", format!("{:.3}", nodes as f64 / seconds.max(1e-6) / 1e6))
            .with("pv", moves.join(" "))
    }

    fn text(&self, played: Move) -> String {
        self.dialect.move_text(self.game.rules(), played)
    }
}

fn tighter(mut limits: Limits, other: Limits) -> Limits {
    fn least<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
        a.into_iter().chain(b).min()
    }
    limits.simulations = least(limits.simulations, other.simulations);
    limits.evaluations = least(limits.evaluations, other.evaluations);
    limits.time = least(limits.time, other.time);
    limits.depth = least(limits.depth, other.depth);
    limits
}
