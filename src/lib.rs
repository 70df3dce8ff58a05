//! A Monte-Carlo policy evaluation lab for a maze played with coins and dice.
//!
//! A [`Lab`] builds or parses an [`Experiment`], and playing that gives [`Results`]. To enter a policy written in Rust,
//! implement [`Policy`], name it as a [`PolicyKind`], and register that. [`Lab::main`] makes your program the whole
//! `lab` command, with one more kind.
//!
//! ```
//! use maze_lab::{Action, Coin, Die, Lab, Maze, Policy, PolicyKind, Rng};
//!
//! /// Moves if a slide could win, and otherwise changes the blocks now and then.
//! struct Hopeful {
//!     edit: f64,
//! }
//!
//! fn can_win(maze: &Maze, action: Action, die: Die) -> bool {
//!     die.faces().iter().any(|&direction| maze.destination(action, direction) == maze.finish())
//! }
//!
//! impl Policy for Hopeful {
//!     fn choose_coin(&mut self, maze: &Maze, rng: &mut Rng) -> Coin {
//!         let moves = can_win(maze, Action::Slide, Die::Eight) || rng.fraction() >= self.edit;
//!         if moves { Coin::Move } else { Coin::Edit }
//!     }
//!
//!     fn choose_die(&mut self, maze: &Maze, action: Action, _: &mut Rng) -> Die {
//!         if can_win(maze, action, Die::Four) { Die::Four } else { Die::Eight }
//!     }
//! }
//!
//! let hopeful = PolicyKind::new("hopeful", 1, |set| Hopeful { edit: set.number("edit") })
//!     .number("edit", 0.5, 0.0..=1.0, "The chance of COIN2 with no win in sight");
//! let lab = Lab::new().register(hopeful);
//!
//! let experiment = lab.parse(r#"
//!     games = 100
//!     suite = [{ name = "small" }]
//!     policy = [{ kind = "random" }, { kind = "hopeful", edit = [0.3, 0.6] }]
//! "#)?;
//! let results = experiment.play()?;
//! for row in results.comparisons() {
//!     println!("{} against {}: {:+.1} queries, {}", row.policy, row.baseline, row.difference, row.verdict);
//! }
//! assert_eq!(results.comparisons()[1].policy, "hopeful[edit=0.6]");
//! # Ok::<(), maze_lab::Error>(())
//! ```

mod any_task;
mod api;
mod base;
mod bench;
mod check;
mod cli;
mod compare;
mod engine;
mod exact;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod import;
mod inspect;
mod judge;
mod maze;
mod maze_task;
mod plan;
mod policy;
mod process;
mod program_task;
mod publish;
mod puzzle;
mod race;
mod report;
mod run;
mod stats;
mod train;
mod tune;
mod versions;

pub use api::{
    BatchPolicy, Comparison, Environments, Experiment, ExperimentBuilder, ExplainOptions, Explanation, Game, Lab,
    MapOptions, Parameters, PolicyKind, Rank, Replay, ReplayOptions, Results, SeededPolicy, Summary, Teacher, ValueMap,
};
pub use base::error::{Error, ErrorKind};
pub use base::streams::Rng;
pub use maze::{Action, Cell, Coin, Decision, Die, Direction, EpisodeStatus, Maze};
pub use policy::{Opinion, Policy};
pub use stats::{Status, Verdict};
