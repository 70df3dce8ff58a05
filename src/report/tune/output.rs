//! The files of a search's report in its folder.

use std::path::Path;

use super::{BEST, Tuning};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::home::without_home;
use crate::base::outputs::{Outputs, Subject, marked};
use crate::base::table::Format;
use crate::report::chart::{self, Drawing};
use crate::report::output::COMPARISONS_MARK;

const HISTORY: &str = "history.csv";
const COMPARISONS: &str = "comparisons.csv";
const PAGE: &str = "tuning.html";
const CHARTS: &str = "charts";
const BEST_HEADING: &str = "# The starting and the tuned values, on the games of their verdict.\n";
/// A text near the start of each file, in every release.
const MARKS: [(&str, &str); 4] = [
    (BEST, BEST_HEADING),
    (HISTORY, "generation,spent,role,"),
    (COMPARISONS, COMPARISONS_MARK),
    (PAGE, " · maze-lab tuning</title>"),
];

impl Tuning {
    pub fn write(&self, folder: &Path, charts: bool, control: Control) -> Result<()> {
        let best = format!("{BEST_HEADING}\n{}", self.best);
        let history = self.history().render(Format::Csv);
        let comparisons = self.findings.comparisons.table(false).render(Format::Csv);
        let subject = Subject::of(&[&best, &history, &comparisons]);
        let mut outputs = Outputs::open(folder, "tuning", || recognize(folder))?;
        let has_same_games = outputs.holds(HISTORY, &history);
        let figures = self.figures();
        outputs.retain(|_, shown| shown.map_or(has_same_games, |shown| shown == subject))?;
        chart::update(&folder.join(CHARTS), &figures, Drawing::Nothing, has_same_games, control)?;
        let best_file = outputs.write(BEST, subject, best, control)?;
        outputs.write(HISTORY, subject, history, control)?;
        outputs.write(COMPARISONS, subject, comparisons, control)?;
        if !charts {
            return Ok(());
        }
        let page = self.page(&figures, &best_file.file_name().unwrap_or_default().to_string_lossy());
        outputs.write(PAGE, subject, without_home(&page), control)?;
        chart::update(&folder.join(CHARTS), &figures, Drawing::Missing, has_same_games, control)
    }
}

/// The lab's files in a folder without a record. `best.toml` is written first, so it was edited if it is the newer.
fn recognize(folder: &Path) -> Vec<String> {
    let modified = |name: &str| folder.join(name).metadata().and_then(|file| file.modified()).ok();
    let mut names = marked(folder, &MARKS);
    names.retain(|name| name != BEST || modified(BEST) <= modified(HISTORY));
    names
}
