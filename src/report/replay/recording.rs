//! Some consecutive queries of a game.

use crate::maze::{Maze, Query};
use crate::policy::situation::{Choice, Situation};
use crate::policy::{Assessment, Costs, Opinion, Outcomes, RandomPlay};

pub(crate) struct Recording {
    /// How many queries of the game came before the first step.
    pub first: u64,
    /// The position before the first step.
    pub start: Maze,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub query: Query,
    /// The policy's own costs.
    pub own: Option<Costs>,
    pub random_play: Option<RandomPlay>,
    pub assessment: Assessment,
}

/// The coin or the die of one step.
pub(crate) struct AssessedChoice<'a> {
    /// The query's number, counted from 1.
    pub query: u64,
    pub maze: &'a Maze,
    pub situation: Situation,
    pub regret: f32,
    /// The costs of the option that was chosen, and of the other.
    pub costs: [f32; 2],
    pub outcomes: &'a Outcomes,
}

impl Step {
    pub fn new(query: Query, opinion: Option<Opinion>, assessment: Assessment) -> Self {
        let own = opinion.map(|opinion| opinion.costs_after(query.action));
        Self { query, own, random_play: opinion.and_then(|opinion| opinion.random_play()), assessment }
    }
}

impl Recording {
    pub fn empty(first: u64, start: Maze) -> Self {
        Self { first, start, steps: Vec::new() }
    }

    /// How many queries of the game have been played by the end of its last step.
    pub fn end(&self) -> u64 {
        self.first + self.steps.len() as u64
    }

    /// The position after that many of its steps, or after all.
    pub fn maze_after(&self, steps: usize) -> Maze {
        let mut maze = self.start.clone();
        for step in self.steps.iter().take(steps) {
            maze.act(step.query.action, step.query.direction);
        }
        maze
    }

    pub fn for_each_choice(&self, mut visit: impl FnMut(AssessedChoice)) {
        let mut maze = self.start.clone();
        for (query, step) in (self.first + 1..).zip(&self.steps) {
            let Assessment { costs: Costs { coins, dice }, regrets, ref outcomes, .. } = step.assessment;
            let coin = step.query.action.coin() as usize;
            let die = step.query.die as usize;
            let costs = [[coins[coin], coins[1 - coin]], [dice[die], dice[1 - die]]];
            for ((choice, regret), costs) in Choice::both(step.query).into_iter().zip(regrets).zip(costs) {
                let situation = Situation::of(&maze, choice, regret);
                visit(AssessedChoice { query, maze: &maze, situation, regret, costs, outcomes });
            }
            maze.act(step.query.action, step.query.direction);
        }
    }

    pub(super) fn has_own_costs(&self) -> bool {
        self.steps.iter().any(|step| step.own.is_some())
    }

    /// The index of the first step in which two policies choose differently. Until then their games are the same.
    pub(super) fn first_disagreement(recordings: &[Self]) -> Option<usize> {
        let [one, other] = recordings else { return None };
        one.steps.iter().zip(&other.steps).position(|(a, b)| a.query != b.query)
    }
}
