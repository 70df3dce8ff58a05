//! `report.html`: one page that needs no font and no network. Its scripts add downloads and games, and nothing else.

mod gallery;
mod games;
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
use super::remarks::remarks;
use super::replay::viewer;
use super::sheet::{best_where, differences, shares};
use super::words::percent;
use crate::base::home::without_home;
use crate::base::text::{counted, grouped};
use crate::report::{Findings, Standings};

pub(super) const STYLE: &str = include_str!("report.css");
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
/// The page stays small enough to mail.
const MOST_BYTES: usize = 5_000_000;
/// The bytes that the page spends on charts, on games and on files to save.
const BUDGETS: [usize; 3] = [2_500_000, 1_000_000, 200_000];
/// The most rows in the rankings of all suites together. Later suites are left out.
const ROW_BUDGET: usize = 600;
const MOST_LEAGUES: usize = 6;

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

        let page = html! {
            (DOCTYPE)
            (PreEscaped(r#"<html lang="en">"#))
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                title { (name) @if run.is_partial() { " (partial)" } " · maze-lab report" }
                style data-for="page" { (PreEscaped(STYLE)) }
                style data-for="viewer" media="not all" { (PreEscaped(viewer::STYLE)) }
            }
            (PreEscaped("<body>"))
            div #report {
                (self.header(&name, &suites))
                main {
                    (self.best_where())
                    (self.all_suites(&gallery))
                    @for (index, suite) in suites.iter().enumerate() {
                        section #(format!("suite-{index}")) { (suite_section(suite, &gallery, &games)) }
                    }
                    (self.how_to_read())
                    (reproduce::section(self, for_files))
                }
            }
            div #replay hidden {}
            (games.templates())
            script type="module" { (PreEscaped(include_str!("downloads.js"))) }
            (viewer::closing(viewer::ROUTER))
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
        let games: u64 = run.suites.iter().map(|suite| suite.tally.games() * suite.policies.len() as u64).sum();
        html! {
            header {
                @if let Some(notice) = self.partial_notice() { p.warning { (notice) } }
                h1 { (self.headline()) }
                @if let Some(gist) = self.gist() { p.gist { (gist) } }
                p.game {
                    "The game is a maze in which a piece has to stop on the finish, while coins and dice decide how "
                    "it slides and which blocks change. A " em { "query" } " is one turn, in which the player picks "
                    "a coin and a die; a " em { "policy" } " is a way of picking them, and one that needs fewer "
                    "queries is better."
                }
                @if let Some(advice) = self.advice() { p.remark { (advice) } }
                p.muted {
                    "Run " strong { (name) } ": " (counted(games, "game")) " in all, seed " (run.plan.seed) ". "
                    "A " em { "suite" } " is a kind of board, on which every policy meets the same boards and dice."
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
                    p.muted {
                        "The two lowest means of each suite, in queries. The two are picked after the games, and each "
                        "interval stands alone, so among many suites a few clear leads can still be chance."
                    }
                    (table(&best_where(&contested), "What is best where", &self.results))
                }
            }
        }
    }

    fn all_suites(&self, gallery: &Gallery) -> Markup {
        let leagues = self.comparisons.leagues();
        html! {
            @if !leagues.is_empty() || gallery.figures.iter().any(|figure| figure.suite.is_empty()) {
                section #overview {
                    h2 { "All suites" }
                    @if !leagues.is_empty() {
                        @let baseline = self.results.name_of(self.results.baseline);
                        p.muted {
                            "Each policy against " (baseline) ". A ratio below 1 is better. Suites that are each "
                            "undecided can still give a verdict together."
                            @if leagues.len() > 1 { " Only policies that play the same suites are ranked together." }
                        }
                    }
                    @for league in leagues.iter().take(MOST_LEAGUES) {
                        @if !league.has_all_suites { h3 { (league.title()) } }
                        (table(&league.sheet(self.comparisons.criteria), &league.title(), &self.results))
                    }
                    @if leagues.len() > MOST_LEAGUES { p.muted { (left_out(MOST_LEAGUES, leagues.len(), "rankings")) } }
                    (gallery.of_suite(""))
                }
            }
        }
    }

    fn how_to_read(&self) -> Markup {
        let plan = &self.results.plan;
        html! {
            section #method {
                h2 { "How to read this" }
                dl {
                    dt { "Score" }
                    dd {
                        "A won game scores its queries. A capped or failed one scores the cap of "
                        (grouped(plan.max_queries)) ", which makes a mean a lower bound or penalised."
                    }
                    dt { "Median, p90, p99" }
                    dd {
                        "The queries within which half of the games are won, nine in ten, and 99 in 100. One that "
                        "falls among capped games is only known to be above the cap."
                    }
                    dt { "Ratio" }
                    dd { "A policy's mean divided by that of the baseline, the policy that the others are held against." }
                    dt { "Intervals" }
                    dd {
                        (percent(plan.confidence)) @if plan.is_sequential() { " sequential" }
                        " intervals. The independent unit is the board where a "
                        "generator makes the boards, and the game within its board where they are given."
                    }
                    @if let Some(method) = self.comparisons.method() {
                        dt { "Verdicts" }
                        dd { (method) " Every policy met the same boards and the same dice." }
                    }
                    @if plan.luck {
                        dt { "Luck-adjusted" }
                        dd {
                            "The same mean, estimated with the luck of each throw taken out. The variance saved "
                            "is worth the factor in games that stands beside it."
                            @if self.comparisons.is_adjusted() { " Rankings, differences, ratios and verdicts all use it." }
                        }
                    }
                }
            }
        }
    }
}

fn suite_section(suite: &Standings, gallery: &Gallery, games: &Games) -> Markup {
    html! {
        h2 { (suite.name()) }
        p.muted { (suite.results.describe()) "." }
        p.finding { "On " (suite.name()) ", " (suite.finding()) @if let Some(lead) = suite.lead() { " " (lead) } }
        @if let Some(failures) = suite.failures() { p.warning { (failures) } }
        @for warning in suite.warnings() { p.warning { strong { "Caution: " } (warning) "." } }
        @if !suite.ranked.is_empty() {
            (table(&suite.ranking(), "Ranking", suite.run))
            (games.links(suite))
            (gallery.of_suite(suite.name()))
            @if let Some(first) = suite.comparisons.first() {
                h3 { "Paired differences from " (first.baseline) }
                p.muted { "Queries per game, and the games in which the policy scored fewer, as many, and more." }
                (table(&differences(&suite.comparisons, suite.confidence()), "Paired differences", suite.run))
                @for remark in remarks(&suite.comparisons).iter().take(MOST_ROWS) { p.remark { (remark) } }
            }
            @if !suite.within.is_empty() {
                h3 { "Games won within a number of queries" }
                (table(&shares(&suite.within, suite.confidence()), "Games won within a number of queries", suite.run))
            }
            h3 { "Long games" }
            p.muted { "Half of the games are won within the median, nine in ten within p90, and 99 in 100 within p99." }
            (table(&suite.tails(MOST_ROWS), "Long games", suite.run))
            h3 { "Worst games" }
            (games::worst(suite))
        }
    }
}
