//! Experiments: TOML in, a validated plan out.

mod boards;
mod changes;
pub(crate) mod diff;
mod fingerprint;
mod folder_files;
mod functions;

mod expanded;
mod kept;
mod keys;
mod left_out;
mod luck_method;
mod names;
mod placeholders;
mod policies;
mod question;
mod ranges;
mod read;
mod reading;
mod scoring;
mod seeds;
mod shard;
mod spec;
mod spelling;
mod suite;
mod suites;
#[cfg(test)]
mod tests;
mod trust;
mod tunable;
mod until;

pub(crate) use crate::base::ids::{PolicyId, Slot, SuiteId};
pub(crate) use diff::PlanMapping;
pub(crate) use expanded::Plan;
pub(crate) use fingerprint::{Difference, Likeness};
pub(crate) use folder_files::FolderFiles;
pub(crate) use functions::spec as function_spec;
pub(crate) use keys::whole_number;
pub(crate) use luck_method::LuckMethod;
pub(crate) use names::{Names, find as find_name};
pub(crate) use placeholders::fill;
pub(crate) use question::Question;
pub(crate) use ranges::{Range, Values};
pub(crate) use read::Overrides;
pub(crate) use reading::{Reading, SUSPECT_SCORES};
pub(crate) use scoring::Scoring;
pub(crate) use seeds::{Inputs, Seeder, Seeds};
pub(crate) use shard::{GameSet, Shard};
pub(crate) use spec::{BotSpec, PolicySpec};
pub(crate) use suite::{Material, Suite};
pub(crate) use suites::standard_suites;
pub(crate) use tunable::Tunable;

/// The keys at the top of any experiment file.
const SETTINGS: [&str; 10] =
    ["format", "seed", "games", "baseline", "confidence", "keep_games", "until", "margin", "absolute_margin", "folder"];
/// The keys at the top of an experiment file that only one of the tasks has.
const OF_MAZE: [&str; 4] = ["max_queries", "luck", "within", "cap_is_score"];
const OF_PROGRAMS: [&str; 5] = ["goal", "scale", "failure_score", "score", "invalid"];
/// The most games of one suite and policy.
pub(crate) const MAX_GAMES: u64 = 1_000_000_000_000;
pub(crate) const MAX_QUERIES: u64 = 1_000_000_000;
/// The most suites × policies, after sweeps.
const MAX_PAIRINGS: usize = 10_000;
/// The kind of a program that speaks the contest protocol.
pub(crate) const EXTERNAL: &str = "external";
/// The kind of any seeded program that prints a score.
pub(crate) const COMMAND: &str = "command";
/// What `lab new` writes.
pub(crate) const STARTER: &str = include_str!("starter.toml");
/// This release of the lab.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");
