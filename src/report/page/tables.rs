//! The tables of a page.

use console::measure_text_width;
use maud::{Markup, html};
use plotters::style::RGBColor;

use crate::base::text::grouped;
use crate::report::Results;
use crate::report::chart::Ink;
use crate::report::sheet::{Column, Content, Sheet};

/// The page stays small enough to mail.
pub(super) const MOST_ROWS: usize = 100;

pub(in crate::report) fn table(sheet: &Sheet, label: &str, run: &Results) -> Markup {
    let class = |content: Content| match content {
        Content::Suite | Content::Policy => Some("name"),
        Content::Interval => Some("interval muted"),
        Content::Verdict => Some("outcome"),
        Content::Words => Some("words"),
        Content::Figure => None,
    };
    html! {
        div.sheet role="region" aria-label=(label) style={ "--width:" (sheet.columns.iter().map(width).sum::<usize>()) } {
            table {
                thead {
                    tr { @for column in &sheet.columns { th scope="col" class=[class(column.content)] { (column.heading) } } }
                }
                tbody {
                    @for row in 0..sheet.rows().min(MOST_ROWS) {
                        tr {
                            @for column in &sheet.columns {
                                td class=[class(column.content)] data-heading=(column.heading) { (cell(column, row, run)) }
                            }
                        }
                    }
                }
            }
        }
        @if sheet.rows() > MOST_ROWS { p.muted { (left_out(MOST_ROWS, sheet.rows(), "rows")) } }
    }
}

/// The least width of a column, in digits and with its padding. Headings, words and long names may take several lines.
fn width(column: &Column) -> usize {
    const LONGEST_NAME: usize = 30;
    let longest_word = |text: &str| text.split([' ', '-']).map(measure_text_width).max().unwrap_or(0);
    let of_cell = |text: &String| match column.content {
        Content::Words => longest_word(text),
        Content::Suite | Content::Policy => measure_text_width(text).min(LONGEST_NAME) + 2,
        Content::Verdict => text.len() + 1,
        Content::Interval => longest_word(text) + " to".len(),
        Content::Figure => measure_text_width(text),
    };
    column.cells.iter().take(MOST_ROWS).map(of_cell).fold(longest_word(&column.heading), usize::max) + 1
}

fn cell(column: &Column, row: usize, run: &Results) -> Markup {
    let text = &column.cells[row];
    match column.content {
        Content::Policy => {
            let policy = run.plan.policies.iter().position(|policy| policy.name == *text);
            html! { span.policy { @if let Some(policy) = policy { (swatch(policy)) } (text) } }
        }
        Content::Verdict if !text.is_empty() => html! { span.verdict.(text) { (text) } },
        // A figure may be copied into a spreadsheet, which understands only the ASCII minus sign.
        Content::Figure => html! { (text.replace('−', "-")) },
        _ => html! { (text) },
    }
}

/// The sentence that says that a page shows only some of its `things`.
pub(in crate::report) fn left_out(shown: usize, all: usize, things: &str) -> String {
    format!(
        "To stay small, this page shows the first {shown} of {} {things}. The CSV files have all.",
        grouped(all as u64)
    )
}

/// The policy's marker, as the charts draw it.
pub(super) fn swatch(policy: usize) -> Markup {
    let RGBColor(red, green, blue) = Ink(policy).colour();
    let points = |corners: &[[f64; 2]]| corners.iter().map(|[x, y]| format!("{x},{y} ")).collect::<String>();
    html! {
        svg.swatch viewBox="-1.4 -1.4 2.8 2.8" aria-hidden="true" fill=(format!("#{red:02X}{green:02X}{blue:02X}")) {
            @match Ink(policy).corners() {
                Some(corners) => polygon points=(points(corners)) {},
                None => circle r="1" {},
            }
        }
    }
}
