//! A Monte-Carlo policy evaluation lab for a maze played with coins and dice.
//!
//! The library lets you enter a policy written in Rust. Implement [`Policy`], name it as a [`PolicyKind`], and
//! register that with a [`Lab`]. Your program is then the whole `lab` command, with one more kind.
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
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! let experiment = r#"
//!     games = 100
//!     suite = [{ name = "small" }]
//!     policy = [{ kind = "random" }, { kind = "hopeful", edit = [0.3, 0.6] }]
//! "#;
//! std::fs::write("hopeful.toml", experiment)?;
//! // `lab.main()` would take the words from the command line.
//! let status = lab.run(["run", "hopeful.toml", "--no-charts"]);
//! assert_eq!(status, std::process::ExitCode::SUCCESS);
//! assert!(std::fs::read_to_string("results/hopeful/summary.csv")?.contains("hopeful[edit=0.6]"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod api;
mod cli;
mod error;
mod exact;
mod experiment;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod job;
mod maze;
mod policy;
mod progress;
mod puzzle;
mod report;
mod run;
mod stats;
mod streams;
mod table;
mod tally;
mod text;
mod vector;

pub use api::{Lab, Parameters, PolicyKind};
pub use error::Error;
pub use maze::{Action, Cell, Coin, Die, Direction, Maze};
pub use policy::{Opinion, Policy};
pub use streams::Rng;
