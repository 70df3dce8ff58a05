//! Value iteration: Gauss-Seidel sweeps over the tiles, until the values prove bounds that are close enough.
//!
//! Nothing here has to be right for the bounds to be: they come from `Solver::descents` alone.

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::backup::{self, Relaxation, Residuals};
use super::lanes::Real;
use super::pace::{FIRST_GUESS, Pace};
use super::problem::Problem;
use super::proof::{Descents, Proof};
use super::rays::Star;
use super::row::{Row, Tiles};
use super::shape::{MARGIN, Shape};
use crate::error::{Error, Result};
use crate::progress;
use crate::vector::{Unit, vectorised};

pub(super) struct Solver<'a, R> {
    problem: Problem,
    shape: &'a Shape,
    unit: Option<Unit>,
    /// By piece.
    stars: Vec<Star>,
    zeros: Vec<R>,
}

impl<'a, R: Real> Solver<'a, R> {
    pub fn new(problem: Problem, shape: &'a Shape, unit: Option<Unit>) -> Self {
        let stars = (0..shape.cells.len()).map(|piece| Star::new(shape, piece)).collect();
        Self { problem, shape, unit, stars, zeros: vec![R::zeroed(); (1 << shape.inner_bits) + 2 * MARGIN] }
    }

    /// Fills `entries`, and keeps the values of the sweep before in `earlier`. The bar counts sweeps.
    pub fn solve(&self, entries: &mut [R], earlier: &mut [R], bar: &ProgressBar) -> Result<Proof> {
        for table in [&mut *entries, &mut *earlier] {
            table.par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(R::nearest(FIRST_GUESS)));
        }
        let (mut pace, tolerance) = (Pace::new(self.problem), self.problem.tolerance());
        // The pace's idea of the gap errs wide, so a proof is worth a try a little early.
        let mut worth_a_try = 1.5 * tolerance;
        while !pace.is_stuck() {
            let gap = pace.adjust(self.sweep(entries, earlier, pace.relaxation()), entries.len());
            bar.inc(1);
            bar.set_length(bar.position() + pace.sweeps_to(worth_a_try));
            if gap <= worth_a_try {
                let descents = self.descents(entries);
                match descents.proof() {
                    Some(proof) if descents.gap() <= tolerance => return Ok(proof),
                    _ => worth_a_try = gap * (0.9 * tolerance / descents.gap()).max(0.5),
                }
            }
        }
        let proof = self.descents(entries).proof();
        progress::warn(format!("{} stopped short of bounds within {tolerance}", self.problem));
        proof.ok_or_else(|| Error::failed("the values prove no bounds; please report this"))
    }

    /// Tiles of one colour never read each other, so the order in which threads take them changes nothing.
    fn sweep(&self, entries: &mut [R], earlier: &mut [R], relaxation: Relaxation) -> Residuals {
        let mut residuals = Residuals::default();
        for colour in 0..self.shape.colours() {
            let (mut due, mut others) = (Vec::new(), Vec::new());
            for (number, (own, earlier)) in self.shape.cut(entries).zip(self.shape.cut(earlier)).enumerate() {
                if self.shape.colour(number) == colour {
                    due.push((number, own, earlier));
                    others.push(&[][..]);
                } else {
                    others.push(&*own);
                }
            }
            let relax = |(number, own, earlier)| self.relax_tile(number, own, earlier, &others, relaxation);
            // Sums of floats repeat only if they are taken in order.
            let seen: Vec<Residuals> = due.into_par_iter().map(relax).collect();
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
        how: Relaxation,
    ) -> Residuals {
        let (shape, play) = (self.shape, self.problem.play);
        let mut residuals = Residuals::default();
        for piece in shape.pieces(number) {
            let row = Row::new(&Tiles { shape, others, number, own, zeros: &self.zeros }, piece, &self.stars[piece]);
            let spare = &mut earlier[shape.row(number, piece)];
            residuals = residuals.join(vectorised!(on self.unit, simd => backup::relax(simd, &row, play, how, spare)));
            own[shape.row(number, piece)].swap_with_slice(spare);
        }
        residuals
    }

    /// Checks every state of a table that stands still.
    pub fn descents(&self, entries: &[R]) -> Descents {
        let shape = self.shape;
        let others: Vec<&[R]> = (0..shape.tiles()).map(|number| &entries[shape.tile(number)]).collect();
        let of_tile = |number| {
            let tiles = Tiles { shape, others: &others, number, own: others[number], zeros: &self.zeros };
            let of_row = |piece| {
                let row = Row::new(&tiles, piece, &self.stars[piece]);
                vectorised!(on self.unit, simd => backup::descents(simd, &row, self.problem.play))
            };
            shape.pieces(number).map(of_row).fold(Descents::NONE, Descents::join)
        };
        (0..shape.tiles()).into_par_iter().map(of_tile).reduce(|| Descents::NONE, Descents::join)
    }
}
