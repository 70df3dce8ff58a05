//! A folder of charts and its index.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::canvas::{Canvas, Chart, ChartStyle};
use super::{pdf, png};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{create_folder, remove_folder_if_empty};
use crate::base::home::without_home;
use crate::base::outputs::{Outputs, Subject};
use crate::base::table::{Field, Format, Table};
use crate::base::text::listed;

const INDEX: &str = "index.csv";
const COLUMNS: [&str; 3] = ["file", "chart", "suite"];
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

/// Which charts a command draws.
#[derive(Clone, Copy)]
pub(crate) enum Drawing {
    Nothing,
    /// Those that the folder lacks, in the default style. The others keep the size that they were given.
    Missing,
    All(ChartStyle),
}

impl Drawing {
    pub fn missing_if(wants_charts: bool) -> Self {
        if wants_charts { Self::Missing } else { Self::Nothing }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Nothing => &[],
            Self::All(style) if style.pdf => &EXTENSIONS,
            _ => &EXTENSIONS[..2],
        }
    }
}

impl Figure {
    pub fn new(kind: &'static str, suite: impl Into<String>, chart: Chart) -> Self {
        Self { kind, suite: suite.into(), variant: String::new(), chart }
    }

    /// Its file name without an extension. Unusual names are simplified and hashed, so they cannot clash or form a path.
    pub fn stem(&self) -> String {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let words = without_home(&format!("{} {}", self.suite, self.variant)).to_ascii_lowercase();
        let words = words.split(|c| !plain(c)).filter(|word| !word.is_empty());
        let mut stem = [self.kind].into_iter().chain(words).collect::<Vec<_>>().join("-");
        // The variant of a sweep is a name and a key, which cannot be taken for anything else. Others keep their hash.
        let is_plain_sweep = self.kind == "sweep" && self.variant.split('\n').all(|part| part.chars().all(plain));
        if !(self.variant.is_empty() || is_plain_sweep) || !self.suite.chars().all(plain) || stem.len() > 80 {
            stem.truncate(80);
            let hash = xxhash_rust::xxh3::xxh3_64(format!("{}\n{}", self.suite, self.variant).as_bytes());
            stem += &format!("-{:08x}", hash as u32);
        }
        stem
    }

    /// All that the chart shows, in whatever style and format.
    fn subject(&self) -> Subject {
        Subject::of(&[format!("{:?}", self.chart)])
    }

    fn file(&self, extension: &str) -> String {
        format!("{}.{extension}", self.stem())
    }

    /// Writes its files, and returns the characters that no font has.
    fn write(&self, outputs: &Outputs, style: ChartStyle, control: Control) -> Result<Vec<char>> {
        let subject = self.subject();
        let write = |extension: &str, content: &[u8]| outputs.write(&self.file(extension), subject, content, control);
        let canvas = Canvas::new(&self.chart, style);
        write("svg", canvas.svg().as_bytes())?;
        let picture = canvas.picture();
        write("png", &png::encode(&picture))?;
        if style.pdf {
            write("pdf", &pdf::encode(&picture))?;
        }
        Ok(picture.lacking)
    }
}

/// Draws the figures in the default style, in place of the folder's charts.
pub(crate) fn write_all(folder: &Path, figures: &[Figure], control: Control) -> Result<()> {
    update(folder, figures, Drawing::All(ChartStyle::default()), false, control)
}

/// Removes the charts that show anything but one of the figures, and then draws.
///
/// What a chart of an earlier release shows is not recorded. It stays if `has_same_games` and a figure has its name.
pub(crate) fn update(
    folder: &Path,
    figures: &[Figure],
    drawing: Drawing,
    has_same_games: bool,
    control: Control,
) -> Result<()> {
    let subjects = subjects_by_stem(figures);
    let mut outputs = open(folder)?;
    outputs.retain(|file, shown| match subjects.get(stem_of(file)) {
        Some(&subject) => shown.map_or(has_same_games, |shown| shown == subject),
        None => stem_of(file) == stem_of(INDEX),
    })?;
    draw(folder, &outputs, figures, drawing, Vec::new(), control)
}

