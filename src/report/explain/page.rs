//! `explain.html`: the findings, and a viewer for each game that they point to, in one file that needs no network.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::prose::{ESTIMATES_ARE_ROUGH, places_key};
use super::{Explanation, Mistake, SUITES_ON_PAGE, SuiteExplanation};
use crate::base::fs::shell_word;
use crate::base::home::path_word_from_home;
use crate::base::text::counted;
use crate::policy::situation::Choice;
use crate::report::page::{all_charts, left_out};
use crate::report::replay::reason_view::DIAGRAM_KEY;
use crate::report::replay::viewer::{ROUTER, RULES, closing, embedded, glossary, opening};
use crate::report::replay::{Replay, source, spoken};

/// A text that this page always has, which tells it from a user's own file of the same name.
pub(super) const MARK: &str = r#"<div id="explanation">"#;
const DRAWN_MISTAKES: usize = 6;

impl Explanation {
    pub(super) fn page(&self) -> String {
        let suites = &self.suites[..self.suites.len().min(SUITES_ON_PAGE)];
        let page = html! {
            (opening(&format!("Where {} loses its queries", self.policy), include_str!("explain.css")))
            div #explanation {
                header {
                    h1 { "Where " (self.policy) " loses its queries" }
                    p.rules { (RULES) }
                    noscript { p { "The boards and the games need JavaScript." } }
                }
                main {
                    @for (index, suite) in suites.iter().enumerate() { (self.section(index, suite)) }
                    @if suites.len() < self.suites.len() {
                        p.note { (left_out(suites.len(), self.suites.len(), "suites")) }
                    }
                    section.glossary {
                        h2 { "How to read this" }
                        (glossary(suites.iter().any(|suite| suite.reference.is_estimate())))
                    }
                }
            }
            div #replay hidden {}
            @for (index, suite) in suites.iter().enumerate() { (self.viewers(index, suite)) }
            (closing(ROUTER))
        };
        page.into_string()
    }

    fn section(&self, index: usize, suite: &SuiteExplanation) -> Markup {
        let means = &suite.means;
        let write = |queries: f64| suite.queries_in_words(queries);
        let error = means.all.regret.se().map(|se| format!(" ±\u{a0}{}", write(se))).unwrap_or_default();
        let estimated = if suite.reference.is_estimate() { ", estimated" } else { "" };
        html! {
            section.suite {
                h2 { (suite.headline(&self.policy)) }
                @for caution in suite.departure.iter().chain(&suite.caution()) { p.caution { (caution) } }
                ul.totals {
                    li { b { (write(suite.mean)) } "queries a game" }
                    li { b { (write(means.expected)) } "expected at the start" (estimated) }
                    li.regret { b { (write(means.all.regret.value)) (error) } "lost by choices" (estimated) }
                    li { b { (write(means.luck)) } "saved by luck" (estimated) }
                }
                p.note {
                    "The first " (counted(suite.games, "game")) ", by " (source(suite.reference)) ". "
                    @if !error.is_empty() { "The ± is one standard error. " }
                    @if suite.reference.is_estimate() { (ESTIMATES_ARE_ROUGH) }
                }
                @if !suite.mistakes.is_empty() {
                    h3 { "The situations" }
                    (situations(index, suite))
                    (all_charts(&suite.figures(&self.policy)))
                    h3 { "The costliest choices" }
                    p.note { "Each opens in the viewer. " (DIAGRAM_KEY) }
                    div.mistakes { @for mistake in suite.examples(DRAWN_MISTAKES) { (card(index, suite, mistake)) } }
                }
            }
        }
    }

    /// A template for each recording that the suite's section links to.
    fn viewers(&self, index: usize, suite: &SuiteExplanation) -> Markup {
        let linked = suite
            .examples(DRAWN_MISTAKES)
            .into_iter()
            .chain(Choice::all().filter_map(|choice| suite.costliest(choice)));
        let replays = linked.filter_map(|mistake| {
            let (recording, side) = mistake.replay.as_ref()?;
            Some(((mistake.game, recording.first), (recording, side)))
        });
        let command = |game: u64| {
            let [run, name, policy] =
                [path_word_from_home(&self.run), shell_word(&suite.name), shell_word(&self.policy)];
            let against = suite.reference.name();
            format!(
                "lab replay {run} --suite {name} --policy {policy} --game {game} --against {against} --all --html game.html"
            )
        };
        html! {
            @for ((game, first), (recording, side)) in BTreeMap::from_iter(replays) {
                @let size = recording.start.size();
                @let policies = vec![self.policy.clone()];
                @let replay = Replay { suite: suite.name.clone(), game, size, policies, reference: suite.reference };
                template data-suite=(index) data-game=(game) data-first=(first + 1) {
                    nav { a href="#" { "← All of the explanation" } }
                    (embedded(replay, recording, side, &command(game)))
                }
            }
        }
    }
}

fn address(suite: usize, mistake: &Mistake) -> String {
    format!("#suite={suite}&game={}&query={}", mistake.game, mistake.query)
}

fn situations(index: usize, suite: &SuiteExplanation) -> Markup {
    let (headings, rows) = suite.by_mistake();
    html! {
        p.note {
            (suite.regret_title()) " in queries a game, by mistake and place. " (places_key())
            " Each mistake links to its costliest case."
        }
        div.scroll tabindex="0" role="region" aria-label="The situations" {
            table.situations {
                thead { tr { th scope="col" { "mistake" } @for heading in headings { th scope="col" { (heading) } } } }
                tbody {
                    @for (choice, figures) in rows {
                        tr {
                            @let case = suite.costliest(choice).map(|mistake| address(index, mistake));
                            th scope="row" { a href=[case] { (choice.as_mistake()) } }
                            @for figure in figures { td { (figure) } }
                        }
                    }
                }
            }
        }
    }
}

fn card(index: usize, suite: &SuiteExplanation, mistake: &Mistake) -> Markup {
    let maze = &mistake.maze;
    html! {
        article.mistake {
            h4 {
                a href=(address(index, mistake)) { (mistake.title()) }
                ": " (mistake.loss(suite.reference.is_estimate()))
            }
            p.note {
                "By " (mistake.situation()) ". The piece is at " (spoken(maze.piece())) ", and the finish at "
                (spoken(maze.finish())) "."
            }
            (mistake.reason().view(maze, mistake.costs))
        }
    }
}
