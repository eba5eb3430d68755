use std::path::PathBuf;

use damzero::{Error, Result, TrainRequest};
use damzero_arena::shell;
use damzero_lab::LiveReport;
use damzero_models::Bot;
use damzero_train::{ANCHOR_DEPTH, Config, Event, Job, Metrics, Run, Seconds, Stop, TrainError, Trainer};

use super::console::{Gauge, clock, short};
use super::flags::{DeviceName, Threads, Variant, some_time};
use super::signals::interrupt;

const HELP: &str = "\
Presets: default (five minutes), smoke (seconds), hour, classic (AlphaZero's own self-play),
resnet (a convolutional network), gpu (a larger one, for --device gpu).
`damzero train --print-config` lists every setting with its meaning.

Examples:
  damzero train
  damzero train --variant english --time 60s
  damzero train gpu --device gpu
  damzero train hour --out runs/wide --set network.width=1024
  damzero train --out runs/wide --time 10m                       resume for ten more minutes
  damzero train --from runs/wide --out runs/branch --set learner.reuse=4
  damzero train resnet --from runs/wide --out runs/pupil         another shape learns from a teacher
  damzero train --data games.pdn --out runs/book";

/// Train a bot by self-play or from data, or resume a run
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
    #[command(flatten)]
    device: DeviceName,
    /// Change one setting, such as network.width=128
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Start from the weights and settings of RUN@GENERATION, a bot file or builtin, also in another rule set on the
    /// same size of board. A network of another shape learns from it as from a teacher. For house rules, builtin is the built-in bot whose rules are nearest
    #[arg(long, value_name = "BOT")]
    from: Option<String>,
    /// Learn from a dataset in CSV or from PDN games, and then stop. Once it is learned, resuming without this flag goes on by self-play
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Print the settings instead of training
    #[arg(long)]
    print_config: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let request = self.request()?;
        let job = request.job()?;
        if self.print_config {
            return self.print(&request, &job);
        }
        let (pool, interrupt) = (self.threads.pool()?, interrupt());
        self.data.iter().for_each(|file| note!("Reading {}", file.display()));
        let trainer = Trainer::open_unless(&job, interrupt)?;
        let trainer =
            trainer.ok_or_else(|| Error::failed("interrupted while reading the data, so there is no run yet"))?;
        let (run, first, budget) =
            (trainer.run().clone(), trainer.generation(), request.budget(&job, trainer.totals().elapsed_s));
        let (verb, threads) = (
            if first == 0 { "Training".into() } else { format!("Resuming at generation {first}:") },
            pool.current_num_threads(),
        );
        note!("{verb} {} in {}, on {threads} thread(s)", job.rules.name(), run.path().display());
        trainer
            .introduction()
            .into_iter()
            .chain(job.starting_values())
            .filter(|_| first == 0)
            .for_each(|line| note!("{line}"));
        let is_from_nothing = first == 0 && job.parent.is_none() && job.data.is_none();
        if is_from_nothing && Bot::builtin(&job.rules).is_none() && Bot::nearest_builtin(&job.rules).is_some() {
            note!("House rules are learned sooner with --from builtin, which starts from the nearest built-in bot");
        }
        if !job.device.is_cpu() {
            note!("The network runs on {}", job.device);
        }

        let (mut progress, mut share, mut last) = (Gauge::new(), 0.0, None);
        let mut report = LiveReport::new(&run).inspect_err(|error| note!("{}", unreported(error))).ok();
        if report.is_some() {
            note!("Follow it in {}", run.path().join(LiveReport::PAGE).display());
        }
        if run.config().selfplay.endgame_pieces > 0 {
            note!("The first generation waits for the endgame tables, which each call builds again");
        }
        let stop = trainer.train(budget, &pool, interrupt, &mut |event| {
            if let Some(Err(error)) = report.as_mut().map(|report| report.observe(event)) {
                progress.line(&unreported(&error));
            }
            match event {
                Event::Notice(notice) | Event::Warning(notice) => progress.line(&format!("warning: {notice}")),
                Event::Progress(done) => share = done,
                Event::Generation(metrics) => {
                    announce(metrics, &progress);
                    last = Some(metrics.clone());
                }
            }
            if progress.has_bar() {
                progress.update(share, || last.as_ref().map(status).unwrap_or_default());
            }
        });
        drop(progress);
        let is_reported = report.is_some_and(finish);
        self.conclude(&run, last.as_ref().map_or(first, |last| last.generation), last.as_ref(), stop?, is_reported)
    }

    fn print(&self, request: &TrainRequest, job: &Job) -> Result<()> {
        let mut config = job.config.clone();
        config.budget = request.budget(job, 0.0);
        let is_default = config == Config::default();
        let settings =
            if is_default { damzero::PRESETS[0].1.into() } else { config.to_toml().map_err(Error::failed)? };
        let variant = self.variant.variant.as_deref().unwrap_or(job.rules.name());
        job.starting_values().iter().try_for_each(|values| say!("# {values}"))?;
        say!("variant = {}\n\n{}", toml::Value::from(variant), settings.trim_end())
    }

    fn request(&self) -> Result<TrainRequest> {
        Ok(TrainRequest {
            config: self.config.clone(),
            rules: self.variant.given()?,
            out: self.out.clone(),
            time: self.time,
            generations: self.generations,
            seed: self.seed,
            overrides: self.set.clone(),
            from: self.from.clone(),
            data: self.data.clone(),
            device: self.device.device.clone(),
        })
    }

    fn conclude(&self, run: &Run, newest: u32, last: Option<&Metrics>, stop: Stop, is_reported: bool) -> Result<()> {
        let path = shell::quote(run.path());
        let device = self.device.device.as_ref().map(|name| format!(" --device {name}")).unwrap_or_default();
        let name_reports = || if is_reported { name_reports(run) } else { Ok(()) };
        if stop == Stop::Interrupted {
            name_reports()?;
            let generations = self.generations.map(|total| format!(" --generations {total}"));
            let budget =
                generations.into_iter().chain(self.time.map(|time| format!(" --time {time}"))).collect::<String>();
            return say!("Stopped at generation {newest}. To resume:\n  damzero train --out {path}{budget}{device}");
        }
        match last {
            _ if stop == Stop::DataLearned => {
                let losses = last.map(held_out).unwrap_or_default();
                say!("Learned the data by generation {newest}{losses}. The last command below goes on by self-play.")?;
            }
            Some(Metrics { is_lesson: true, .. }) => {
                say!("The budget ended at generation {newest}, during the lessons. Extend it with --time to go on.")?;
            }
            Some(Metrics { totals, .. }) => {
                let (games, time, cpu) = (short(totals.games as f64), clock(totals.elapsed_s), clock(totals.cpu_s));
                say!(
                    "Trained {} to generation {newest} from {games} games, in {time} ({cpu} of CPU time).",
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
        say!("  damzero export {path} --out {}", shell::quote(format!("{}.safetensors", run.rules().name())))?;
        say!("  damzero train --out {path} --time 10m{device}")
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
    let [page, picture, events] = [LiveReport::PAGE, LiveReport::PICTURE, LiveReport::TENSORBOARD]
        .map(|name| shell::quote(run.path().join(name)));
    say!("Report:      {page}\nChart:       {picture}\nTensorBoard: {events}")
}

/// Prints a generation's status unless a bar shows it, and any rating that it got.
fn announce(metrics: &Metrics, progress: &Gauge) {
    let (time, generation) = (clock(metrics.totals.elapsed_s), metrics.generation);
    if !progress.has_bar() {
        let Metrics { selfplay_s, learner_s, rating_s, save_s, .. } = metrics;
        let phases = format!("play {selfplay_s:.2}s learn {learner_s:.2}s rate {rating_s:.2}s save {save_s:.2}s");
        progress.line(&format!("{time} {}, {phases}", status(metrics)));
    }
    if let Some(elo) = metrics.elo {
        let own = metrics.rating_matches.iter().filter(|played| played.generation == generation);
        let scores = own.map(|played| format!("{:.0}% against {}", 100.0 * played.pairs.score(), played.opponent));
        let scores = scores.collect::<Vec<_>>().join(", ");
        progress.line(&format!("{time} generation {generation}: Elo {elo:.0} over alphabeta:{ANCHOR_DEPTH}; {scores}"));
    }
}

fn held_out(metrics: &Metrics) -> String {
    let losses = metrics.held_out_policy_loss.zip(metrics.held_out_value_loss);
    losses
        .map(|(policy, value)| format!(", held-out policy loss {policy:.3} and value loss {value:.3}"))
        .unwrap_or_default()
}

fn status(metrics: &Metrics) -> String {
    let exam = metrics.exam_error.map(|error| format!(", exam error {error:.3}")).unwrap_or_default();
    if metrics.is_lesson {
        let Metrics { generation, policy_loss, value_loss, .. } = metrics;
        let held_out = held_out(metrics);
        return format!(
            "generation {generation}: lesson, policy loss {policy_loss:.3}, value loss {value_loss:.3}{held_out}{exam}"
        );
    }
    let games = match (metrics.game_length, metrics.draw_rate) {
        (Some(plies), Some(draws)) => format!(", {plies:.0} plies, {:.0}% draws", 100.0 * draws),
        _ => String::new(),
    };
    format!(
        "generation {}: {} evals/s, policy loss {:.3}, value loss {:.3}{games}{exam}",
        metrics.generation,
        short(metrics.evaluations_per_s.into()),
        metrics.policy_loss,
        metrics.value_loss,
    )
}
