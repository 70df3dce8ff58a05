//! `lab solve`.

use std::path::{Path, PathBuf};

use super::output::{Status, print};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::table::{Field, Format, Table};
use crate::base::text::{MEBIBYTE, Text, quoted, suggest};
use crate::exact::{self, Bounds, ExactPolicy, Play};
use crate::maze::{Boards, Coin, Die, Maze};
use crate::plan::{Plan, find_name, standard_suites};
use crate::policy::Registry;
use crate::report::{chart, distribution};

const DECIMALS: usize = 7;
/// The most rows for a board. Every curve but that of a rare `fixed` game is flat long before.
const MOST_QUERIES: u64 = 100_000;

/// Compute a policy's exact expected queries, with proven bounds, or their distribution, on boards up to 5 × 5
///
/// Solved tables are kept in your cache folder, or in LAB_CACHE if that is set. A 5 × 5 table takes a minute or two,
/// 4 GB of memory and 2 GB of disk, and serves every board with that finish or a mirror image of it.
#[derive(clap::Args)]
#[command(
    override_usage = "lab solve [OPTIONS] <BOARD>...\n       lab solve [OPTIONS] [EXPERIMENT] --suite <NAME>",
    after_help = "Examples:
  lab solve a.maze                            The fewest queries that any policy can expect
  lab solve boards/*.maze --policy random --format csv
  lab solve a.maze --policy fixed --set die=DICE2
  echo 3 ... ... ... 2 2 1 1 | lab solve -    An empty 3 × 3 board, from corner to centre
  lab solve a.maze --distribution             The chance of having won by each query, and a chart
  lab solve --suite small                     The mean over all the boards of a standard suite
  lab solve mine.toml --suite tiny            The same for a suite of an experiment"
)]
pub(super) struct Args {
    /// Board files; `-` is stdin. With --suite, the experiment that has the suite, unless it is a standard one
    #[arg(required_unless_present = "suite", value_name = "BOARD")]
    boards: Vec<PathBuf>,

    /// The policy to evaluate
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    policy: Solvable,

    /// Set a parameter of the policy: `fixed` has `coin` and `die`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Give the mean over all the boards that this suite, or each suite of this sweep, can deal; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with_all = ["distribution", "max_queries", "out", "no_charts"])]
    suite: Vec<String>,

    /// Give the chance of having won by each query, beside the most that any policy can get for that count
    #[arg(long)]
    distribution: bool,

    /// End the distribution at this many queries [default: where the chance passes 0.9999]
    #[arg(long, value_name = "K", requires = "distribution", value_parser = super::numbers::whole(0..=MOST_QUERIES))]
    max_queries: Option<u64>,

    /// Where to write the distribution's charts
    #[arg(long, value_name = "DIR", default_value = "results/solve", requires = "distribution")]
    out: PathBuf,

    /// Print the distribution without writing charts
    #[arg(long, requires = "distribution", conflicts_with = "out")]
    no_charts: bool,

    /// How to print the table
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Solvable {
    #[default]
    Optimal,
    Random,
    Fixed,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let settings = registry.find(["optimal", "random", "fixed"][args.policy as usize])?.settings(&args.set)?;
    let subject = match args.policy {
        Solvable::Optimal => ExactPolicy::Tabled(Play::Optimal),
        Solvable::Random => ExactPolicy::Tabled(Play::Random),
        Solvable::Fixed => ExactPolicy::Fixed(
            Coin::from_name(settings.text("coin")).expect("the choices are coins"),
            Die::from_name(settings.text("die")).expect("the choices are dice"),
        ),
    };
    if !args.suite.is_empty() {
        let (names, suites): (Vec<String>, Vec<Boards>) = read_suites(&args, registry)?.into_iter().unzip();
        let means = suites.iter().map(|boards| subject.mean_over(boards, control)).collect::<Result<_>>()?;
        return print_bounds("suite", names, means, args.format, control);
    }
    let (names, mazes): (Vec<String>, Vec<Maze>) =
        args.boards.iter().map(|path| read_board(path)).collect::<Result<_>>()?;
    if args.distribution {
        print_distributions(&args, subject, names, &mazes, control)
    } else {
        print_bounds("board", names, subject.solve(&mazes, control)?, args.format, control)
    }
}

fn print_bounds(
    heading: &str,
    names: Vec<String>,
    all_bounds: Vec<Bounds>,
    format: Format,
    control: Control,
) -> Result<Status> {
    let mut table = Table::new([heading, "value", "lower", "upper"]);
    for (name, bounds) in names.into_iter().zip(all_bounds) {
        if bounds.value.is_infinite() {
            control.note(format!("{name}: the expected queries are infinite, since this policy may never finish"));
        }
        let for_people = !matches!(format, Format::Csv | Format::Json);
        let Bounds { value, lower, upper } = if for_people { bounds.rounded_outwards(DECIMALS) } else { bounds };
        let figures = [value, lower, upper].map(|figure| Field::Number(figure, DECIMALS));
        table.push([name.into()].into_iter().chain(figures).collect());
    }
    print(table.render(format))?;
    Ok(Status::Done)
}

fn print_distributions(
    args: &Args,
    subject: ExactPolicy,
    names: Vec<String>,
    mazes: &[Maze],
    control: Control,
) -> Result<Status> {
    let found = subject.distributions(mazes, args.max_queries.map(|count| count as usize), control)?;
    let boards = Vec::from_iter(names.into_iter().zip(found));
    // The table may have taken minutes, so it is printed before the charts can fail. A closed pipe is reported only
    // after the charts are written.
    let printed = print(distribution::table(&boards).render(args.format));
    if !args.no_charts {
        let policy = match subject {
            ExactPolicy::Tabled(play) => play.name().to_owned(),
            ExactPolicy::Fixed(coin, die) => format!("fixed, {coin} and {die}"),
        };
        let mut figures = Vec::from_iter(boards.iter().map(|(name, found)| distribution::figure(name, &policy, found)));
        // A board that was named twice has one file.
        figures.sort_by(|a, b| a.suite.cmp(&b.suite));
        figures.dedup_by(|a, b| a.suite == b.suite);
        chart::add_to_same_kind(&args.out, &figures, control)
            .map_err(|error| error.followed_by("; name another folder with --out, or add --no-charts"))?;
        control.note(format!("Charts are in {}", args.out.display()));
    }
    printed.map(|()| Status::Done)
}

fn read_board(path: &Path) -> Result<(String, Maze)> {
    let text = Text::read(path, MEBIBYTE)?;
    let maze = Maze::parse(&text).map_err(|error| {
        if path.extension().is_some_and(|extension| extension == "toml") {
            error.followed_by("\nFor an experiment, name a suite of it with --suite")
        } else {
            error
        }
    })?;
    exact::admit(maze.size()).map_err(|error| error.within(&text.name))?;
    Ok((text.name, maze))
}

fn read_suites(args: &Args, registry: &Registry) -> Result<Vec<(String, Boards)>> {
    let is_board = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("maze"));
    let plan = match &args.boards[..] {
        [] => None,
        [experiment] if !is_board(experiment) => Some(Plan::read(experiment, registry)?),
        _ => return Err(Error::input("--suite takes one experiment file or none; solve boards without it")),
    };
    plan.iter().try_for_each(Plan::require_maze)?;
    let mut suites = Vec::new();
    for name in &args.suite {
        match &plan {
            Some(plan) => suites.extend(suite_or_sweep(plan, name)?),
            None => suites.push(standard_suite(name)?),
        }
    }
    for (name, boards) in &suites {
        let admitted = boards.sizes().into_iter().try_for_each(exact::admit);
        admitted.map_err(|error| error.within(format!("suite {}", quoted(name))))?;
    }
    Ok(suites)
}

/// The suite of this name, or else every suite of the sweep of this name.
fn suite_or_sweep(plan: &Plan, name: &str) -> Result<Vec<(String, Boards)>> {
    let sweep = Vec::from_iter(plan.suites.iter().filter(|suite| find_name(name, &[&suite.family]).is_some()));
    let suites = match plan.find_suite(name) {
        Ok(suite) => vec![&plan.suites[suite]],
        Err(unknown) if sweep.is_empty() => return Err(unknown),
        Err(_) => sweep,
    };
    Ok(suites.into_iter().map(|suite| (suite.name.clone(), suite.boards().clone())).collect())
}

fn standard_suite(name: &str) -> Result<(String, Boards)> {
    let known: Vec<&str> = standard_suites().iter().map(|(name, _)| name.as_str()).collect();
    find_name(name, &known).map(|place| standard_suites()[place].clone()).ok_or_else(|| {
        let shown = quoted(name);
        let remedy = suggest(name, &known);
        Error::input(format!("{shown} is not a standard suite, and no experiment file is named; {remedy}"))
    })
}
