//! The `level` command, and how much of the clock a move may take.

use std::time::Duration;

use damzero_arena::hub::Line;
use damzero_env::Game;
use damzero_env::input::excerpt;
use damzero_search::{Analysis, Limits};

/// Keeps infinities out of the arithmetic.
const MAX_NUMBER: f64 = 1e15;
/// A longer time counts as this: a year.
const MAX_SECONDS: f64 = 365.0 * 86_400.0;
/// A game is expected to last this many more of our moves with an empty board, and this many more for each piece.
const MOVES_AHEAD: (f64, f64) = (12.0, 0.5);
/// A game can last far longer than expected, so the overhead of up to this many moves is set aside, and this many times
/// over, as even the shortest thought takes some time.
const RESERVE: (f64, f64) = (100.0, 1.5);
/// The most of the clock that one move takes, when it is the last before a time control and when it is not.
const LARGEST_SHARE: (f64, f64) = (0.8, 0.4);
/// A move takes this many even shares of the clock if its choice is plain, and this many if it is wide open.
const STRETCH: (f64, f64) = (0.4, 2.2);
/// Time can be moved only between moves that have some. So the stretch fades with fewer moves to come than the first of
/// these, or with fewer overheads on the clock than the second.
const FULL_STRETCH: (f64, f64) = (20.0, 100.0);

/// How long a move may take. Only on a clock do the two times differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Allowance {
    least: Duration,
    most: Duration,
    /// When to ask again whether the time is up.
    pub(super) next_check: Duration,
}

impl Allowance {
    pub(crate) fn covers(&mut self, elapsed: Duration, report: &dyn Fn() -> Analysis) -> bool {
        if elapsed < self.least.max(self.next_check) {
            return true;
        }
        let allowed = self.given(&report());
        // A report is too slow to make at every call.
        self.next_check = allowed.min(elapsed + self.least / 8);
        elapsed < allowed
    }

    /// The more of the visits the best move has, the less is to be gained by going on.
    fn given(self, analysis: &Analysis) -> Duration {
        let visits: f64 = analysis.lines.iter().map(|line| f64::from(line.visits)).sum();
        let doubt = match analysis.lines.first() {
            Some(best) if visits > 0.0 => 1.0 - f64::from(best.visits) / visits,
            // Alpha-beta counts no visits, and gets one even share.
            _ => (1.0 - STRETCH.0) / (STRETCH.1 - STRETCH.0),
        };
        self.least + (self.most - self.least).mul_f64(doubt)
    }
}

/// The time of a move, with so much on the clock for so many moves.
pub(crate) fn clock_allowance(game: &Game, clock: Duration, moves: Option<u32>) -> Option<Allowance> {
    let level = Level { time: Some(clock.as_secs_f64()), moves: moves.map(f64::from), ..Level::default() };
    level.allowance(game, Duration::from_millis(10), None)
}

/// What the client has asked for. Times are in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Level {
    depth: Option<f64>,
    nodes: Option<f64>,
    move_time: Option<f64>,
    time: Option<f64>,
    increment: Option<f64>,
    moves: Option<f64>,
    pub(super) is_infinite: bool,
}

impl Level {
    /// Adds the limits of a line. Those that can be read count even if another cannot.
    pub(super) fn read(&mut self, line: &Line) -> Result<(), String> {
        if line.has("infinite") {
            *self = Self { is_infinite: true, ..Self::default() };
        }
        let fields = [
            ("depth", &mut self.depth),
            ("nodes", &mut self.nodes),
            ("move-time", &mut self.move_time),
            ("time", &mut self.time),
            ("inc", &mut self.increment),
            ("moves", &mut self.moves),
        ];
        let mut result = Ok(());
        for (key, field) in fields.into_iter().filter(|field| line.has(field.0)) {
            let text = line.get(key).unwrap_or_default();
            match text.replace(',', ".").parse::<f64>() {
                Ok(number) if !number.is_nan() => *field = Some(number.clamp(-MAX_NUMBER, MAX_NUMBER)),
                _ => result = Err(format!("level {key} is {}, not a number: it is ignored", excerpt(text))),
            }
        }
        result
    }

