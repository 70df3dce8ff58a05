//! The charts of a page.

use maud::{Markup, PreEscaped, html};

use crate::base::text::counted;
use crate::report::chart::Figure;

/// The charts that fit on the page.
pub(super) struct Gallery<'a> {
    pub figures: Vec<&'a Figure>,
    drawn: Vec<Option<String>>,
}

impl<'a> Gallery<'a> {
    /// Every suite gets its first chart before any gets its second.
    pub fn new(figures: Vec<&'a Figure>, most_bytes: usize) -> Self {
        let places = figures.chunk_by(|a, b| a.suite == b.suite).flat_map(|suite| 0..suite.len());
        let mut order: Vec<(usize, usize)> = places.zip(0..).collect();
        order.sort_unstable();
        let (mut drawn, mut bytes) = (vec![None; figures.len()], 0);
        for (_, index) in order {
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
        html! {
            div.charts {
                @for (figure, svg) in charts() {
                    @if let Some(svg) = svg {
                        figure aria-label=(figure.chart.title) data-file=(figure.stem()) { (PreEscaped(svg)) }
                    }
                }
            }
            @if left_out > 0 {
                p.muted { "To stay small, this page leaves " (counted(left_out, "chart")) " to the charts folder." }
            }
        }
    }
}
