//! `champion`: the network of `learned`, under a search that spends what the contest's time allows.
//!
//! It plans afresh after every edit, weighs the blocks left behind for each exit apart, and values an exit by
//! solving the pattern MDP of the cell that it leads to.

use std::collections::HashMap;
use std::sync::Arc;

use super::advisor::{Advised, Advisor, Change};
use super::learned::{self, Batch, BlockWeighing, CellPlan, Evaluator, GameTracker, Position, Weights, after_exit};
use super::loop_breaker::{self, LoopBreaker};
use super::opinion::Outcomes;
use super::planning::{FeeTable, PlanCache, Prices};
use super::{Kind, Opinion, Parameter, factory};
use crate::maze::{Cell, Maze};

pub(super) fn kind() -> Kind {
    let about = "The strongest player: the network of `learned` under a deeper search";
    let depth = Parameter::integer("depth", 2, [1, 3], "Moves to plan ahead, each with the edits before it");
    Kind::new(
        "champion",
        2,
        about,
        vec![depth, learned::weights_parameter(), loop_breaker::patience()],
        move |settings| {
            let champion = Champion::new(learned::weights(settings)?, settings.integer("depth") as usize);
            let loop_breaker = LoopBreaker::from_settings(settings);
            Ok(factory(move || Advised::new(champion.clone(), loop_breaker.clone())))
        },
    )
}

const TOLERANCE: f32 = 0.03;
/// Up to this size, prices are cheap enough to be found again for every position in the search.
const LARGEST_REPRICED: usize = 16;
const MOST_TRANSPOSITIONS: usize = 1024;

/// The share of a value that comes from the deeper search and not from the network. The two err in different ways.
const TRUST_IN_SEARCH: f32 = 0.6;
/// The deeper plies weigh the blocks in this many directions, up to `LARGEST_REPRICED`. On larger boards one is enough.
const DEEPER_DIRECTIONS: usize = 2;

#[derive(Clone)]
pub(super) struct Champion {
    tracker: GameTracker,
    /// The ply for the first move of the look-ahead. `deeper` has one for each move after it.
    first: PlanCache<Ply>,
    deeper: Vec<Ply>,
    search: Search,
    /// The outcomes for each pattern of blocks that has been around the piece since it last moved. Edits often undo
    /// each other.
    on_this_cell: Vec<(u8, Outcomes)>,
}

/// What all plies share.
#[derive(Clone, Default)]
struct Search {
    batch: Batch,
    transpositions: Transpositions,
}

/// What the search has found positions of this game to be worth, by their empty cells, the piece's cell and the plies
/// searched. The cells on one line share several exits.
type Transpositions = HashMap<([u16; LARGEST_REPRICED], Cell, usize), f32>;

/// One move of the look-ahead.
#[derive(Clone)]
struct Ply {
    plan: CellPlan,
    /// The prices for the position after the exit that is being searched.
    prices: Prices,
    /// What the deeper plies add to the network's price of each exit. Edits change that little, so it is kept.
    corrections: [[[f32; 2]; 2]; 8],
}

impl Champion {
    pub fn new(weights: Arc<Weights>, depth: usize) -> Self {
        let ply =
            Ply { plan: CellPlan::default(), prices: Prices::new(FeeTable::STANDARD), corrections: Default::default() };
        Self {
            tracker: GameTracker::repricing_every_move(weights),
            deeper: vec![ply.clone(); depth - 1],
            first: PlanCache::new(ply),
            search: Search::default(),
            on_this_cell: Vec::new(),
        }
    }

    /// The value after each action in each direction.
    pub fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes {
        if self.tracker.follow(maze, change) {
            self.first.clear();
        }
        if change == Change::NewGame || self.search.transpositions.len() > MOST_TRANSPOSITIONS {
            self.search.transpositions.clear();
        }
        if change != Change::Edited {
            self.on_this_cell.clear();
        }
        let pattern = maze.board().blocks_around(maze.piece());
        if let Some(&(_, outcomes)) = self.on_this_cell.iter().find(|known| known.0 == pattern) {
            return outcomes;
        }
        let unsolved =
            if change == Change::Edited { Some(self.first.current()) } else { self.first.visit(maze.piece()) };
        if let Some(ply) = unsolved {
            let (evaluator, position) = self.tracker.view();
            self.search.solve(ply, &mut self.deeper, evaluator, position, BlockWeighing::EveryExit, change);
        }
        let outcomes = self.first.current().plan.model.outcomes(pattern);
        self.on_this_cell.push((pattern, outcomes));
        outcomes
    }
}

