//! Value iteration: Gauss-Seidel sweeps over the tiles, until the values prove bounds that are close enough.
//!
//! The bounds are proved by `ValueIteration::descents` alone, so a mistake in the sweeps cannot make them wrong.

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

/// A job has at most this many tiles, so that no thread waits long for the others at the end of a colour.
const TILES_PER_JOB: usize = 32;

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
        let mut acceleration = Acceleration::new(self.problem);
        let tolerance = self.problem.tolerance();
        // The gap tends to be overestimated, so the first proof is tried a little early.
        let mut try_proof_below = 1.5 * tolerance;
        let progress = control.progress(100, "sweeps");
        while !acceleration.is_stuck() {
            control.check()?;
            let gap = acceleration.adjust(self.sweep(entries, earlier, acceleration.relaxation()), entries.len());
            progress.advance(1);
            progress.set_remaining(acceleration.sweeps_to(try_proof_below));
            if gap <= try_proof_below {
                let descents = self.descents(entries);
                match descents.proof() {
                    Some(proof) if descents.gap() <= tolerance => return Ok(proof),
                    _ => try_proof_below = gap * (0.9 * tolerance / descents.gap()).max(0.5),
                }
            }
        }
        let proof = self.descents(entries).proof();
        control.warn(format!("{} stopped short of bounds within {tolerance}", self.problem));
        proof.ok_or_else(|| Error::failed("the values prove no bounds; please report this"))
    }

    /// Updates every value once. Tiles of one colour never read each other, so the result does not depend on the
    /// threads.
    fn sweep(&self, entries: &mut [R], earlier: &mut [R], relaxation: Relaxation) -> Residuals {
        let indexing = self.walker.indexing;
        let mut residuals = Residuals::default();
        let tables = Addresses { read: entries.as_ptr().addr(), written: Some(earlier.as_ptr().addr()) };
        let colours: Vec<usize> = (0..indexing.tiles()).map(|number| indexing.colour(number)).collect();
        for colour in 0..indexing.colours() {
            let mut due = Vec::new();
            let mut others = Vec::new();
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
            // The residuals are added in order, so that the rounding is the same on any number of threads.
            let seen: Vec<Residuals> = due.into_par_iter().with_max_len(TILES_PER_JOB).map(relax).collect();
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
        let Walker { indexing, path, .. } = &self.walker;
        let play = self.problem.play;
        let mut residuals = Residuals::default();
        for piece in indexing.pieces(number) {
            let row = self.walker.row(others, number, own, piece);
            let prefetches = prefetcher.during(piece);
            let spare = &mut earlier[indexing.row(number, piece)];
            residuals =
                residuals.join(dispatch!(*path, simd => backup::relax(simd, &row, prefetches, play, how, spare)));
            let row = &mut own[indexing.row(number, piece)];
            dispatch!(*path, simd => lanes::swap(simd, row, spare));
        }
        residuals
    }

    /// Finds the range of the descents of all states, without changing any value.
    pub fn descents(&self, entries: &[R]) -> Descents {
        let table = self.walker.over(entries, None);
        let play = self.problem.play;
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
