//! The files of an explanation in their folder.

use std::path::{Path, PathBuf};

use super::{Explanation, page};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{create_folder, remove_folder_if_empty};
use crate::base::home::without_home;
use crate::base::outputs::{Outputs, Subject, marked};
use crate::base::table::Format;
use crate::report::chart;

const SITUATIONS: &str = "situations.csv";
const MISTAKES: &str = "mistakes.csv";
const PAGE: &str = "explain.html";
const CHARTS: &str = "charts";
/// A text near the start of each file, in every release.
const MARKS: [(&str, &str); 3] = [
    (SITUATIONS, "suite,policy,situation,decisions,"),
    (MISTAKES, "suite,policy,game,query,chosen,"),
    (PAGE, page::MARK),
];

impl Explanation {
    /// Writes the tables, the page and the charts, and returns the page's path.
    pub fn write(&self, folder: &Path, control: Control) -> Result<PathBuf> {
        create_folder(folder)?;
        let situations = self.situations_table().render(Format::Csv);
        let mistakes = self.mistakes_table().render(Format::Csv);
        let subject = Subject::of(&[&situations, &mistakes]);
        let outputs = open(folder)?;
        outputs.write(SITUATIONS, subject, situations, control)?;
        outputs.write(MISTAKES, subject, mistakes, control)?;
        let page = outputs.write(PAGE, subject, without_home(&self.page()), control)?;
        let figures = Vec::from_iter(self.suites.iter().flat_map(|suite| suite.figures(&self.policy)));
        chart::write_all(&folder.join(CHARTS), &figures, control)?;
        Ok(page)
    }
}

/// A name that an explanation needs and that is taken, in a folder that holds no explanation.
pub(crate) fn foreign_file_in(folder: &Path) -> Option<&'static str> {
    if open(folder).is_ok_and(|outputs| !outputs.is_empty()) {
        return None;
    }
    [SITUATIONS, MISTAKES, PAGE, CHARTS].into_iter().find(|name| folder.join(name).exists())
}

/// Removes the files that an explanation wrote, and the folder if that leaves it empty.
pub(crate) fn remove(folder: &Path) -> Result<()> {
    let mut outputs = open(folder)?;
    // The charts in a folder that only has such a name may be those of a report.
    if !outputs.is_empty() {
        chart::remove_all(&folder.join(CHARTS))?;
        outputs.retain(|_, _| false)?;
        remove_folder_if_empty(folder);
    }
    Ok(())
}

fn open(folder: &Path) -> Result<Outputs> {
    Outputs::open(folder, "explanation", || marked(folder, &MARKS))
}
