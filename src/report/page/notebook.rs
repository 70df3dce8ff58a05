//! The gist of a report, as HTML to put inside a notebook's own page.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};

use super::tables::{left_out, table};
use crate::base::home::without_home;
use crate::report::Findings;
use crate::report::chart::Figure;

const MOST_SUITES: usize = 8;
const CHARTS: [&str; 2] = ["means", "cdf"];
const STYLE: &str = ".maze-lab .swatch { width: 0.85em; height: 0.85em; margin-right: 0.45em; } \
                     .maze-lab .sheet { overflow-x: auto; } \
                     .maze-lab td, .maze-lab th { padding: 0.3em 0.6em; text-align: right; white-space: nowrap; } \
                     .maze-lab .name, .maze-lab .words, .maze-lab .outcome { text-align: left; }";

impl Findings {
    pub fn notebook_html(&self) -> String {
        let figures = self.figures();
        let suites = self.results.suites.len();
        let gist = html! {
            // The other two classes keep MathJax from taking the dollars in a name for a formula.
            div class="maze-lab tex2jax_ignore mathjax_ignore" {
                style { (PreEscaped(STYLE)) }
                @if let Some(notice) = self.partial_notice() { p { strong { (notice) } } }
                p { strong { (self.headline()) } @if let Some(gist) = self.gist() { " " (gist) } }
                @for suite in self.standings().take(MOST_SUITES).filter(|suite| !suite.ranked.is_empty()) {
                    p { strong { (suite.name()) } ": " (suite.results.describe()) }
                    (table(&suite.sheet(), "Ranking", suite.run))
                    @for figure in figures.iter().filter(|figure| figure.suite == suite.name() && CHARTS.contains(&figure.kind)) {
                        (picture(figure))
                    }
                }
                @if suites > MOST_SUITES { p { (left_out(MOST_SUITES, suites, "suites")) } }
                @for remark in self.advice().into_iter().chain(self.comparisons.method(self.results.terms())) { p { (super::with_code(&remark)) } }
            }
        };
        without_home(&gist.into_string())
    }
}

/// A chart as an `img` element, so that the notebook's own styles do not affect it.
fn picture(figure: &Figure) -> Markup {
    let source =
        format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(without_home(&figure.chart.inline_svg())));
    html! { img src=(source) alt=(figure.chart.title) style="display: inline-block; vertical-align: top; background: white"; }
}