    pub(super) fn has_time(&self) -> bool {
        self.has_clock() || self.move_time.is_some()
    }

    pub(super) fn has_clock(&self) -> bool {
        self.time.is_some()
    }

    pub(super) fn limits(&self) -> Limits {
        Limits {
            depth: self.depth.map(|depth| depth.max(1.0) as u32),
            evaluations: self.nodes.map(|nodes| nodes.max(1.0) as u64),
            ..Limits::default()
        }
    }

    /// The time of the next move, at most `cap`. `overhead` is what each move costs on the clock besides thinking.
    pub(super) fn allowance(&self, game: &Game, overhead: Duration, cap: Option<Duration>) -> Option<Allowance> {
        let overhead = overhead.as_secs_f64();
        let pieces = game.position().occupied().len() as f64;
        // A move time is a wish rather than a clock that can fall, so it gives up little.
        let fixed = self.move_time.map(|time| time - overhead.min(time / 20.0));
        let stretched = |stretch: f64| {
            let share = self.time.map(|time| self.share_of_clock(time, pieces, overhead, stretch));
            let seconds = [fixed, share, cap.map(|cap| cap.as_secs_f64())].into_iter().flatten().reduce(f64::min)?;
            Some(Duration::from_secs_f64(seconds.clamp(0.0, MAX_SECONDS)))
        };
        Some(Allowance { least: stretched(STRETCH.0)?, most: stretched(STRETCH.1)?, next_check: Duration::ZERO })
    }

