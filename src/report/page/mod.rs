//! `report.html`: one page that needs no font and no network. Its scripts add downloads and games, and nothing else.

mod gallery;
mod games;
mod glossary;
mod losses;
mod notebook;
mod reproduce;
mod tables;

use std::path::Path;

use gallery::Gallery;
pub(super) use gallery::all_charts;
use games::Games;
pub(crate) use games::ShownGame;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use tables::MOST_ROWS;
pub(super) use tables::{left_out, table};

use super::chart::Figure;
use super::remarks::{LEFT_EARLY, remarks};
use super::replay::viewer;
use super::sheet::{best_where, differences, shares};
use super::words::capitalised;
use crate::base::home::without_home;
use crate::base::text::counted;
use crate::report::{Findings, Standings};
use crate::stats::{Comparison, Comparisons};

pub(super) const STYLE: &str = include_str!("report.css");
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
/// The page stays small enough to mail.
const MOST_BYTES: usize = 5_000_000;
/// The bytes that the page spends on charts, on games and on files to save.
const BUDGETS: [usize; 3] = [2_500_000, 1_000_000, 200_000];
/// The most rows in the rankings of all suites together. Later suites are left out.
const ROW_BUDGET: usize = 600;
const MOST_LEAGUES: usize = 6;
/// The most pairs of policies, over all suites, that get a verdict on the page.
const MOST_PAIRS: usize = 500;

impl Findings {
    pub fn page(&self, figures: &[Figure], games: &[ShownGame]) -> String {
        let within = |quarters: usize| self.page_within(figures, games, BUDGETS.map(|bytes| bytes / 4 * quarters));
        // If large tables make the page too big, the budgets shrink until it fits.
        [4, 2, 1].into_iter().map(within).find(|page| page.len() < MOST_BYTES).unwrap_or_else(|| within(0))
    }

    fn page_within(&self, figures: &[Figure], games: &[ShownGame], budgets: [usize; 3]) -> String {
        let [for_charts, for_games, for_files] = budgets;
        let run = &self.results;
        let suites = self.suites_that_fit();
        let fits =
            |figure: &&Figure| figure.suite.is_empty() || suites.iter().any(|suite| suite.name() == figure.suite);
        let gallery = Gallery::new(figures.iter().filter(fits).collect(), for_charts);
        let games = Games::new(games, &suites, for_games);
        let name = Path::new(&run.folder).file_name().map_or(run.folder.as_str().into(), |name| name.to_string_lossy());

        let pairs = self.all_pairs(MOST_PAIRS);
        let page = html! {
            (DOCTYPE)
            (PreEscaped(r#"<html lang="en">"#))
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                title { (name) @if run.is_partial() { " (partial)" } " · maze-lab report" }
                style data-for="page" { (PreEscaped(STYLE)) }
                @if run.plan.is_maze() { style data-for="viewer" media="not all" { (PreEscaped(viewer::STYLE)) } }
            }
            (PreEscaped("<body>"))
            div #report {
                (self.header(&name, &suites))
                main {
                    (self.all_suites(&gallery))
                    (self.best_where())
                    @for (index, suite) in suites.iter().enumerate() {
                        section #(format!("suite-{index}")) { (suite_section(suite, pairs.as_ref(), &gallery, &games)) }
                    }
                    (glossary::section(self))
                    (reproduce::section(self, for_files))
                }
            }
            div #replay hidden {}
            (games.templates())
            script type="module" { (PreEscaped(include_str!("downloads.js"))) }
            @if run.plan.is_maze() { (viewer::closing(viewer::ROUTER)) } @else { (PreEscaped("</body></html>")) }
        };
        without_home(&page.into_string())
    }

