//! Planning several moves ahead, each with the edits before it. `mdp` and `champion` share this search.
//!
//! An exit of the piece's pattern MDP is valued by solving that of the cell that it leads to. An `Estimator` prices the
//! exits where the search ends. The plan is made afresh after every edit.

use std::collections::HashMap;

use super::{Exits, FeeTable, PatternMdp, PlanCache, Position, Prices};
use crate::maze::{Cell, Maze};
use crate::policy::Parameter;
use crate::policy::advisor::{Advisor, Change};
use crate::policy::opinion::Outcomes;

/// Up to this size, prices are cheap enough to be found again for every position in the search.
const LARGEST_REPRICED: usize = 16;
const MOST_TRANSPOSITIONS: usize = 1024;

pub(crate) fn depth_parameter(default: i64) -> Parameter {
    Parameter::integer("depth", default, [1, 3], "Moves to plan ahead, each with the edits before it")
}

/// The pattern MDP of one cell.
#[derive(Clone, Default)]
pub(crate) struct CellPlan {
    pub exits: Exits,
    /// The estimated value of the position after each exit. A deeper search corrects it.
    pub values: [f32; Exits::MOST],
    pub model: PatternMdp,
}

impl CellPlan {
    /// Solves the model, whose exits have been priced for this maze, and returns the maze's value.
    pub fn solve(&mut self, maze: &Maze, tolerance: f32) -> f32 {
        self.model.solve(maze.board().inside_around(maze.piece()), tolerance);
        self.model.value(maze.board().blocks_around(maze.piece()))
    }
}

/// Where in the search a plan is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ply {
    /// On the piece's own cell.
    First,
    /// After a move, with the prices of the board as that move has left it.
    Repriced,
    /// After a move, with the prices from before it, because the board is too large to price again.
    OldPrices,
}

/// Guesses what the exits of a cell are worth.
pub(crate) trait Estimator: Send {
    /// Is called before the first plan of a game.
    fn begin(&mut self, _maze: &Maze) {}

    /// Fills in all of a plan but its solution. The result must depend only on the arguments and the game's start.
    fn price_exits(&mut self, plan: &mut CellPlan, position: &mut Position, prices: &Prices, ply: Ply);
}

/// How much a search does.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The moves to plan ahead.
    pub depth: usize,
    pub tolerance: f32,
    /// The share of an exit's value that comes from the deeper search and not from the estimator. The two err in
    /// different ways.
    pub trust_in_search: f32,
    /// Every position gets its own prices, whatever the size of the board, and an edit starts the whole search anew.
    pub always_reprices: bool,
}

#[derive(Clone)]
pub(crate) struct Search<E> {
    position: Position,
    prices: Prices,
    /// The level for the first move of the look-ahead. `deeper` has one for each move after it.
    first: PlanCache<Level>,
    deeper: Vec<(Level, Prices)>,
    solver: Solver<E>,
    /// The outcomes for each pattern of blocks that has been around the piece since it last moved. Edits often undo
    /// each other.
    on_this_cell: Vec<(u8, Outcomes)>,
}

/// What all levels share.
#[derive(Clone)]
struct Solver<E> {
    estimator: E,
    effort: Effort,
    transpositions: Transpositions,
}

/// What the search has found positions of this game to be worth, by the hash of their blocks, the piece's cell and the
/// moves searched. The cells on one line share several exits.
type Transpositions = HashMap<(u64, Cell, usize), f32>;

/// One move of the look-ahead.
#[derive(Clone, Default)]
struct Level {
    plan: CellPlan,
    /// What the deeper levels add to the estimated price of each exit. Edits change that little, so it may be kept.
    /// The indices are the exit's direction, action and `through_block`.
    corrections: [[[f32; 2]; 2]; 8],
}

impl<E: Estimator> Search<E> {
    pub fn new(estimator: E, fees: FeeTable, effort: Effort) -> Self {
        Self {
            position: Position::new(&Maze::blank()),
            prices: Prices::new(fees),
            first: PlanCache::new(Level::default()),
            deeper: vec![(Level::default(), Prices::new(fees)); effort.depth - 1],
            solver: Solver { estimator, effort, transpositions: HashMap::new() },
            on_this_cell: Vec::new(),
        }
    }