    fn share_of_clock(&self, time: f64, pieces: f64, overhead: f64, stretch: f64) -> f64 {
        let increment = self.increment.unwrap_or(0.0);
        // Hub adds the increment before the move, so `time` alone can be negative.
        let usable = (time + increment - overhead).max(0.0);
        let to_control = self.moves.filter(|&moves| moves >= 1.0).unwrap_or(f64::INFINITY);
        let moves = to_control.min(MOVES_AHEAD.0 + MOVES_AHEAD.1 * pieces);
        let horizon = to_control.min(RESERVE.0);
        let gain = increment.max(0.0) - RESERVE.1 * overhead;
        let even_share = (usable + (moves - 1.0) * gain + (horizon - moves) * gain.min(0.0)) / moves;
        let largest = if moves < 2.0 { LARGEST_SHARE.0 } else { LARGEST_SHARE.1 };
        let freedom = ((moves - 1.0) / FULL_STRETCH.0).min(usable / (FULL_STRETCH.1 * overhead)).min(1.0);
        let stretch = 1.0 + freedom * (stretch - 1.0);
        // When the overhead of later moves would take all, still think a little: it is only an estimate.
        (stretch * even_share).clamp(usable / (4.0 * horizon), usable * largest)
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::Rules;
    use damzero_search::{Engine, EngineSettings, Evaluation, Request};

    use super::*;

    const OVERHEAD: f64 = 0.03;

    fn level(text: &str) -> Level {
        let mut level = Level::default();
        level.read(&Line::parse(&format!("level {text}"))).unwrap();
        level
    }

    fn allowance(text: &str) -> Option<Allowance> {
        let rules = Rules::named("international").unwrap();
        level(text).allowance(&Game::new(&rules, rules.start()), Duration::from_secs_f64(OVERHEAD), None)
    }

    fn seconds(text: &str) -> f64 {
        allowance(text).unwrap().most.as_secs_f64()
    }

    #[test]
    fn an_open_choice_gets_more_of_the_clock_than_a_plain_one() {
        let rules = Rules::named("international").unwrap();
        let level_value = |_: Request<'_>| Evaluation { value: 0.0, draw: 0.0 };
        let mut engine = Engine::new(level_value, EngineSettings::default());
        let mut analysis = engine.analyze(&Game::new(&rules, rules.start()), Limits::simulations(900));
        let even_share = (32.0 - OVERHEAD - 99.0 * 1.5 * OVERHEAD) / 32.0;
        let shares = |analysis: &Analysis| allowance("time=32").unwrap().given(analysis).as_secs_f64() / even_share;
        assert!((1.8..2.2).contains(&shares(&analysis)), "{}", shares(&analysis));
        analysis.lines[0].visits = 1_000_000;
        assert!((0.4..0.41).contains(&shares(&analysis)));
        assert!((0.99..1.01).contains(&shares(&Analysis::default())));
        assert_eq!(allowance("move-time=0.5").unwrap().given(&analysis).as_secs_f64(), seconds("move-time=0.5"));
    }

    #[test]
    fn an_empty_or_overdrawn_clock_means_moving_at_once() {
        for text in ["time=0", "time=-5", "time=-2 inc=2", "time=-inf inc=inf", "move-time=0", "move-time=-inf"] {
            assert_eq!(seconds(text), 0.0, "{text}");
        }
        assert!((0.1..0.5).contains(&seconds("time=-1 inc=2")));
        assert!((0.2..1.0).contains(&seconds("time=10.1 inc=-0.1")));
        assert_eq!(seconds("move-time=inf"), MAX_SECONDS);
    }

    #[test]
    fn no_mix_of_numbers_takes_more_than_the_clock_holds() {
        let numbers = [f64::NEG_INFINITY, -1.0, 0.0, 1e-300, 0.04, 1.0, 1.5, 2.0, 1e9, f64::INFINITY];
        for mix in 0..1000 {
            let [time, increment, moves] = [1, 10, 100].map(|place| numbers[mix / place % 10]);
            let text = format!("time={time} inc={increment} moves={moves}");
            assert!(seconds(&text) <= (time + increment).max(0.0), "{text}");
        }
    }

    #[test]
    fn the_tightest_limit_counts() {
        assert!((0.47..=0.5).contains(&seconds("time=6000 move-time=0.5")));
        assert!(seconds("time=1 move-time=60") < 0.1);
        assert!((40.0..50.0).contains(&seconds("moves=1 time=60")));
        assert_eq!(seconds("moves=0 time=60"), seconds("time=60"));
        let counts = level("depth=0 nodes=1e6").limits();
        assert_eq!((counts.depth, counts.evaluations, allowance("depth=0")), (Some(1), Some(1_000_000), None));
    }

    /// Each move takes the most that it may, and loses its overhead besides. The clock must last, and most of what the
    /// overhead leaves must be used.
    #[test]
    fn a_simulated_clock_never_falls() {
        let rules = Rules::named("international").unwrap();
        let clocks = [
            (5.0, 0.05, 0),
            (0.1, 0.05, 0),
            (1.0, 2.0, 0),
            (60.0, 0.0, 0),
            (10.0, 0.01, 0),
            (60.0, 0.0, 75),
            (6.0, 0.0, 75),
            (10.0, 0.0, 40),
            (3.0, 0.0, 40),
            (1.0, 0.0, 1),
        ];
        for fen in ["W:W31-50:B1-20", "W:W47-50:B1-4"] {
            let game = Game::new(&rules, rules.parse_fen(fen).unwrap());
            for (base, increment, period) in clocks {
                let mut clock = base;
                let mut thought = 0.0;
                for played in 0..120 {
                    let moves = if period > 0 { period - played % period } else { 0 };
                    let level = level(&format!("moves={moves} time={} inc={increment}", clock - increment));
                    let most = level.allowance(&game, Duration::from_secs_f64(OVERHEAD), None).unwrap().most;
                    clock = clock - most.as_secs_f64() - OVERHEAD;
                    thought += most.as_secs_f64();
                    assert!(clock > 0.0, "{base}+{increment} in {fen}, move {played}");
                    clock += increment + if moves == 1 { base } else { 0.0 };
                }
                let spare = base - 120.0 * (OVERHEAD - increment).max(0.0);
                assert!(thought > 0.8 * spare, "{base}+{increment} in {fen} thought for only {thought}");
            }
        }
    }
}
