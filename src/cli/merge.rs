//! `lab merge`.

use std::path::PathBuf;

use super::output::Status;
use super::run::conclude;
use super::trust::Trust;
use crate::any_task::with_task;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::policy::Registry;
use crate::publish::Reporter;
use crate::run::{Manifest, merge};

/// Join the shards of an experiment into one run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab merge results/big/shards/* --out results/big
  lab merge results/big --out so-far --partial       See how a sharded run stands")]
pub(super) struct Args {
    /// Folders played with `lab run --shard`, in any order, or a folder that holds them
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,

    /// The run folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Merge the games that are complete so far, though shards are missing or unfinished
    #[arg(long)]
    partial: bool,

    /// Write tables only. Existing charts are kept unless they are out of date
    #[arg(long)]
    no_charts: bool,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    trust: Trust,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let reporter = Reporter { registry, charts: !args.no_charts, plays_bots: false, folder_name: None };
    with_task!(Manifest::is_of_maze(&args.runs), registry, |task| {
        let finished = merge(task, &args.runs, &args.out, args.partial, &reporter, control)?;
        conclude(&finished, Status::Done, args.format, control)
    })
}