/// Draws the figures into a folder that the user names, and keeps its charts of other boards or suites.
/// It refuses a folder whose index lists anything of another kind.
pub(crate) fn add_to_same_kind(folder: &Path, figures: &[Figure], control: Control) -> Result<()> {
    let is_same_kind = |[_, kind, _]: &[String; 3]| figures.iter().any(|figure| figure.kind == kind);
    let mut others = match read_index(folder) {
        Some(rows) if rows.iter().all(is_same_kind) => rows,
        None if !folder.join(INDEX).exists() => Vec::new(),
        _ => return Err(Error::input(format!("{} lists other files", folder.join(INDEX).display()))),
    };
    let subjects = subjects_by_stem(figures);
    let mut outputs = open(folder)?;
    outputs.retain(|file, shown| subjects.get(stem_of(file)).is_none_or(|&subject| shown == Some(subject)))?;
    others.retain(|[file, ..]| outputs.has(file) && !subjects.contains_key(stem_of(file)));
    draw(folder, &outputs, figures, Drawing::All(ChartStyle::default()), others, control)
}

/// Removes the lab's charts, and the folder if that leaves it empty.
pub(crate) fn remove_all(folder: &Path) -> Result<()> {
    open(folder)?.retain(|_, _| false)?;
    remove_folder_if_empty(folder);
    Ok(())
}

/// Writes the index and the charts. `rows` lists the charts that stay besides the figures.
fn draw(
    folder: &Path,
    outputs: &Outputs,
    figures: &[Figure],
    drawing: Drawing,
    mut rows: Vec<[String; 3]>,
    control: Control,
) -> Result<()> {
    for figure in figures {
        let is_listed =
            |extension: &&str| drawing.extensions().contains(extension) || outputs.has(&figure.file(extension));
        let row = |extension| [figure.file(extension), figure.kind.to_owned(), figure.suite.clone()];
        rows.extend(EXTENSIONS.into_iter().filter(is_listed).map(row));
    }
    if rows.is_empty() && matches!(drawing, Drawing::Nothing) {
        return remove_all(folder);
    }
    let mut index = Table::new(COLUMNS);
    rows.into_iter().for_each(|row| index.push(row.map(Field::from).into()));
    let index = index.render(Format::Csv);
    create_folder(folder)?;
    outputs.write(INDEX, Subject::of(&[&index]), &index, control)?;

    let is_missing = |figure: &&Figure| {
        let subject = Some(figure.subject());
        drawing.extensions().iter().any(|extension| outputs.subject_of(&figure.file(extension)) != subject)
    };
    let (figures, style) = match drawing {
        Drawing::Nothing => return Ok(()),
        Drawing::Missing => (Vec::from_iter(figures.iter().filter(is_missing)), ChartStyle::default()),
        Drawing::All(style) => (Vec::from_iter(figures), style),
    };
    let progress = control.progress(figures.len() as u64, "charts");
    let mut lacking = BTreeSet::new();
    // A PNG in the making takes some 7 bytes a pixel, so only a few are drawn at once.
    let is_large = style.size.is_some_and(|[width, height]| width * height > 2_000_000);
    for batch in figures.chunks(if is_large { 1 } else { 4 }) {
        let written: Result<Vec<_>> = batch.par_iter().map(|figure| figure.write(outputs, style, control)).collect();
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

/// In a folder without a record, the lab's files are the index and the charts that it lists.
fn open(folder: &Path) -> Result<Outputs> {
    Outputs::open(folder, "charts", || {
        let Some(rows) = read_index(folder) else { return Vec::new() };
        let charts = rows.into_iter().map(|[file, ..]| file).filter(|file| is_chart_name(file));
        charts.chain([INDEX.to_owned()]).collect()
    })
}

/// The rows of the folder's index, if it has one with the lab's columns.
fn read_index(folder: &Path) -> Option<Vec<[String; 3]>> {
    let mut index = csv::Reader::from_path(folder.join(INDEX)).ok()?;
    let has_our_columns = index.headers().ok()?.iter().eq(COLUMNS);
    has_our_columns.then(|| index.into_deserialize().map_while(std::result::Result::ok).collect())
}

fn subjects_by_stem(figures: &[Figure]) -> HashMap<String, Subject> {
    figures.iter().map(|figure| (figure.stem(), figure.subject())).collect()
}

fn stem_of(file: &str) -> &str {
    file.split_once('.').map_or(file, |(stem, _)| stem)
}

/// An index may have come from anywhere, and must not be able to name a file elsewhere.
fn is_chart_name(file: &str) -> bool {
    let safe = |stem: &str| stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    file.split_once('.').is_some_and(|(stem, extension)| safe(stem) && EXTENSIONS.contains(&extension))
}
