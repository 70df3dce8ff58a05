//! Playing an experiment's games, and the run folder that keeps them.
//!
//! Every change to a run takes one path. An [`Agenda`] compares the experiment with what the folder holds. Then a
//! sitting goes through the games in the order of `games.csv`, copies those that some stored run has, and plays the
//! rest. Where new rows belong between old ones, the folder's own games are first set aside as one more such run.

mod agenda;
mod aside;
mod blocks;
mod checkpoint;
mod failures;
mod field;
mod files;
mod folder;
mod games;
mod incumbent;
pub(crate) mod interrupts;
mod ledger;
mod lineage;
mod manifest;
mod merge;
mod probe;
mod row_writer;
mod rows;
mod schedule;
mod shard;
mod sitting;
mod source;
mod stored;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use agenda::{Agenda, Wishes, keep_stored_games, refuse_changes};
pub(crate) use failures::FAILURES;
pub(crate) use field::Field;
pub(crate) use files::{create_folder, is_same_place, read_json, remove as remove_file, shell_word, write_atomically};
pub(crate) use folder::{Claim, SHARDS, SLURM, check_ours};
pub(crate) use games::GameRows;
pub(crate) use incumbent::refuse_untold_games;
pub(crate) use manifest::Manifest;
pub(crate) use merge::Shards;
pub(crate) use probe::{Estimate, estimate};
pub(crate) use rows::GameRow;
pub(crate) use shard::Shard;
pub(crate) use sitting::{copy_games, default_threads, play, thread_pool};
pub(crate) use stored::StoredRun;
