//! Which stored games count. Nothing here writes, and only `rows` and `view` read.
//!
//! [`decide`] compares an experiment with what its folder holds, and with any reused run or merged shards. The
//! [`WorkPlan`] that it returns says what is kept, copied and played, and [`WorkPlan::look_up`] says whose result of a
//! game counts. Resuming, growing, reusing, retrying and merging all take this one path: a merge only copies.

mod changes;
mod history;
mod precedence;
mod rows;
mod shards;
mod source;
mod view;
mod work;

pub(crate) use changes::{keep_stored_games, refusal, refuse_changes};
pub(crate) use history::repeats_a_look;
pub(crate) use rows::{FileRows, Rows};
pub(crate) use shards::{Conflicts, Shards, refuse_unmergeable_tallies};
pub(crate) use source::{Donor, Origin};
pub(crate) use view::RunView;
pub(crate) use work::{Donors, WorkPlan, decide};
