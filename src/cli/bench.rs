//! `lab bench`.

use super::output::{Status, print};
use super::threads::Threads;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::bench::{Request, bench};
use crate::policy::Registry;

/// Measure speed on fixed, seeded workloads
///
/// `cost` is the time of a query on one thread, in queries of a plain byte-grid baseline that runs alongside. For
/// `external` and `persistent` the unit is two bare round trips through pipes to the same bot.
/// `thread_gain` compares `--threads` with one thread. `signature` is
/// a hash of the games: a speed-up leaves it alone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab bench                     Everything, in about a minute
  lab bench mdp --scale 20      One policy, with twenty times the games
  LAB_SIMD=off lab bench        The scalar path, which must give the same signatures")]
pub(super) struct Args {
    /// baseline, engine, writing, solver, external, persistent or a built-in policy [default: all]
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<String>,

    /// Multiplies the games of every workload
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = scale)]
    scale: f64,

    #[command(flatten)]
    threads: Threads,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

fn scale(typed: &str) -> std::result::Result<f64, &'static str> {
    typed.parse().ok().filter(|scale| (1e-6..=1e4).contains(scale)).ok_or("write a number from 0.000001 to 10000")
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let request = Request { names: args.workloads, scale: args.scale };
    print(bench(&request, registry, args.threads.apply(control))?.render(args.format))?;
    Ok(Status::Done)
}
