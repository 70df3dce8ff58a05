//! A folder of charts and its index.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::canvas::{Canvas, Chart, ChartStyle};
use super::{pdf, png};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{create_folder, remove_file, write_atomically};
use crate::base::table::{Format, Table};
use crate::base::text::listed;

const INDEX: &str = "index.csv";
const EXTENSIONS: [&str; 3] = ["svg", "png", "pdf"];

/// A chart, and what the index says of it.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// The sort of chart, in lower-case letters: `histogram`.
    pub kind: &'static str,
    /// Empty for a chart that is not about one suite.
    pub suite: String,
    /// A text that tells it from other charts of its kind and suite. It may be empty.
    pub variant: String,
    pub chart: Chart,
}

impl Figure {
    pub fn new(kind: &'static str, suite: impl Into<String>, chart: Chart) -> Self {
        Self { kind, suite: suite.into(), variant: String::new(), chart }
    }

    /// Its file name without an extension. Unusual names are simplified and hashed, so they cannot clash or form a path.
    pub fn stem(&self) -> String {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let words = format!("{} {}", self.suite, self.variant).to_ascii_lowercase();
        let words = words.split(|c| !plain(c)).filter(|word| !word.is_empty());
        let mut stem = [self.kind].into_iter().chain(words).collect::<Vec<_>>().join("-");
        if !self.variant.is_empty() || !self.suite.chars().all(plain) || stem.len() > 80 {
            stem.truncate(80);
            let hash = xxhash_rust::xxh3::xxh3_64(format!("{}\n{}", self.suite, self.variant).as_bytes());
            stem += &format!("-{:08x}", hash as u32);
        }
        stem
    }

    /// Writes its files, and returns the characters that no font has.
    fn write(&self, folder: &Path, style: ChartStyle) -> Result<Vec<char>> {
        let path = |extension: &str| folder.join(format!("{}.{extension}", self.stem()));
        let canvas = Canvas::new(&self.chart, style);
        write_atomically(&path("svg"), canvas.svg())?;
        let picture = canvas.picture();
        write_atomically(&path("png"), png::encode(&picture))?;
        if style.pdf {
            write_atomically(&path("pdf"), pdf::encode(&picture))?;
        }
        Ok(picture.lacking)
    }
}

/// Writes each figure in each format, and `index.csv`, in place of the charts that the folder's index lists.
pub(crate) fn write_all(folder: &Path, figures: &[Figure], style: ChartStyle, control: Control) -> Result<()> {
    remove_all(folder)?;
    create_folder(folder)?;
    // The index goes first, so that it lists whatever an interruption leaves behind.
    let mut index = Table::new(["file", "chart", "suite"]);
    let extensions = if style.pdf { &EXTENSIONS[..] } else { &EXTENSIONS[..2] };
    for figure in figures {
        for extension in extensions {
            let file = format!("{}.{extension}", figure.stem());
            index.push(vec![file.into(), figure.kind.into(), figure.suite.as_str().into()]);
        }
    }
    write_atomically(&folder.join(INDEX), index.render(Format::Csv))?;

    let progress = control.progress(figures.len() as u64, "charts");
    let mut lacking = BTreeSet::new();
    // A PNG in the making takes some 7 bytes a pixel, so only a few are drawn at once.
    let is_large = style.size.is_some_and(|[width, height]| width * height > 2_000_000);
    for batch in figures.chunks(if is_large { 1 } else { 4 }) {
        let written: Result<Vec<_>> = batch.par_iter().map(|figure| figure.write(folder, style)).collect();
        lacking.extend(written?.into_iter().flatten());
        progress.advance(batch.len() as u64);
    }
    if !lacking.is_empty() {
        let characters: Vec<String> = lacking.iter().map(|&c| format!("{c} (U+{:04X})", u32::from(c))).collect();
        control.warn(format!(
            "no font on this machine has {}, so the PNG and PDF charts show the code; the SVG charts keep the text. \
             Install a font that has it, such as one of Noto's, and run `lab report`",
            listed(&characters)
        ));
    }
    Ok(())
}

/// Like `write_all`, for a folder that the user names: it refuses one whose index lists anything of another kind.
pub(crate) fn replace_same_kind(folder: &Path, figures: &[Figure], control: Control) -> Result<()> {
    let is_ours = |record: csv::Result<csv::StringRecord>| {
        record.is_ok_and(|record| figures.iter().any(|figure| record.get(1) == Some(figure.kind)))
    };
    match csv::Reader::from_path(folder.join(INDEX)).map(|index| index.into_records().all(is_ours)) {
        Ok(false) => Err(Error::input(format!("{} lists other files", folder.join(INDEX).display()))),
        _ => write_all(folder, figures, ChartStyle::default(), control),
    }
}

/// Removes the charts that a folder's index lists, and the folder if that leaves it empty.
pub(crate) fn remove_all(folder: &Path) -> Result<()> {
    let Ok(index) = csv::Reader::from_path(folder.join(INDEX)) else { return Ok(()) };
    for record in index.into_records().map_while(std::result::Result::ok) {
        let file = record.get(0).unwrap_or_default();
        if is_chart_name(file) {
            remove_file(&folder.join(file))?;
        }
    }
    remove_file(&folder.join(INDEX))?;
    crate::base::fs::remove_folder_if_empty(folder);
    Ok(())
}

/// An index may have come from anywhere, and must not be able to name a file elsewhere.
fn is_chart_name(file: &str) -> bool {
    let safe = |stem: &str| stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    file.split_once('.').is_some_and(|(stem, extension)| safe(stem) && EXTENSIONS.contains(&extension))
}
