//! `damzero bench`.

use damzero::train::{self, Rates};
use damzero::{Result, Settings};

use super::console::{print_json, short};
use super::flags::{self, Variant};
use super::perft::timed_perft;

/// Perft goes to the first depth with this many leaves: 10 in international.
const PERFT_LEAVES: u64 = 100_000_000;
const MAX_PERFT_DEPTH: u32 = 20;

/// Measure the speed of move generation, self-play and the learner, on fixed work
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  damzero bench\n  damzero bench --variant english --threads 4 --json\n  damzero bench --set network.width=512"
)]
pub(crate) struct Args {
    #[command(flatten)]
    variant: Variant,
    /// Threads to use
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = flags::thread_count())]
    threads: u16,
    /// Change a setting of the default preset
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Report {
    perft_leaves: f64,
    #[serde(flatten)]
    rates: Rates,
    /// Self-play cores whose positions one learner core can take.
    selfplay_cores_per_learner: f64,
    threads: u16,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (rules, config) = (self.variant.rules([])?, Settings::default().with_overrides(&self.set)?.config);
        let pool = flags::pool(self.threads.into())?;
        let perft = |depth| (depth, pool.install(|| timed_perft(&rules, &rules.start(), depth)));
        let deep_enough =
            |&(depth, (leaves, _)): &(u32, (u64, f64))| leaves >= PERFT_LEAVES || depth == MAX_PERFT_DEPTH;
        let (_, (leaves, seconds)) = (1..).map(perft).find(deep_enough).unwrap_or_default();
        let rates = pool.install(|| train::bench(&rules, &config))?;
        let selfplay_cores_per_learner =
            rates.train_samples / (rates.selfplay_positions * f64::from(config.learner.reuse));
        let report =
            Report { perft_leaves: leaves as f64 / seconds, rates, selfplay_cores_per_learner, threads: self.threads };
        if self.json {
            return print_json(&report);
        }
        say!("{}, {} thread(s), each second:", rules.name(), self.threads)?;
        let rows = [
            (report.perft_leaves, "perft leaves"),
            (rates.evaluations, "evaluations in self-play"),
            (rates.simulations, "simulations in self-play"),
            (rates.selfplay_positions, "positions from self-play"),
            (rates.train_samples, "training samples"),
        ];
        rows.into_iter().try_for_each(|(rate, what)| say!("{:>8}  {what}", short(rate)))
    }
}
