use damzero::{Error, Result, Settings};
use damzero_train::{Budget, Event, Job, Rates};

use super::console::{Gauge, print_json, short};
use super::flags::{self, DeviceName, Variant};
use super::perft::timed_perft;
use super::signals::interrupt;

/// Perft goes to the first depth with this many leaves: 10 in international.
const PERFT_LEAVES: u64 = 100_000_000;
const MAX_PERFT_DEPTH: u32 = 20;

/// Measure the speed of move generation, self-play and the learner, on fixed work
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  damzero bench\n  damzero bench --variant english --threads 4 --json\n  damzero bench --set network.width=512\n  damzero bench gpu --device gpu --threads 8\n  damzero bench hour --cores 2,4,8 --generations 100"
)]
pub(crate) struct Args {
    /// A TOML file or a preset [default: the default preset]
    config: Option<String>,
    #[command(flatten)]
    variant: Variant,
    /// Threads to use
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = flags::thread_count())]
    threads: u16,
    #[command(flatten)]
    device: DeviceName,
    /// Change one setting, such as network.width=512
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Instead, train the same generations on one core and on each of these numbers of cores, and compare the times.
    /// Other programs slow the runs, so use a quiet machine
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = flags::thread_count(), conflicts_with = "threads")]
    cores: Vec<u16>,
    /// The generations to train for --cores [default: the config's budget]
    #[arg(long, value_name = "N", requires = "cores", value_parser = clap::value_parser!(u32).range(1..))]
    generations: Option<u32>,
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
    device: String,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let named = self.config.iter().try_fold(Settings::default(), |settings, name| settings.with_config(name))?;
        let Settings { rules, config, .. } = named.with_overrides(&self.set)?;
        let rules = self.variant.given()?.or(rules).map_or_else(|| self.variant.rules([]), Ok)?;
        let device = self.device.open()?;
        if !self.cores.is_empty() {
            let directory = tempfile::tempdir().map_err(Error::failed)?;
            let mut job = Job::new(directory.path(), rules, config);
            job.device = device;
            return self.compare_cores(job);
        }
        let pool = flags::pool(self.threads.into())?;
        let perft = |depth| (depth, pool.install(|| timed_perft(&rules, &rules.start(), depth)));
        let deep_enough =
            |&(depth, (leaves, _)): &(u32, (u64, f64))| leaves >= PERFT_LEAVES || depth == MAX_PERFT_DEPTH;
        let (_, (leaves, seconds)) = (1..).map(perft).find(deep_enough).unwrap_or_default();
        let rates = pool.install(|| damzero_train::bench(&device, &rules, &config))?;
        let selfplay_cores_per_learner =
            rates.train_samples / (rates.selfplay_positions * f64::from(config.learner.reuse));
        let report = Report {
            perft_leaves: leaves as f64 / seconds,
            rates,
            selfplay_cores_per_learner,
            threads: self.threads,
            device: device.to_string(),
        };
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
        rows.into_iter().try_for_each(|(rate, what)| say!("{:>8}  {what}", short(rate)))?;
        let Some(fill) = rates.batch_fill else { return Ok(()) };
        say!("On {device}, batches were {:.0}% full.", 100.0 * fill)
    }

    fn compare_cores(&self, mut job: Job) -> Result<()> {
        if let Some(generations) = self.generations {
            job.config.budget = Budget { generations, ..Budget::default() };
        }
        let cores: Vec<_> = self.cores.iter().copied().map(usize::from).collect();
        let mut progress = Gauge::new();
        let scaling = damzero_train::bench_cores(&job, &cores, interrupt(), &mut |threads, event| {
            if let Event::Progress(share) = event {
                progress.update(share, || format!("training on {threads} core(s)"));
            }
        })?;
        drop(progress);
        let scaling = scaling.ok_or_else(|| Error::failed("stopped before all runs were measured"))?;
        if self.json {
            return print_json(&scaling);
        }
        let time = scaling.one_core_s;
        say!("{} generations of {} took {time:.1} s on one core:", scaling.generations, job.rules.name())?;
        for run in &scaling.measurements {
            say!("{:>6.2} times as fast on {} core(s), in {:.1} s", run.speed_up, run.cores, run.seconds)?;
        }
        Ok(())
    }
}
