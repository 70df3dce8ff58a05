//! `lab explain`.

use std::path::PathBuf;

use super::output::{Status, print};
use super::threads::Threads;
use super::trust::Trust;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::inspect::explain::{Explained, Request, explain};
use crate::plan::MAX_GAMES;
use crate::policy::{Reference, Registry};

/// Find which of a policy's choices lose its queries
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab explain results/first --policy mdp
  lab explain results/bots --policy mine --suite medium --games 200 --out why")]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,

    /// The policy whose choices are judged
    #[arg(long, value_name = "P")]
    policy: String,

    /// Explain this suite, or every suite of this sweep; repeat for more [default: all that it plays]
    #[arg(long, value_name = "S")]
    suite: Vec<String>,

    /// Whose values judge the choices [default: optimal up to 4 × 4, and on 5 × 5 if cached; else champion]
    #[arg(long, value_enum, ignore_case = true)]
    against: Option<Reference>,

    /// Judge the first N games of each suite [default: 1,000]
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=MAX_GAMES))]
    games: Option<u64>,

    /// Where to write the tables, the charts and explain.html [default: explain-P in the run folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    threads: Threads,

    /// How to print the summary
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    trust: Trust,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let Args { run, policy, suite, against, games, out, threads, format, .. } = args;
    let request = Request { run, policy, suites: suite, against, games, out };
    let Explained { explanation, page, is_contradicted } = explain(&request, registry, threads.apply(control))?;
    if format == Format::Table {
        print(&explanation)?;
    } else {
        for headline in explanation.headlines() {
            control.note(headline);
        }
        print(explanation.summary_table().render(format))?;
    }
    control.warn_briefly(&explanation.cautions());
    control.note(format!("The page is {}, with its tables and charts beside it.", page.display()));
    let has_failed_games = explanation.suites.iter().any(|suite| suite.failed > 0);
    Ok(Status::of_replay(is_contradicted, has_failed_games))
}
