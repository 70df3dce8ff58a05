//! The run folder. It is read once, into an [`Inventory`], and written by one [`Writer`], under a [`FolderLock`].
//!
//! A game is stored once `tallies.json` counts it. Where new rows belong between old ones, the folder's games first
//! move to a snapshot in `earlier/`, from which they are copied back.

mod checkpoint;
mod columns;
pub(crate) mod failures;
mod files;
mod inventory;
pub(crate) mod kept;
mod lock;
mod manifest;
mod newcomers;
mod recount;
mod rows;
mod run;
mod scratch;
mod snapshots;
mod stopper;
pub(crate) mod versions;
mod writer;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use files::{GAMES, LOCK, SHARDS, SLURM, TUNING, read_json};
pub(crate) use inventory::Inventory;
pub(crate) use lock::{FolderLock, check_ours};
pub(crate) use manifest::Manifest;
pub(crate) use newcomers::newcomers;
pub(crate) use rows::{GameRow, RowReader};
pub(crate) use run::{RowsFile, StoredRun};
pub(crate) use snapshots::{Start, begin, discard_snapshots};
pub(crate) use stopper::Stopper;
pub(crate) use writer::Writer;
