//! The report job: from a stored run to its tables, charts and page.

use crate::error::Result;
use crate::report::chart::Look;
use crate::report::{Findings, Results};
use crate::run::StoredRun;

/// Writes a run's tables into its folder, and with `charts` its charts and page too.
pub(crate) fn publish(run: &StoredRun, charts: bool) -> Result<Findings> {
    let findings = Findings::new(Results::of(run));
    findings.write(&run.folder, charts.then(Look::default))?;
    findings.warn();
    Ok(findings)
}
