//! The files of a report in their folder.

use std::collections::BTreeMap;
use std::path::Path;

use super::chart::{self, Drawing};
use super::{Findings, ShownGame, tables};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outputs::{Outputs, Subject, marked};
use crate::base::table::Format;

const SUMMARY: &str = "summary.csv";
pub(super) const DISTRIBUTION: &str = "distribution.csv";
const COMPARISONS: &str = "comparisons.csv";
const TIMING: &str = "timing.csv";
const QUANTILES: &str = "quantiles.csv";
const WITHIN: &str = "within.csv";
const OVERALL: &str = "overall.csv";
const RANKING: &str = "ranking.csv";
const PAGE: &str = "report.html";
const CHARTS: &str = "charts";

/// Every name that a report takes in its folder.
pub(crate) const FILES: [&str; 10] =
    [RANKING, SUMMARY, DISTRIBUTION, COMPARISONS, TIMING, QUANTILES, WITHIN, OVERALL, PAGE, CHARTS];

/// A text near the start of each file that a release wrote without a record of its files.
const MARKS: [(&str, &str); 8] = [
    (SUMMARY, "suite,policy,kind,"),
    (DISTRIBUTION, "suite,policy,queries,games,cdf"),
    (COMPARISONS, COMPARISONS_MARK),
    (TIMING, "suite,policy,games,queries,seconds"),
    (QUANTILES, "suite,policy,level,queries,"),
    (WITHIN, "suite,policy,queries,share,"),
    (OVERALL, "policy,baseline,suites,ratio,"),
    (PAGE, " · maze-lab report</title>"),
];
pub(super) const COMPARISONS_MARK: &str = "suite,policy,baseline,games,difference,";

impl Findings {
    /// Writes the tables, and also the page with these `games` unless nothing is to be drawn. Of an earlier report,
    /// whatever is still true stays.
    ///
    /// `folder` is asked before each step, as a run's may have been removed meanwhile.
    pub fn write<'a>(
        &self,
        folder: &dyn Fn() -> Result<&'a Path>,
        drawing: Drawing,
        games: &[ShownGame],
        control: Control,
    ) -> Result<()> {
        let tables = BTreeMap::from_iter(FILES.into_iter().filter_map(|name| Some((name, self.csv(name)?))));
        let subject = Subject::of(&[SUMMARY, DISTRIBUTION, COMPARISONS].map(|name| &tables[name]));
        // The shares that the experiment asks for go with its key. Those that `lab report` added last with the games.
        let is_within_added = self.results.report_flags.iter().any(|flag| flag.starts_with("--within "));
        let subject_of = |name: &str| match tables.get(name) {
            Some(table) if name == WITHIN && !is_within_added => Subject::of(&[table]),
            _ => subject,
        };
        let mut outputs = open(folder()?)?;
        let has_same_games = outputs.holds(DISTRIBUTION, &tables[DISTRIBUTION]);
        let draws = !matches!(drawing, Drawing::Nothing);
        let figures = if draws || folder()?.join(CHARTS).exists() { self.figures() } else { Vec::new() };
        // All that is untrue goes first, so that an interruption leaves no old chart beside a new table.
        chart::update(&folder()?.join(CHARTS), &figures, Drawing::Nothing, has_same_games, control)?;
        outputs.retain(|name, shown| {
            shown.map_or(has_same_games, |shown| shown == subject || shown == subject_of(name))
        })?;
        for (name, table) in &tables {
            folder()?;
            outputs.write(name, subject_of(name), table, control)?;
        }
        if !draws {
            return Ok(());
        }
        outputs.write(PAGE, subject, self.page(&figures, games), control)?;
        chart::update(&folder()?.join(CHARTS), &figures, drawing, has_same_games, control)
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
            RANKING => self.ranking_table()?,
            QUANTILES if plan.is_maze() => self.quantiles_table(),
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
    open(folder)?.retain(|_, _| false)?;
    chart::remove_all(&folder.join(CHARTS))
}

/// Whether a report has been written to a folder.
pub(crate) fn is_in(folder: &Path) -> bool {
    open(folder).is_ok_and(|outputs| outputs.has(SUMMARY) || outputs.has(PAGE))
}

fn open(folder: &Path) -> Result<Outputs> {
    Outputs::open(folder, "report", || marked(folder, &MARKS))
}
