//! The exact distribution of a game's queries, and the most that any policy can get for each count.

use rayon::prelude::*;

use super::chain::fixed_curve;
use super::curve::{Curve, Horizon};
use super::dispatch::CodePath;
use super::indexing::Indexing;
use super::lanes::Real;
use super::memory::Entries;
use super::problem::{LARGEST_SOLVED, Play, Problem, mirrored};
use super::subject::Subject;
use super::survival::{self, Chooser};
use super::walk::Walker;
use super::{cache, resources, solved};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze::Maze;

/// By the number of queries, from 0.
#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    /// The policy's chance of having won by then.
    pub cdf: Vec<f64>,
    /// That of the best policy for this count, which is another one for each.
    pub best_cdf: Vec<f64>,
    /// How many are worth showing.
    pub decimals: usize,
}

impl Subject {
    /// The chance of having won each maze, for 0 to `max_queries` queries.
    pub fn cdfs(self, mazes: &[Maze], max_queries: usize, control: Control) -> Result<Vec<Vec<f64>>> {
        self.curves(mazes, &vec![Horizon::Exactly(max_queries); mazes.len()], control)
    }

    /// States the cost first. With no `max_queries`, each goes on until next to no wins are left.
    pub fn distributions(
        self,
        mazes: &[Maze],
        max_queries: Option<usize>,
        control: Control,
    ) -> Result<Vec<Distribution>> {
        let problems = Vec::from_iter(solved::by_problem(Play::Optimal, mazes)?.into_keys());
        problems.iter().try_for_each(|&problem| resources::check_room_to_follow(problem))?;
        for problem in problems {
            control.note(resources::distribution_forecast(problem, self, max_queries));
        }
        let mut cdfs = self.curves(mazes, &vec![Horizon::new(max_queries); mazes.len()], control)?;
        let as_far = |cdf: &Vec<f64>| max_queries.map_or(Horizon::AtLeast(cdf.len() - 1), Horizon::Exactly);
        let bests = of_tables(Aim::WinInTime, mazes, &Vec::from_iter(cdfs.iter().map(as_far)), control)?;
        for ((cdf, best), maze) in cdfs.iter_mut().zip(&bests).zip(mazes.chunks(1)) {
            // Fixed play can get stuck long before the best play is done.
            if cdf.len() < best.len() {
                *cdf = self.cdfs(maze, best.len() - 1, control)?.remove(0);
            }
        }
        let distribution = |((cdf, best), maze): ((Vec<f64>, Vec<f64>), &Maze)| {
            // Where the two are equal, rounding could leave the best a hair behind.
            let best_cdf = best.iter().zip(&cdf).map(|(best, own)| best.max(*own)).collect();
            Distribution { cdf, best_cdf, decimals: if maze.size() == LARGEST_SOLVED { 6 } else { 9 } }
        };
        Ok(cdfs.into_iter().zip(bests).zip(mazes).map(distribution).collect())
    }

    fn curves(self, mazes: &[Maze], horizons: &[Horizon], control: Control) -> Result<Vec<Vec<f64>>> {
        match self {
            Self::Tabled(play) => of_tables(Aim::PlayAs(play), mazes, horizons, control),
            Self::Fixed(coin, die) => mazes
                .iter()
                .zip(horizons)
                .map(|(maze, &horizon)| fixed_curve(maze, coin, die, horizon, control))
                .collect(),
        }
    }
}

#[derive(Clone, Copy)]
enum Aim {
    PlayAs(Play),
    WinInTime,
}

/// The mazes of one table share its sweeps.
fn of_tables(aim: Aim, mazes: &[Maze], horizons: &[Horizon], control: Control) -> Result<Vec<Vec<f64>>> {
    let already_won = |&(Horizon::Exactly(last) | Horizon::AtLeast(last)): &Horizon| vec![1.0; last + 1];
    let mut curves: Vec<Vec<f64>> = horizons.iter().map(already_won).collect();
    for (problem, indexes) in solved::by_problem(Play::Optimal, mazes)? {
        let starts = Vec::from_iter(indexes.iter().map(|&index| (&mazes[index], horizons[index])));
        let indexing = Indexing::new(problem);
        let found = match problem.is_single_precision() {
            true => of_table::<f32>(aim, problem, &Walker::new(&indexing, CodePath::fastest()), &starts, control)?,
            false => of_table::<f64>(aim, problem, &Walker::new(&indexing, CodePath::fastest()), &starts, control)?,
        };
        indexes.into_iter().zip(found).for_each(|(index, curve)| curves[index] = curve);
    }
    Ok(curves)
}

fn of_table<R: Real>(
    aim: Aim,
    problem: Problem,
    walker: &Walker<R>,
    starts: &[(&Maze, Horizon)],
    control: Control,
) -> Result<Vec<Vec<f64>>> {
    let choices;
    let chooser = match aim {
        Aim::WinInTime => Chooser::Play(Play::Optimal),
        Aim::PlayAs(Play::Random) => Chooser::Play(Play::Random),
        Aim::PlayAs(Play::Optimal) => {
            // The table is let go once its choices are known, which take a sixth of its memory.
            choices = survival::choices(walker, cache::table(problem, control)?.entries.as_slice());
            Chooser::Following(&choices)
        }
    };
    let (mut chances, mut next) = (Entries::zeroed(problem)?, Entries::zeroed(problem)?);
    Ok(follow(walker, chooser, [chances.as_mut_slice(), next.as_mut_slice()], starts, control))
}

/// Sweeps between two tables until the curve of each start is complete.
pub(super) fn follow<R: Real>(
    walker: &Walker<R>,
    chooser: Chooser,
    mut tables: [&mut [R]; 2],
    starts: &[(&Maze, Horizon)],
    control: Control,
) -> Vec<Vec<f64>> {
    let positions = Vec::from_iter(starts.iter().map(|(maze, _)| position(walker.indexing, maze)));
    let mut curves = Vec::from_iter(starts.iter().map(|&(_, horizon)| Curve::new(horizon, R::PRECISION)));
    tables[0].par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(R::nearest(1.0)));
    let progress = control.progress(0, "queries");
    loop {
        let [chances, next] = &mut tables;
        for (curve, &position) in curves.iter_mut().zip(&positions) {
            let open: f64 = chances[position].into();
            curve.push(1.0 - open, open);
        }
        if curves.iter().all(|curve| curve.is_complete) {
            return curves.into_iter().map(|curve| curve.chances).collect();
        }
        let likely_end = curves.iter().map(Curve::likely_end).max().unwrap_or(0);
        let done = curves.iter().map(|curve| curve.chances.len()).max().unwrap_or(0);
        progress.set_remaining(likely_end.saturating_sub(done) as u64);
        survival::step(walker, chooser, chances, next);
        tables.swap(0, 1);
        progress.advance(1);
    }
}

fn position(indexing: &Indexing, maze: &Maze) -> usize {
    let bit = |cell| indexing.bit_of(mirrored(maze.size(), maze.finish(), cell));
    let layout = maze.board().cells().filter(|&cell| maze.is_block(cell)).map(|cell| 1 << bit(cell)).sum();
    indexing.position(layout, bit(maze.piece()))
}
