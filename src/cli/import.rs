//! `lab import`.

use std::path::PathBuf;

use super::goal::GoalFlags;
use super::output::Status;
use super::run::conclude_with_report;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::base::text::{MEBIBYTE, Text};
use crate::import::Import;
use crate::policy::Registry;
use crate::publish::Reporter;
use crate::run::default_folder;

/// Make a run of scores that exist already, with its verdicts and report
///
/// The table has the columns `policy`, `seed`, `score` and perhaps `suite`, or a first column of seeds and a column for
/// each policy. Policies are paired on the seeds that they share.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab import scores.csv --max
  lab import costs.tsv --min --log --out results/costs")]
pub(super) struct Args {
    /// A table of scores from a script or a spreadsheet, or `-` for stdin
    file: PathBuf,

    #[command(flatten)]
    goal: GoalFlags,

    /// The run folder [default: results/<file stem>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Discard the folder's stored games first
    #[arg(long)]
    fresh: bool,

    /// Write tables only
    #[arg(long)]
    no_charts: bool,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let file = Text::read(&args.file, 64 * MEBIBYTE)?;
    let import = Import::read(&file, args.goal.scoring(), args.goal.question(), control)?;
    let folder = args.out.unwrap_or_else(|| default_folder(&args.file));
    let reporter = Reporter { registry, charts: !args.no_charts, plays_bots: false, folder_name: None };
    conclude_with_report(&import.store(&folder, args.fresh, &reporter, control)?, reporter.charts, args.format, control)
}
