//! Getting from a run's rows the sums that its stored tallies lack.

use super::{MazeRun, Tally};
use crate::base::error::Result;
use crate::plan::PolicyId;
use crate::run::Tallying;

/// Tallies anew each suite that lacks one of these `budgets`, the pairs of this `baseline`, or sums that the release
/// which played it did not keep. A run without rows stays as it is.
pub(crate) fn complete_tallies(run: &mut MazeRun, budgets: &[u64], baseline: Option<PolicyId>) -> Result<()> {
    if !run.has_rows() {
        return Ok(());
    }
    for suite in run.plan().suite_ids() {
        let stored = run.tally(suite);
        let players = run.players(suite);
        let own_baseline = || run.plan().find_policy(&run.plan().baseline).ok();
        let slot = baseline.or_else(own_baseline).and_then(|baseline| players.binary_search(&baseline).ok());
        if stored.lacks(budgets) || slot.is_some_and(|slot| !stored.has_pairs_with(slot)) {
            run.recount(suite, Tally::new(stored.design(), players.len(), slot).with_budgets(budgets))?;
        }
    }
    Ok(())
}
