//! A small table in memory, written in any of the formats that `--format` names.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};

use super::latex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Field {
    /// A figure that is undefined.
    Empty,
    Text(String),
    Flag(bool),
    Count(u64),
    /// A number, and the decimals to show people. CSV and JSON get every digit. Infinity is written as `inf`, or as
    /// `null` in JSON.
    Number(f64, usize),
}

impl Field {
    /// Makes a number from an `f32`, without the false digits that widening it to `f64` would add.
    pub fn single(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(f64::NAN), 2)
    }

    fn for_csv(&self) -> String {
        match self {
            Self::Text(text) => without_formula(text.clone()),
            other => other.for_programs(),
        }
    }

    /// Returns the text with every digit.
    fn for_programs(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Flag(flag) => flag.to_string(),
            Self::Count(count) => count.to_string(),
            Self::Number(number, _) if number.is_nan() => String::new(),
            Self::Number(number, _) if *number != 0.0 && number.abs() < 1e-5 => format!("{number:e}"),
            Self::Number(number, _) => (number + 0.0).to_string(),
        }
    }

    /// Returns the text for the aligned, Markdown and LaTeX formats.
    fn for_people(&self) -> String {
        match self {
            Self::Count(count) => crate::base::text::grouped(*count),
            Self::Number(number, decimals) if number.is_finite() => format!("{number:.decimals$}"),
            other => other.for_programs().replace(char::is_control, " "),
        }
    }

    fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Empty => serde_json::Value::Null,
            Self::Text(text) => text.as_str().into(),
            Self::Flag(flag) => (*flag).into(),
            Self::Count(count) => (*count).into(),
            Self::Number(number, _) => (*number).into(),
        }
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Field {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Field>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, row: Vec<Field>) {
        assert_eq!(row.len(), self.columns.len(), "a row has a field for each column");
        self.rows.push(row);
    }

    /// Selects the columns in the comma-separated `names`, in that order. It skips those that are missing or empty.
    pub fn narrowed(&self, names: &str) -> Self {
        let places = names.split(',').filter_map(|name| self.columns.iter().position(|column| column == name));
        let is_filled = |&place: &usize| self.rows.is_empty() || self.rows.iter().any(|row| row[place] != Field::Empty);
        let places = Vec::from_iter(places.filter(is_filled));
        let rows = self.rows.iter().map(|row| places.iter().map(|&place| row[place].clone()).collect()).collect();
        Self { columns: places.iter().map(|&place| self.columns[place].clone()).collect(), rows }
    }

    pub fn render(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        let written = match format {
            Format::Table => self.write_aligned(&mut bytes),
            Format::Csv => self.write_csv(&mut bytes),
            Format::Json => self.write_json(&mut bytes),
            Format::Markdown => self.write_markdown(&mut bytes),
            Format::Latex => self.write_latex(&mut bytes),
        };
        written.expect("writing to memory succeeds");
        String::from_utf8(bytes).expect("every field is text")
    }

    fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.columns.iter().cloned().map(without_formula))?;
        for row in &self.rows {
            writer.write_record(row.iter().map(Field::for_csv))?;
        }
        writer.flush()
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let object = |row: &Vec<Field>| self.columns.iter().cloned().zip(row.iter().map(Field::to_json)).collect();
        let objects: Vec<serde_json::Value> = self.rows.iter().map(object).collect();
        serde_json::to_writer_pretty(&mut *out, &objects)?;
        writeln!(out)
    }

    fn write_aligned(&self, out: &mut impl Write) -> io::Result<()> {
        for line in self.padded(str::to_owned, str::to_owned) {
            writeln!(out, "{}", line.join("  ").trim_end())?;
        }
        Ok(())
    }

    fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        let mut lines = self.padded(str::to_owned, escape_markdown);
        let rule = |column: usize| if self.is_numeric(column) { "---:" } else { "---" }.to_owned();
        lines.insert(1, (0..self.columns.len()).map(rule).collect());
        for line in lines {
            writeln!(out, "| {} |", line.join(" | "))?;
        }
        Ok(())
    }

    fn write_latex(&self, out: &mut impl Write) -> io::Result<()> {
        let sides: String =
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        writeln!(out, "% Needs \\usepackage{{booktabs}}\n\\begin{{tabular}}{{{sides}}}\n\\toprule")?;
        for (index, line) in self.padded(latex::escape, latex::escape).iter().enumerate() {
            writeln!(out, "{} \\\\{}", line.join(" & "), if index == 0 { "\n\\midrule" } else { "" })?;
        }
        writeln!(out, "\\bottomrule\n\\end{{tabular}}")
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Field::Count(_) | Field::Number(..)))
    }

    /// Returns the header and the rows as escaped text, with each column padded to one width.
    fn padded(&self, escape_heading: fn(&str) -> String, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::from_iter(self.columns.iter().map(|heading| escape_heading(heading)))];
        lines.extend(self.rows.iter().map(|row| row.iter().map(|field| escape(&field.for_people())).collect()));
        for column in 0..self.columns.len() {
            let width = lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or(0);
            let side = if self.is_numeric(column) { Alignment::Right } else { Alignment::Left };
            for line in &mut lines {
                line[column] = pad_str(&line[column], width, side, None).into_owned();
            }
        }
        lines
    }
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_[]<>|&~".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. A number such as `-1` stays as it is.
pub(crate) fn without_formula(text: String) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Table {
        let mut table = Table::new(["name", "games", "mean"]);
        table.push(vec!["a,|한".into(), 1200.into(), Field::Number(1.256, 2)]);
        table.push(vec!["b".into(), Field::Empty, Field::Number(f64::INFINITY, 2)]);
        table
    }

    #[test]
    fn people_get_rounded_and_aligned_figures() {
        assert_eq!(example().render(Format::Table), "name   games  mean\na,|한  1,200  1.26\nb              inf\n");
        assert!(example().render(Format::Markdown).contains("| --- | ---: | ---: |\n| a,\\|한 | 1,200 | 1.26 |"));
    }

    #[test]
    fn latex_keeps_text_as_text() {
        let mut table = Table::new(["a_b", "mean"]);
        table.push(vec![r"[\x{5%}--$&]".into(), Field::Number(-1.5, 1)]);
        let latex = table.render(Format::Latex);
        assert!(latex.contains("\\begin{tabular}{lr}\n\\toprule\na\\_b "), "{latex}");
        assert!(latex.contains(r"{[}\textbackslash{}x\{5\%\}-{}-\$\&] & $-$1.5 \\"), "{latex}");
    }

    #[test]
    fn programs_get_every_digit() {
        assert_eq!(example().render(Format::Csv), "name,games,mean\n\"a,|한\",1200,1.256\nb,,inf\n");
        let json: serde_json::Value = serde_json::from_str(&example().render(Format::Json)).unwrap();
        assert_eq!(json[0]["mean"], 1.256);
        assert_eq!(json[1], serde_json::json!({"name": "b", "games": null, "mean": null}));
        assert_eq!((Field::Flag(false).to_json(), Field::Flag(false).for_programs()), (false.into(), "false".into()));
    }
}
