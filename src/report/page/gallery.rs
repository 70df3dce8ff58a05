//! The charts of a page.

use maud::{Markup, PreEscaped, html};

use crate::base::text::counted;
use crate::report::chart::{Figure, Plot};

/// Some charts, however many bytes they take.
pub(in crate::report) fn all_charts(figures: &[Figure]) -> Markup {
    html! {
        div.charts {
            @for Figure { chart, .. } in figures {
                figure role="img" aria-label=(chart.title) { (PreEscaped(chart.inline_svg())) }
            }
        }
    }
}

/// The charts that fit on the page.
pub(super) struct Gallery<'a> {
    pub figures: Vec<&'a Figure>,
    drawn: Vec<Option<String>>,
}

impl<'a> Gallery<'a> {
    /// Every suite gets its first chart before any gets its second.
    pub fn new(figures: Vec<&'a Figure>, most_bytes: usize) -> Self {
        let place_in_suite =
            Vec::from_iter(figures.chunk_by(|a, b| a.suite == b.suite).flat_map(|suite| 0..suite.len()));
        let mut order = Vec::from_iter(0..figures.len());
        order.sort_by_key(|&index| place_in_suite[index]);
        let mut drawn = vec![None; figures.len()];
        let mut bytes = 0;
        for index in order {
            let svg = figures[index].chart.inline_svg();
            bytes += svg.len();
            if bytes > most_bytes {
                break;
            }
            drawn[index] = Some(svg);
        }
        Self { figures, drawn }
    }

    pub fn of_suite(&self, suite: &str) -> Markup {
        let charts = || self.figures.iter().zip(&self.drawn).filter(|(figure, _)| figure.suite == suite);
        let left_out = charts().filter(|(_, svg)| svg.is_none()).count() as u64;
        let (leading, others): (Vec<_>, Vec<_>) = charts()
            .filter_map(|(figure, svg)| Some((*figure, svg.as_deref()?)))
            .partition(|(figure, _)| leads(figure));
        html! {
            (grid(&leading))
            @if !others.is_empty() {
                details.more { summary { (counted(others.len() as u64, "more chart")) } (grid(&others)) }
            }
            @if left_out > 0 {
                p.muted { "To stay small, this page leaves " (counted(left_out, "chart")) " to the charts folder." }
            }
        }
    }
}

/// Whether a chart answers the page's question of who wins and by how much. The others are folded away.
fn leads(figure: &Figure) -> bool {
    // A sweep over two values shows nothing that the chart of the means does not.
    let is_curve =
        matches!(&figure.chart.plot, Plot::Lines(lines) if figure.kind == "sweep" && lines.x.ticks.len() > 2);
    figure.suite.is_empty() || is_curve || ["means", "cdf"].contains(&figure.kind)
}

fn grid(charts: &[(&Figure, &str)]) -> Markup {
    html! {
        div.charts {
            @for (figure, svg) in charts {
                figure aria-label=(figure.chart.title) data-file=(figure.stem()) { (PreEscaped(svg)) }
            }
        }
    }
}
