//! `lab run`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};

use super::question::QuestionFlags;
use super::threads::Threads;
use super::{Status, print};
use crate::base::error::Result;
use crate::base::fs::shell_word;
use crate::base::table::{Field, Format, Table};
use crate::base::text::grouped;
use crate::engine::default_threads;
use crate::job::dry_run::{Forecast, forecast};
use crate::job::pass::ResumeOptions;
use crate::job::run::{self as job, Published, Request};
use crate::plan::{MAX_GAMES, Overrides, Question, Shard};
use crate::policy::Registry;
use crate::progress;
use crate::stats::Until;
use crate::store::failures;

/// Play an experiment, and write its tables, charts and report
///
/// The same command resumes a run that was stopped, and plays only what is missing after `games` is raised or a
/// policy or suite is added. Nothing but --fresh discards a stored game.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab run first.toml                        Play it into results/first
  lab run first.toml --dry-run              See what it would play, and roughly how long that takes
  lab run first.toml --games 1e6            Add games to those that are stored
  lab run first.toml --until decided        Stop as soon as every comparison has a verdict
  lab run results/first                     Resume a run, without its experiment file
  lab run bot.toml --next                   Judge an edit against the version before
  lab run bot.toml --out b --reuse a        Play only the policies that have changed since run a
  lab run first.toml --shard 2/8            Play one part of eight, for `lab merge` to join")]
pub(super) struct Args {
    #[command(flatten)]
    experiment: Experiment,

    /// Stop each suite as soon as this holds; its games are then the most that it plays
    #[arg(long, value_enum, ignore_case = true)]
    until: Option<Until>,

    #[command(flatten)]
    question: QuestionFlags,

    #[command(flatten)]
    threads: Threads,

    /// Write tables only, and remove any charts of an earlier call
    #[arg(long)]
    no_charts: bool,

    /// List the suites, the policies and the games left, with rough time and disk, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Discard the folder's stored games first
    #[arg(long)]
    fresh: bool,

    /// Copy the games of unchanged policies from another run
    #[arg(long, value_name = "RUN")]
    reuse: Option<PathBuf>,

    /// Play into the next of v1, v2, ... in the folder, and judge each edited policy against its version before
    #[arg(long, conflicts_with_all = ["fresh", "reuse", "shard"])]
    next: bool,

    /// Play the games that a bot failed again
    #[arg(long)]
    retry_failed: bool,

    /// Play only part I of N [default folder: results/<file stem>/shards/I-of-N]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

/// What to play and where to, for `lab run` and `lab submit`.
#[derive(clap::Args)]
pub(super) struct Experiment {
    /// An experiment file, or a run folder to go on with
    experiment: PathBuf,

    /// The run folder [default: results/<file stem>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Games for every suite and policy, in place of the experiment's counts
    #[arg(long, value_name = "N", value_parser = super::whole(1..=MAX_GAMES))]
    games: Option<u64>,

