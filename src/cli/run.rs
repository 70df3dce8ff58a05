//! `lab run`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};

use super::output::{Status, print, print_last};
use super::question::QuestionFlags;
use super::threads::Threads;
use super::trust::Trust;
use crate::any_task::with_task;
use crate::base::control::{Control, default_threads};
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::table::{Field, Format, Table};
use crate::base::text::grouped;
use crate::plan::{MAX_GAMES, Overrides, Plan, Question, Shard};
use crate::policy::Registry;
use crate::publish::Reporter;
use crate::publish::forecast::{Forecast, forecast};
use crate::report::{Findings, Sequel};
use crate::run::folder::failures;
use crate::run::{self, Finished, Manifest, Request, ResumeOptions, RunView, Task};
use crate::stats::Until;
use crate::versions::{Judged, Next, Playoff};

/// Play an experiment, and write its tables, charts and report
///
/// The same command resumes a run that was stopped, and plays only what is missing after `games` is raised or a
/// policy or suite is added. Nothing but --fresh discards a stored game.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab run first.toml                        Play it into results/first
  lab run first.toml --dry-run              See what it would play, and how long that takes
  lab run first.toml --games 1e6            Add games to those that are stored
  lab run first.toml --until best           Drop beaten policies, and stop once one is the best
  lab run results/first                     Resume a run, without its experiment file
  lab run bot.toml --next                   Judge an edit against the version before
  lab run bot.toml --playoff                Find the best of those versions
  lab run bot.toml --out b --reuse a        Play only the policies that have changed since run a
  lab run first.toml --shard 2/8            Play one part of eight, for `lab merge` to join")]
pub(super) struct Args {
    #[command(flatten)]
    experiment: Experiment,

    /// Stop as soon as this holds; the games are then the most that are played
    #[arg(long, value_enum, ignore_case = true)]
    until: Option<Until>,

    #[command(flatten)]
    question: QuestionFlags,

    #[command(flatten)]
    threads: Threads,

    /// Write tables only. Existing charts are kept unless they are out of date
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

    /// Play the versions that --next stored against each other until one is the best, on new games, into `playoff`
    #[arg(long, conflicts_with_all = ["next", "until", "reuse", "shard"])]
    playoff: bool,

    /// Play the games that a bot or a command failed again
    #[arg(long)]
    retry_failed: bool,

    /// Play only part I of N [default folder: results/<file stem>/shards/I-of-N]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    trust: Trust,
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
    #[arg(long, value_name = "N", value_parser = super::numbers::whole(1..=MAX_GAMES))]
    games: Option<u64>,

    /// The seed, in place of the experiment's
    #[arg(long, value_name = "S", value_parser = super::numbers::seed)]
    seed: Option<u64>,
}

impl From<Experiment> for Request {
    fn from(Experiment { experiment, out, games, seed }: Experiment) -> Self {
        Self { experiment, out, overrides: Overrides { games, seed, ..Overrides::default() }, ..Self::default() }
    }
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let control = args.threads.apply(control);
    let options = ResumeOptions { fresh: args.fresh, retry_failed: args.retry_failed, reuse: args.reuse };
    let mut request = Request { shard: args.shard, options, ..args.experiment.into() };
    request.overrides.question = Question { until: args.until, ..args.question.into() };
    let mode = match (args.next, args.playoff) {
        (true, _) => Mode::Next,
        (_, true) => Mode::Playoff,
        _ => Mode::Plain,
    };
    let plan = match (mode, request.experiment.is_dir()) {
        (Mode::Plain, _) => read_plan(&request, registry)?,
        (_, false) => Plan::read_for_versions(&request.experiment, registry)?,
        (_, true) => {
            return Err(Error::input(
                "`--next` and `--playoff` take the experiment as it is now; name its file, not a run folder",
            ));
        }
    };
    let reporter = Reporter { registry, charts: !args.no_charts, plays_bots: true, folder_name: None };
    let call = Call { request, mode, reporter, is_dry_run: args.dry_run, format: args.format };
    with_task!(plan.is_maze(), registry, |task| call.play(task, plan, control))
}

/// The plan of the experiment file or the run folder.
pub(super) fn read_plan(request: &Request, registry: &Registry) -> Result<Plan> {
    if request.experiment.is_dir() {
        Ok(Manifest::read(&request.experiment)?.experiment)
    } else {
        Plan::read(&request.experiment, registry)
    }
}

#[derive(Clone, Copy)]
enum Mode {
    Plain,
    Next,
    Playoff,
}

/// What the command line asks for, whatever the task.
struct Call<'a> {
    request: Request,
    mode: Mode,
    reporter: Reporter<'a>,
    is_dry_run: bool,
    format: Format,
}

