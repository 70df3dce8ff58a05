//! `lab screw`.

use std::path::{Path, PathBuf};

use super::output::{Status, print};
use super::program::{ProgramArgs, announce};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::check::tester::test_screws;
use crate::puzzle::screw::{self, Lock};

/// Solve the screw puzzle, verify a plan, or test a program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 3 326 446 | lab screw solve
  lab screw verify lock.txt plan.txt
  lab screw test -- ./my-solution")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the least total of steps and a plan, in the contest's format
    #[command(after_help = "Examples:
  lab screw solve lock.txt > plan.txt
  echo 3 326 446 | lab screw solve --total-only")]
    Solve {
        /// A file with N, the current digits and the target digits; left out or `-`, stdin
        #[arg(default_value = "-", hide_default_value = true)]
        input: PathBuf,
        /// Print the total without the plan
        #[arg(long)]
        total_only: bool,
    },
    /// Play a plan; exit with 1 unless it is legal, reaches the target, matches its total and is optimal
    #[command(after_help = "Examples:
  lab screw verify lock.txt plan.txt
  ./my-solution < lock.txt | lab screw verify lock.txt -
  lab screw verify --total-only lock.txt total.txt")]
    Verify {
        /// A file with N, the current digits and the target digits; `-` is stdin
        input: PathBuf,
        /// A file with the total, then `screw steps` lines; `-` is stdin
        answer: PathBuf,
        /// The answer is the total without a plan
        #[arg(long)]
        total_only: bool,
    },
    /// Run a program on edge cases and seeded locks; if it fails, show a small input and exit with 1
    #[command(after_help = "Examples:
  lab screw test -- ./my-solution
  lab screw test --total-only --timeout 2 -- python3 total.py")]
    Test {
        /// The program prints the total without a plan
        #[arg(long)]
        total_only: bool,
        /// Decides the seeded locks
        #[arg(long, value_name = "S", default_value_t = 0, value_parser = super::numbers::seed)]
        seed: u64,
        #[command(flatten)]
        program: ProgramArgs,
    },
}

pub(super) fn execute(args: Args, control: Control) -> Result<Status> {
    match args.command {
        Command::Solve { input, total_only: true } => print(format!("{}\n", screw::least_total(&read_lock(&input)?)))?,
        Command::Solve { input, total_only: false } => print(screw::solve(&read_lock(&input)?))?,
        Command::Verify { input, answer, total_only } => return verify(&input, &answer, total_only, control),
        Command::Test { total_only, seed, program } => {
            return announce(test_screws(&program.program(), total_only, seed, control)?);
        }
    }
    Ok(Status::Done)
}

fn read_lock(input: &Path) -> Result<Lock> {
    Lock::parse(&Text::read(input, screw::LARGEST_INPUT)?)
}

fn verify(input: &Path, answer: &Path, total_only: bool, control: Control) -> Result<Status> {
    if input == Path::new("-") && answer == input {
        return Err(Error::input("INPUT and ANSWER cannot both come from stdin; put one in a file"));
    }
    let check = screw::verify_text(&read_lock(input)?, &Text::read(answer, screw::LARGEST_ANSWER)?, total_only)?;
    let status = announce(if check.is_right() { Ok(check.to_string()) } else { Err(check.to_string()) });
    if let Some(hint) = check.hint() {
        control.warn(hint);
    }
    status
}
