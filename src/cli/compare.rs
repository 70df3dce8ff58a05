//! `lab compare`.

use std::path::PathBuf;

use super::{Status, print};
use crate::error::Result;
use crate::job::compare::compare;
use crate::job::report::Selection;
use crate::policy::Registry;
use crate::table::Format;

/// Give paired verdicts against any baseline, within a run or across runs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab compare results/first --baseline mdp
  lab compare results/yesterday results/today --baseline mdp --policy mdp
  lab compare results/today --baseline greedy --baseline-run results/old --format csv")]
pub(super) struct Args {
    /// Run folders
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,

    /// Compare with this policy [default: the baseline of the first run]
    #[arg(long, value_name = "P")]
    baseline: Option<String>,

    /// Take the baseline from this run, listed or not [default: the first run that has it]
    #[arg(long, value_name = "RUN")]
    baseline_run: Option<PathBuf>,

    /// Compare on this suite, or every suite of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "S")]
    suite: Vec<String>,

    /// Compare this policy, or every policy of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "P")]
    policy: Vec<String>,

    /// How to print the comparisons
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, _registry: &Registry) -> Result<Status> {
    let selection = Selection { baseline: args.baseline, suites: args.suite, policies: args.policy };
    let compared = compare(&args.runs, args.baseline_run.as_deref(), &selection)?;
    print(compared.comparisons.render(args.format, compared.partial))?;
    Ok(Status::Done)
}
