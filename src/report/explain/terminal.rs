//! An explanation as text.

use std::fmt::{self, Formatter};

use console::{Alignment, pad_str, style};

use super::prose::{ESTIMATES_ARE_ROUGH, places_key};
use super::{Explanation, Mistake, SuiteExplanation};
use crate::base::table::{Field, Format, Table};
use crate::report::replay::source;
use crate::report::replay::terminal::{LEGEND, draw};

const DRAWN_MISTAKES: usize = 3;
/// With more suites, their situations and boards are left to the files.
const DETAILED_SUITES: usize = 3;

impl Explanation {
    /// For each suite, the sentence to act on.
    pub fn headlines(&self) -> Vec<String> {
        self.suites.iter().map(|suite| suite.headline(&self.policy)).collect()
    }

    pub fn cautions(&self) -> Vec<String> {
        self.suites.iter().filter_map(SuiteExplanation::caution).collect()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for headline in self.headlines() {
            writeln!(f, "{}", style(headline).bold())?;
        }
        writeln!(f, "\n{}", self.summary_table().render(Format::Table))?;
        writeln!(
            f,
            "The reference is the queries expected at the start, regret those lost by choices, and luck those saved \
             by throws."
        )?;
        if self.suites.iter().any(|suite| suite.reference.is_estimate()) {
            writeln!(f, "Against champion all three are its estimates.")?;
            writeln!(f, "{ESTIMATES_ARE_ROUGH}")?;
        }
        if self.suites.len() > DETAILED_SUITES {
            return writeln!(f, "--suite shows one suite's situations and costliest choices here.");
        }
        self.suites.iter().filter(|suite| !suite.mistakes.is_empty()).try_for_each(|suite| write_details(f, suite))
    }
}

fn write_details(f: &mut Formatter<'_>, suite: &SuiteExplanation) -> fmt::Result {
    let title = format!("{} on {}, in queries a game, by mistake and place", suite.regret_title(), suite.name);
    let (headings, rows) = suite.by_mistake();
    // The figures are text already, which the table would align to the left, so they are padded here.
    let width = |column: usize| rows.iter().map(|row| row.1[column].len()).fold(headings[column].len(), usize::max);
    let flush_right = |(column, text): (usize, &str)| pad_str(text, width(column), Alignment::Right, None).into_owned();
    let mut table =
        Table::new(["mistake".to_owned()].into_iter().chain(headings.iter().copied().enumerate().map(flush_right)));
    for (choice, figures) in &rows {
        let figures = figures.iter().map(String::as_str).enumerate().map(flush_right);
        table.push([choice.as_mistake()].into_iter().chain(figures).map(Field::from).collect());
    }
    writeln!(f, "\n{}\n{}{}\n", style(title).bold(), table.render(Format::Table), places_key())?;
    let title = format!("The costliest choices on {}, by {}", suite.name, source(suite.reference));
    writeln!(f, "{}\n({LEGEND})", style(title).bold())?;
    suite.examples(DRAWN_MISTAKES).into_iter().try_for_each(|mistake| write_mistake(f, mistake))
}

/// The board, with the two options beside it and the reason below.
fn write_mistake(f: &mut Formatter<'_>, mistake: &Mistake) -> fmt::Result {
    let title = format!("{}: {}", mistake.title(), mistake.loss(false));
    let mut beside = [String::new(), title].into_iter().chain(mistake.options());
    writeln!(f)?;
    for line in draw(&mistake.maze) {
        match beside.next().filter(|words| !words.is_empty()) {
            Some(words) => writeln!(f, "{line}    {words}")?,
            None => writeln!(f, "{line}")?,
        }
    }
    writeln!(f, "{}", mistake.reason().sentence.replace('\u{a0}', " "))
}
