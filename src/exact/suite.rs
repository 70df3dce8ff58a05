//! The expected queries over all the boards that a suite can deal.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::chain::solve_fixed;
use super::policy::ExactPolicy;
use super::problem::{Play, Problem, admit, mirrored};
use super::proof::Bounds;
use super::solved::solve_each;
use super::table::ValueTable;
use super::{cache, resources};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::cache_folder;
use crate::maze::{Boards, Cell, Maze, chance_of_layout};

impl ExactPolicy {
    /// Finds the expected queries over all the boards, with only one table in memory at a time.
    pub fn mean_over(self, boards: &Boards, control: Control) -> Result<Bounds> {
        boards.sizes().into_iter().try_for_each(admit)?;
        match (self, boards) {
            (Self::Tabled(play), &Boards::Scatter { size, density, ends }) => {
                over_scatter(play, size, density, &ends.pairs(size, 1), control)
            }
            _ => self.board_by_board(boards, control),
        }
    }

    pub(super) fn board_by_board(self, boards: &Boards, control: Control) -> Result<Bounds> {
        let mut mean = WeightedSum::default();
        match self {
            Self::Tabled(play) => {
                let (mazes, chances): (Vec<Maze>, Vec<f64>) = boards.chances().unzip();
                for (bounds, chance) in solve_each(play, &mazes, control)?.into_iter().zip(chances) {
                    mean.add(bounds, chance, 1);
                }
            }
            // There can be billions of scattered boards, but fixed play gets stuck on one of the first few, which ends
            // the loop.
            Self::Fixed(coin, die) => {
                for (maze, chance) in boards.chances() {
                    match solve_fixed(&maze, coin, die, control)? {
                        endless if endless.value.is_infinite() => return Ok(endless),
                        bounds => mean.add(bounds, chance, 1),
                    }
                }
            }
        }
        Ok(mean.bounds())
    }
}

/// Averages over scattered boards straight from the tables. `pairs` are the equally likely pairs of start and finish.
fn over_scatter(play: Play, size: usize, density: f64, pairs: &[[Cell; 2]], control: Control) -> Result<Bounds> {
    // A mirror image of a scattered layout is as likely as the layout itself.
    let mut starts: BTreeMap<Problem, BTreeMap<Cell, usize>> = BTreeMap::new();
    for &[start, finish] in pairs.iter().filter(|[start, finish]| start != finish) {
        let of_problem = starts.entry(Problem::new(play, size, finish)).or_default();
        *of_problem.entry(mirrored(size, finish, start)).or_default() += 1;
    }
    resources::announce_in_turn(&cache::missing(starts.keys().copied()), &cache_folder(), control)?;
    let mut mean = WeightedSum::default();
    for (problem, starts) in starts {
        let table = cache::table(problem, control)?;
        for (start, count) in starts {
            let entry = mean_entry(&table, table.indexing.bit_of(start), density);
            let terms = table.indexing.tiles() + (1 << table.indexing.inner_bits);
            mean.add(table.proof.bounds(entry), count as f64 / pairs.len() as f64, terms);
        }
    }
    Ok(mean.bounds())
}

/// Averages a piece's entries over the layouts that leave its cell and the finish empty, each weighted by its chance.
fn mean_entry(table: &ValueTable, piece: usize, density: f64) -> f64 {
    let indexing = &table.indexing;
    let ends = 1 << piece | 1 << indexing.finish;
    let free = indexing.cells.len() - 2;
    let chances = Vec::from_iter((0..=free).map(|blocks| chance_of_layout(density, blocks, free)));
    let of_tile = |tile: usize| {
        let layouts =
            (tile << indexing.inner_bits..(tile + 1) << indexing.inner_bits).filter(|layout| layout & ends == 0);
        layouts.map(|layout| chances[layout.count_ones() as usize] * table.entry(layout, piece)).sum::<f64>()
    };
    // The tiles are added in order, so that the rounding is the same on any number of threads.
    (0..indexing.tiles()).into_par_iter().map(of_tile).collect::<Vec<f64>>().into_iter().sum()
}

/// A sum of bounds that stays a bound in spite of rounding.
#[derive(Default)]
struct WeightedSum {
    /// The value, and the lower and upper bound.
    sums: [f64; 3],
    terms: usize,
    longest_inner_sum: usize,
}

impl WeightedSum {
    /// Adds `bounds` with the weight `chance`. To allow for rounding, `inner_terms` says how many positive numbers were
    /// summed in a row to get `bounds`.
    fn add(&mut self, Bounds { value, lower, upper }: Bounds, chance: f64, inner_terms: usize) {
        for (sum, figure) in self.sums.iter_mut().zip([value, lower, upper]) {
            *sum += chance * figure;
        }
        self.terms += 1;
        self.longest_inner_sum = self.longest_inner_sum.max(inner_terms);
    }

    /// All terms are positive, so each rounding moves a sum by at most ε / 2 of it.
    fn bounds(&self) -> Bounds {
        const ROUNDINGS_IN_A_CHANCE: usize = 64;
        let rounding = (self.terms + self.longest_inner_sum + ROUNDINGS_IN_A_CHANCE) as f64 * f64::EPSILON;
        let [value, lower, upper] = self.sums;
        Bounds { value, lower: lower * (1.0 - rounding), upper: upper * (1.0 + rounding) }
    }
}
