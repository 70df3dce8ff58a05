//! `mdp`: value iteration over the blocks around the piece, with exits priced by the heuristic.

mod deep;
mod exits;
mod fits;

use super::advisor::{Advisor, Change, advised};
use super::constants::Constants;
use super::loop_breaker::{self, LoopBreaker};
use super::planning::{CellPlan, Heuristic, PlanCache, Prices, depth_parameter};
use super::{Kind, Outcomes, Parameter, Settings};
use crate::maze::Maze;
use exits::Credit;
use fits::{DEEP_FIT, FIT};

pub(super) fn kind() -> Kind {
    let about = "Value iteration over the 256 block patterns around the piece, with priced exits";
    let tolerance = "Sweeps stop once none changes a value by more queries than this";
    let mut parameters = vec![depth_parameter(1), Parameter::number("tolerance", 0.3, [0.001, 10.0], tolerance)];
    parameters.extend(Heuristic::parameters(FIT.toll));
    parameters.push(loop_breaker::patience());
    Kind::new("mdp", 2, about, parameters, move |settings| {
        let loop_breaker = LoopBreaker::from_settings(settings);
        Ok(match settings.integer("depth") {
            1 => advised(OneMove::new(settings), loop_breaker, Heuristic::luck_scale(settings)),
            _ => advised(deep::search(settings), loop_breaker, None),
        })
    })
    .with_constants([FIT.parameters(), DEEP_FIT.parameters()].concat())
}

/// Plans up to the next move, and again only when the piece has moved.
#[derive(Clone)]
struct OneMove {
    tolerance: f32,
    prices: Prices,
    heuristic: Heuristic,
    plans: PlanCache<CellPlan>,
}

impl OneMove {
    fn new(settings: &Settings) -> Self {
        let fit = FIT.replaced_by(settings);
        Self {
            tolerance: settings.number("tolerance") as f32,
            prices: Prices::new(fit.fees),
            heuristic: Heuristic::new(fit, settings),
            plans: PlanCache::new(CellPlan::default()),
        }
    }
}

impl Advisor for OneMove {
    fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes {
        // An edit only leads to another state of the model, which is solved already.
        if change != Change::Edited {
            if self.prices.update(maze) {
                self.heuristic.update(maze);
                self.plans.clear();
            }
            if let Some(plan) = self.plans.visit(maze.piece()) {
                exits::price(plan, maze, &self.prices, &self.heuristic, Credit::AllBlocks);
                plan.solve(maze, self.tolerance);
            }
        }
        self.plans.current().model.outcomes(maze.board().blocks_around(maze.piece()))
    }
}
