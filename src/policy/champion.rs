//! `champion`: the network of `learned`, under a search that spends what the contest's time allows.

use std::sync::Arc;

use super::Kind;
use super::advisor::advised;
use super::learned::{self, Batch, BlockWeighing, Evaluator, Weights};
use super::loop_breaker::{self, LoopBreaker};
use super::planning::{CellPlan, Effort, Estimator, FeeTable, Ply, Position, Prices, Search, depth_parameter};
use crate::maze::Maze;

pub(super) fn kind() -> Kind {
    let about = "The strongest player: the network of `learned` under a deeper search";
    let parameters = vec![depth_parameter(2), learned::weights_parameter(), loop_breaker::patience()];
    Kind::new("champion", 2, about, parameters, move |settings| {
        let champion = champion(learned::weights(settings)?, settings.integer("depth") as usize);
        Ok(advised(champion, LoopBreaker::from_settings(settings), None))
    })
}

pub(super) fn champion(weights: Arc<Weights>, depth: usize) -> Search<NetworkEstimator> {
    let effort = Effort { depth, tolerance: 0.03, trust_in_search: 0.6, always_reprices: false };
    Search::new(NetworkEstimator { weights, network: 0, batch: Batch::default() }, FeeTable::STANDARD, effort)
}

#[derive(Clone)]
pub(super) struct NetworkEstimator {
    weights: Arc<Weights>,
    /// The index of this game's network.
    network: usize,
    batch: Batch,
}

impl Estimator for NetworkEstimator {
    fn begin(&mut self, maze: &Maze) {
        self.network = self.weights.index_for_game(maze);
    }

    fn price_exits(&mut self, plan: &mut CellPlan, position: &mut Position, prices: &Prices, ply: Ply) {
        // Weighing blocks is most of the work, and matters less after the first move.
        let weighing = match ply {
            Ply::First => BlockWeighing::EveryExit,
            Ply::Repriced => BlockWeighing::Directions(2),
            Ply::OldPrices => BlockWeighing::Directions(1),
        };
        let evaluator = Evaluator { network: self.weights.network(self.network), prices };
        evaluator.price_exits(plan, &mut self.batch, position, weighing);
    }
}

#[cfg(test)]
mod tests {
    use crate::maze::{Boards, Cell, Dealer, Ends};
    use crate::policy::Limits;

    /// The counts are those of release 0.2.0. The first game goes another way if the network's values are reused, and
    /// the second if two positions share a hash. The few games of the pinned signatures show neither.
    #[test]
    fn games_that_turn_on_a_detail_are_the_released_ones() {
        let far_apart = Ends { start: Some(Cell::new(1, 1)), finish: Some(Cell::new(21, 21)) };
        let open = Boards::Scatter { size: 40, density: 0.0, ends: far_apart };
        let medium = Boards::Scatter { size: 10, density: 0.2, ends: Ends::default() };
        let kind = super::kind();
        let mut player = kind.build(&kind.defaults()).unwrap().player();
        for (boards, game, actions) in [(open, 39, [328, 326, 262, 245]), (medium, 2218, [24, 28, 2, 5])] {
            let played = player.play(&Dealer::new(2026, boards, 1).deal(game), Limits::capped_at(2000), None);
            assert_eq!(played.unwrap().actions, actions);
        }
    }
}
