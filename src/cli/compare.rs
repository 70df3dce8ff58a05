//! `lab compare`.

use std::path::PathBuf;

use super::output::{Status, print};
use super::question::QuestionFlags;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::file_word;
use crate::base::table::Format;
use crate::compare::{Compared, Request, compare};
use crate::maze_task::MazeTask;
use crate::program_task::ProgramTask;
use crate::report::{Selection, Sequel, chart, render_within};
use crate::run::Manifest;

/// Give paired verdicts against any baseline, within a run or across runs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab compare results/first --baseline mdp
  lab compare results/first --all-pairs
  lab compare results/first --within 100
  lab compare results/first --by finish
  lab compare results/yesterday results/today --baseline mdp --policy mdp
  lab compare results/today --baseline greedy --baseline-run results/old --format csv")]
pub(super) struct Args {
    /// Run folders. With --all-pairs, a folder of versions stands for them all
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,

    /// Compare with this policy [default: the baseline of the first run]
    #[arg(long, value_name = "P")]
    baseline: Option<String>,

    /// Take the baseline from this run, listed or not [default: the first run that has it]
    #[arg(long, value_name = "RUN")]
    baseline_run: Option<PathBuf>,

    /// Compare every policy with every other
    #[arg(long, conflicts_with_all = ["baseline", "baseline_run", "within", "by"])]
    all_pairs: bool,

    /// Compare on this suite, or every suite of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "S")]
    suite: Vec<String>,

    /// Compare this policy, or every policy of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "P")]
    policy: Vec<String>,

    #[command(flatten)]
    question: QuestionFlags,

    /// Split each suite's games into groups, and chart them: by `finish`, `blocks` or `distance` in the maze, and by a
    /// column of data for commands
    #[arg(long, value_name = "PROPERTY", conflicts_with = "within")]
    by: Option<String>,

    /// Where the charts of --by go [default: by-PROPERTY in the first run's folder]
    #[arg(long, value_name = "DIR", requires = "by")]
    out: Option<PathBuf>,

    /// How to print the comparisons
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, control: Control) -> Result<Status> {
    let selection = Selection { baseline: args.baseline, suites: args.suite, policies: args.policy };
    let Args { runs, baseline_run, all_pairs, by, .. } = args;
    let request = Request { runs, baseline_run, selection, all_pairs, question: args.question.into(), by };
    let compare = if Manifest::is_of_maze(&request.runs) { compare::<MazeTask> } else { compare::<ProgramTask> };
    let Compared { comparisons, within, terms, partial, spans_runs } = compare(&request, control)?;
    print(if request.question.within.is_empty() {
        let sequel = if spans_runs { Sequel::JointRun } else { Sequel::SameRun };
        comparisons.render(terms, args.format, partial, sequel)
    } else {
        render_within(&within, comparisons.confidence(), args.format, partial)
    })?;
    if let Some(by) = &request.by {
        let by = if terms.is_maze { &by.to_lowercase() } else { by };
        let out = args.out.unwrap_or_else(|| request.runs[0].join(format!("by-{}", file_word(by))));
        let written = chart::add_to_same_kind(&out, &comparisons.figures_by_group(by, terms), control);
        written.map_err(|error| error.followed_by("; give `--out` another folder for the charts"))?;
        control.note(format!("The charts are in {}", out.display()));
    }
    Ok(Status::Done)
}
