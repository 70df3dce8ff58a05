//! `lab completions`.

use clap::Command;
use clap_complete::Shell;

use super::output::{Status, print};
use crate::base::error::Result;

/// Print a script that completes lab's commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(lab completions bash)
  lab completions fish > ~/.config/fish/completions/lab.fish")]
pub(super) struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn execute(args: Args, mut command: Command) -> Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "lab", &mut script);
    print(String::from_utf8_lossy(&script))?;
    Ok(Status::Done)
}
