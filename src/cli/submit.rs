//! `lab submit`.

use std::ffi::OsString;

use super::output::{Status, print};
use super::run::{Experiment, read_plan};
use super::trust::Trust;
use crate::any_task::with_task;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::plan::Shard;
use crate::policy::Registry;
use crate::run::{Request, Submission};

/// Play an experiment as a Slurm job array, and merge the shards afterwards
///
/// A second call submits only the shards that are neither finished nor still queued or running.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab submit big.toml --shards 16 -- --cpus-per-task=8 --time=4:00:00
  lab submit big.toml --shards 16 --dry-run")]
pub(super) struct Args {
    #[command(flatten)]
    experiment: Experiment,

    /// How many tasks share the games
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=Shard::MOST))]
    shards: u64,

    /// Show the scripts and the sbatch commands, and submit nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    trust: Trust,

    /// Options for sbatch, after `--`
    #[arg(last = true)]
    sbatch_args: Vec<OsString>,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let request = Request::from(args.experiment);
    let plan = read_plan(&request, registry)?;
    // The jobs are given `--trust`, since a compute node may not see this user's cache.
    plan.policies.iter().try_for_each(|policy| policy.require_trust(registry))?;
    with_task!(plan.is_maze(), registry, |task| {
        let destination = request.resolve(plan)?;
        let submission =
            Submission::new(task, destination, request.out.is_some(), args.shards, args.sbatch_args, control)?;
        print(if args.dry_run { submission.describe() } else { submission.submit()? })?;
    });
    Ok(Status::Done)
}
