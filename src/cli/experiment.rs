use std::path::PathBuf;

use damzero::shared::reports::replace_results;
use damzero::{Error, Result, experiment_directory, read_experiment};
use damzero_arena::shell;
use damzero_lab::experiment::Step;
use damzero_train::Event;

use super::console::{Gauge, print_json, short};
use super::flags::{Force, Threads};
use super::signals::interrupt;

const HELP: &str = r#"An experiment file:
  variant = "international"
  seeds = [1, 2, 3]
  [budget]
  cpu_time = "30s"                # for each run; or evaluations, games or generations
  [grid]
  network.width = [256, 64, 512]  # any training setting; the first value is the baseline

It may also have:
  preset, from, data              what runs start from: a config, a bot, a dataset
  [settings]                      changes for all runs
  [[arms]]                        each with a name, and any settings, variant, preset, from or data
  [rating]                        games, openings, anchor, and simulations or move_time

If the arms or the grid have a variant, the rules are compared in place of Elo: the first mover's
score, draws, length, good openings and a king's worth.

Examples:
  damzero experiment width.toml --dry-run
  damzero experiment width.toml           the same command resumes, and takes added seeds and arms"#;

/// Train several settings or rule sets with several seeds, and compare them
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    /// The experiment, in TOML
    file: PathBuf,
    /// Where the runs and result.md, .csv, .json, .svg and .tex go [default: runs/ and the file's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replace: Force,
    #[command(flatten)]
    threads: Threads,
    /// Check the file and list its arms, without training
    #[arg(long, conflicts_with = "json")]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let directory = self.out.clone().unwrap_or_else(|| experiment_directory(&self.file));
        let experiment = read_experiment(&self.file, &directory, |warning| note!("warning: {warning}"))?;
        experiment.check(&directory).map_err(|error| Error::BadInput(format!("{}: {error}", self.file.display())))?;
        let runs = experiment.arms.len() * experiment.seeds.len();
        let rules = experiment.shared(|arm| arm.rules.name()).unwrap_or("several rule sets");
        let plan = format!("{runs} runs of {rules}, each on {}", experiment.quota);
        if self.dry_run {
            say!("{plan}. The arms:")?;
            return experiment.arms.iter().try_for_each(|arm| say!("  {}", arm.name));
        }
        note!("{plan}, in {}", directory.display());
        damzero::shared::output::warn_if_torn(&directory.join(damzero_train::GAMES_FILE));

        let mut progress = Gauge::new();
        let results = replace_results("--out", &directory, self.replace.force, || {
            Ok(experiment
                .run(&directory, &self.threads.pool()?, interrupt(), &mut |step| show(step, runs, &mut progress))?)
        })?;
        drop(progress);
        if self.json {
            print_json(&experiment.json(&results))
        } else {
            say!("{}", experiment.summary(&results, false))
        }?;
        note!("Saved {} and the same as .csv, .json, .svg and .tex", directory.join("result.md").display());
        note!("For a page with curves: damzero report {}", shell::quote(&directory));
        Ok(())
    }
}

fn show(step: Step<'_>, runs: usize, progress: &mut Gauge) {
    match step {
        Step::Training(_, Event::Notice(notice)) => progress.line(&format!("warning: {notice}")),
        Step::Training(run, Event::Warning(warning)) => {
            progress.line(&format!("warning: {}, seed {}: {warning}", run.arm, run.seed));
        }
        Step::Training(run, Event::Progress(share)) => {
            let share = (run.index as f64 + share) / runs as f64;
            progress.update(share, || format!("training {}, seed {}", run.arm, run.seed));
        }
        Step::Trained(run, totals) => {
            let number = run.index + 1;
            let evaluations = short(totals.evaluations as f64);
            progress.line(&format!(
                "run {number} of {runs} is done: {}, seed {}, with {evaluations} evaluations in {:.1} CPU seconds",
                run.arm, run.seed, totals.cpu_s
            ));
            if number == runs {
                *progress = Gauge::new();
            }
        }
        Step::Rating(games) => progress.rating_games(games),
        _ => {}
    }
}
