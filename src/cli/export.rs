//! `lab export`.

use std::io;
use std::path::PathBuf;

use clap::ArgGroup;

use super::output::Status;
use super::trust::Trust;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::inspect::export::Export;
use crate::plan::MAX_GAMES;
use crate::policy::{Reference, Registry};

/// Print a row for each board of a suite, or for each query that a policy plays there
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("rows").args(["boards", "queries"]).required(true),
    after_help = "Examples:
  lab export results/first --suite small --boards > boards.csv
  lab export results/first --suite small --queries --policy mdp --games 100 --against champion"
)]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,

    /// The suite to export
    #[arg(long, value_name = "S")]
    suite: String,

    /// Print each board, with its properties
    #[arg(long)]
    boards: bool,

    /// Play the games again, and print each query
    #[arg(long, requires = "policy")]
    queries: bool,

    /// The policy whose queries are printed
    #[arg(long, value_name = "P", conflicts_with = "boards")]
    policy: Option<String>,

    /// Add each query's regret and luck, by these values
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "boards")]
    against: Option<Reference>,

    /// Export the first N games [default: all that the run has played]
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=MAX_GAMES))]
    games: Option<u64>,

    /// How to print the rows
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    trust: Trust,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let export = Export { run: args.run, suite: args.suite, games: args.games, format: args.format };
    let Some(policy) = &args.policy else { return export.boards(io::stdout(), control).map(|()| Status::Done) };
    let replayed = export.queries(policy, args.against, registry, io::stdout(), control)?;
    Ok(Status::of_replay(replayed.is_contradicted, replayed.tally.policy(0).failed() > 0))
}
