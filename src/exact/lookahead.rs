//! Looks one query ahead from the sixteen states of a group at once.
//!
//! The *fall* of a throw is the value before it minus the value after it. A state's descent is its mean fall.

use std::ops::Range;

use super::lanes::{LaneMask, Lanes, Real};
use super::problem::Play;
use super::row::{Group, TileRow};
use crate::base::vector::Backend;
use crate::maze::Action;

/// Returns the number of equally likely throws that falls are summed over: two faces of a coin times eight of a die,
/// and twice that for random play, which uses both coins. It is a power of two, so dividing by it is exact.
pub(super) const fn throws(play: Play) -> f64 {
    match play {
        Play::Optimal => 16.0,
        Play::Random => 32.0,
    }
}

/// Looks ahead from a row whose entries have type `R`. `Convert` turns them into the type to compute in.
pub(super) struct Lookahead<S: Backend, R: Real, Convert> {
    simd: S,
    convert: Convert,
    /// For each ray that ends in a corner, the lanes with a block there.
    blocked: [Option<LaneMask<S, R>>; 8],
    straight: usize,
    rays: usize,
}

impl<S: Backend, R: Real, W: Real, Convert: Fn(Lanes<S, R>) -> Lanes<S, W>> Lookahead<S, R, Convert> {
    #[inline(always)]
    pub fn new(simd: S, row: &TileRow<R>, convert: Convert) -> Self {
        let cell_rays = row.cell_rays();
        let mut blocked = [None; 8];
        for (lanes, ray) in blocked.iter_mut().zip(&cell_rays.rays) {
            if ray.corner != 0 {
                *lanes = Some(LaneMask::with_bit(simd, ray.corner));
            }
        }
        // The calls of `min` change nothing, but they let the compiler drop the bounds checks in the loops.
        Self { simd, convert, blocked, straight: cell_rays.straight.min(4), rays: cell_rays.rays.len().min(8) }
    }

    #[inline(always)]
    pub fn from(&self, group: Group<R>) -> Prospects<S, W> {
        let here = (self.convert)(Lanes::load(self.simd, group.entries));
        let straight = self.sums(0..self.straight, group, here);
        Prospects { here, straight, diagonal: self.sums(self.straight..self.rays, group, here) }
    }

    #[inline(always)]
    fn sums(&self, rays: Range<usize>, group: Group<R>, here: Lanes<S, W>) -> Sums<S, W> {
        let simd = self.simd;
        let mut falls = [Lanes::splat(simd, W::zeroed()); 4];
        let mut exits = 0;
        for ray in rays {
            let outcomes = group.along(ray);
            // The macro repeats the statement for each action. A loop that was not unrolled would spill the sums from
            // registers.
            macro_rules! add_falls {
                ($action:ident => $after:expr) => {
                    add_falls!($action => $after; Slide, Ram, Place, Remove)
                };
                ($action:ident => $after:expr; $($name:ident),*) => {{$(
                    let $action = Action::$name;
                    falls[$action as usize] = falls[$action as usize] + (here - (self.convert)($after));
                )*}};
            }
            match &self.blocked[ray] {
                None => add_falls!(action => Lanes::load(simd, outcomes.after(action, false))),
                Some(blocked) => add_falls!(action => blocked.select(
                    Lanes::load(simd, outcomes.after(action, true)),
                    Lanes::load(simd, outcomes.after(action, false)),
                )),
            }
            exits += outcomes.exits();
        }
        Sums { falls, exits }
    }
}

/// Sums over the four straight or the four diagonal directions, for each action.
#[derive(Clone, Copy)]
pub(super) struct Sums<S: Backend, W: Real> {
    /// The sum of the falls, indexed by action.
    falls: [Lanes<S, W>; 4],
    /// The number of directions that change the state, in one byte for each action. Where a ray ends in a corner, the
    /// count may be too high for some lanes.
    pub exits: u32,
}

/// What one query may do to a group. The large die rolls the straight and the diagonal directions, and the small die
/// counts as rolling the straight ones twice.
#[derive(Clone, Copy)]
pub(super) struct Prospects<S: Backend, W: Real> {
    pub here: Lanes<S, W>,
    pub straight: Sums<S, W>,
    pub diagonal: Sums<S, W>,
}

impl<S: Backend, W: Real> Prospects<S, W> {
    /// The lanes in which the small die gives the greater fall.
    #[inline(always)]
    pub fn favours_small_die(&self, action: Action) -> LaneMask<S, W> {
        self.diagonal.falls[action as usize].below(self.straight.falls[action as usize])
    }

    /// Sums an action's falls over eight rolls. Lanes whose bit is set in `small_die` roll the small die.
    #[inline(always)]
    pub fn with_die(&self, simd: S, action: Action, small_die: u16) -> Lanes<S, W> {
        let straight = self.straight.falls[action as usize];
        straight + LaneMask::from_bits(simd, small_die).select(straight, self.diagonal.falls[action as usize])
    }

    #[inline(always)]
    fn with_best_die(&self, action: Action) -> Lanes<S, W> {
        let straight = self.straight.falls[action as usize];
        straight + straight.max(self.diagonal.falls[action as usize])
    }

    #[inline(always)]
    fn with_either_die(&self, simd: S, action: Action) -> Lanes<S, W> {
        let straight = self.straight.falls[action as usize];
        straight + (straight + self.diagonal.falls[action as usize]) * Lanes::of(simd, 0.5)
    }

    /// The falls of moving and of editing, each with its best dice.
    #[inline(always)]
    pub fn best_falls(&self) -> [Lanes<S, W>; 2] {
        [
            self.with_best_die(Action::Slide) + self.with_best_die(Action::Ram),
            self.with_best_die(Action::Place) + self.with_best_die(Action::Remove),
        ]
    }

    /// The fall of a query, summed over its `throws`.
    #[inline(always)]
    pub fn fall(&self, simd: S, play: Play) -> Lanes<S, W> {
        if play == Play::Optimal {
            let [moving, editing] = self.best_falls();
            return moving.max(editing);
        }
        (self.with_either_die(simd, Action::Slide) + self.with_either_die(simd, Action::Ram))
            + (self.with_either_die(simd, Action::Place) + self.with_either_die(simd, Action::Remove))
    }
}
