//! The exact distribution of a game's queries, and the best chance that any policy has of winning within each count.

use rayon::prelude::*;

use super::chain::fixed_curve;
use super::curve::{Curve, Horizon};
use super::dispatch::CodePath;
use super::indexing::Indexing;
use super::lanes::{LANES, Real};
use super::memory::Entries;
use super::policy::ExactPolicy;
use super::problem::{LARGEST_SOLVED, Play, Problem, mirrored};
use super::survival::{self, Choices, Chooser};
use super::walk::Walker;
use super::{cache, resources, solved};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::text::{byte_size, grouped};
use crate::maze::Maze;

/// Two cumulative distributions, each indexed by the number of queries from 0.
#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    /// The policy's chance of having won by then.
    pub cdf: Vec<f64>,
    /// The highest chance that any policy has of winning by then. The best policy differs from count to count.
    pub best_cdf: Vec<f64>,
    /// The number of decimals that are accurate enough to show.
    pub decimals: usize,
}

impl ExactPolicy {
    /// The chance of having won each maze, for 0 to `max_queries` queries.
    pub fn cdfs(self, mazes: &[Maze], max_queries: usize, control: Control) -> Result<Vec<Vec<f64>>> {
        self.curves(mazes, &vec![Horizon::Exactly(max_queries); mazes.len()], control)
    }

    /// Computes each maze's distribution, after telling the user what that will cost. Without `max_queries`, a
    /// distribution goes on until almost no wins are left.
    pub fn distributions(
        self,
        mazes: &[Maze],
        max_queries: Option<usize>,
        control: Control,
    ) -> Result<Vec<Distribution>> {
        let problems = Vec::from_iter(solved::by_problem(Play::Optimal, mazes)?.into_keys());
        for &problem in &problems {
            resources::check_room(bytes_needed(problem))?;
        }
        for problem in problems {
            control.note(forecast(problem, self, max_queries));
        }
        let mut cdfs = self.curves(mazes, &vec![Horizon::new(max_queries); mazes.len()], control)?;
        let as_far = |cdf: &Vec<f64>| max_queries.map_or(Horizon::AtLeast(cdf.len() - 1), Horizon::Exactly);
        let bests = tabled_curves(Aim::WinInTime, mazes, &Vec::from_iter(cdfs.iter().map(as_far)), control)?;
        for ((cdf, best), maze) in cdfs.iter_mut().zip(&bests).zip(mazes.chunks(1)) {
            // Fixed play can get stuck long before the best play is done.
            if cdf.len() < best.len() {
                *cdf = self.cdfs(maze, best.len() - 1, control)?.remove(0);
            }
        }
        let distribution = |((cdf, best), maze): ((Vec<f64>, Vec<f64>), &Maze)| {
            // Where the two are equal, rounding could put the best chance just below the policy's own.
            let best_cdf = best.iter().zip(&cdf).map(|(best, own)| best.max(*own)).collect();
            Distribution { cdf, best_cdf, decimals: if maze.size() == LARGEST_SOLVED { 6 } else { 9 } }
        };
        Ok(cdfs.into_iter().zip(bests).zip(mazes).map(distribution).collect())
    }

    fn curves(self, mazes: &[Maze], horizons: &[Horizon], control: Control) -> Result<Vec<Vec<f64>>> {
        match self {
            Self::Tabled(play) => tabled_curves(Aim::PlayAs(play), mazes, horizons, control),
            Self::Fixed(coin, die) => mazes
                .iter()
                .zip(horizons)
                .map(|(maze, &horizon)| fixed_curve(maze, coin, die, horizon, control))
                .collect(),
        }
    }
}

/// Counts the memory for two tables of chances, and for the choices of optimal play.
fn bytes_needed(problem: Problem) -> u64 {
    2 * resources::table_bytes(problem) + (Indexing::new(problem).len() / LANES * size_of::<Choices>()) as u64
}

/// Describes the cost of the distributions for one table's boards. It leaves out the solve that optimal play needs.
fn forecast(problem: Problem, policy: ExactPolicy, max_queries: Option<usize>) -> String {
    let Problem { size, finish, .. } = problem;
    // With the finish in the open, the curves of optimal and random play usually end after about this many queries,
    // and the best curve stops changing.
    let optimal = 9 * size * size;
    let random = 80 * size * size;
    let best = if problem.is_single_precision() { 16 } else { 30 } * size * size;
    let (queries, own_sweeps) = match policy {
        ExactPolicy::Tabled(Play::Optimal) => (max_queries.unwrap_or(optimal), best),
        ExactPolicy::Tabled(Play::Random) => (max_queries.unwrap_or(random), 4 * random),
        ExactPolicy::Fixed(..) => (max_queries.unwrap_or(optimal), 0),
    };
    format!(
        "Following {size} × {size} with the finish at ({}, {}) for {}{} queries: {} states, {} and {} of memory",
        finish.row(),
        finish.column(),
        if max_queries.is_some() { "" } else { "perhaps " },
        grouped(queries as u64),
        grouped(problem.states()),
        resources::roughly(resources::seconds(problem, queries.min(own_sweeps) + queries.min(best))),
        byte_size(bytes_needed(problem)),
    )
}

/// Whose chances a curve gives.
#[derive(Clone, Copy)]
enum Aim {
    PlayAs(Play),
    /// For each number of queries, the play that is most likely to win within it.
    WinInTime,
}

/// Computes a curve for each maze. Mazes that belong to the same table share its sweeps.
fn tabled_curves(aim: Aim, mazes: &[Maze], horizons: &[Horizon], control: Control) -> Result<Vec<Vec<f64>>> {
    let already_won = |&(Horizon::Exactly(last) | Horizon::AtLeast(last)): &Horizon| vec![1.0; last + 1];
    let mut curves: Vec<Vec<f64>> = horizons.iter().map(already_won).collect();
    for (problem, indexes) in solved::by_problem(Play::Optimal, mazes)? {
        let starts = Vec::from_iter(indexes.iter().map(|&index| (&mazes[index], horizons[index])));
        let compute = if problem.is_single_precision() { curves_from_table::<f32> } else { curves_from_table::<f64> };
        for (index, curve) in indexes.into_iter().zip(compute(aim, problem, &starts, control)?) {
            curves[index] = curve;
        }
    }
    Ok(curves)
}

fn curves_from_table<R: Real>(
    aim: Aim,
    problem: Problem,
    starts: &[(&Maze, Horizon)],
    control: Control,
) -> Result<Vec<Vec<f64>>> {
    let indexing = Indexing::new(problem);
    let walker = &Walker::<R>::new(&indexing, CodePath::fastest());
    let choices;
    let chooser = match aim {
        Aim::WinInTime => Chooser::Play(Play::Optimal),
        Aim::PlayAs(Play::Random) => Chooser::Play(Play::Random),
        Aim::PlayAs(Play::Optimal) => {
            // The table is freed once its choices are known. They take a sixth as much memory.
            choices = survival::choices(walker, cache::table(problem, control)?.entries.as_slice());
            Chooser::Following(&choices)
        }
    };
    let mut chances = Entries::zeroed(problem)?;
    let mut next = Entries::zeroed(problem)?;
    Ok(follow(walker, chooser, [chances.as_mut_slice(), next.as_mut_slice()], starts, control))
}

/// Sweeps back and forth between the two tables until the curve of every start is complete.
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
