//! `lab tune`.

use std::path::{Path, PathBuf};

use super::output::{Status, print};
use super::threads::Threads;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::base::text::{MEBIBYTE, Text};
use crate::maze_task::MazeTask;
use crate::plan::{MAX_GAMES, Tunable};
use crate::policy::Registry;
use crate::report::tune::{Tuning, progress_in_words};
use crate::tune::{Request, Tuned, tune};

/// Search for a policy's best parameters, and test the gain on fresh seeds
///
/// In the experiment, write a range in place of a parameter's value: `toll = { from = 0, to = 300 }`, with `start`,
/// `log = true` or `whole = true` as needed, or `leaf = { choices = ["prices", "learned"] }`. The same command goes on
/// with a search that was stopped, or with a larger budget. The verdict plays the experiment's `games` on top of that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab tune mine.toml --games 1e5                 Search, into results/mine-tuning
  lab tune mine.toml --games 1e6                 Go on, to a million games in all
  lab tune mine.toml --games 5000 --policy bot   Where several policies have ranges
  lab run results/mine-tuning/best.toml          Play the tuned and the starting values")]
pub(super) struct Args {
    /// An experiment file with ranges
    experiment: PathBuf,

    /// The budget of the search, over all settings and suites
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=MAX_GAMES))]
    games: u64,

    /// The policy to tune [default: the only one with ranges]
    #[arg(long, value_name = "P")]
    policy: Option<String>,

    /// The seed, in place of the experiment's
    #[arg(long, value_name = "S", value_parser = super::numbers::seed)]
    seed: Option<u64>,

    /// The folder for the search and its results [default: results/<file stem>-tuning]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    threads: Threads,

    /// Write no charts or page. Those of an earlier call stay while they are true
    #[arg(long)]
    no_charts: bool,

    /// How to print the tuned values. Any format but `table` leaves the verdict to stderr
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let Args { experiment, games, policy, seed, out, threads, no_charts, format } = args;
    let control = threads.apply(control);
    let home = experiment.parent().unwrap_or(Path::new(""));
    let mut tunable = Tunable::parse(Text::read(&experiment, MEBIBYTE)?, home, policy.as_deref(), registry)?;
    tunable.plan.seed = seed.unwrap_or(tunable.plan.seed);
    let request = Request { experiment, out, budget: games, describe: progress_in_words };
    let Tuned { state, trial, best, account, lock } = tune(&MazeTask::new(registry), &tunable, &request, control)?;
    let status = if trial.failed_games() > 0 { Status::BotFailed } else { Status::Done };
    let tuning = Tuning::new(tunable, state, trial, best);
    let write = || control.in_pool(|| tuning.write(lock.folder()?, !no_charts, control));
    control.with_farewell("interrupted. To go on, give the same command again", write)?;
    control.warn_briefly(&tuning.findings.warnings());
    control.note(format!("{account}. The results are in {}", lock.folder.display()));
    if format != Format::Table {
        control.note(tuning.conclusion().join("\n"));
    }
    print(tuning.render(format))?;
    Ok(status)
}
