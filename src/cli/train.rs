//! `damzero train`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use damzero::train::{
    ANCHOR_DEPTH, Budget, Config, Event, Job, LiveReport, Metrics, Run, Seconds, Stop, TrainError, Trainer,
};
use damzero::{Error, Player, Result, Settings, load_rules};

use super::console::{Progress, clock, interrupt, quoted, short};
use super::flags::{Threads, Variant, some_time};

/// The share of its time after which a run counts as finished.
const NEARLY_ALL: f64 = 0.95;

const HELP: &str = "\
Presets: default (five minutes), smoke (seconds), hour, classic (AlphaZero's own self-play).
`damzero train --print-config` lists every setting with its meaning.

Examples:
  damzero train
  damzero train --variant english --time 60s
  damzero train hour --out runs/wide --set network.width=512
  damzero train --out runs/wide --time 10m                       resume for ten more minutes
  damzero train --from runs/wide@40 --out runs/fork --set learner.reuse=4";

/// Train a bot by self-play, or resume a run
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// A TOML file or a preset [default: the settings of the run or of --from, else `default`]
    config: Option<String>,
    #[command(flatten)]
    variant: Variant,
    /// The run's directory. An existing run is resumed [default: runs/ and the rule set's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Train for this long now, such as 90s, 10m or 2h, instead of the config's budget
    #[arg(long, value_name = "T", value_parser = some_time)]
    time: Option<Seconds>,
    /// Train until the run has this many generations, instead of the config's budget
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    generations: Option<u32>,
    /// All randomness follows from this [default: 1]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Change one setting, such as network.width=128
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Start from the weights and settings of RUN@GENERATION, a bot file or builtin, also in another rule set on the
    /// same size of board
    #[arg(long, value_name = "BOT")]
    from: Option<String>,
    /// Print the settings instead of training
    #[arg(long)]
    print_config: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let job = self.job()?;
        if self.print_config {
            return self.print(&job);
        }
        let (pool, interrupt) = (self.threads.pool()?, interrupt());
        let trainer = Trainer::open(&job)?;
        let (run, first, budget) =
            (trainer.run().clone(), trainer.generation(), self.budget(&job, trainer.totals().elapsed_s));
        let (verb, threads) = (
            if first == 0 { "Training".into() } else { format!("Resuming at generation {first}:") },
            pool.current_num_threads(),
        );
        note!("{verb} {} in {}, on {threads} thread(s)", job.rules.name(), run.path().display());

        let mut watcher = Watcher { progress: Progress::new(), share: 0.0, status: String::new(), last: None };
        let mut report = LiveReport::new(&run).inspect_err(|error| note!("{}", unreported(error))).ok();
        if report.is_some() {
            note!("Follow it in {}", run.path().join(LiveReport::PAGE).display());
        }
        let stop = trainer.train(budget, &pool, interrupt, &mut |event| {
            if let Some(Err(error)) = report.as_mut().map(|report| report.observe(event)) {
                watcher.progress.line(&unreported(&error));
            }
            watcher.show(event);
        });
        let last = watcher.last.take();
        drop(watcher);
        let is_reported = report.is_some_and(finish);
        self.conclude(&run, last.as_ref().map_or(first, |last| last.generation), last.as_ref(), stop?, is_reported)
    }

    fn print(&self, job: &Job) -> Result<()> {
        let mut config = job.config.clone();
        config.budget = self.budget(job, 0.0);
        let is_default = config == Config::default();
        let settings =
            if is_default { damzero::PRESETS[0].1.into() } else { toml::to_string(&config).map_err(Error::failed)? };
        let variant = self.variant.variant.as_deref().unwrap_or(job.rules.name());
        say!("variant = {}\n\n{}", toml::Value::from(variant), settings.trim_end())
    }

    fn job(&self) -> Result<Job> {
        let (variant, from) = (self.variant.given()?, self.from.as_deref().map(Player::parse).transpose()?);
        let resolve = |base: Config| {
            let settings =
                self.config.iter().try_fold(Settings::new(base), |settings, name| settings.with_config(name))?;
            settings.with_overrides(&self.set)
        };
        let named = variant.or(resolve(Config::default())?.rules);
        let parent = match &from {
            Some(player) if player.stored_bot().is_some() => player.stored_bot().cloned(),
            Some(player) => Some(player.bot(&named.clone().map_or_else(|| load_rules("international"), Ok)?)?.bot),
            None => None,
        };
        let implied = named
            .clone()
            .or(parent.as_ref().map(|bot| bot.rules().clone()))
            .map_or_else(|| load_rules("international"), Ok)?;
        let directory = self.out.clone().unwrap_or_else(|| Path::new("runs").join(implied.name()));
        let existing = Run::exists_at(&directory).then(|| Run::open(&directory)).transpose()?;
        let mut base = match (&existing, &parent) {
            (Some(run), _) if self.config.is_none() => run.config().clone(),
            (_, Some(bot)) => {
                let mut config = Config::from_recipe(&bot.origin().config)
                    .map_err(|problem| Error::BadInput(format!("--from: {problem}")))?;
                config.seed = bot.origin().seed;
                config
            }
            _ => Config::default(),
        };
        // A preset that says nothing of storage must not thin out what the run has been keeping.
        existing.iter().for_each(|run| base.storage = run.config().storage.clone());
        let mut config = resolve(base)?.config;
        config.seed = self.seed.unwrap_or(config.seed);
        let mut job = Job::new(directory, named.or(existing.map(|run| run.rules().clone())).unwrap_or(implied), config);
        job.parent = parent;
        Ok(job)
    }

    fn budget(&self, job: &Job, elapsed_s: f64) -> Budget {
        if self.time.is_none() && self.generations.is_none() {
            let mut budget = job.config.budget;
            // A run stops a little short of its time. Repeating the command must not spend that remainder.
            if !budget.time.0.is_zero() && elapsed_s > NEARLY_ALL * budget.time.0.as_secs_f64() {
                budget.time.0 = budget.time.0.min(Duration::from_secs_f64(elapsed_s * 0.999));
            }
            return budget;
        }
        let mut budget = Budget::default();
        budget.generations = self.generations.unwrap_or(0);
        budget.time = self.time.map(|time| Seconds(time.0 + Duration::from_secs_f64(elapsed_s))).unwrap_or_default();
        budget
    }

    fn conclude(&self, run: &Run, newest: u32, last: Option<&Metrics>, stop: Stop, is_reported: bool) -> Result<()> {
        let path = quoted(run.path());
        let name_reports = || if is_reported { name_reports(run) } else { Ok(()) };
        if stop == Stop::Interrupted {
            name_reports()?;
            let generations = self.generations.map(|total| format!(" --generations {total}"));
            let budget =
                generations.into_iter().chain(self.time.map(|time| format!(" --time {time}"))).collect::<String>();
            return say!("Stopped at generation {newest}. To resume:\n  damzero train --out {path}{budget}");
        }
        match last {
            Some(Metrics { totals, .. }) => {
                let (games, time, cpu) = (short(totals.games as f64), clock(totals.elapsed_s), clock(totals.cpu_s));
                say!(
                    "Trained {newest} generations of {} from {games} games, in {time} ({cpu} of CPU time).",
                    run.rules().name()
                )?;
            }
            None => say!(
                "{path} stays at generation {newest}: its budget is used up. Extend it with --time or --generations."
            )?,
        }
        name_reports()?;
        say!("Next:")?;
        say!("  damzero eval {path} alphabeta:6")?;
        say!("  damzero play --bot {path}")?;
        say!("  damzero export {path} --out {}", quoted(Path::new(&format!("{}.safetensors", run.rules().name()))))?;
        say!("  damzero train --out {path} --time 10m")
    }
}

