//! The files of a report in their folder.

use std::path::Path;

use super::Findings;
use super::chart::{self, Look};
use crate::error::Result;
use crate::run::{remove_file, write_atomically};
use crate::table::Format;

const SUMMARY: &str = "summary.csv";
const DISTRIBUTION: &str = "distribution.csv";
const COMPARISONS: &str = "comparisons.csv";
const TIMING: &str = "timing.csv";
const PAGE: &str = "report.html";
const CHARTS: &str = "charts";

/// Every name that a report takes in its folder.
pub(crate) const FILES: [&str; 6] = [SUMMARY, DISTRIBUTION, COMPARISONS, TIMING, PAGE, CHARTS];

impl Findings {
    /// Writes the tables, and given a `look` the charts and the page. Those of an earlier report never outlive it.
    pub fn write(&self, folder: &Path, look: Option<Look>) -> Result<()> {
        remove_pictures(folder)?;
        let comparisons = self.comparisons.table(self.results.is_partial());
        write_atomically(&folder.join(SUMMARY), self.summary_table().render(Format::Csv))?;
        write_atomically(&folder.join(DISTRIBUTION), self.distribution_csv())?;
        write_atomically(&folder.join(COMPARISONS), comparisons.render(Format::Csv))?;
        write_atomically(&folder.join(TIMING), self.timing_table().render(Format::Csv))?;
        let Some(look) = look else { return Ok(()) };
        let figures = self.figures();
        write_atomically(&folder.join(PAGE), self.page(&figures))?;
        chart::write_all(&folder.join(CHARTS), &figures, look)
    }
}

/// Removes the files that a report wrote to a folder, and no others.
pub(crate) fn remove(folder: &Path) -> Result<()> {
    remove_pictures(folder)?;
    [SUMMARY, DISTRIBUTION, COMPARISONS, TIMING].into_iter().try_for_each(|name| remove_file(&folder.join(name)))
}

fn remove_pictures(folder: &Path) -> Result<()> {
    remove_file(&folder.join(PAGE))?;
    chart::remove_all(&folder.join(CHARTS))
}

/// Whether a report has been written to a folder.
pub(crate) fn is_in(folder: &Path) -> bool {
    let heading = csv::Reader::from_path(folder.join(SUMMARY)).and_then(|mut table| table.headers().cloned());
    heading.is_ok_and(|heading| heading.iter().take(3).eq(["suite", "policy", "kind"]))
}
