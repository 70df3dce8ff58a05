//! Runs of any [`Task`]: their folder, the rule on which stored games count, and the one driver that plays them.
//!
//! Merging shards and submitting them to Slurm are built on the same pass over a folder.

mod consistency;
mod destination;
mod driver;
pub(crate) mod folder;
mod import;
mod memory;
mod merge;
mod pass;
mod recheck;
mod request;
pub(crate) mod resume;
mod stored_games;
mod submit;
mod task;

pub(crate) use consistency::{carries_state, wait_for_next_second};
pub(crate) use destination::{Destination, ResumeOptions};
pub(crate) use driver::{Finished, Publisher, play};
pub(crate) use folder::{FolderLock, Inventory, Manifest, StoredRun};
pub(crate) use import::store;
pub(crate) use memory::play_in_memory;
pub(crate) use merge::merge;
pub(crate) use recheck::Rechecker;
pub(crate) use request::{Request, default_folder};
pub(crate) use resume::RunView;
pub(crate) use stored_games::{Extent, Ruling, StoredGames, may_build_on};
pub(crate) use submit::Submission;
pub(crate) use task::{Fields, GameResult, Remembered, RowFormat, Tallying, Task, UNKNOWN_TIME};
