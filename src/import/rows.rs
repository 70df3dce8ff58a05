//! Splitting a table into rows, and finding its separator and its header.

use crate::base::error::Result;
use crate::base::text::Text;

/// Where two fit a table equally well, the earlier counts. A space stands for any run of white space.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// The header is looked for among this many rows, and the separator judged by them.
const FIRST_ROWS: usize = 200;
pub(super) const SEED_NAMES: [&str; 9] = ["seed", "seeds", "game", "run", "input", "instance", "case", "file", "id"];

/// A row that holds anything. Its fields are trimmed, and the empty ones at its end left out.
pub(super) struct Row {
    pub line: usize,
    pub fields: Vec<String>,
}

pub(super) struct Table {
    pub separator: u8,
    pub header: Row,
    pub rows: Vec<Row>,
}

impl Row {
    /// The column that has this name in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.eq_ignore_ascii_case(name))
    }

    /// The first column that holds anything. A table pasted into a spreadsheet may stand further right.
    pub fn start(&self) -> usize {
        self.fields.iter().position(|field| !field.is_empty()).unwrap_or(0)
    }

    fn is_known_header(&self) -> bool {
        let names_seeds = SEED_NAMES.iter().any(|name| self.column(name) == Some(self.start()));
        self.fields.len() > self.start() + 1
            && (names_seeds || ["policy", "score"].iter().all(|name| self.column(name).is_some()))
    }

    fn looks_like_scores(&self) -> bool {
        let is_figure = |field: &String| {
            field.contains(|letter: char| letter.is_ascii_digit())
                && !field.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter))
        };
        self.fields.len() > self.start() + 1 && self.fields.last().is_some_and(is_figure)
    }
}

impl Table {
    pub fn read(file: &Text) -> Result<Self> {
        let fit = |separator: u8| {
            let rows = Vec::from_iter(split(file, separator).take(FIRST_ROWS));
            let known = rows.iter().position(Row::is_known_header);
            let last_before_scores = || {
                let is_scores_under_heading = |pair: &[Row]| {
                    pair[1].looks_like_scores() && !pair[0].looks_like_scores() && pair[0].fields.len() > 1
                };
                rows.windows(2).position(is_scores_under_heading)
            };
            let header = known.or_else(last_before_scores)?;
            let whole = rows[header..].iter().filter(|row| row.fields.len() == rows[header].fields.len()).count();
            Some(((known.is_some(), whole), separator, header))
        };
        let Some((_, separator, header)) = SEPARATORS.into_iter().rev().filter_map(fit).max_by_key(|&(fit, ..)| fit)
        else {
            return Err(file.error(
                1,
                "there is no header above the scores; start the table with `policy,seed,score`, or with `seed` and a name for each policy",
            ));
        };
        let mut rows = split(file, separator).skip(header);
        Ok(Self { separator, header: rows.next().expect("the header was found there"), rows: rows.collect() })
    }
}

/// No field has a line break, so a stray quote spoils only its own line.
fn split(file: &Text, separator: u8) -> impl Iterator<Item = Row> {
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).delimiter(separator).buffer_capacity(256);
    let row = move |(line, text): (usize, &str)| {
        let mut fields: Vec<String> = if text.contains('"') {
            format
                .from_reader(text.as_bytes())
                .records()
                .next()?
                .ok()?
                .iter()
                .map(|field| field.trim().to_owned())
                .collect()
        } else {
            text.split(char::from(separator)).map(|field| field.trim().to_owned()).collect()
        };
        if separator == b' ' {
            fields.retain(|field| !field.is_empty());
        }
        while fields.pop_if(|last| last.is_empty()).is_some() {}
        // The line under the header of a Markdown table is as good as empty.
        let is_rule = fields.iter().all(|field| field.trim_matches(['-', ':']).is_empty());
        (!is_rule).then_some(Row { line, fields })
    };
    (1..).zip(file.content.lines()).filter_map(row)
}
