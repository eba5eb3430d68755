//! The command line: one file for each command, which parses, calls the library and prints.

#[macro_use]
mod console;

mod accuracy;
mod analyze;
mod bench;
mod diagram;
mod dxp;
mod eval;
mod exam;
mod experiment;
mod export;
mod flags;
mod host;
mod hub;
mod info;
mod moves;
mod pdn;
mod perft;
mod play;
mod rate;
mod report;
mod serve;
mod signals;
mod solve;
mod train;
mod tune;
mod verify;

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, Subcommand};
use damzero::Error;

/// A reinforcement-learning lab for draughts: a strong bot from self-play, on a laptop CPU, in minutes.
#[derive(Parser)]
#[command(
    version = damzero::VERSION,
    max_term_width = 110,
    after_help = "Start with:\n  damzero train\n  damzero eval runs/international alphabeta:6\n\nEach command has examples under --help."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Eval(eval::Args),
    Rate(rate::Args),
    Tune(tune::Args),
    Accuracy(accuracy::Args),
    Solve(solve::Args),
    Report(report::Args),
    Experiment(experiment::Args),
    Export(export::Args),
    Info(info::Args),
    Verify(verify::Args),
    /// Check a file of games
    #[command(subcommand)]
    Pdn(pdn::Command),
    Play(play::Args),
    Serve(serve::Args),
    Analyze(analyze::Args),
    Hub(hub::Args),
    Dxp(dxp::Args),
    Moves(moves::Args),
    Perft(perft::Args),
    Bench(bench::Args),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  damzero completions bash > ~/.local/share/bash-completion/completions/damzero")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// `--variant` also takes files and other names, so only completions may be given this list.
fn with_rule_sets(command: clap::Command) -> clap::Command {
    let offer = |flag: clap::Arg| flag.value_parser(PossibleValuesParser::new(damzero_env::RULE_SETS));
    command.mut_args(|flag| if flag.get_id() == "variant" { offer(flag) } else { flag }).mut_subcommands(with_rule_sets)
}

pub(crate) fn run() -> ExitCode {
    let parse = || Cli::parse_from(hub::without_unknown_flags(std::env::args_os().collect()));
    let result = hub::run_if_exported().unwrap_or_else(|| match parse().command {
        Command::Train(args) => args.run(),
        Command::Eval(args) => args.run(),
        Command::Rate(args) => args.run(),
        Command::Tune(args) => args.run(),
        Command::Accuracy(args) => args.run(),
        Command::Solve(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Experiment(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Info(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Pdn(args) => args.run(),
        Command::Play(args) => args.run(),
        Command::Serve(args) => args.run(),
        Command::Analyze(args) => args.run(),
        Command::Hub(args) => args.run(),
        Command::Dxp(args) => args.run(),
        Command::Moves(args) => args.run(),
        Command::Perft(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut with_rule_sets(Cli::command()), "damzero", &mut script);
            say!("{}", String::from_utf8_lossy(&script))
        }
    });
    let Err(error) = result else { return ExitCode::SUCCESS };
    note!("error: {error}");
    ExitCode::from(if matches!(error, Error::BadInput(_)) { 2 } else { 1 })
}