    fn suites_that_fit(&self) -> Vec<Standings<'_>> {
        let mut rows = 0;
        let fits = |suite: &Standings| {
            rows += 1 + suite.ranked.len().min(MOST_ROWS);
            rows <= ROW_BUDGET
        };
        self.standings().take_while(fits).collect()
    }

    fn header(&self, name: &str, suites: &[Standings]) -> Markup {
        let run = &self.results;
        let games = run.games();
        html! {
            header {
                @if let Some(notice) = self.partial_notice() { p.warning { (notice) } }
                h1 { (self.headline()) }
                @if let Some(gist) = self.gist() { p.gist { (gist) } }
                @if let Some(advice) = self.advice() { p.gist { (with_code(&advice)) } }
                @if run.plan.is_maze() {
                    p.game {
                        "The game is a maze in which a piece has to stop on the finish, while coins and dice decide how "
                        "it slides and which blocks change. A " em { "query" } " is one turn, in which the player picks "
                        "a coin and a die; a " em { "policy" } " is a way of picking them, and one that needs fewer "
                        "queries is better."
                    }
                } @else {
                    p.game {
                        "A " em { "policy" } " is one of the programs that are compared, and a " em { "game" } " is one "
                        "run of it on one seed. Here " (run.terms().which_is_better()) "."
                    }
                }
                p.muted {
                    "Run " strong { (name) } ": " (counted(games, "game")) " in all, seed " (run.plan.seed) ". "
                    "A " em { "suite" } (run.terms().pick(
                        " is a kind of board, on which every policy meets the same boards and dice.",
                        " is a set of seeds, which are the same for every policy.",
                    ))
                }
                @if suites.len() < run.suites.len() {
                    p.muted { (left_out(suites.len(), run.suites.len(), "suites")) }
                }
                nav aria-label="Contents" {
                    @for (index, suite) in suites.iter().enumerate() {
                        a href=(format!("#suite-{index}")) { (suite.name()) }
                    }
                    a.aside href="#method" { "How to read this" }
                    a.aside href="#experiment" { "Data and experiment" }
                }
            }
        }
    }

    fn best_where(&self) -> Markup {
        let standings = Vec::from_iter(self.standings());
        let contested = Vec::from_iter(standings.iter().filter(|suite| suite.ranked.len() > 1 && suite.has_a_win()));
        html! {
            @if contested.len() > 1 {
                section #best {
                    h2 { "What is best where" }
                    p.muted { "Each suite is ranked on its own, so among many suites a few winners can still be chance." }
                    (table(&best_where(&contested), "What is best where", &self.results))
                }
            }
        }
    }

    fn all_suites(&self, gallery: &Gallery) -> Markup {
        let leagues = self.other_leagues();
        let overall = self.overall_sheet();
        html! {
            @if overall.is_some() || !leagues.is_empty() || gallery.figures.iter().any(|figure| figure.suite.is_empty()) {
                section #overview {
                    h2 { @if self.results.suites.len() > 1 { "All suites" } @else { "The race" } }
                    @if let Some(sheet) = &overall { (table(sheet, "Ranking over all suites", &self.results)) }
                    @for league in leagues.iter().take(MOST_LEAGUES) {
                        h3 { (league.title()) ", against " (self.results.name_of(self.results.baseline)) }
                        (table(&league.sheet(self.comparisons.confidence()), &league.title(), &self.results))
                    }
                    @if leagues.len() > MOST_LEAGUES { p.muted { (left_out(MOST_LEAGUES, leagues.len(), "rankings")) } }
                    (gallery.of_suite(""))
                }
            }
        }
    }
}

fn suite_section(suite: &Standings, pairs: Option<&Comparisons>, gallery: &Gallery, games: &Games) -> Markup {
    let terms = suite.terms();
    html! {
        h2 { (suite.name()) }
        p.muted { (capitalised(&suite.results.describe())) "." }
        @if suite.run.suites.len() > 1 {
            p.finding { "On " (suite.name()) ", " (suite.finding()) @if let Some(lead) = suite.lead() { " " (lead) } }
        }
        @if let Some(failures) = suite.failures() { p.warning { (with_code(&failures)) } }
        @for warning in suite.warnings() { p.warning { strong { "Caution: " } (warning) "." } }
        @if !suite.ranked.is_empty() {
            (table(&suite.sheet(), "Ranking", suite.run))
            @if let Some(times) = suite.slowest_games() { p.remark.muted { (times) } }
            (games.links(suite))
            (gallery.of_suite(suite.name()))
            @if let Some(first) = suite.comparisons.first() {
                h3 { "Paired differences from " (first.baseline) }
                p.muted {
                    (terms.pick(
                        "Queries per game, and the games in which the policy scored fewer, as many, and more.",
                        "The score per game, and the games in which the policy scored lower, the same, and higher.",
                    ))
                }
                (comparisons(&suite.comparisons, "Paired differences", suite))
            }
            @if suite.ranked.len() > 2 { (every_pair(suite, pairs)) }
            @if !suite.within.is_empty() {
                h3 { "Games won within a number of queries" }
                (table(&shares(&suite.within, suite.confidence()), "Games won within a number of queries", suite.run))
            }
            @if terms.is_maze {
                h3 { "Long games" }
                p.muted { "Half of the games are won within the median, nine in ten within p90, and 99 in 100 within p99." }
                (table(&suite.tails(MOST_ROWS), "Long games", suite.run))
                h3 { "Worst games" }
                (games::worst(suite))
            } @else {
                (losses::section(suite))
            }
        }
    }
}

fn comparisons(rows: &[&Comparison], label: &str, suite: &Standings) -> Markup {
    html! {
        (table(&differences(rows, suite.confidence(), suite.terms()), label, suite.run))
        @for remark in remarks(rows, suite.terms()).iter().take(MOST_ROWS) { p.remark { (with_code(remark)) } }
    }
}

fn every_pair(suite: &Standings, pairs: Option<&Comparisons>) -> Markup {
    let command = html! { code { "lab compare " (games::folder_word(suite.run)) " --all-pairs" } };
    html! {
        h3 { "Every pair" }
        @if let Some(pairs) = pairs {
            p.muted {
                "Each pair on the games that both played, as " (command) " gives them. The verdicts are corrected for "
                (counted(pairs.rows.len() as u64, "comparison")) ", and so are more cautious than those above."
                @if suite.run.plan.is_knockout() { " " (with_code(LEFT_EARLY)) }
            }
            (comparisons(&Vec::from_iter(pairs.of_suite(suite.name())), "Every pair", suite))
        } @else {
            p.muted { "There are too many pairs for this page. " (command) " gives them all." }
        }
    }
}

/// Sets what stands between backticks as code.
pub(super) fn with_code(text: &str) -> Markup {
    html! { @for (place, part) in text.split('`').enumerate() { @if place % 2 == 1 { code { (part) } } @else { (part) } } }
}
