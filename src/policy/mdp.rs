//! `mdp`: value iteration over the blocks around the piece, solved again whenever the piece has moved.

use super::advisor::{Advised, Advisor, Change};
use super::constants::Constants;
use super::loop_breaker::{self, LoopBreaker};
use super::planning::{Exits, FeeTable, Fees, Heuristic, HeuristicFit, PatternMdp, PlanCache, Worths};
use super::{Kind, Opinion, Parameter, factory};
use crate::base::vector::vectorised;
use crate::maze::{Direction, Maze};

const FIT: HeuristicFit = HeuristicFit {
    toll: 22.0,
    toll_per_open_cell: 0.04,
    fees: FeeTable {
        straight: Fees { firm: 10, loose: 22, ram: 17, dig: 8, place: 9, build: 42 },
        diagonal: Fees { firm: 19, loose: 29, ram: 42, dig: 21, place: 20, build: 46 },
    },
    worths: Worths {
        on_finish: -7.72,
        beside_finish: 8.61,
        two_from_finish: 7.73,
        per_stopper: 0.601,
        at_front: 10.9,
        per_cell_of_gap: 0.177,
        per_ring_behind: 0.411,
        scale_steep: 0.11,
        scale_base: 0.512,
        scale_shallow: 0.0587,
        scale_at_front: 1.57,
    },
};

pub(super) fn kind() -> Kind {
    let about = "Value iteration over the 256 block patterns around the piece, with priced exits";
    let tolerance = "Sweeps stop once none changes a value by more queries than this";
    let mut parameters = vec![Parameter::number("tolerance", 0.3, [0.001, 10.0], tolerance)];
    parameters.extend(Heuristic::parameters(FIT.toll));
    parameters.push(loop_breaker::patience());
    Kind::new("mdp", 2, about, parameters, move |settings| {
        let planner = Planner {
            tolerance: settings.number("tolerance") as f32,
            heuristic: Heuristic::new(FIT, settings),
            exits: Exits::default(),
            models: PlanCache::new(PatternMdp::default()),
        };
        let loop_breaker = LoopBreaker::from_settings(settings);
        Ok(factory(move || Advised::new(planner.clone(), loop_breaker.clone())))
    })
    .with_constants(FIT.parameters())
}

#[derive(Clone)]
struct Planner {
    tolerance: f32,
    heuristic: Heuristic,
    exits: Exits,
    models: PlanCache<PatternMdp>,
}

impl Planner {
    #[inline(always)]
    fn price_exits(&mut self, maze: &Maze) {
        let worth = &self.heuristic.worth;
        let mut left_behind = [0.0; 8];
        for (cost, direction) in left_behind.iter_mut().zip(Direction::ALL) {
            let cell = maze.piece().step(direction);
            *cost = if maze.contains(cell) { -worth.of(cell) } else { 0.0 };
        }
        let priced = &mut self.models.current().exits;
        priced.clear();
        for exit in self.exits.find(maze) {
            let end = exit.effect.piece;
            if end == maze.finish() {
                priced.push(exit.priced(0.0, [0.0; 8]));
            } else {
                priced.push(exit.priced(self.heuristic.at(end) - worth.gained_by(exit.effect), left_behind));
            }
        }
    }
}

impl Advisor for Planner {
    fn advise(&mut self, maze: &Maze, change: Change) -> Opinion {
        // An edit only leads to another state of the model, which is solved already.
        if change != Change::Edited {
            if self.heuristic.update(maze) {
                self.models.clear();
            }
            if self.models.visit(maze.piece()).is_some() {
                vectorised!(_ => self.price_exits(maze));
                self.models.current().solve(maze.board().inside_around(maze.piece()), self.tolerance);
            }
        }
        Opinion::of_outcomes(&self.models.current().outcomes(maze.board().blocks_around(maze.piece())))
    }
}
