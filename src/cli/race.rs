//! `lab race`.

use std::path::PathBuf;
use std::time::Duration;

use super::goal::GoalFlags;
use super::output::Status;
use super::run::conclude_with_report;
use super::threads::Threads;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::plan::MAX_GAMES;
use crate::policy::Registry;
use crate::publish::Reporter;
use crate::race::Race;

/// Find the best of some seeded programs, in as few runs as it takes
///
/// Every command runs in the shell on the same seeds, until one is shown to be the best. It prints its score as a line
/// `Score = X`, or as one number and nothing more. The same race goes on where it stopped.
///
/// In a command, {seed} is the game's seed, which is also in LAB_SEED. {game} is its number, {input} its file of
/// --inputs, and {scratch} an empty folder for it alone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab race --max './old {seed}' './new {seed}'
  lab race --min --log --inputs in 'tester ./old < {input}' 'tester ./new < {input}'
  lab race --max --margin 0.01 --games 1e4 './solve --heat 10 {seed}' './solve --heat 30 {seed}'")]
pub(super) struct Args {
    /// The commands, each in quotes. One alone gets its mean and interval
    #[arg(required = true, value_name = "COMMAND")]
    commands: Vec<String>,

    #[command(flatten)]
    goal: GoalFlags,

    /// A folder of input files, each of which is one game
    #[arg(long, value_name = "DIR")]
    inputs: Option<String>,

    /// The most games of each command
    #[arg(long, value_name = "N", default_value = "1000", value_parser = super::numbers::whole(1..=MAX_GAMES))]
    games: u64,

    /// A name for a command; give one for each, in their order
    #[arg(long, short)]
    name: Vec<String>,

    /// The seed that the games' seeds are drawn from [default: 0]
    #[arg(long, value_name = "S", value_parser = super::numbers::seed)]
    seed: Option<u64>,

    /// A game that takes longer has failed [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = super::judge::seconds)]
    timeout: Option<Duration>,

    /// The scores that mean a wrong answer, such as 0,-1, or `none`
    #[arg(long, value_name = "SCORES", value_parser = scores, allow_hyphen_values = true)]
    invalid: Option<Scores>,

    #[command(flatten)]
    threads: Threads,

    /// The run folder [default: results/race-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Write tables only
    #[arg(long)]
    no_charts: bool,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone)]
struct Scores(Vec<f64>);

fn scores(typed: &str) -> std::result::Result<Scores, String> {
    let words = typed.split(',').map(str::trim).filter(|word| !word.eq_ignore_ascii_case("none"));
    let scores: Option<_> = words.map(|word| word.parse().ok().filter(|score: &f64| score.is_finite())).collect();
    scores.map(Scores).ok_or_else(|| "write scores with commas between them, such as 0,-1, or `none`".to_owned())
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let control = args.threads.apply(control);
    let race = Race {
        commands: args.commands,
        names: args.name,
        scoring: args.goal.scoring(),
        question: args.goal.question(),
        games: args.games,
        seed: args.seed,
        inputs: args.inputs,
        timeout: args.timeout.map(|timeout| timeout.as_secs_f64()),
        invalid: args.invalid.map(|scores| scores.0),
        out: args.out,
    };
    let reporter = Reporter { registry, charts: !args.no_charts, plays_bots: false, folder_name: None };
    conclude_with_report(&race.play(registry, &reporter, control)?, reporter.charts, args.format, control)
}
