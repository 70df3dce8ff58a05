//! Experiments: TOML in, a validated plan out.

mod boards;
pub(crate) mod diff;
mod fingerprint;
mod folder_files;
mod functions;

mod expanded;
mod kept;
mod keys;
mod names;
mod policies;
mod question;
mod ranges;
mod read;
mod shard;
mod spec;
mod spelling;
mod suite;
mod suites;
#[cfg(test)]
mod tests;
mod trust;
mod tunable;

pub(crate) use crate::base::ids::{PolicyId, Slot, SuiteId};
pub(crate) use diff::PlanMapping;
pub(crate) use expanded::Plan;
pub(crate) use fingerprint::{Difference, Likeness};
pub(crate) use folder_files::FolderFiles;
pub(crate) use functions::spec as function_spec;
pub(crate) use keys::whole_number;
pub(crate) use names::find as find_name;
pub(crate) use question::Question;
pub(crate) use ranges::{Range, Values};
pub(crate) use read::Overrides;
pub(crate) use shard::{GameSet, Shard};
pub(crate) use spec::{BotSpec, PolicySpec};
pub(crate) use suite::Suite;
pub(crate) use suites::standard_suites;
pub(crate) use tunable::Tunable;

/// The keys at the top of an experiment file.
const SETTINGS: [&str; 13] = [
    "format",
    "seed",
    "games",
    "max_queries",
    "baseline",
    "confidence",
    "luck",
    "keep_games",
    "until",
    "margin",
    "within",
    "cap_is_score",
    "folder",
];
/// The most games of one suite and policy.
pub(crate) const MAX_GAMES: u64 = 1_000_000_000_000;
pub(crate) const MAX_QUERIES: u64 = 1_000_000_000;
/// The most suites × policies, after sweeps.
const MAX_PAIRINGS: usize = 10_000;
/// The kind of a program that speaks the contest protocol.
pub(crate) const EXTERNAL: &str = "external";
/// What `lab new` writes.
pub(crate) const STARTER: &str = include_str!("starter.toml");
/// This release of the lab.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");
