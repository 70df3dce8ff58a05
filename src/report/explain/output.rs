//! The files of an explanation in their folder.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Explanation, page, tables};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{create_folder, write_atomically};
use crate::base::table::Format;
use crate::report::chart::{self, ChartStyle};

const SITUATIONS: &str = "situations.csv";
const MISTAKES: &str = "mistakes.csv";
const PAGE: &str = "explain.html";
const CHARTS: &str = "charts";

impl Explanation {
    /// Writes the tables, the page and the charts, and returns the page's path.
    pub fn write(&self, folder: &Path, control: Control) -> Result<std::path::PathBuf> {
        create_folder(folder)?;
        write_atomically(&folder.join(SITUATIONS), self.situations_table().render(Format::Csv))?;
        write_atomically(&folder.join(MISTAKES), self.mistakes_table().render(Format::Csv))?;
        write_atomically(&folder.join(PAGE), self.page())?;
        let figures = Vec::from_iter(self.suites.iter().flat_map(|suite| suite.figures(&self.policy)));
        chart::write_all(&folder.join(CHARTS), &figures, ChartStyle::default(), control)?;
        Ok(folder.join(PAGE))
    }
}

/// The name of a file in the folder that an explanation would overwrite, and that the lab did not write.
pub(crate) fn foreign_file_in(folder: &Path) -> Option<&'static str> {
    let holds_early = |name: &str, mark: &str| {
        let path = folder.join(name);
        let mut start = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).is_ok()
            && String::from_utf8_lossy(&start).contains(mark)
    };
    let has_situations = holds_early(SITUATIONS, &tables::SITUATIONS.join(","));
    let names = [
        (SITUATIONS, has_situations),
        (MISTAKES, holds_early(MISTAKES, &tables::MISTAKES.join(","))),
        (PAGE, holds_early(PAGE, page::MARK)),
        (CHARTS, has_situations),
    ];
    names.into_iter().find(|&(name, is_ours)| !is_ours && folder.join(name).exists()).map(|(name, _)| name)
}
