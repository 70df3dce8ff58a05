//! `mdp` at a `depth` above 1: the heuristic under the search that `champion` uses.

use super::exits::{self, Credit};
use super::fits::{DEEP_FIT, DeepFit};
use crate::policy::Settings;
use crate::policy::constants::Constants;
use crate::policy::planning::{CellPlan, Effort, Estimator, Heuristic, Ply, Position, Prices, Search};

pub(super) fn search(settings: &Settings) -> Search<HeuristicEstimator> {
    let DeepFit { trust_in_search, heuristic } = DEEP_FIT.replaced_by(settings);
    let effort = Effort {
        depth: settings.integer("depth") as usize,
        tolerance: settings.number("tolerance") as f32,
        trust_in_search,
        // The heuristic knows of a block's use only through the prices, so it needs them fresh.
        always_reprices: true,
    };
    Search::new(HeuristicEstimator(Heuristic::new(heuristic, settings)), heuristic.fees, effort)
}

#[derive(Clone)]
pub(super) struct HeuristicEstimator(Heuristic);

impl Estimator for HeuristicEstimator {
    fn price_exits(&mut self, plan: &mut CellPlan, position: &mut Position, prices: &Prices, _: Ply) {
        let maze = position.maze();
        self.0.update(maze);
        exits::price(plan, maze, prices, &self.0, Credit::NewBlocks);
    }
}
