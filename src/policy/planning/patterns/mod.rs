//! The 256 patterns of blocks around the piece as a Markov decision process, solved by value iteration.
//!
//! Edits lead from pattern to pattern, and moves leave the model at a given price. So the solution walls off bad
//! directions and opens good ones for just as long as that pays.
//!
//! Queries that change nothing are divided out: with weights that sum to 16 over all throws,
//! `value = (16 + sum of weight × value of what changes something) / (sum of those weights)`.

mod leaving;
mod neighbourhood;
mod sweep;

use fearless_simd::{f32x4, f32x8};

use super::PricedExit;
use crate::base::vector::{Backend, Unit, vectorised};
use crate::maze::Action;
use crate::policy::opinion::Outcomes;
use neighbourhood::{Lanes, Neighbourhood, PatternValues};

const MOST_SWEEPS: usize = 200;

#[derive(Clone)]
pub(crate) struct PatternMdp {
    pub exits: Vec<PricedExit>,
    neighbourhood: &'static Neighbourhood,
    /// The value of tossing the move coin until the piece leaves.
    leaving: PatternValues,
    /// 0 for a pattern with a straight block off the board, so that an edit there adds nothing.
    values: PatternValues,
}

impl Default for PatternMdp {
    fn default() -> Self {
        let blank = PatternValues::default();
        Self { exits: Vec::new(), neighbourhood: Neighbourhood::of(u8::MAX), leaving: blank.clone(), values: blank }
    }
}

impl PatternMdp {
    /// Solves for `exits`, until a sweep changes no value by more than `tolerance`. Bit d of `inside` is set if the
    /// neighbour in direction d is on the board.
    pub fn solve(&mut self, inside: u8, tolerance: f32) {
        self.solve_on(crate::base::vector::unit(), inside, tolerance);
    }

    fn solve_on(&mut self, unit: Option<Unit>, inside: u8, tolerance: f32) {
        self.neighbourhood = Neighbourhood::of(inside);
        if inside == u8::MAX {
            vectorised!(on unit, simd => self.solve_in::<_, f32x8<_>>(simd, tolerance));
        } else {
            vectorised!(on unit, simd => self.solve_in::<_, f32x4<_>>(simd, tolerance));
        }
    }

    #[inline(always)]
    fn solve_in<S: Backend, L: Lanes<S>>(&mut self, simd: S, tolerance: f32) {
        let Self { exits, neighbourhood, leaving, values } = self;
        let least = leaving::price::<S, L>(simd, neighbourhood, exits, leaving);
        sweep::start::<S, L>(simd, neighbourhood, leaving, least, values);
        for _ in 0..MOST_SWEEPS {
            if sweep::sweep::<S, L>(simd, neighbourhood, leaving, values) <= tolerance {
                break;
            }
        }
    }

    /// The expected queries from a pattern.
    #[inline]
    pub fn value(&self, pattern: u8) -> f32 {
        self.neighbourhood.look_up(&self.values, pattern)
    }

    /// The value after each action in each direction.
    pub fn outcomes(&self, pattern: u8) -> Outcomes {
        let mut outcomes = [[self.value(pattern); 8]; 4];
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in &self.exits {
            let is_open = exit.through_block == (pattern >> exit.direction as u8 & 1 == 1);
            // A closed exit goes where `PLACE` will overwrite it, which saves a branch.
            let action = std::hint::select_unpredictable(is_open, exit.action, Action::Place);
            outcomes[action as usize][exit.direction as usize] = exit.price + exit.left_by(&blocks);
        }
        for way in 0..8 {
            outcomes[Action::Place as usize][way] = self.value(pattern | 1 << way & self.neighbourhood.inside);
            outcomes[Action::Remove as usize][way] = self.value(pattern & !(1 << way));
        }
        outcomes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Coin, Die, samples};
    use crate::policy::Opinion;
    use crate::policy::planning::Exits;

    /// Value iteration as the rules define it, with queries that change nothing left in.
    fn plain_values(exits: &[PricedExit], inside: usize) -> Vec<f64> {
        let mut values = vec![0.0; 256];
        loop {
            let mut largest_change = 0f64;
            for pattern in (0..256).filter(|pattern| pattern & !inside == 0) {
                let next = |action: Action, way: usize| match action {
                    Action::Place => values[pattern | 1 << way & inside],
                    Action::Remove => values[pattern & !(1 << way)],
                    _ => {
                        let wanted = (action, way, pattern >> way & 1 == 1);
                        let exit = exits
                            .iter()
                            .find(|exit| (exit.action, exit.direction as usize, exit.through_block) == wanted);
                        exit.map_or(values[pattern], |exit| {
                            let blocks = (0..8).filter(|block| pattern >> block & 1 == 1);
                            f64::from(exit.price + blocks.map(|block| exit.left_behind[block]).sum::<f32>())
                        })
                    }
                };
                let mean = |action, die: Die| {
                    die.faces().iter().map(|&way| next(action, way as usize)).sum::<f64>() / die.faces().len() as f64
                };
                let best = |&action: &Action| mean(action, Die::Four).min(mean(action, Die::Eight));
                let [moving, editing] = Coin::ALL.map(|coin| coin.faces().iter().map(best).sum::<f64>() / 2.0);
                let value = 1.0 + moving.min(editing);
                largest_change = largest_change.max((value - values[pattern]).abs());
                values[pattern] = value;
            }
            if largest_change < 1e-5 {
                return values;
            }
        }
    }

    #[test]
    fn both_paths_solve_the_model_that_the_rules_define() {
        let mut rng = Rng::from_seed(2);
        let mut vector = PatternMdp::default();
        let mut scalar = PatternMdp::default();
        for maze in samples::positions(4).take(32) {
            let inside = maze.board().inside_around(maze.piece());
            let mut exits = Exits::default();
            let priced = exits.find(&maze).iter().map(|exit| {
                let price = 40.0 + 80.0 * rng.fraction() as f32;
                exit.priced(price, std::array::from_fn(|_| 8.0 * rng.fraction() as f32 - 4.0))
            });
            vector.exits = priced.collect();
            scalar.exits = vector.exits.clone();
            vector.solve(inside, 1e-4);
            scalar.solve_on(None, inside, 1e-4);
            let expected = plain_values(&vector.exits, usize::from(inside));
            for pattern in (0..=255).filter(|pattern| pattern & !inside == 0) {
                let value = vector.value(pattern);
                assert_eq!(value, scalar.value(pattern));
                assert!((f64::from(value) - expected[usize::from(pattern)]).abs() < 0.01, "{pattern} on {maze}");
                assert!(
                    (1.0 + Opinion::of_outcomes(&vector.outcomes(pattern)).cost() - value).abs() < 0.01,
                    "{pattern} on {maze}"
                );
            }
        }
    }
}
