//! Arguments and terminal output, one file for each command.

mod bench;
mod bot;
mod check;
mod compare;
mod completions;
mod explain;
mod export;
mod goal;
mod hat;
mod help;
mod import;
mod judge;
mod list;
mod map;
mod merge;
mod new;
mod numbers;
mod output;
mod program;
mod question;
mod race;
mod replay;
mod report;
mod rerun;
mod run;
mod screw;
mod signals;
mod solve;
mod submit;
mod terminal;
#[cfg(test)]
mod tests;
mod threads;
mod train;
mod trust;
mod tune;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::base::control::{Control, default_threads};
use crate::base::error::{ErrorKind, Result};
use crate::policy::Registry;
use output::Status;
use terminal::Terminal;

/// Which of these is the best, by how much, and how sure can you be? For policies in a coin-and-dice maze, and for any
/// seeded program
#[derive(Parser)]
#[command(
    name = "lab",
    version,
    max_term_width = 110,
    after_help = "Examples:
  lab new first.toml    Write a starter experiment
  lab run first.toml    Play it, and write tables, charts and a report to results/first
  lab race --max './old {seed}' './new {seed}'
                        Find the better of two programs that print a score
  lab run --help        Show a command's flags and examples"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Show no progress bars or notes
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(run::Args),
    Race(race::Args),
    Import(import::Args),
    Compare(compare::Args),
    Report(report::Args),
    Replay(replay::Args),
    Explain(explain::Args),
    Map(map::Args),
    Export(export::Args),
    Tune(tune::Args),
    Merge(merge::Args),
    Submit(submit::Args),
    New(new::Args),
    List(list::Args),
    Bot(bot::Args),
    Judge(judge::Args),
    Solve(solve::Args),
    Hat(hat::Args),
    Screw(screw::Args),
    Check(check::Args),
    Train(train::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

/// Like `main_with`, for a process that is all the lab's: it handles signals, and ends what bots leave behind.
pub(crate) fn take_over(registry: &Registry, args: impl IntoIterator<Item = OsString>) -> u8 {
    let _signals = signals::install();
    crate::process::own_process();
    main_with(registry, args)
}

/// Runs the command that `args` name, and gives its exit status. They start with the program's name.
pub(crate) fn main_with(registry: &Registry, args: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = help::grouped(Cli::command()).try_get_matches_from(args);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) => {
            // Help and the version come this way too. A closed pipe changes nothing.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let terminal = Terminal { is_quiet: cli.quiet };
    let control = Control { threads: default_threads(), stop: signals::received(), observer: &terminal };
    match execute(cli.command, registry, control) {
        Ok(status) => status as u8,
        Err(error) if error.is_closed_pipe() => Status::Done as u8,
        Err(error) => {
            terminal::error(&error);
            match error.kind() {
                ErrorKind::Failed => 1,
                ErrorKind::Input => 2,
                ErrorKind::Interrupted => signals::EXIT_STATUS,
            }
        }
    }
}

fn execute(command: Command, registry: &Registry, control: Control) -> Result<Status> {
    match command {
        Command::Run(args) => run::execute(args, registry, control),
        Command::Race(args) => race::execute(args, registry, control),
        Command::Import(args) => import::execute(args, registry, control),
        Command::Compare(args) => compare::execute(args, control),
        Command::Report(args) => report::execute(args, registry, control),
        Command::Replay(args) => replay::execute(args, registry, control),
        Command::Explain(args) => explain::execute(args, registry, control),
        Command::Map(args) => map::execute(args, registry, control),
        Command::Export(args) => export::execute(args, registry, control),
        Command::Tune(args) => tune::execute(args, registry, control),
        Command::Merge(args) => merge::execute(args, registry, control),
        Command::Submit(args) => submit::execute(args, registry, control),
        Command::New(args) => new::execute(args, control),
        Command::List(args) => list::execute(args, registry),
        Command::Bot(args) => bot::execute(args, registry, control),
        Command::Judge(args) => judge::execute(args, control),
        Command::Solve(args) => solve::execute(args, registry, control),
        Command::Hat(args) => hat::execute(args, control),
        Command::Screw(args) => screw::execute(args, control),
        Command::Check(args) => check::execute(args, registry, control),
        Command::Train(args) => train::execute(args, control),
        Command::Bench(args) => bench::execute(args, registry, control),
        Command::Completions(args) => completions::execute(args, Cli::command()),
    }
}
