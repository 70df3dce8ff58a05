//! The lab as a library. Everything here is promised to users, so it is kept small, and apart from the lab's own types.

mod builder;
mod environments;
mod experiment;
mod explanation;
mod follower;
mod function;
mod game;
mod kind;
mod lab;
mod replay;
mod results;
mod seeded;
mod teacher;
mod value_map;

pub use builder::ExperimentBuilder;
pub use environments::Environments;
pub use experiment::Experiment;
pub use explanation::{ExplainOptions, Explanation};
pub use function::BatchPolicy;
pub use game::Game;
pub use kind::{Parameters, PolicyKind};
pub use lab::Lab;
pub use replay::{Replay, ReplayOptions};
pub use results::{Comparison, Rank, Results, Summary};
pub use seeded::SeededPolicy;

pub use teacher::Teacher;
pub use value_map::{MapOptions, ValueMap};
