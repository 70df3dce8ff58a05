//! Ways to play: the `Policy` trait, one module for each policy, and the registry that names them.

mod advisor;
mod champion;
mod constants;
mod expectimax;
pub(crate) mod external;
mod fixed;
mod function;
mod greedy;
mod kind;
mod lanes;
pub(crate) mod learned;
mod loop_breaker;
pub(crate) mod luck;
mod mdp;
mod meter;
mod opinion;
mod optimal;
mod parameter;
mod planning;
mod player;
mod random;
mod registry;
pub(crate) mod situation;
mod values;

pub(crate) use constants::PREFIX as CONSTANT_PREFIX;
pub(crate) use function::Function;
pub(crate) use kind::{Kind, REVISION_REMEDY};
pub(crate) use meter::{Account, Assessment, Meter};
pub use opinion::Opinion;
pub(crate) use opinion::{Costs, Outcomes, RandomPlay};
pub(crate) use parameter::{Domain, EXACT_FLOATS, LARGEST_FILE, Parameter, Settings, Value};
pub(crate) use player::{InProcess, Limits, Player, PolicyFactory, Watcher, factory};
pub(crate) use registry::{Label, Registry, Scorer};
pub(crate) use values::{Reference, ValueFunction};

use crate::base::streams::Rng;
use crate::maze::{Action, Coin, Die, Maze};

/// A way to play. In every query the lab asks for a coin, tosses it, asks for a die, and rolls it.
///
/// One value plays many games, and which ones depends on the number of threads. For results that
/// repeat, forget everything in [`begin`](Self::begin) and take all randomness from `rng`.
pub trait Policy: Send {
    /// A new game starts.
    fn begin(&mut self, maze: &Maze) {
        let _ = maze;
    }

    /// Picks the coin to toss.
    fn choose_coin(&mut self, maze: &Maze, rng: &mut Rng) -> Coin;

    /// Picks the die to roll, now that the coin has shown `action`.
    fn choose_die(&mut self, maze: &Maze, action: Action, rng: &mut Rng) -> Die;

    /// What the policy thought of its options in the query it has just chosen for. Replays show it.
    fn opinion(&self) -> Option<Opinion> {
        None
    }
}
