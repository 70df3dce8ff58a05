//! Arguments and terminal output, one file for each command.

mod bench;
mod bot;
mod check;
mod compare;
mod completions;
mod explain;
mod export;
mod hat;
mod help;
mod judge;
mod list;
mod merge;
mod new;
mod program;
mod question;
mod replay;
mod report;
mod run;
mod screw;
mod solve;
mod submit;
#[cfg(test)]
mod tests;
mod threads;
mod train;
mod tune;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use clap::{FromArgMatches, Parser};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::grouped;
use crate::plan::whole_number;
use crate::policy::Registry;
use crate::progress::{self, Verbosity};
use crate::signals;

/// Which policy wins the coin-and-dice maze in fewer queries, by how much, and how sure can you be?
#[derive(Parser)]
#[command(
    name = "lab",
    version,
    max_term_width = 110,
    after_help = "Examples:
  lab new first.toml    Write a starter experiment
  lab run first.toml    Play it, and write tables, charts and a report to results/first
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
    Compare(compare::Args),
    Report(report::Args),
    Replay(replay::Args),
    Explain(explain::Args),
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

/// How a command that ran to its end went. The numbers are exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    BotFailed = 3,
    Interrupted = signals::EXIT_STATUS as isize,
}

/// Runs the command that `args` name, and gives its exit status. They start with the program's name.
pub(crate) fn main_with(registry: &Registry, args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match help::grouped_command().try_get_matches_from(args).and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => cli,
        Err(usage) => {
            // Help and the version come this way too. A closed pipe changes nothing.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let verbosity = if cli.quiet { Verbosity::Quiet } else { Verbosity::Full };
    match progress::with_verbosity(verbosity, || execute(cli.command, registry)) {
        Ok(status) => status as u8,
        Err(error) if error.is_closed_pipe() => Status::Done as u8,
        Err(error) => {
            progress::error(&error);
            match error.kind() {
                ErrorKind::Failed => 1,
                ErrorKind::Input => 2,
                ErrorKind::Interrupted => signals::EXIT_STATUS,
            }
        }
    }
}

fn execute(command: Command, registry: &Registry) -> Result<Status> {
    match command {
        Command::Run(args) => run::execute(args, registry),
        Command::Compare(args) => compare::execute(args, registry),
        Command::Report(args) => report::execute(args, registry),
        Command::Replay(args) => replay::execute(args, registry),
        Command::Explain(args) => explain::execute(args, registry),
        Command::Export(args) => export::execute(args, registry),
        Command::Tune(args) => tune::execute(args, registry),
        Command::Merge(args) => merge::execute(args, registry),
        Command::Submit(args) => submit::execute(args, registry),
        Command::New(args) => new::execute(args, registry),
        Command::List(args) => list::execute(args, registry),
        Command::Bot(args) => bot::execute(args, registry),
        Command::Judge(args) => judge::execute(args, registry),
        Command::Solve(args) => solve::execute(args, registry),
        Command::Hat(args) => hat::execute(args),
        Command::Screw(args) => screw::execute(args),
        Command::Check(args) => check::execute(args, registry),
        Command::Train(args) => train::execute(args, registry),
        Command::Bench(args) => bench::execute(args, registry),
        Command::Completions(args) => completions::execute(args),
    }
}

/// Reads a flag's whole number as an experiment file does: `1000000`, `1_000_000` or `1e6`.
fn whole(range: RangeInclusive<u64>) -> impl Fn(&str) -> std::result::Result<u64, String> + Clone {
    move |typed| {
        whole_number(typed).filter(|number| range.contains(number)).ok_or_else(|| {
            format!("write a whole number from {} to the limit of {}", range.start(), grouped(*range.end()))
        })
    }
}

fn seed(typed: &str) -> std::result::Result<u64, String> {
    whole(0..=u64::MAX)(typed)
}

/// Writes results to stdout. Unlike `print!`, it does not panic on a closed pipe.
fn print(output: impl Display) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    write!(stdout, "{output}").and_then(|()| stdout.flush()).map_err(Error::output)
}
