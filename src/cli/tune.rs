//! `lab tune`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanDuration;

use super::output::{Status, print};
use super::threads::Threads;
use crate::any_task::with_task;
use crate::base::control::{Control, default_threads};
use crate::base::error::Result;
use crate::base::table::{Field, Format, Table};
use crate::base::text::{MEBIBYTE, Text, counted};
use crate::plan::{MAX_GAMES, Plan, PolicyId, Tunable};
use crate::policy::Registry;
use crate::publish::forecast::{Cost, seconds_a_game};
use crate::report::tune::{Tuning, progress_in_words};
use crate::run::Task;
use crate::tune::{Outline, Request, Tuned, outline, tune};

/// A dry run tries the starting values for this long over all suites, or for this many games of each.
const TRIAL_TIME: Duration = Duration::from_secs(3);
const TRIAL_GAMES: u64 = 2000;

/// Search for a policy's best parameters, and test the gain on fresh seeds
///
/// In the experiment, write a range in place of a parameter's value: `toll = { from = 0, to = 300 }`, with `start`,
/// `log = true` or `whole = true` as needed, or `leaf = { choices = ["prices", "learned"] }`. The same command goes on
/// with a search that was stopped, or with a larger budget. The verdict plays the experiment's `games` on top of that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab tune mine.toml --games 1e5                 Search, into results/mine-tuning
  lab tune mine.toml --games 1e5 --dry-run       See roughly how long that takes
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

    /// Write no charts or page. Existing ones are kept unless they are out of date
    #[arg(long)]
    no_charts: bool,

    /// List the games that are left, with their rough time, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// How to print the tuned values. Any format but `table` leaves the verdict to stderr
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let Args { experiment, games, policy, seed, out, threads, no_charts, dry_run, format } = args;
    let control = threads.apply(control);
    let home = experiment.parent().unwrap_or(Path::new(""));
    let mut tunable = Tunable::parse(Text::read(&experiment, MEBIBYTE)?, home, policy.as_deref(), registry)?;
    tunable.plan.seed = seed.unwrap_or(tunable.plan.seed);
    let request = Request { experiment, out, budget: games, describe: progress_in_words };
    with_task!(tunable.plan.is_maze(), registry, |task| {
        if dry_run {
            print(forecast(task, &tunable, &request, format, control)?).map(|()| Status::Done)
        } else {
            search(task, tunable, &request, !no_charts, format, control)
        }
    })
}

fn search<T: Task>(
    task: &T,
    tunable: Tunable,
    request: &Request,
    charts: bool,
    format: Format,
    control: Control,
) -> Result<Status> {
    let Tuned { state, is_settled, trial, credit, best, account, lock } = tune(task, &tunable, request, control)?;
    let status = if trial.failed_games() > 0 { Status::BotFailed } else { Status::Done };
    let tuning = Tuning::new(tunable, state, is_settled, trial, credit, best);
    let write = || control.in_pool(|| tuning.write(lock.folder()?, charts, control));
    control.with_farewell("interrupted. To go on, give the same command again", write)?;
    control.warn_briefly(&tuning.findings.warnings());
    control.note(format!("{account}. The results are in {}", lock.folder.display()));
    if format != Format::Table {
        control.note(tuning.conclusion().join("\n"));
    }
    print(tuning.render(format))?;
    Ok(status)
}

/// What the search would play, and how long that takes at the starting values.
fn forecast<T: Task>(
    task: &T,
    tunable: &Tunable,
    request: &Request,
    format: Format,
    control: Control,
) -> Result<String> {
    let outline = outline(task, tunable, request, control)?;
    let plan = &tunable.plan;
    let patience = TRIAL_TIME / plan.suites.len() as u32;
    let mut seconds = Vec::new();
    for suite in plan.suite_ids() {
        let cost = Cost { suite, policy: PolicyId(0), games: TRIAL_GAMES, seconds: None, bytes: 0.0 };
        seconds.push(seconds_a_game(task, plan, &cost, patience, control)?);
    }
    let seconds: Option<Vec<f64>> = seconds.into_iter().collect();
    let threads = control.threads.min(default_threads());
    Ok(render_outline(&outline, plan, seconds.as_deref(), threads, format))
}

/// `seconds` has the time of one game on each suite, unless a suite was too slow to time.
fn render_outline(outline: &Outline, plan: &Plan, seconds: Option<&[f64]>, threads: usize, format: Format) -> String {
    let Outline { folder, stored, left, verdict, shares } = outline;
    // The search and the shares play all suites equally often. The verdict plays each suite's own `games`.
    let evenly = |games: u64| seconds.map(|each| games as f64 * each.iter().sum::<f64>() / each.len() as f64);
    let of_verdict = seconds.map(|each| each.iter().zip(verdict).map(|(each, &games)| each * games as f64).sum());
    let verdict: u64 = verdict.iter().sum();
    let stages = [
        ("search", stored + left, *left, evenly(*left)),
        ("verdict", verdict, verdict, of_verdict),
        ("shares", *shares, *shares, evenly(*shares)),
    ];
    let mut table = Table::new(["stage", "games", "games_left", "seconds"]);
    for (stage, games, left, seconds) in stages {
        let seconds = seconds.map_or(Field::Empty, |seconds| Field::Number(seconds, 1));
        table.push(vec![stage.into(), games.into(), left.into(), seconds]);
    }
    if format != Format::Table {
        return table.render(format);
    }
    let time = match stages.iter().map(|&(.., seconds)| seconds).sum::<Option<f64>>() {
        Some(seconds) => format!(
            "roughly {} on {}, if all settings are as quick as the start",
            HumanDuration(Duration::from_secs_f64((seconds / threads as f64).clamp(1.0, 1e15))),
            counted(threads as u64, "thread")
        ),
        None => "the starting values are too slow for a brief trial of their time".to_owned(),
    };
    let games = counted(left + verdict + shares, "game");
    let mut text = format!("{}\nAbout {games} to play into {}: {time}.\n", table.render(format), folder.display());
    if plan.question.until.is_some() {
        text += "`until` may stop the verdict far sooner, and the shares then take fewer games too.\n";
    }
    text
}
