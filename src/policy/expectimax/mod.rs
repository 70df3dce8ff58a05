//! `expectimax`: depth-limited search of the real game.

mod heuristic_leaf;
mod lanes;
mod leaves;
mod search;

use std::sync::Arc;

use super::advisor::{Advisor, Change, advised};
use super::constants::Constants;
use super::learned::{GameTracker, Weights};
use super::loop_breaker::{self, LoopBreaker};
use super::planning::Heuristic;
use super::{Kind, Outcomes, Parameter, PolicyFactory, Settings};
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
            "learned" => searching(settings, GameTracker::new(Weights::built_in()), None),
            _ => searching(settings, HeuristicLeaf::new(settings), luck_scale(settings)),
        })
    })
    .with_constants([FIT.parameters(), IMPATIENCE.parameters()].concat())
}

/// A deeper search costs so much that better values for its luck pay. Great impatience makes the values useless.
fn luck_scale(settings: &Settings) -> Option<f32> {
    if settings.integer("depth") > 3 || settings.number("impatience") > 3.0 {
        return None;
    }
    Heuristic::luck_scale(settings)
}

fn searching(
    settings: &Settings,
    leaf: impl Leaf + Clone + Send + Sync + 'static,
    luck_scale: Option<f32>,
) -> Arc<dyn PolicyFactory> {
    let search = Search::new(settings.integer("depth") as u8);
    advised(Expectimax { search, leaf }, LoopBreaker::from_settings(settings), luck_scale)
}

#[derive(Clone)]
struct Expectimax<L> {
    search: Search,
    leaf: L,
}

impl<L: Leaf + Send> Advisor for Expectimax<L> {
    fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes {
        self.leaf.prepare(maze, change);
        self.search.outcomes(maze, &mut self.leaf)
    }
}
