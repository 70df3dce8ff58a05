//! `lab screw`.

use std::path::{Path, PathBuf};

use super::{Status, print};
use crate::error::{Error, Result};
use crate::puzzle::screw::{self, Answer, Lock};
use crate::text::Text;

/// Solve the screw puzzle, or verify a plan
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 3 326 446 | lab screw solve
  lab screw verify lock.txt plan.txt")]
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
  ./my-solution < lock.txt | lab screw verify lock.txt -")]
    Verify {
        /// A file with N, the current digits and the target digits; `-` is stdin
        input: PathBuf,
        /// A file with the total, then `screw steps` lines; `-` is stdin
        answer: PathBuf,
    },
}

pub(super) fn execute(args: Args) -> Result<Status> {
    match args.command {
        Command::Solve { input, total_only: true } => print(format!("{}\n", screw::least_total(&read_lock(&input)?)))?,
        Command::Solve { input, total_only: false } => print(screw::solve(&read_lock(&input)?))?,
        Command::Verify { input, answer } => return verify(&input, &answer),
    }
    Ok(Status::Done)
}

fn read_lock(input: &Path) -> Result<Lock> {
    Lock::parse(&Text::read(input, screw::LARGEST_INPUT)?)
}

fn verify(input: &Path, answer: &Path) -> Result<Status> {
    if input == Path::new("-") && answer == input {
        return Err(Error::input("INPUT and ANSWER cannot both come from stdin; put one in a file"));
    }
    let verdict = screw::verify(&read_lock(input)?, &Answer::parse(&Text::read(answer, screw::LARGEST_ANSWER)?)?);
    print(&verdict)?;
    Ok(if verdict.is_right() { Status::Done } else { Status::CheckFailed })
}
