//! `tuning.html`: one page that needs no script, no font and no network.

use maud::{DOCTYPE, PreEscaped, html};

use super::Tuning;
use crate::base::text::{counted, grouped};
use crate::plan::Values;
use crate::report::chart::Figure;
use crate::report::page::{STYLE, all_charts, table, with_code};
use crate::report::sheet::{Builder, Content, Sheet, differences};

impl Tuning {
    pub(super) fn page(&self, figures: &[Figure], best_file: &str) -> String {
        let findings = &self.findings;
        let generations = &self.state.generations;
        let settings = || generations.iter().flat_map(|generation| &generation.settings);
        let (search, parameters) = figures.split_at(figures.len() - self.tuned.len());
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.tunable.name()) " · maze-lab tuning" }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header {
                        h1 { (self.headline()) }
                        p #next-step { strong { "Next step. " } (with_code(&self.next_step())) }
                        @for remark in self.remarks() { p.remark { (with_code(&remark)) } }
                        p.muted {
                            "Policy " strong { (self.tunable.name()) } ", tuned with " (counted(self.state.spent(), "game"))
                            " from seed " (self.tunable.plan.seed) ". Here " (findings.results.terms().which_is_better()) "."
                        }
                    }
                    main {
                        section #values {
                            h2 { "Values" }
                            (table(&self.values(), "Values", &findings.results))
                            @if self.share(0).is_some() {
                                p.muted {
                                    "A share is measured on fresh games, by changing the value first and by changing it last. "
                                    "After ± stands its standard error."
                                }
                            }
                        }
                        section #verdict {
                            h2 { "The verdict" }
                            p.muted {
                                "The search never saw these games, which are of seed " (self.trial.plan.seed) ". "
                                @if self.trial.plan.suites.iter().any(|suite| suite.inputs().is_some()) { "Nor did it see their input files. " }
                                @if let Some(method) = findings.comparisons.method(findings.results.terms()) { (method) }
                            }
                            @for suite in findings.standings() {
                                h3 { (suite.name()) }
                                p.muted { (suite.results.describe()) "." }
                                (table(&suite.sheet(), "Ranking", suite.run))
                                (table(&differences(&suite.comparisons, suite.confidence(), suite.terms()), "Paired differences", suite.run))
                            }
                        }
                        section #search {
                            h2 { "The search" }
                            p.muted {
                                (counted(generations.len() as u64, "generation")) " tried "
                                (counted(settings().count() as u64, "setting")) ", and dropped "
                                (grouped(settings().filter(|setting| setting.is_dropped).count() as u64)) " of them early. "
                                "The tuned values are the last centre, which is fitted to all of them."
                            }
                            (all_charts(search))
                            h3 { "Each parameter" }
                            (all_charts(parameters))
                        }
                        section #experiment {
                            h2 { "The experiment" }
                            p { "To play the verdict's games again, with a full report, run this in the search's folder:" }
                            pre { code { "lab run " (best_file) } }
                            pre #toml { code { (self.best) } }
                        }
                    }
                }
            }
        };
        page.into_string()
    }

    fn values(&self) -> Sheet {
        let ranges = &self.tunable.ranges;

        let range = |index: usize| {
            let edge = if self.edge(index).is_some() { "; ended at the edge" } else { "" };
            match &ranges[index].values {
                Values::Between { from, to, log, .. } => {
                    format!("{from} to {to}{}{edge}", if *log { ", log" } else { "" })
                }
                choices => choices.to_string(),
            }
        };
        let indices = Vec::from_iter(0..ranges.len());
        let mut sheet = Builder::new(&indices);
        sheet.column("parameter", Content::Words, |&index| Some(ranges[index].key.clone()));
        sheet.column("start", Content::Figure, |&index| Some(ranges[index].start.to_string()));
        sheet.column("tuned", Content::Figure, |&index| Some(self.tuned[index].to_string()));
        sheet.column("share of the gain", Content::Figure, |&index| self.share_in_words(index));
        sheet.column("range", Content::Words, |&index| Some(range(index)));
        sheet.finish()
    }
}