    /// The seed, in place of the experiment's
    #[arg(long, value_name = "S", value_parser = super::seed)]
    seed: Option<u64>,
}

impl From<Experiment> for Request {
    fn from(Experiment { experiment, out, games, seed }: Experiment) -> Self {
        Self { experiment, out, overrides: Overrides { games, seed, ..Overrides::default() }, ..Self::default() }
    }
}

pub(super) fn execute(args: Args, registry: &Registry) -> Result<Status> {
    let mut request = Request {
        shard: args.shard,
        options: ResumeOptions {
            fresh: args.fresh,
            retry_failed: args.retry_failed,
            reuse: args.reuse,
            versions: vec![],
        },
        next: args.next,
        threads: args.threads.count(),
        charts: !args.no_charts,
        ..args.experiment.into()
    };
    request.overrides.question = Question { until: args.until, ..args.question.into() };
    if args.dry_run {
        let threads = request.threads.min(default_threads());
        print(render_forecast(&forecast(&request, registry)?, threads, args.format))?;
        return Ok(Status::Done);
    }
    if request.next {
        return execute_next(&request, registry, args.format);
    }
    let published = job::run(&request, registry)?;
    let status = if published.run.manifest().complete { status_of_bots(&published) } else { Status::Interrupted };
    conclude(&published, status, args.format)
}

fn execute_next(request: &Request, registry: &Registry, format: Format) -> Result<Status> {
    let (published, progress) = job::next::run(request, registry)?;
    let Some(job::next::Progress { verdicts, history }) = progress else {
        return conclude(&published, Status::Interrupted, format);
    };
    let (status, mut blocks) = (status_of_bots(&published), vec![published.findings.render(format)]);
    if format == Format::Table {
        blocks.extend(history.render().into_iter().chain(verdicts.map(|it| it.render(format, false, false))));
    }
    print_last(blocks.join("\n"), status)
}

/// Says how many games bots failed, if they failed any.
pub(super) fn status_of_bots(Published { run, .. }: &Published) -> Status {
    if run.failed_games() == 0 {
        return Status::Done;
    }
    let (failed, all) = (grouped(run.failed_games()), grouped(run.games_stored()));
    let mut warning = format!("bots failed {failed} of the {all} games");
    if run.folder().join(failures::FOLDER).exists() {
        warning += &format!("; {} says why", run.folder().join(failures::FOLDER).display());
    }
    if run.plan().keep_games {
        warning += &format!(". To play them again: lab run {} --retry-failed", shell_word(run.folder()));
    }
    progress::warn(warning);
    Status::BotFailed
}

pub(super) fn conclude(published: &Published, status: Status, format: Format) -> Result<Status> {
    print_last(published.findings.render(format), status)
}

/// Prints the results. A reader who has left does not change how the run went.
fn print_last(results: String, status: Status) -> Result<Status> {
    match print(results) {
        Err(error) if status == Status::Done => Err(error),
        _ => Ok(status),
    }
}

fn render_forecast(Forecast { plan, folder, costs, charts }: &Forecast, threads: usize, format: Format) -> String {
    let mut table = Table::new(["suite", "policy", "games", "games_left", "seconds", "bytes"]);
    for cost in costs {
        let suite = &plan.suites[cost.suite];
        table.push(vec![
            suite.name.as_str().into(),
            plan.policies[cost.policy].name.as_str().into(),
            suite.games.into(),
            cost.games.into(),
            cost.seconds.map_or(Field::Empty, |seconds| Field::Number(seconds, 1)),
            (cost.bytes as u64).into(),
        ]);
    }
    if format != Format::Table {
        return table.render(format);
    }
    let games = grouped(costs.iter().map(|cost| cost.games).sum());
    let wall = |seconds: f64| HumanDuration(Duration::from_secs_f64((seconds / threads as f64).clamp(1.0, 1e15)));
    let time = wall(costs.iter().filter_map(|cost| cost.seconds).sum::<f64>() + charts[0]);
    let disk = DecimalBytes(costs.iter().map(|cost| cost.bytes).sum::<f64>() as u64);
    let mut text = format!(
        "{}\n{games} games to play into {}: roughly {time} on {threads} thread{}, and {disk} of games.\n",
        table.render(format),
        folder.display(),
        if threads == 1 { "" } else { "s" }
    );
    let [seconds, bytes] = *charts;
    if seconds >= 2.0 {
        let (time, disk) = (wall(seconds), DecimalBytes(bytes as u64));
        text += &format!("The charts take {time} of that, and {disk} more; `--no-charts` leaves them out.\n");
    }
    if plan.question.until.is_some() {
        text += "That is the most: `until` may stop each suite far sooner.\n";
    }
    if costs.iter().any(|cost| cost.seconds.is_none()) {
        text += "That leaves out the rows without seconds, which are too slow for a brief trial.\n";
    }
    text
}
