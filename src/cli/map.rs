//! `lab map`.

use std::path::PathBuf;

use super::output::{Status, print_last};
use super::threads::Threads;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::inspect::map::{MOST_GAMES, Request, map};
use crate::policy::Registry;

/// Draw a policy's expected queries and its first choice from every cell of a board
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab map a.maze --policy mdp                           A table, and a picture in results/map
  lab map a.maze --policy mdp --versus expectimax       Where is each of them better?
  lab map a.maze --policy mine --experiment bots.toml   A bot, or a policy with parameters")]
pub(super) struct Args {
    /// A board file; `-` is stdin
    board: PathBuf,

    /// A built-in policy, or one of the experiment's
    #[arg(long, value_name = "P")]
    policy: String,

    /// Draw the difference P minus this policy, on the same dice
    #[arg(long, value_name = "Q")]
    versus: Option<String>,

    /// Take the policies, the seed, max_queries and the confidence from this experiment file
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,

    /// The games from each cell [default: 1,000 on small boards, down to 10 on the largest; fewer for a bot]
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=MOST_GAMES))]
    games: Option<u64>,

    /// The seed of the dice [default: the experiment's, or 0]
    #[arg(long, value_name = "S", value_parser = super::numbers::seed)]
    seed: Option<u64>,

    /// Where to write the SVG, the PNG and the table
    #[arg(long, value_name = "DIR", default_value = "results/map")]
    out: PathBuf,

    #[command(flatten)]
    threads: Threads,

    /// How to print the table
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let Args { board, policy, versus, experiment, games, seed, out, threads, format } = args;
    let map = map(&Request { board, policy, versus, experiment, games, seed }, registry, threads.apply(control))?;
    let status = if map.has_failed_games() { Status::BotFailed } else { Status::Done };
    // The games may have taken minutes, so the table is printed before the files can fail.
    let printed = print_last(map.table().render(format), status);
    control.warn_briefly(&map.cautions());
    let picture = map.write(&out, control).map_err(|error| error.followed_by("; name another folder with --out"))?;
    control.note(format!("The map is {}, with its SVG and its table beside it.", picture.display()));
    printed
}
