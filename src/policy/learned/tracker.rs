//! A game as the network follows it: the position, and prices that are brought up to date now and then.

use std::sync::Arc;

use super::evaluator::Evaluator;
use super::weights::Weights;
use crate::maze::{Effect, Maze};
use crate::policy::advisor::Change;
use crate::policy::planning::{FeeTable, Position, Prices};

/// Gives the number of moves between fresh prices in a game from this start. On a large board, prices cost more than
/// the network does, and one move changes them little. With few blocks they are quick to find, and every block matters.
pub(super) fn default_refresh(start: &Maze) -> usize {
    let cells = start.size().pow(2);
    1 + cells.min(5 * start.board().blocks()) / 320
}

/// A position with prices that may be a few moves old.
#[derive(Clone)]
pub(super) struct PricedPosition {
    pub position: Position,
    pub prices: Prices,
    moves_since_pricing: usize,
    /// The empty neighbours that the finish had when the prices were found.
    priced_around_finish: u8,
}

impl PricedPosition {
    /// Holds a blank maze until `begin`.
    pub fn new() -> Self {
        let position = Position::new(&Maze::blank());
        Self { position, prices: Prices::new(FeeTable::STANDARD), moves_since_pricing: 0, priced_around_finish: 0 }
    }

    pub fn begin(&mut self, maze: &Maze) {
        self.position = Position::new(maze);
        self.reprice();
    }

    /// Reprices after every `refresh` moves, or as soon as the finish's neighbours have changed.
    /// Returns whether the prices may have changed.
    pub fn count_move(&mut self, refresh: usize) -> bool {
        self.moves_since_pricing += 1;
        (self.moves_since_pricing >= refresh || self.around_finish() != self.priced_around_finish) && self.reprice()
    }

    fn around_finish(&self) -> u8 {
        self.position.maze().board().empty_around(self.position.maze().finish())
    }

    fn reprice(&mut self) -> bool {
        self.moves_since_pricing = 0;
        self.priced_around_finish = self.around_finish();
        self.prices.update(self.position.maze())
    }
}

/// Keeps the position and the prices of one game up to date, and evaluates with trained weights.
#[derive(Clone)]
pub(crate) struct GameTracker {
    weights: Arc<Weights>,
    priced: PricedPosition,
    /// The index of this game's network, and the number of moves between fresh prices.
    network: usize,
    refresh: usize,
}

impl GameTracker {
    pub fn new(weights: Arc<Weights>) -> Self {
        Self { weights, priced: PricedPosition::new(), network: 0, refresh: 1 }
    }

    /// Catches up with the game. Returns whether anything that a value depends on may have changed, other than the
    /// piece's cell.
    pub fn follow(&mut self, maze: &Maze, change: Change) -> bool {
        let priced = &mut self.priced;
        match change {
            Change::NewGame => {
                priced.begin(maze);
                self.network = self.weights.index_for_game(maze);
                self.refresh = default_refresh(maze);
                true
            }
            Change::Edited => priced.position.follow(maze),
            Change::Moved => priced.position.follow(maze) | priced.count_move(self.refresh),
        }
    }

    /// The position last followed, and the evaluator for its successors.
    pub fn view(&mut self) -> (Evaluator<'_>, &mut Position) {
        let PricedPosition { position, prices, .. } = &mut self.priced;
        (Evaluator { network: self.weights.network(self.network), prices }, position)
    }

    /// Gives the value of `maze` after `effect`, which must not win. `maze` may be any position of this game.
    pub fn value_of(&mut self, maze: &Maze, effect: Effect) -> f32 {
        let (evaluator, position) = self.view();
        position.follow(maze);
        match (effect.emptied, effect.filled) {
            (Some(from), Some(to)) => {
                position.with_changes(&[from, to], effect.piece, |position| evaluator.value(position))
            }
            (emptied, filled) => {
                position.with_changes(emptied.or(filled).as_slice(), effect.piece, |position| evaluator.value(position))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Action, Direction, samples};

    #[test]
    fn a_value_does_not_depend_on_those_asked_for_before() {
        for maze in samples::positions(1) {
            let mut tracker = GameTracker::new(Weights::built_in());
            tracker.follow(&maze, Change::NewGame);
            let mut effects = Direction::ALL.map(|direction| maze.effect(Action::Ram, direction)).to_vec();
            effects.retain(|effect| effect.piece != maze.finish());
            let alone: Vec<f32> = effects.iter().map(|&effect| tracker.clone().value_of(&maze, effect)).collect();
            let in_turn: Vec<f32> = effects.iter().map(|&effect| tracker.value_of(&maze, effect)).collect();
            assert_eq!(alone, in_turn, "{maze}");
        }
    }
}
