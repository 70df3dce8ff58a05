//! `lab run --next`: each edit of a policy plays into a numbered version, and is judged against the version before.
//!
//! Every version is an ordinary run, and so is a match between two versions of a policy. Verdicts are never read back
//! from a table, but worked out afresh from the games of those runs.

mod history;
mod next;
mod playoff;
mod version;
mod versus;

pub(crate) use next::{Judged, Next};
pub(crate) use playoff::Playoff;
