//! A game as the network follows it: the position, and prices that are brought up to date now and then.

use std::sync::Arc;

use super::doubt::Doubt;
use super::judge::Judge;
use super::position::Position;
use super::weights::Weights;
use crate::maze::{Effect, Maze};
use crate::policy::advisor::Change;
use crate::policy::planning::{Prices, Tariff};

/// Moves between fresh prices. On a large board they cost far more than the network, and one move changes little.
pub(super) fn usual_refresh(size: usize) -> usize {
    1 + size * size / 320
}

#[derive(Clone)]
pub(super) struct Tracker {
    pub position: Position,
    pub prices: Prices,
    moves_since_pricing: usize,
    /// The empty neighbours that the finish had when the prices were found.
    priced_around_finish: u8,
}

impl Tracker {
    /// Tracks nothing of note until `begin`.
    pub fn new() -> Self {
        let position = Position::new(&Maze::blank());
        Self { position, prices: Prices::new(Tariff::STANDARD), moves_since_pricing: 0, priced_around_finish: 0 }
    }

    pub fn begin(&mut self, maze: &Maze) {
        self.position = Position::new(maze);
        self.reprice();
    }

    /// Reprices after every `refresh` moves, or as soon as the finish's neighbours have changed.
    /// Returns whether the prices may be others now.
    pub fn count_move(&mut self, refresh: usize) -> bool {
        self.moves_since_pricing += 1;
        (self.moves_since_pricing >= refresh || self.around_finish() != self.priced_around_finish) && self.reprice()
    }

    fn around_finish(&self) -> u8 {
        self.position.maze().board().empty_around(self.position.maze().finish())
    }

    fn reprice(&mut self) -> bool {
        (self.moves_since_pricing, self.priced_around_finish) = (0, self.around_finish());
        self.prices.update(self.position.maze())
    }
}

/// A tracker with trained weights.
#[derive(Clone)]
pub(crate) struct Follower {
    weights: Arc<Weights>,
    tracker: Tracker,
    refresh: fn(usize) -> usize,
    doubt: Doubt,
}

impl Follower {
    pub fn new(weights: Arc<Weights>) -> Self {
        Self { weights, tracker: Tracker::new(), refresh: usual_refresh, doubt: Doubt::none() }
    }

    /// Finds fresh prices after every move, whatever they cost.
    pub fn attentive(weights: Arc<Weights>) -> Self {
        Self { refresh: |_| 1, ..Self::new(weights) }
    }

    /// Returns whether anything that a value depends on may have changed, other than the piece's cell.
    pub fn follow(&mut self, maze: &Maze, change: Change) -> bool {
        let tracker = &mut self.tracker;
        let has_changed = match change {
            Change::NewGame => {
                tracker.begin(maze);
                true
            }
            Change::Edited => tracker.position.follow(maze),
            Change::Moved => tracker.position.follow(maze) | tracker.count_move((self.refresh)(maze.size())),
        };
        self.doubt.update(&tracker.prices, &tracker.position);
        has_changed
    }

    /// The position last followed, and the judge of what can become of it.
    pub fn view(&mut self) -> (Judge<'_>, &mut Position) {
        let Tracker { position, prices, .. } = &mut self.tracker;
        (Judge { network: self.weights.for_size(position.maze().size()), prices, doubt: &self.doubt }, position)
    }

    /// The value of what `effect` makes of any position of this game. It must not be a win.
    pub fn value_of(&mut self, maze: &Maze, effect: Effect) -> f32 {
        let (judge, position) = self.view();
        position.follow(maze);
        match (effect.emptied, effect.filled) {
            (Some(from), Some(to)) => position.supposing(&[from, to], effect.piece, |position| judge.value(position)),
            (emptied, filled) => {
                position.supposing(emptied.or(filled).as_slice(), effect.piece, |position| judge.value(position))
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
            let mut follower = Follower::new(Weights::built_in());
            follower.follow(&maze, Change::NewGame);
            let mut effects = Direction::ALL.map(|direction| maze.effect(Action::Ram, direction)).to_vec();
            effects.retain(|effect| effect.piece != maze.finish());
            let alone: Vec<f32> = effects.iter().map(|&effect| follower.clone().value_of(&maze, effect)).collect();
            let in_turn: Vec<f32> = effects.iter().map(|&effect| follower.value_of(&maze, effect)).collect();
            assert_eq!(alone, in_turn, "{maze}");
        }
    }
}
