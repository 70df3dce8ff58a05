//! `lab bot`.

use std::io::{self, IsTerminal};

use super::output::Status;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::judge::{Listener, contend, contend_persistently};
use crate::policy::Registry;
use crate::process::SEED_VARIABLE;

/// Play as the contest's player, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab judge board.maze -- lab bot              Let the strongest policy play one game
  lab bot --policy expectimax --set depth=2    Play before any judge that speaks the protocol")]
pub(super) struct Args {
    /// The kind of policy, as `lab list` names it
    #[arg(long, value_name = "KIND", default_value = "champion")]
    policy: String,

    /// Set one of the policy's parameters
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// The seed of the policy's own randomness
    #[arg(long, value_name = "S", env = SEED_VARIABLE, default_value_t = 0, value_parser = super::numbers::seed)]
    seed: u64,

    /// Play games until the input ends, each after a line with its seed
    #[arg(long)]
    persistent: bool,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let factory = registry.find(&args.policy)?.build_with(&args.set)?;
    if io::stdin().is_terminal() {
        let seed = if args.persistent { "the seed, " } else { "" };
        control.note(format!("You are the judge. Type {seed}the size, the rows, the finish and the piece."));
    }
    let judge = Listener::new(io::stdin().lock());
    let answers = io::stdout().lock();
    if args.persistent {
        contend_persistently(&*factory, judge, answers, control)?
    } else {
        contend(&*factory, args.seed, judge, answers, control)?
    }
    Ok(Status::Done)
}
