//! The chance of not having won yet, from every state at once: backward induction, one sweep for each query.
//!
//! With no queries allowed, that chance is 1. With one more query allowed, it is the mean of the previous chances over
//! the query's outcomes, where a win counts as 0.

use rayon::prelude::*;

use super::dispatch::dispatch;
use super::lanes::{LANES, LaneMask, Lanes, Real};
use super::lookahead::{Lookahead, throws};
use super::prefetch::Prefetches;
use super::problem::Play;
use super::row::TileRow;
use super::walk::Walker;
use crate::base::vector::Backend;
use crate::maze::Action;

/// What the lanes of one group pick, a bit for each lane.
#[derive(Clone, Copy, Default)]
pub(super) struct Choices {
    /// The lanes that toss the editing coin.
    edits: u16,
    /// For each action, the lanes that roll the small die.
    small_die: [u16; 4],
}

/// Who picks the coins and dice.
#[derive(Clone, Copy)]
pub(super) enum Chooser<'a> {
    /// `Optimal` here is whatever is most likely to win in the queries that are left.
    Play(Play),
    /// The choices are given, for each group.
    Following(&'a [Choices]),
}

/// Finds the choices with the lowest expected value in a solved table, for each group. Ties are broken as the `optimal`
/// policy breaks them.
pub(super) fn choices<R: Real>(walker: &Walker<R>, values: &[R]) -> Vec<Choices> {
    let indexing = walker.indexing;
    let table = walker.over(values, None);
    let mut all = vec![Choices::default(); indexing.len() / LANES];
    let mut rest = &mut all[..];
    let tiles = (0..indexing.tiles()).map_while(|tile| rest.split_off_mut(..indexing.tile(tile).len() / LANES));
    Vec::from_iter(tiles).into_par_iter().enumerate().for_each(|(tile, choices)| {
        table.for_each_row(tile, |start, row, prefetches| {
            let choices = &mut choices[start / LANES..][..row.len()];
            dispatch!(walker.path, simd => choose(simd, row, prefetches, choices));
        });
    });
    all
}

#[inline(always)]
fn choose<S: Backend, R: Real>(simd: S, row: &TileRow<R>, prefetches: &Prefetches, choices: &mut [Choices]) {
    let lookahead = Lookahead::new(
        simd,
        row,
        #[inline(always)]
        |lanes| lanes,
    );
    for (number, choices) in choices.iter_mut().enumerate() {
        prefetches.issue(number);
        let prospects = lookahead.from(row.group(number));
        let [moving, editing] = prospects.best_falls();
        choices.edits = moving.below(editing).to_bits();
        for action in Action::ALL {
            choices.small_die[action as usize] = prospects.favours_small_die(action).to_bits();
        }
    }
}

/// Fills `next` with the chances for one query more than `chances` allow.
pub(super) fn step<R: Real>(walker: &Walker<R>, chooser: Chooser, chances: &[R], next: &mut [R]) {
    let indexing = walker.indexing;
    let table = walker.over(chances, Some(next));
    Vec::from_iter(indexing.cut(next)).into_par_iter().enumerate().for_each(|(tile, next)| {
        table.for_each_row(tile, |start, row, prefetches| {
            let chooser = match chooser {
                Chooser::Following(all) => Chooser::Following(&all[(indexing.tile(tile).start + start) / LANES..]),
                Chooser::Play(_) => chooser,
            };
            let next = &mut next[start..].as_chunks_mut().0[..row.len()];
            dispatch!(walker.path, simd => step_row(simd, row, prefetches, chooser, next));
        });
    });
}

#[inline(always)]
fn step_row<S: Backend, R: Real>(
    simd: S,
    row: &TileRow<R>,
    prefetches: &Prefetches,
    chooser: Chooser,
    next: &mut [[R; LANES]],
) {
    let lookahead = Lookahead::new(
        simd,
        row,
        #[inline(always)]
        |lanes| lanes,
    );
    for (number, next) in next.iter_mut().enumerate() {
        prefetches.issue(number);
        let prospects = lookahead.from(row.group(number));
        let fall = match chooser {
            Chooser::Play(play) => prospects.fall(simd, play) * Lanes::of(simd, 1.0 / throws(play)),
            Chooser::Following(choices) => {
                let Choices { edits, small_die: [slide, ram, place, remove] } = choices[number];
                let moving =
                    prospects.with_die(simd, Action::Slide, slide) + prospects.with_die(simd, Action::Ram, ram);
                let editing =
                    prospects.with_die(simd, Action::Place, place) + prospects.with_die(simd, Action::Remove, remove);
                LaneMask::from_bits(simd, edits).select(editing, moving) * Lanes::of(simd, 1.0 / throws(Play::Optimal))
            }
        };
        (prospects.here - fall).store(next);
    }
}
