//! `expectimax`: depth-limited search of the real game.

mod heuristic_leaf;
mod lanes;
mod leaves;
mod search;

use std::sync::Arc;

use super::advisor::{Advised, Advisor, Change};
use super::constants::Constants;
use super::learned::{GameTracker, Weights};
use super::loop_breaker::{self, LoopBreaker};
use super::planning::Heuristic;
use super::{Kind, Opinion, Parameter, PolicyFactory, Settings, factory};
use crate::maze::Maze;
use heuristic_leaf::{FIT, HeuristicLeaf, IMPATIENCE};
use search::{Leaf, Search};

pub(super) fn kind() -> Kind {
    let about = "Depth-limited search of the real game, with a transposition table";
    let leaf = "What values a position at the horizon: prices and worths, or the network of `learned`";
    let impatience = "Queries by which each edit makes staying put look worse; more on large, open boards";
    let mut parameters = vec![
        Parameter::integer("depth", 2, [1, 5], "Queries to look ahead"),
        Parameter::choice("leaf", &["prices", "learned"], leaf),
        Parameter::number("impatience", 1.0, [0.0, 100.0], impatience),
    ];
    parameters.extend(Heuristic::parameters(FIT.toll));
    parameters.push(loop_breaker::patience());
    Kind::new("expectimax", 2, about, parameters, move |settings| {
        Ok(match settings.text("leaf") {
            "learned" => searching(settings, GameTracker::new(Weights::built_in())),
            _ => searching(settings, HeuristicLeaf::new(settings)),
        })
    })
    .with_constants([FIT.parameters(), IMPATIENCE.parameters()].concat())
}

fn searching(settings: &Settings, leaf: impl Leaf + Clone + Send + Sync + 'static) -> Arc<dyn PolicyFactory> {
    let depth = settings.integer("depth") as u8;
    let loop_breaker = LoopBreaker::from_settings(settings);
    factory(move || Advised::new(Expectimax { search: Search::new(depth), leaf: leaf.clone() }, loop_breaker.clone()))
}

struct Expectimax<L> {
    search: Search,
    leaf: L,
}

impl<L: Leaf + Send> Advisor for Expectimax<L> {
    fn advise(&mut self, maze: &Maze, change: Change) -> Opinion {
        self.leaf.prepare(maze, change);
        self.search.opinion(maze, &mut self.leaf)
    }
}
