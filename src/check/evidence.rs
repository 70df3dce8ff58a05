//! What the checks of one topic found.

use super::verdict::Check;
use crate::base::table::Table;
use crate::report::chart::Figure;

/// Every board, lock and throw of the checks follows from this.
pub(super) const SEED: u64 = 0;

#[derive(Default)]
pub(super) struct Evidence {
    pub checks: Vec<Check>,
    /// Each table comes after the name of its file.
    pub tables: Vec<(&'static str, Table)>,
    pub figures: Vec<Figure>,
}
