//! `lab hat`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::output::{Status, print};
use super::program::{ProgramArgs, announce};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{MEBIBYTE, Text};
use crate::check::tester::test_hats;
use crate::puzzle::hat::{self, Rule, RuleCount};

/// Solve the hat puzzle, verify an answer, search for rules, or test a program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab hat solve 7 > answer.txt
  lab hat verify 7 answer.txt
  lab hat search 7
  lab hat test -- ./my-solution")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a strategy with the fewest symbols, in the contest's format
    #[command(after_help = "Examples:
  lab hat solve 7
  echo 7 | lab hat solve    As the contest runs it")]
    Solve {
        /// The number of students, 3 to 24; left out or `-`, it is read from stdin
        #[arg(value_name = "N", default_value = "-", hide_default_value = true)]
        students: String,
    },
    /// Try an answer on every pattern of hats and every student; exit with 1 if it fails
    #[command(after_help = "Examples:
  lab hat verify 7 answer.txt
  echo 7 | ./my-solution | lab hat verify 7 -
  lab hat search 7 | lab hat verify 7 -    Rules are taken too")]
    Verify {
        /// The number of students, 3 to 24; `-` is stdin
        #[arg(value_name = "N")]
        students: String,
        /// The answer's file; `-` is stdin
        answer: PathBuf,
    },
    /// Find and count the valid rules that look only at how many 1s a student sees
    #[command(after_help = "Examples:
  lab hat search 7                Digit c of a rule, from 0, is the note for c ones
  lab hat search 8 --symbols 2
  lab hat search 20 --limit 0     Only the count")]
    Search {
        /// The number of students, 3 to 24; `-` is stdin
        #[arg(value_name = "N")]
        students: String,
        /// How many symbols a rule may use, 2 or 3
        #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..=3))]
        symbols: u8,
        /// List at most this many rules; all are counted
        #[arg(long, value_name = "RULES", default_value_t = 1000, value_parser = super::numbers::whole(0..=u64::MAX))]
        limit: u64,
    },
    /// Run a program on every N of the contest; if it fails, show the smallest and exit with 1
    #[command(after_help = "Examples:
  lab hat test -- ./my-solution
  lab hat test --timeout 2 -- python3 hats.py")]
    Test(ProgramArgs),
}

pub(super) fn execute(args: Args, control: Control) -> Result<Status> {
    match args.command {
        Command::Solve { students } => solve(read_students(&students)?),
        Command::Verify { students, answer } if students == "-" && answer == Path::new("-") => {
            Err(Error::input("N and ANSWER cannot both come from stdin; give N as a number"))
        }
        Command::Verify { students, answer } => verify(read_students(&students)?, &answer),
        Command::Search { students, symbols, limit } => search(read_students(&students)?, symbols.into(), limit),
        Command::Test(program) => announce(test_hats(&program.program(), control)?),
    }
}

fn read_students(word: &str) -> Result<usize> {
    if word == "-" { hat::read_students(&Text::read(Path::new(word), MEBIBYTE)?) } else { hat::parse_students(word) }
}

fn solve(students: usize) -> Result<Status> {
    match hat::solve(students) {
        Some(strategy) => print(strategy)?,
        None => print(hat::denial(students) + "\n")?,
    }
    Ok(Status::Done)
}

fn verify(students: usize, answer: &Path) -> Result<Status> {
    announce(hat::verify(students, &Text::read(answer, hat::LARGEST_ANSWER)?)?)
}

fn search(students: usize, symbols: usize, limit: u64) -> Result<Status> {
    let mut listing = String::new();
    let mut listed = 0;
    let count = Rule::search(students, symbols, |rule| {
        if listed < limit {
            listed += 1;
            writeln!(listing, "{rule}").expect("writing to memory succeeds");
        }
    });
    print(format_args!("{listing}{}\n", RuleCount { students, symbols, count, listed }))?;
    Ok(Status::Done)
}
