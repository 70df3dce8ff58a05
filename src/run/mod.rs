//! Playing an experiment's games, and the run folder that keeps them.

mod checkpoint;
mod files;
pub(crate) mod interrupts;
mod manifest;
mod rows;
mod shard;
mod stored;

pub(crate) use files::write_atomically;
pub(crate) use manifest::Manifest;
pub(crate) use rows::{GameRow, GameRows};
pub(crate) use shard::Shard;
pub(crate) use stored::StoredRun;