fn unreported(error: &TrainError) -> String {
    format!("warning: {error}. Only the reports are affected, not the training")
}

/// Whether the reports are complete.
fn finish(mut report: LiveReport) -> bool {
    report.report().warnings().iter().for_each(|warning| note!("warning: {warning}"));
    report.refresh().inspect_err(|error| note!("{}", unreported(error))).is_ok()
}

fn name_reports(run: &Run) -> Result<()> {
    let [page, picture, events] =
        [LiveReport::PAGE, LiveReport::PICTURE, LiveReport::TENSORBOARD].map(|name| quoted(&run.path().join(name)));
    say!("Report:      {page}\nChart:       {picture}\nTensorBoard: {events}")
}

/// Shows events on the terminal.
struct Watcher {
    progress: Progress,
    share: f64,
    status: String,
    last: Option<Metrics>,
}

impl Watcher {
    fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Notice(notice) => self.progress.line(&format!("warning: {notice}")),
            Event::Progress(share) => self.share = share,
            Event::Generation(metrics) => {
                self.status = status(metrics);
                if !self.progress.has_bar() {
                    let (play, learn, rate, save) =
                        (metrics.selfplay_s, metrics.learner_s, metrics.rating_s, metrics.save_s);
                    let phases = format!("play {play:.2}s learn {learn:.2}s rate {rate:.2}s save {save:.2}s");
                    self.progress.line(&format!("{} {}, {phases}", clock(metrics.totals.elapsed_s), self.status));
                }
                if let Some(elo) = metrics.elo {
                    self.progress.line(&rating_line(metrics, &format!("{elo:.0}")));
                }
                self.last = Some(metrics.clone());
            }
            _ => {}
        }
        if self.progress.has_bar() {
            self.progress.update(self.share, || self.status.clone());
        }
    }
}

fn status(metrics: &Metrics) -> String {
    format!(
        "generation {}: {} evals/s, loss {:.3} policy {:.3} value, {:.0} plies, {:.0}% draws",
        metrics.generation,
        short(metrics.evaluations_per_s.into()),
        metrics.policy_loss,
        metrics.value_loss,
        metrics.game_length,
        100.0 * metrics.draw_rate,
    )
}

fn rating_line(metrics: &Metrics, elo: &str) -> String {
    let scores = metrics
        .rating_matches
        .iter()
        .map(|played| format!("{:.0}% against {}", 100.0 * played.pairs.score(), played.opponent));
    let (time, scores) = (clock(metrics.totals.elapsed_s), scores.collect::<Vec<_>>().join(", "));
    format!("{time} generation {}: Elo {elo} over alphabeta:{ANCHOR_DEPTH}; {scores}", metrics.generation)
}
