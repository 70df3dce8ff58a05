//! The part of the page that says what its words mean.

use maud::{Markup, html};

use crate::base::text::grouped;
use crate::report::Findings;
use crate::report::words::percent;
use crate::stats::Scale;

pub(super) fn section(findings: &Findings) -> Markup {
    let plan = &findings.results.plan;
    let terms = findings.results.terms();
    html! {
        section #method {
            h2 { "How to read this" }
            dl {
                @if findings.rankings().next().is_some() {
                    dt { "Status" }
                    dd {
                        "A policy is " em { "beaten" } " once another is shown to be better, and " em { "best" }
                        " once all the others are beaten"
                        @if let Some(margin) = plan.question.margin() {
                            " or shown not to be better than it by more than " (terms.margin(margin))
                        }
                        ". Until then it is " em { "possible" } ". The chance that the true best is called beaten is "
                        "at most " (percent(1.0 - plan.confidence)) "."
                        @if plan.is_knockout() {
                            " A beaten policy stops playing, so its figures are of fewer games, and it ranks after "
                            "those that played longer."
                        }
                    }
                }
                dt { "Score" }
                @if terms.is_maze {
                    dd {
                        "A won game scores its queries. A capped or failed one scores the cap of "
                        (grouped(plan.max_queries)) ", which makes a mean a lower bound or penalised."
                    }
                    dt { "Median, p90, p99" }
                    dd {
                        "The queries within which half of the games are won, nine in ten, and 99 in 100. One that "
                        "falls among capped games is only known to be above the cap."
                    }
                } @else {
                    dd {
                        "A game that ends without a valid score has failed, and a mean with such games is penalised."
                        @if terms.scale == Scale::Log { " Means are geometric, so every game weighs the same whatever its size." }
                    }
                }
                dt { "Ratio" }
                dd { "A policy's mean divided by that of the baseline, the policy that the others are held against." }
                dt { "Intervals" }
                dd {
                    (percent(plan.confidence)) @if plan.is_sequential() { " sequential" } " intervals. "
                    (terms.pick(
                        "The independent unit is the board where a generator makes the boards, and the game within its board where they are given.",
                        "The independent unit is the seed, or the input file with all its repeats.",
                    ))
                }
                @if let Some(method) = findings.comparisons.method(terms) {
                    dt { "Verdicts" }
                    dd { (method) @if terms.is_maze { " Every policy met the same boards and the same dice." } }
                }
                @if plan.luck {
                    dt { "Luck-adjusted" }
                    dd {
                        "The same mean, estimated with the luck of each throw taken out. Saving 75% of the variance "
                        "is worth four times the games."
                        @if findings.comparisons.is_adjusted() { " Rankings, differences, ratios and verdicts all use it." }
                    }
                }
            }
        }
    }
}
