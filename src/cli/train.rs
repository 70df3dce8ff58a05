//! `lab train`.

use std::path::PathBuf;

use super::output::{Status, print};
use super::threads::Threads;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::train::{Request, train};

/// Train the value networks of `learned` and `champion` by self-play
///
/// With no flags it makes the built-in weights again, byte for byte, on any number of threads. That takes about
/// an hour on 2 cores.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab train                                   Make the built-in weights again, in results/training
  lab train --moves 1e6 --seed 7 --out mine   A short run; then `weights = \"mine/trained.weights\"`
  lab train --from mine/checkpoints/04.weights --out more")]
pub(super) struct Args {
    /// A new or empty folder for the weights, the checkpoints and the learning curve
    #[arg(long, value_name = "DIR", default_value = "results/training")]
    out: PathBuf,

    /// Moves of self-play. Each of the seven networks gets from 0.1 to 1.2 times as many
    #[arg(long, value_name = "N", default_value = "7.5e7", value_parser = super::numbers::whole(1..=1_000_000_000_000))]
    moves: u64,

    /// Seeds the first weights, the boards and the dice
    #[arg(long, value_name = "S", default_value_t = 1, value_parser = super::numbers::seed)]
    seed: u64,

    /// Start from these weights, such as a checkpoint
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    #[command(flatten)]
    threads: Threads,

    /// How to print the learning curve
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, control: Control) -> Result<Status> {
    let request = Request { out: args.out, seed: args.seed, moves: args.moves, from: args.from };
    let control = args.threads.apply(control);
    let curve = control.in_pool(|| train(&request, control))?;
    control.note(format!("The weights are in {}", request.out.join("trained.weights").display()));
    print(curve.render(args.format))?;
    Ok(Status::Done)
}
