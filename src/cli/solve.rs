//! `lab solve`.

use std::path::{Path, PathBuf};

use super::{Status, print};
use crate::error::Result;
use crate::exact::{self, Bounds, Play};
use crate::maze::{Coin, Die, Maze};
use crate::policy::{Registry, Settings};
use crate::progress;
use crate::table::{Field, Format, Table};
use crate::text::{MEBIBYTE, Text};

const DECIMALS: usize = 7;

/// Compute a policy's exact expected queries, with proven bounds, on boards up to 5 × 5
///
/// Solved tables are kept in your cache folder, or in LAB_CACHE if that is set. A 5 × 5 table takes minutes, 4 GB of
/// memory and 2 GB of disk, and serves every board with that finish or a mirror image of it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab solve a.maze                            The fewest queries that any policy can expect
  lab solve boards/*.maze --policy random --format csv
  lab solve a.maze --policy fixed --set die=DICE2
  echo 3 ... ... ... 2 2 1 1 | lab solve -    An empty 3 × 3 board, from corner to centre")]
pub(super) struct Args {
    /// Board files; `-` is stdin
    #[arg(required = true, value_name = "BOARD")]
    boards: Vec<PathBuf>,

    /// The policy to evaluate
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    policy: Solvable,

    /// Set a parameter of the policy: `fixed` has `coin` and `die`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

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

pub(super) fn execute(args: Args, registry: &Registry) -> Result<Status> {
    let settings = registry.find(["optimal", "random", "fixed"][args.policy as usize])?.settings(&args.set)?;
    let (names, mazes): (Vec<String>, Vec<Maze>) =
        args.boards.iter().map(|path| read_board(path)).collect::<Result<_>>()?;
    let all_bounds = match args.policy {
        Solvable::Optimal => exact::solve_each(Play::Optimal, &mazes)?,
        Solvable::Random => exact::solve_each(Play::Random, &mazes)?,
        Solvable::Fixed => solve_fixed(&settings, &mazes)?,
    };
    let mut table = Table::new(["board", "value", "lower", "upper"]);
    for (name, bounds) in names.into_iter().zip(all_bounds) {
        if bounds.value.is_infinite() {
            progress::note(format!("{name}: the expected queries are infinite, since this policy may never finish"));
        }
        let for_people = matches!(args.format, Format::Table | Format::Markdown);
        let Bounds { value, lower, upper } = if for_people { bounds.rounded_outwards(DECIMALS) } else { bounds };
        let figures = [value, lower, upper].map(|figure| Field::Number(figure, DECIMALS));
        table.push([name.into()].into_iter().chain(figures).collect());
    }
    print(table.render(args.format))?;
    Ok(Status::Done)
}

fn read_board(path: &Path) -> Result<(String, Maze)> {
    let text = Text::read(path, MEBIBYTE)?;
    let maze = Maze::parse(&text)?;
    exact::admit(maze.size()).map_err(|error| error.within(&text.name))?;
    Ok((text.name, maze))
}

fn solve_fixed(settings: &Settings, mazes: &[Maze]) -> Result<Vec<Bounds>> {
    let coin = Coin::from_name(settings.text("coin")).expect("the choices are coins");
    let die = Die::from_name(settings.text("die")).expect("the choices are dice");
    mazes.iter().map(|maze| exact::solve_fixed(maze, coin, die)).collect()
}
