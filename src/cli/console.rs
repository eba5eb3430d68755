//! Results go to stdout and progress to stderr. Neither panics when its reader has gone.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use damzero::text::printable;
use damzero::{Error, Result};
pub(crate) use damzero_lab::short;
use indicatif::{ProgressBar, ProgressStyle};

/// Prints a line of results, and gives a `Result`.
macro_rules! say {
    ($($format:tt)*) => {
        $crate::cli::console::print_in_colour(&damzero::text::printable(&format!($($format)*)))
    };
}

/// Prints a line of progress, or a warning.
macro_rules! note {
    ($($format:tt)*) => {
        damzero::text::note(&format!($($format)*))
    };
}

/// How often progress is printed when stderr is not a terminal.
const PLAIN_INTERVAL: Duration = Duration::from_secs(5);

/// Whether the command has found a fault in its input, which its exit status must tell even if it ends early.
static HAS_BAD_INPUT: AtomicBool = AtomicBool::new(false);

/// Call this before printing a fault that will make the command exit with 2.
pub(crate) fn found_bad_input() {
    HAS_BAD_INPUT.store(true, Ordering::Relaxed);
}

/// Prints control characters as they are, so `text` must hold nothing that a user wrote.
pub(crate) fn print_in_colour(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // As with `| head`: the reader has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            std::process::exit(if HAS_BAD_INPUT.load(Ordering::Relaxed) { 2 } else { 0 })
        }
        result => result.map_err(|error| Error::Failed(format!("cannot write the output: {error}"))),
    }
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    say!("{}", serde_json::to_string(value).map_err(Error::failed)?)
}

/// A bar with the time left on a terminal, and a plain line now and then elsewhere. Dropping it clears the bar.
pub(crate) struct Gauge {
    bar: Option<ProgressBar>,
    started: Instant,
    last_line: Instant,
}

impl Gauge {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {percent:>3}% {prefix} {wide_msg}").ok();
        let bar = style.filter(|_| io::stderr().is_terminal()).map(|style| ProgressBar::new(1000).with_style(style));
        let now = Instant::now();
        Self { bar: bar.filter(|bar| !bar.is_hidden()), started: now, last_line: now }
    }

    pub(crate) fn has_bar(&self) -> bool {
        self.bar.is_some()
    }

    /// Shows the share of the work that is done, and a few words on it.
    pub(crate) fn update(&mut self, share: f64, message: impl FnOnce() -> String) {
        if let Some(bar) = &self.bar {
            let left = self.started.elapsed().as_secs_f64() * (1.0 - share) / share;
            bar.set_prefix(if left.is_finite() { format!("{} left", clock(left)) } else { String::new() });
            bar.set_position((share * 1000.0) as u64);
            bar.set_message(printable(&message()));
        } else if self.last_line.elapsed() >= PLAIN_INTERVAL {
            self.last_line = Instant::now();
            note!("{:3.0}% {}", share * 100.0, message());
        }
    }

    pub(crate) fn rating_games(&mut self, games: damzero_arena::GameCount) {
        let played = games.played;
        let planned = games.planned;
        self.update(played as f64 / planned as f64, || format!("{played} of {planned} rating games"));
    }

    /// Prints a line that stays.
    pub(crate) fn line(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.println(printable(text)),
            None => note!("{text}"),
        }
    }
}

/// `m:ss` or `h:mm:ss`.
pub(crate) fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}