impl Call<'_> {
    fn play<T: Task>(&self, task: &T, plan: Plan, control: Control) -> Result<Status> {
        let &Self { ref request, ref reporter, format, .. } = self;
        let destination = match self.mode {
            Mode::Plain => request.resolve(plan)?,
            Mode::Next => {
                let next = Next::find(task, request, plan, control)?;
                if !self.is_dry_run {
                    return conclude_version(next.play(task, reporter, control)?, format, control);
                }
                next.destination
            }
            Mode::Playoff => {
                let playoff = Playoff::find(task, request, plan, control)?;
                if !self.is_dry_run {
                    return conclude(&playoff.play(task, reporter, control)?, Status::Interrupted, format, control);
                }
                playoff.destination
            }
        };
        if self.is_dry_run {
            let forecast = forecast(task, destination, reporter.charts, control)?;
            print(render_forecast(&forecast, control.threads.min(default_threads()), format))?;
            return Ok(Status::Done);
        }
        conclude(&run::play(task, destination, reporter, control)?, Status::Interrupted, format, control)
    }
}

/// Prints a run's results. `if_incomplete` is the status of one that lacks games.
pub(super) fn conclude<T: Task>(
    finished: &Finished<T, Findings>,
    if_incomplete: Status,
    format: Format,
    control: Control,
) -> Result<Status> {
    let Finished { run, report, .. } = finished;
    control.warn_briefly(&report.warnings());
    let status = if run.manifest().complete { status_of_bots(run, control) } else { if_incomplete };
    print_last(report.render(format), status)
}

/// Like `conclude`, with the path of the report as the last line.
pub(super) fn conclude_with_report<T: Task>(
    finished: &Finished<T, Findings>,
    has_page: bool,
    format: Format,
    control: Control,
) -> Result<Status> {
    let status = conclude(finished, Status::Interrupted, format, control)?;
    if format != Format::Table || status == Status::Interrupted {
        return Ok(status);
    }
    let folder = finished.run.folder();
    let place = if has_page {
        format!("Report: {}", folder.join("report.html").display())
    } else {
        format!("Tables: {}", folder.display())
    };
    print_last(place + "\n", status)
}

fn conclude_version<T: Task>(judged: Judged<T>, format: Format, control: Control) -> Result<Status> {
    let Judged { finished: Finished { run, report, .. }, history, verdicts, failed_matches } = judged;
    control.warn_briefly(&report.warnings());
    let mut blocks = vec![report.render(format)];
    let Some(history) = history else { return print_last(blocks.concat(), Status::Interrupted) };
    let mut status = status_of_bots(&run, control);
    if status == Status::Done
        && let Some(failed) = failed_matches.first()
    {
        status = status_of_bots(failed, control);
    }
    if format == Format::Table {
        // The verdict on the edit comes first. The version's own tables are in its folder, and would only push it away.
        if let Some(verdicts) = verdicts {
            let edit = verdicts.render(report.results.terms(), format, false, Sequel::NextVersion);
            blocks = vec![verdicts.verdicts_on_edits(), edit];
            blocks.extend(report.standing_in_brief());
        }
        blocks.extend(history.render());
    }
    print_last(blocks.join("\n"), status)
}

/// Says how many games bots failed, if they failed any.
fn status_of_bots<T: Task>(run: &RunView<T>, control: Control) -> Status {
    if run.failed_games() == 0 {
        return Status::Done;
    }
    let failed = grouped(run.failed_games());
    let all = grouped(run.games_stored());
    let mut warning =
        format!("{} failed {failed} of the {all} games", if run.plan().is_maze() { "bots" } else { "programs" });
    if run.folder().join(failures::FOLDER).exists() {
        warning += &format!("; {} says why", run.folder().join(failures::FOLDER).display());
    }
    if run.manifest().edited.is_some() {
        warning += ". A version keeps its own copy of a bot, so play a mended one with `--next`";
    }
    if run.plan().keep_games && !run.plan().is_imported() {
        warning += &format!(". To play them again: lab run {} --retry-failed", shell_word(run.folder()));
    }
    control.warn(warning);
    Status::BotFailed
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
    let [chart_seconds, chart_bytes] = *charts;
    let games = grouped(costs.iter().map(|cost| cost.games).sum());
    let wall = |seconds: f64| HumanDuration(Duration::from_secs_f64((seconds / threads as f64).clamp(1.0, 1e15)));
    let time = wall(costs.iter().filter_map(|cost| cost.seconds).sum::<f64>() + chart_seconds);
    let disk = DecimalBytes(costs.iter().map(|cost| cost.bytes).sum::<f64>() as u64);
    let mut text = format!(
        "{}\n{games} games to play into {}: roughly {time} on {threads} thread{}, and {disk} of games.\n",
        table.render(format),
        folder.display(),
        if threads == 1 { "" } else { "s" }
    );

    if chart_seconds >= 2.0 {
        let time = wall(chart_seconds);
        let disk = DecimalBytes(chart_bytes as u64);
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
