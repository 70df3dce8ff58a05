//! Value iteration: Gauss-Seidel sweeps over the tiles, until the values prove bounds that are close enough.
//!
//! The bounds are proved by `ValueIteration::descents` alone, so a mistake in the sweeps cannot make them wrong.

use rayon::prelude::*;

use super::acceleration::{Acceleration, FIRST_GUESS};
use super::backup::{self, Relaxation, Residuals};
use super::dispatch::{CodePath, dispatch};
use super::indexing::Indexing;
use super::mirrors::{Mirrors, Rows};
use super::momentum::{self, Momentum};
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
    mirrors: Mirrors<'a>,
}

impl<'a, R: Momentum> ValueIteration<'a, R> {
    pub fn new(problem: Problem, indexing: &'a Indexing, mut mirrors: Mirrors<'a>, path: CodePath) -> Self {
        let walker = Walker::new(indexing, path);
        mirrors.note_read_rows(&walker.cell_rays);
        Self { problem, walker, mirrors }
    }

    /// Fills `entries`. `changes` needs room for each entry of the swept tiles.
    pub fn solve(&self, entries: &mut [R], changes: &mut [R::Change], control: Control) -> Result<Proof> {
        let guess = R::nearest(FIRST_GUESS);
        entries.par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(guess));
        changes.par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(R::remember(guess, guess)));
        let mut acceleration = Acceleration::new(self.problem);
        let tolerance = self.problem.tolerance();
        // The gap tends to be overestimated, so the first proof is tried a little early.
        let mut try_proof_below = 1.5 * tolerance;
        let progress = control.progress(100, "sweeps");
        while !acceleration.is_stuck() {
            control.check()?;
            let gap = acceleration.adjust(self.sweep(entries, changes, acceleration.relaxation()), changes.len());
            progress.advance(1);
            progress.set_remaining(acceleration.sweeps_to(try_proof_below));
            if gap <= try_proof_below {
                let mut descents = self.descents(entries, |tile| self.mirrors.is_swept(tile));
                if descents.gap() <= tolerance {
                    descents = descents.join(self.complete_copies(entries));
                }
                match descents.proof() {
                    Some(proof) if descents.gap() <= tolerance => return Ok(proof),
                    _ => try_proof_below = gap * (0.9 * tolerance / descents.gap()).max(0.5),
                }
            }
        }
        let proof =
            self.complete_copies(entries).join(self.descents(entries, |tile| self.mirrors.is_swept(tile))).proof();
        control.warn(format!("{} stopped short of bounds within {tolerance}", self.problem));
        proof.ok_or_else(|| Error::failed("the values prove no bounds; please report this"))
    }

    /// Updates every value once. Tiles of one colour never read each other, so the result does not depend on the
    /// threads.
    fn sweep(&self, entries: &mut [R], mut changes: &mut [R::Change], relaxation: Relaxation) -> Residuals {
        let indexing = self.walker.indexing;
        let mut residuals = Residuals::default();
        let tables = Addresses { read: entries.as_ptr().addr(), written: None };
        for colour in 0..indexing.colours() {
            let is_due = |tile| self.mirrors.is_swept(tile) && indexing.colour(tile) == colour;
            let (due, others) = indexing.single_out(entries, is_due);
            let mut jobs = Vec::new();
            let mut due = due.into_iter().peekable();
            while let Some((number, own)) = due.next() {
                let prefetcher = self.walker.prefetcher(tables, number, due.peek().map(|next| next.0));
                let changes = changes.split_off_mut(..own.len()).expect("each swept entry has a last change");
                jobs.push((number, own, changes, prefetcher));
            }
            let relax = |(number, own, changes, prefetcher)| {
                self.relax_tile(number, own, changes, &others, prefetcher, relaxation)
            };
            // The residuals are added in order, so that the rounding is the same on any number of threads.
            let seen: Vec<Residuals> = jobs.into_par_iter().with_max_len(TILES_PER_JOB).map(relax).collect();
            residuals = seen.into_iter().fold(residuals, Residuals::join);
            self.copy_mirrored(entries, Rows::ReadBySweeps, |tile| self.mirrors.is_due(tile, colour));
        }
        residuals
    }

    fn relax_tile(
        &self,
        number: usize,
        own: &mut [R],
        changes: &mut [R::Change],
        others: &[&[R]],
        mut prefetcher: Prefetcher,
        how: Relaxation,
    ) -> Residuals {
        let Walker { indexing, path, .. } = &self.walker;
        let play = self.problem.play;
        let mut residuals = Residuals::default();
        let mut spare = vec![R::zeroed(); 1 << indexing.inner_bits];
        for piece in indexing.pieces(number) {
            let place = indexing.row(number, piece);
            let changes = &mut changes[place.clone()];
            let spare = &mut spare[..place.len()];
            let row = self.walker.row(others, number, own, piece);
            let prefetches = prefetcher.during(piece);
            dispatch!(*path, _ => momentum::recall_row(changes, &own[place.clone()], spare));
            residuals =
                residuals.join(dispatch!(*path, simd => backup::relax(simd, &row, prefetches, play, how, spare)));
            dispatch!(*path, _ => momentum::replace_row(changes, &mut own[place], spare));
        }
        residuals
    }

    fn copy_mirrored(&self, entries: &mut [R], rows: Rows, is_due: impl Fn(usize) -> bool) {
        let (due, others) = self.walker.indexing.single_out(entries, is_due);
        due.into_par_iter().for_each(|(tile, own)| self.mirrors.copy(tile, own, &others, rows));
    }

    /// Fills in the rows that no sweep has read, and returns the descents of all tiles that are not swept.
    fn complete_copies(&self, entries: &mut [R]) -> Descents {
        let is_copied = |tile| !self.mirrors.is_swept(tile);
        self.copy_mirrored(entries, Rows::All, is_copied);
        self.descents(entries, is_copied)
    }

    /// Finds the range of the descents in some tiles, without changing any value.
    pub fn descents(&self, entries: &[R], is_chosen: impl Fn(usize) -> bool) -> Descents {
        let table = self.walker.over(entries, None);
        let play = self.problem.play;
        let of_tile = |tile| {
            let mut all = Descents::NONE;
            table.for_each_row(tile, |_, row, prefetches| {
                all = all.join(dispatch!(self.walker.path, simd => backup::descents(simd, row, prefetches, play)));
            });
            all
        };
        let tiles = Vec::from_iter((0..self.walker.indexing.tiles()).filter(|&tile| is_chosen(tile)));
        tiles.into_par_iter().map(of_tile).reduce(|| Descents::NONE, Descents::join)
    }
}
