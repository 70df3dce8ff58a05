//! Value iteration: Gauss-Seidel sweeps over the tiles, until the values prove bounds that are close enough.
//!
//! Nothing here has to be right for the bounds to be: they come from `ValueIteration::descents` alone.

use rayon::prelude::*;

use super::acceleration::{Acceleration, FIRST_GUESS};
use super::backup::{self, Relaxation, Residuals};
use super::dispatch::{CodePath, dispatch};
use super::indexing::Indexing;
use super::lanes::{self, Real};
use super::prefetch::{Addresses, Prefetcher};
use super::problem::Problem;
use super::proof::{Descents, Proof};
use super::walk::Walker;
use crate::base::control::Control;
use crate::base::error::{Error, Result};

/// Few enough that no thread is left waiting long at the end of a colour.
const TILES_A_JOB: usize = 32;

pub(super) struct ValueIteration<'a, R> {
    problem: Problem,
    walker: Walker<'a, R>,
}

impl<'a, R: Real> ValueIteration<'a, R> {
    pub fn new(problem: Problem, indexing: &'a Indexing, path: CodePath) -> Self {
        Self { problem, walker: Walker::new(indexing, path) }
    }

    /// Fills `entries`, and keeps the values of the sweep before in `earlier`.
    pub fn solve(&self, entries: &mut [R], earlier: &mut [R], control: Control) -> Result<Proof> {
        for table in [&mut *entries, &mut *earlier] {
            table.par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(R::nearest(FIRST_GUESS)));
        }
        let (mut acceleration, tolerance) = (Acceleration::new(self.problem), self.problem.tolerance());
        // The estimated gap errs wide, so a proof is worth a try a little early.
        let mut worth_a_try = 1.5 * tolerance;
        let progress = control.progress(100, "sweeps");
        while !acceleration.is_stuck() {
            control.check()?;
            let gap = acceleration.adjust(self.sweep(entries, earlier, acceleration.relaxation()), entries.len());
            progress.advance(1);
            progress.set_remaining(acceleration.sweeps_to(worth_a_try));
            if gap <= worth_a_try {
                let descents = self.descents(entries);
                match descents.proof() {
                    Some(proof) if descents.gap() <= tolerance => return Ok(proof),
                    _ => worth_a_try = gap * (0.9 * tolerance / descents.gap()).max(0.5),
                }
            }
        }
        let proof = self.descents(entries).proof();
        control.warn(format!("{} stopped short of bounds within {tolerance}", self.problem));
        proof.ok_or_else(|| Error::failed("the values prove no bounds; please report this"))
    }

    /// Tiles of one colour never read each other, so the order in which threads take them changes nothing.
    fn sweep(&self, entries: &mut [R], earlier: &mut [R], relaxation: Relaxation) -> Residuals {
        let (indexing, mut residuals) = (self.walker.indexing, Residuals::default());
        let tables = Addresses { read: entries.as_ptr().addr(), written: Some(earlier.as_ptr().addr()) };
        let colours: Vec<usize> = (0..indexing.tiles()).map(|number| indexing.colour(number)).collect();
        for colour in 0..indexing.colours() {
            let (mut due, mut others) = (Vec::new(), Vec::new());
            for (number, (own, earlier)) in indexing.cut(entries).zip(indexing.cut(earlier)).enumerate() {
                if colours[number] == colour {
                    due.push((number, own, earlier));
                    others.push(&[][..]);
                } else {
                    others.push(&*own);
                }
            }
            let relax = |(number, own, earlier)| {
                let next = (number + 1..indexing.tiles()).find(|&next| colours[next] == colour);
                self.relax_tile(number, own, earlier, &others, self.walker.prefetcher(tables, number, next), relaxation)
            };
            // Sums of floats repeat only if they are taken in order.
            let seen: Vec<Residuals> = due.into_par_iter().with_max_len(TILES_A_JOB).map(relax).collect();
            residuals = seen.into_iter().fold(residuals, Residuals::join);
        }
        residuals
    }

    fn relax_tile(
        &self,
        number: usize,
        own: &mut [R],
        earlier: &mut [R],
        others: &[&[R]],
        mut prefetcher: Prefetcher,
        how: Relaxation,
    ) -> Residuals {
        let (Walker { indexing, path, .. }, play) = (&self.walker, self.problem.play);
        let mut residuals = Residuals::default();
        for piece in indexing.pieces(number) {
            let (row, prefetches) = (self.walker.row(others, number, own, piece), prefetcher.during(piece));
            let spare = &mut earlier[indexing.row(number, piece)];
            residuals =
                residuals.join(dispatch!(*path, simd => backup::relax(simd, &row, prefetches, play, how, spare)));
            let row = &mut own[indexing.row(number, piece)];
            dispatch!(*path, simd => lanes::swap(simd, row, spare));
        }
        residuals
    }

    /// Checks every state of a table that stands still.
    pub fn descents(&self, entries: &[R]) -> Descents {
        let (table, play) = (self.walker.over(entries, None), self.problem.play);
        let of_tile = |tile| {
            let mut all = Descents::NONE;
            table.for_each_row(tile, |_, row, prefetches| {
                all = all.join(dispatch!(self.walker.path, simd => backup::descents(simd, row, prefetches, play)));
            });
            all
        };
        (0..self.walker.indexing.tiles()).into_par_iter().map(of_tile).reduce(|| Descents::NONE, Descents::join)
    }
}