    /// Catches up with the game, and forgets what no longer holds.
    fn follow(&mut self, maze: &Maze, change: Change) {
        if change == Change::NewGame {
            self.position = Position::new(maze);
            self.solver.estimator.begin(maze);
        }
        let mut has_changed = self.position.follow(maze);
        if change != Change::Edited || self.solver.effort.always_reprices {
            has_changed |= self.prices.update(maze);
        }
        if change != Change::Edited {
            self.on_this_cell.clear();
        }
        if has_changed || change == Change::NewGame {
            self.first.clear();
        }
        if change == Change::NewGame || self.solver.transpositions.len() > MOST_TRANSPOSITIONS {
            self.solver.transpositions.clear();
        }
    }
}

impl<E: Estimator> Advisor for Search<E> {
    fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes {
        self.follow(maze, change);
        let pattern = maze.board().blocks_around(maze.piece());
        if let Some(&(_, outcomes)) = self.on_this_cell.iter().find(|known| known.0 == pattern) {
            return outcomes;
        }
        let unsolved =
            if change == Change::Edited { Some(self.first.current()) } else { self.first.visit(maze.piece()) };
        if let Some(level) = unsolved {
            let keeps_corrections = change == Change::Edited && !self.solver.effort.always_reprices;
            self.solver.solve(level, &mut self.deeper, &mut self.position, &self.prices, Ply::First, keeps_corrections);
        }
        let outcomes = self.first.current().plan.model.outcomes(pattern);
        self.on_this_cell.push((pattern, outcomes));
        outcomes
    }
}

impl<E: Estimator> Solver<E> {
    /// Solves a level's plan for a position, and returns the position's value.
    fn solve(
        &mut self,
        Level { plan, corrections }: &mut Level,
        deeper: &mut [(Level, Prices)],
        position: &mut Position,
        prices: &Prices,
        ply: Ply,
        keeps_corrections: bool,
    ) -> f32 {
        self.estimator.price_exits(plan, position, prices, ply);
        if !deeper.is_empty() {
            let mut latest_correction = 0.0;
            for (index, exit) in plan.exits.found().iter().enumerate() {
                let correction =
                    &mut corrections[exit.direction as usize][exit.action as usize][usize::from(exit.through_block)];
                if !keeps_corrections {
                    if exit.end == position.maze().finish() {
                        latest_correction = 0.0;
                    } else if !exit.repeats_slide() {
                        let searched =
                            position.after_exit(exit, |position, _| self.searched_value(deeper, position, prices));
                        latest_correction = self.effort.trust_in_search * (searched - plan.values[index]);
                    }
                    *correction = latest_correction;
                }
                plan.model.exits[index].price += *correction;
            }
        }
        plan.solve(position.maze(), self.effort.tolerance)
    }

    /// Gives the value of the position after an exit, searched with the levels that are left. `prices` are those from
    /// before the exit.
    fn searched_value(&mut self, levels: &mut [(Level, Prices)], position: &mut Position, prices: &Prices) -> f32 {
        let moves = levels.len();
        let ((level, own_prices), deeper) = levels.split_first_mut().expect("there is a level to search with");
        let maze = position.maze();
        if maze.size() > LARGEST_REPRICED && !self.effort.always_reprices {
            return self.solve(level, deeper, position, prices, Ply::OldPrices, false);
        }
        let key = (position.blocks_key(), maze.piece(), moves);
        if let Some(&value) = self.transpositions.get(&key) {
            return value;
        }
        let mut prices = prices;
        if !prices.are_for(maze) {
            own_prices.update(maze);
            prices = own_prices;
        }
        let value = self.solve(level, deeper, position, prices, Ply::Repriced, false);
        self.transpositions.insert(key, value);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Direction, samples};
    use crate::policy::advisor::ChangeDetector;
    use crate::policy::champion::champion;
    use crate::policy::learned::Weights;

    #[test]
    fn what_is_remembered_is_what_would_be_found_again() {
        let mut rng = Rng::from_seed(4);
        for (mut maze, depth) in samples::positions(1).step_by(3).zip([2, 2, 2, 3].into_iter().cycle()) {
            let [mut remembering, mut forgetting] = [(); 2].map(|()| champion(Weights::built_in(), depth));
            let mut changes = ChangeDetector::default();
            for _ in 0..if depth == 2 { 120 } else { 12 } {
                if maze.is_won() {
                    break;
                }
                if let Some(change) = changes.notice(&maze) {
                    forgetting.solver.transpositions.clear();
                    forgetting.on_this_cell.clear();
                    assert_eq!(remembering.outcomes(&maze, change), forgetting.outcomes(&maze, change), "{maze}");
                }
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
            }
        }
    }
}
