//! `learned`: a value function trained by self-play prices the exits of the pattern MDP.
#![allow(clippy::needless_range_loop, reason = "one index runs through several tables of a vector kernel")]

mod bands;
mod evaluator;
mod features;
mod fitting;
mod lookahead;
mod network;
mod self_play;
mod tracker;
mod weights;
mod weights_file;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use bands::BANDS;
pub(crate) use evaluator::{Batch, Evaluator};
pub(crate) use lookahead::BlockWeighing;
pub(crate) use self_play::{MOVES_PER_ROUND, Trainer};
pub(crate) use tracker::GameTracker;
pub(crate) use weights::Weights;
pub(crate) use weights_file::write as weights_file;

use super::advisor::{Advisor, Change, advised};
use super::loop_breaker::{self, LoopBreaker};
use super::opinion::Outcomes;
use super::planning::{CellPlan, PlanCache};
use super::{Domain, Kind, Parameter, PolicyFactory, Settings, Value};
use crate::base::error::Result;
use crate::maze::Maze;

pub(super) fn kind() -> Kind {
    let about = "The model of `mdp`, with exits priced by a value network trained by self-play";
    Kind::new("learned", 2, about, vec![weights_parameter(), loop_breaker::patience()], |settings| {
        Ok(playing(weights(settings)?, LoopBreaker::from_settings(settings)))
    })
}

/// Gives the policy with these weights and its other parameters at their defaults.
pub(crate) fn with_weights(weights: Arc<Weights>) -> Arc<dyn PolicyFactory> {
    playing(weights, LoopBreaker::new(loop_breaker::PATIENCE))
}

fn playing(weights: Arc<Weights>, loop_breaker: LoopBreaker) -> Arc<dyn PolicyFactory> {
    advised(Learned::new(weights), loop_breaker, None)
}

pub(super) fn weights_parameter() -> Parameter {
    let about = "A file from `lab train`, in place of the built-in weights";
    Parameter::new("weights", Value::Text(String::new()), Domain::File, about)
}

/// The weights that the parameter `weights` names, or else the built-in ones.
pub(super) fn weights(settings: &Settings) -> Result<Arc<Weights>> {
    match settings.file("weights") {
        Some(path) => Weights::read(&path).map(Arc::new),
        None => Ok(Weights::built_in()),
    }
}

#[derive(Clone)]
pub(super) struct Learned {
    tracker: GameTracker,
    plans: PlanCache<CellPlan>,
    batch: Batch,
    /// How blocks are weighed in this game. With `EveryExit` the policy also plans again after every edit.
    weighing: BlockWeighing,
}

impl Learned {
    const TOLERANCE: f32 = 0.2;
    /// The usual share of empty cells at the start. On a large board outside this range, most queries are edits.
    const USUAL_OPENNESS: Range<f32> = 0.25..0.96;

    pub fn new(weights: Arc<Weights>) -> Self {
        let plans = PlanCache::new(CellPlan::default());
        let weighing = BlockWeighing::EveryExit;
        Self { tracker: GameTracker::new(weights), plans, batch: Batch::default(), weighing }
    }

    /// Picks how to weigh blocks. Weighing more is cheap on a large board, where the network does not see most of the
    /// blocks left behind.
    fn weighing_for(start: &Maze) -> BlockWeighing {
        if start.size() <= 10 {
            BlockWeighing::Directions(2)
        } else if Self::USUAL_OPENNESS.contains(&start.board().openness()) {
            BlockWeighing::Directions(3)
        } else {
            BlockWeighing::EveryExit
        }
    }
}

impl Advisor for Learned {
    fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes {
        if change == Change::NewGame {
            self.weighing = Self::weighing_for(maze);
        }
        if change != Change::Edited || self.weighing == BlockWeighing::EveryExit {
            if self.tracker.follow(maze, change) {
                self.plans.clear();
            }
            if let Some(plan) = self.plans.visit(maze.piece()) {
                let (evaluator, position) = self.tracker.view();
                evaluator.price_exits(plan, &mut self.batch, position, self.weighing);
                plan.solve(position.maze(), Self::TOLERANCE);
            }
        }
        self.plans.current().model.outcomes(maze.board().blocks_around(maze.piece()))
    }
}

#[cfg(test)]
mod tests {
    use super::bands::Scope;
    use super::*;
    use crate::maze::{Boards, Dealer, Ends, MAX_SIZE};
    use crate::policy::Limits;

    /// Trains only the network of the smallest boards, and passes it through a weights file.
    fn train(moves: u64, start: Option<&Weights>) -> Arc<Weights> {
        let mut trainer = Trainer::new(&BANDS[0], 1, moves, start);
        trainer.train_until(1, 1, || {});
        let file = weights_file(&[(Scope { largest_size: MAX_SIZE, densest: 100 }, trainer.result().1)]);
        Arc::new(Weights::from_bytes(&file).unwrap())
    }

    fn mean_queries(weights: Arc<Weights>) -> u64 {
        let dealer = Dealer::new(0, Boards::Scatter { size: 5, density: 0.2, ends: Ends::default() }, 1);
        let mut player = with_weights(weights).player();
        let queries = |game| player.play(&dealer.deal(game), Limits::capped_at(1_000_000), None).unwrap().queries();
        (0..300).map(queries).sum::<u64>() / 300
    }

    #[test]
    fn training_on_from_a_checkpoint_leaves_weights_that_play_well() {
        let checkpoint = train(1, None);
        let after = mean_queries(train(30_000, Some(&checkpoint)));
        let before = mean_queries(checkpoint);
        assert!(after < before && after < 45, "from {before} to {after}");
    }
}
