//! The history of all versions, with every verdict worked out afresh.

use std::path::Path;

use super::version::Version;
use super::versus::{self, Matches};
use crate::base::control::{Control, Nobody};
use crate::base::error::{ErrorKind, Result};
use crate::base::table::Format;
use crate::publish::Reporter;
use crate::report::history::{self, History};
use crate::report::{Findings, Results, Sequel, Terms};
use crate::run::folder::versions;
use crate::run::{Manifest, ResumeOptions, RunView, Task};

/// Writes each version's `versus.csv`, and the history's table and charts.
pub(super) fn write<T: Task>(task: &T, root: &Path, reporter: &Reporter, control: Control) -> Result<History> {
    // The warnings about a version's games were given when it was played.
    let silent = Control { observer: &Nobody, ..control };
    let mut entries = Vec::new();
    let mut before = None;
    for (number, folder) in versions::all(root) {
        let entry = Version::read(number, &folder).and_then(|version| {
            let Some(version) = version else { return Ok(None) };
            let entry = entry(task, &version, before.as_ref(), reporter, silent);
            before = Some(version);
            entry.map(Some)
        });
        match entry {
            Ok(entry) => entries.extend(entry),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => control.warn(format!("the history leaves out {}: {error}", versions::name(number))),
        }
    }
    control.check()?;
    let history = History::new(&entries);
    history.write(root, reporter.charts, control)?;
    Ok(history)
}

fn entry<T: Task>(
    task: &T,
    version: &Version<T>,
    before: Option<&Version<T>>,
    reporter: &Reporter,
    control: Control,
) -> Result<history::Version> {
    let mut verdicts = Vec::new();
    if let Some(before) = before {
        Matches { task, reporter, options: ResumeOptions::default(), version, before, control }.mend()?;
        if let Some(comparisons) = versus::verdicts(version, before, control) {
            versions::write_verdicts(
                version.folder(),
                &comparisons.render(Terms::of(version.plan()), Format::Csv, false, Sequel::NextVersion),
                control,
            )?;
            verdicts = comparisons.rows;
        }
    }
    let matches = versions::head_to_heads(version.folder()).filter(|folder| Manifest::is_in(folder));
    let findings = |folder: std::path::PathBuf| {
        RunView::<T>::open(&folder, |_| false).map(|run| Findings::new(Results::of_run(&run)))
    };
    let runs = std::iter::once(version.folder().to_owned()).chain(matches).map(findings).collect::<Result<_>>()?;
    Ok(history::Version { name: version.name(), runs, verdicts })
}