impl Advisor for Champion {
    fn advise(&mut self, maze: &Maze, change: Change) -> Opinion {
        Opinion::of_outcomes(&self.outcomes(maze, change))
    }
}

impl Search {
    /// Solves a ply's plan for a position, and returns the position's value.
    fn solve(
        &mut self,
        ply: &mut Ply,
        deeper: &mut [Ply],
        evaluator: Evaluator,
        position: &mut Position,
        weighing: BlockWeighing,
        change: Change,
    ) -> f32 {
        ply.plan.price_exits(evaluator, &mut self.batch, position, weighing);
        if !deeper.is_empty() {
            let mut latest_correction = 0.0;
            for index in 0..ply.plan.exits.found().len() {
                let exit = ply.plan.exits.found()[index];
                let correction = &mut ply.corrections[exit.direction as usize][exit.action as usize]
                    [usize::from(exit.through_block)];
                if change != Change::Edited {
                    if exit.effect.piece == position.maze().finish() {
                        latest_correction = 0.0;
                    } else if !exit.repeats_slide() {
                        let searched = after_exit(position, &exit, |position, _| {
                            self.searched_value(deeper, evaluator, &mut ply.prices, position)
                        });
                        latest_correction = TRUST_IN_SEARCH * (searched - ply.plan.values[index]);
                    }
                    *correction = latest_correction;
                }
                ply.plan.model.exits[index].price += *correction;
            }
        }
        ply.plan.model.solve(position.maze().board().inside_around(position.maze().piece()), TOLERANCE);
        ply.plan.value(position)
    }

    /// Gives the value of the position after an exit, searched with the plies that are left. `prices` is scratch space.
    fn searched_value<'a>(
        &mut self,
        plies: &mut [Ply],
        mut evaluator: Evaluator<'a>,
        prices: &'a mut Prices,
        position: &mut Position,
    ) -> f32 {
        let maze = position.maze();
        let mut key = None;
        let mut directions = 1;
        if maze.size() <= LARGEST_REPRICED {
            directions = DEEPER_DIRECTIONS;
            let rows = std::array::from_fn(|row| (maze.board().empty_in_row(row + 1) >> 1) as u16);
            key = Some((rows, maze.piece(), plies.len()));
            if let Some(&value) = key.and_then(|key| self.transpositions.get(&key)) {
                return value;
            }
            if !evaluator.prices.are_for(maze) {
                prices.update(maze);
                evaluator.prices = prices;
            }
        }
        let (ply, deeper) = plies.split_first_mut().expect("there is a ply to search with");
        let value = self.solve(ply, deeper, evaluator, position, BlockWeighing::Directions(directions), Change::Moved);
        if let Some(key) = key {
            self.transpositions.insert(key, value);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Direction, samples};
    use crate::policy::advisor::ChangeDetector;

    #[test]
    fn what_is_remembered_is_what_would_be_found_again() {
        let mut rng = Rng::from_seed(4);
        for (mut maze, depth) in samples::positions(1).step_by(3).zip([2, 2, 2, 3].into_iter().cycle()) {
            let [mut remembering, mut forgetting] = [(); 2].map(|()| Champion::new(Weights::built_in(), depth));
            let mut changes = ChangeDetector::default();
            for _ in 0..if depth == 2 { 120 } else { 12 } {
                if maze.is_won() {
                    break;
                }
                if let Some(change) = changes.notice(&maze) {
                    forgetting.search.transpositions.clear();
                    forgetting.on_this_cell.clear();
                    assert_eq!(remembering.outcomes(&maze, change), forgetting.outcomes(&maze, change), "{maze}");
                }
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
            }
        }
    }
}
