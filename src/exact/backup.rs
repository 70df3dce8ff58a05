//! The two kernels of value iteration: one updates the values of a row, and one measures their descents for the proof.

use super::lanes::{Lanes, Real};
use super::lookahead::{Lookahead, Prospects, throws};
use super::prefetch::Prefetches;
use super::problem::Play;
use super::proof::Descents;
use super::row::TileRow;
use crate::base::vector::Backend;
use crate::maze::Action;

/// How a sweep moves the values.
#[derive(Clone, Copy)]
pub(super) struct Relaxation {
    /// The descent that the sweep aims to give every state.
    pub descent: f64,
    /// The share of a value's last change that is added to its next change.
    pub momentum: f64,
}

/// A summary of the states in a sweep. A state's residual is the target descent minus its actual descent.
#[derive(Clone, Copy, Default)]
pub(super) struct Residuals {
    pub sum: f64,
    pub largest: f64,
    pub largest_value: f64,
}

impl Residuals {
    pub fn join(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            largest: self.largest.max(other.largest),
            largest_value: self.largest_value.max(other.largest_value),
        }
    }
}

/// Computes the row's next values. `spare` holds its values from the previous sweep, and receives the new ones.
#[inline(always)]
pub(super) fn relax<S: Backend, R: Real>(
    simd: S,
    row: &TileRow<R>,
    prefetches: &Prefetches,
    play: Play,
    how: Relaxation,
    spare: &mut [R],
) -> Residuals {
    let lookahead = Lookahead::new(
        simd,
        row,
        #[inline(always)]
        |lanes| lanes,
    );
    let wanted = Lanes::of(simd, throws(play) * how.descent);
    let momentum = Lanes::of(simd, how.momentum);
    let exits = ExitCounts { simd, numbers: std::array::from_fn(|count| R::nearest(count as f64)) };
    let [mut sum, mut largest, mut largest_value] = [Lanes::of(simd, 0.0); 3];
    for (number, spare) in spare.as_chunks_mut().0.iter_mut().enumerate() {
        prefetches.issue(number);
        let prospects = lookahead.from(row.group(number));
        // Some throws leave a state as it is. Dividing by the number of the other throws, its exits, solves that
        // self-loop in one step instead of over many sweeps.
        let (residual, step) = match play {
            Play::Optimal => {
                let [moving, editing] = prospects.best_falls();
                let moving = wanted - moving;
                let editing = wanted - editing;
                let by_moving = moving / (exits.best(&prospects, Action::Slide) + exits.best(&prospects, Action::Ram));
                let by_editing =
                    editing / (exits.best(&prospects, Action::Place) + exits.best(&prospects, Action::Remove));
                (moving.min(editing), by_moving.min(by_editing))
            }
            Play::Random => {
                let residual = wanted - prospects.fall(simd, play);
                (residual, residual / exits.random(&prospects))
            }
        };
        let here = prospects.here;
        (here + (step + momentum * (here - Lanes::load(simd, spare)))).store(spare);
        sum = sum + residual;
        largest = largest.max(residual.abs());
        largest_value = largest_value.max(here);
    }
    Residuals {
        sum: sum.numbers().sum::<f64>() / throws(play),
        largest: largest.numbers().fold(0.0, f64::max) / throws(play),
        largest_value: largest_value.numbers().fold(0.0, f64::max),
    }
}

/// Counts the throws that change a state. A count that is too high only shortens a step.
struct ExitCounts<S, R> {
    simd: S,
    /// The numbers 0 to 15 as floats. Looking one up is faster than converting an integer.
    numbers: [R; 16],
}

impl<S: Backend, R: Real> ExitCounts<S, R> {
    /// Reads one action's count from `bytes`, which has a byte for each action.
    #[inline(always)]
    fn pick(&self, bytes: u32, action: Action) -> Lanes<S, R> {
        Lanes::splat(self.simd, self.numbers[(bytes >> (8 * action as u32)) as usize % 16])
    }

    /// Counts the exits among eight rolls of the action's best die. The small die's four faces count twice.
    #[inline(always)]
    fn best(&self, prospects: &Prospects<S, R>, action: Action) -> Lanes<S, R> {
        let straight = prospects.straight.exits;
        let diagonal = prospects.diagonal.exits;
        prospects
            .favours_small_die(action)
            .select(self.pick(2 * straight, action), self.pick(straight + diagonal, action))
    }

    /// Counts the exits among all throws of random play, where a straight direction is three times as likely as a
    /// diagonal one.
    #[inline(always)]
    fn random(&self, prospects: &Prospects<S, R>) -> Lanes<S, R> {
        let [slide, ram, place, remove] = (3 * prospects.straight.exits + prospects.diagonal.exits).to_le_bytes();
        Lanes::of(self.simd, f64::from(slide + ram + place + remove) / 2.0)
    }
}

/// Finds the range of the row's descents. It computes in `f64` even for a table of `f32`, so that rounding barely
/// widens the bounds.
#[inline(always)]
pub(super) fn descents<S: Backend, R: Real>(
    simd: S,
    row: &TileRow<R>,
    prefetches: &Prefetches,
    play: Play,
) -> Descents {
    let lookahead = Lookahead::new(
        simd,
        row,
        #[inline(always)]
        |lanes| lanes.widen(simd),
    );
    let mut least = Lanes::of(simd, f64::INFINITY);
    let mut most = Lanes::of(simd, f64::NEG_INFINITY);
    let [mut largest, mut sum] = [Lanes::of(simd, 0.0); 2];
    for number in 0..row.len() {
        prefetches.issue(number);
        let prospects = lookahead.from(row.group(number));
        let fall = prospects.fall(simd, play);
        least = least.min(fall);
        most = most.max(fall);
        largest = largest.max(prospects.here.abs());
        sum = sum + prospects.here;
    }
    if !sum.numbers().all(f64::is_finite) {
        return Descents::UNBOUNDED;
    }
    Descents {
        least: least.numbers().fold(f64::INFINITY, f64::min) / throws(play),
        most: most.numbers().fold(f64::NEG_INFINITY, f64::max) / throws(play),
        largest: largest.numbers().fold(0.0, f64::max),
    }
}
