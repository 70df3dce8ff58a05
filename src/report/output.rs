//! The files of a report in their folder.

use std::path::Path;

use super::chart::{self, ChartStyle};
use super::{Findings, ShownGame, tables};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{remove_file, write_atomically};
use crate::base::table::Format;

const SUMMARY: &str = "summary.csv";
pub(super) const DISTRIBUTION: &str = "distribution.csv";
const COMPARISONS: &str = "comparisons.csv";
const TIMING: &str = "timing.csv";
const QUANTILES: &str = "quantiles.csv";
const WITHIN: &str = "within.csv";
const OVERALL: &str = "overall.csv";
const PAGE: &str = "report.html";
const CHARTS: &str = "charts";

/// Every name that a report takes in its folder.
pub(crate) const FILES: [&str; 9] =
    [SUMMARY, DISTRIBUTION, COMPARISONS, TIMING, QUANTILES, WITHIN, OVERALL, PAGE, CHARTS];

impl Findings {
    /// Replaces any earlier report. It writes the tables, and also the charts and the page if `page` is given.
    ///
    /// `folder` is asked before each step, as a run's may have been removed meanwhile.
    pub fn write<'a>(
        &self,
        folder: &dyn Fn() -> Result<&'a Path>,
        page: Option<(ChartStyle, &[ShownGame])>,
        control: Control,
    ) -> Result<()> {
        let write = |name: &str, content: Vec<u8>| write_atomically(&folder()?.join(name), content);
        remove_extras(folder()?)?;
        for name in FILES {
            if let Some(table) = self.csv(name) {
                write(name, table)?;
            }
        }
        let Some((style, games)) = page else { return Ok(()) };
        let figures = self.figures();
        write(PAGE, self.page(&figures, games).into())?;
        chart::write_all(&folder()?.join(CHARTS), &figures, style, control)
    }

    /// The table that goes into the file of this name, if the report has one.
    pub fn csv(&self, name: &str) -> Option<Vec<u8>> {
        let plan = &self.results.plan;
        let is_partial = self.results.is_partial();
        let table = match name {
            SUMMARY => self.summary_table(),
            DISTRIBUTION => return Some(self.distribution_csv()),
            COMPARISONS => self.comparisons.table(is_partial),
            TIMING => self.timing_table(),
            QUANTILES => self.quantiles_table(),
            OVERALL => self.overall_table()?,
            WITHIN if !plan.question.within.is_empty() => {
                tables::within_table(&self.within, plan.confidence, is_partial)
            }
            _ => return None,
        };
        Some(table.render(Format::Csv).into())
    }
}

/// Removes the files that a report wrote to a folder, and no others.
pub(crate) fn remove(folder: &Path) -> Result<()> {
    remove_extras(folder)?;
    [SUMMARY, DISTRIBUTION, COMPARISONS, TIMING].into_iter().try_for_each(|name| remove_file(&folder.join(name)))
}

/// Removes the optional files of a report. A table is removed only if it has the lab's columns, since a file of the
/// user's may have the same name.
fn remove_extras(folder: &Path) -> Result<()> {
    for (name, columns) in [(QUANTILES, tables::QUANTILES), (WITHIN, tables::WITHIN), (OVERALL, tables::OVERALL)] {
        if has_columns(&folder.join(name), columns) {
            remove_file(&folder.join(name))?;
        }
    }
    remove_file(&folder.join(PAGE))?;
    chart::remove_all(&folder.join(CHARTS))
}

/// Whether a report has been written to a folder.
pub(crate) fn is_in(folder: &Path) -> bool {
    has_columns(&folder.join(SUMMARY), "suite,policy,kind")
}

/// Whether a CSV file starts with these columns.
fn has_columns(file: &Path, columns: &str) -> bool {
    let heading = csv::Reader::from_path(file).and_then(|mut table| table.headers().cloned());
    heading.is_ok_and(|heading| heading.iter().take(columns.split(',').count()).eq(columns.split(',')))
}
