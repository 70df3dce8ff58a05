//! The tables that people read, worded once for the terminal and the page.

use super::remarks::has_several_baselines;
use super::words::{capitalised, decimals_for, figure, p_value, percent, rough_percent, signed, span, to_fit};
use crate::base::text::{first_few, grouped};
use crate::maze_task::{Quantile, Within};
use crate::report::{Findings, Standings, Terms};
use crate::stats::{Comparison, Estimate, Interval, League, Place, Ratio, Summary, Unit};

/// What a column holds, which decides how it is aligned and styled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Suite,
    Policy,
    Figure,
    Interval,
    Verdict,
    Words,
}

pub(super) struct Column {
    pub heading: String,
    pub content: Content,
    pub cells: Vec<String>,
}

/// A table whose cells are already text.
pub(super) struct Sheet {
    pub columns: Vec<Column>,
}

impl Sheet {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }
}

/// Builds a sheet with a row for each of some items.
pub(super) struct Builder<'a, T> {
    items: &'a [T],
    columns: Vec<Column>,
}

impl<'a, T> Builder<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        Self { items, columns: Vec::new() }
    }

    /// Adds a column, unless it would be empty.
    pub fn column(&mut self, heading: &str, content: Content, cell: impl Fn(&T) -> Option<String>) {
        let cells: Vec<String> = self.items.iter().map(|item| cell(item).unwrap_or_default()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.columns.push(Column { heading: heading.to_owned(), content, cells });
        }
    }

    pub fn finish(self) -> Sheet {
        Sheet { columns: self.columns }
    }
}

fn interval_heading(confidence: f64) -> String {
    format!("{} interval", percent(confidence))
}

impl Standings<'_> {
    /// How many decimals the suite's means are written with.
    pub fn decimals(&self) -> usize {
        let plain = decimals_for(self.ranked.iter().map(|summary| summary.mean));
        let differences = self.comparisons.iter().map(|row| row.main().difference.estimate);
        // Pairing and exact values can take out nearly all the variance, and digits to match would swamp the table.
        decimals_for(self.ranked.iter().map(|summary| summary.main()).chain(differences)).clamp(plain, plain + 1)
    }

    /// A quantile that falls among unwon games has no number. It is known to exceed the cap only if no game failed.
    fn quantile_in_words(&self, summary: &Summary, queries: Option<u64>) -> String {
        match queries {
            Some(queries) => grouped(queries),
            None if summary.failed > 0 => "unwon".to_owned(),
            None => format!("> {}", grouped(self.run.plan.max_queries)),
        }
    }

    pub(super) fn sheet(&self) -> Sheet {
        let terms = self.terms();
        let confidence = self.confidence();
        let decimals = self.decimals();
        let write = |queries: f64| figure(queries, decimals);
        let range = |estimate: Estimate| estimate.interval(confidence).map(|interval| span(interval, write));

        let mut sheet = Builder::new(&self.ranked);
        sheet.column("#", Content::Figure, |row| Some(self.place(row).map_or(1, |place| place.rank).to_string()));
        sheet.column("policy", Content::Policy, |row| Some(self.name_of(row).to_owned()));
        sheet.column("status", Content::Verdict, |row| Some(self.place(row)?.status.to_string()));
        if self.results.is_ragged() {
            sheet.column("games", Content::Figure, |row| Some(grouped(row.games)));
        }
        sheet.column("luck-adjusted", Content::Figure, |row| row.adjusted.map(|adjusted| write(adjusted.value)));
        sheet.column(&interval_heading(confidence), Content::Interval, |row| range(row.adjusted?));
        sheet.column(if self.is_adjusted() { "plain mean" } else { terms.mean() }, Content::Figure, |row| {
            Some(write(row.mean.value))
        });
        sheet.column(&interval_heading(confidence), Content::Interval, |row| range(row.mean));
        if self.ranked.iter().any(|summary| summary.caveat().is_some()) {
            sheet.column("mean is", Content::Words, |row| row.caveat().map(str::to_owned));
            sheet.column(terms.pick("mean won", "mean without failures"), Content::Figure, |row| {
                row.mean_won.map(write)
            });
            sheet.column("won", Content::Figure, |row| terms.is_maze.then(|| grouped(row.won())));
            sheet.column("capped", Content::Figure, |row| (row.capped > 0).then(|| grouped(row.capped)));
            sheet.column("failed", Content::Figure, |row| (row.failed > 0).then(|| grouped(row.failed)));
        }
        sheet.column("variance saved", Content::Figure, |row| Some(figure(100.0 * row.variance_saved()?, 1) + "%"));
        if terms.is_maze {
            // The table of long games has the quantiles too, so they give way where the columns are many.
            let is_crowded = self.is_adjusted() && self.ranked.iter().any(|summary| summary.caveat().is_some());
            for (heading, index) in [("median", 1), ("p99", 3), ("max", 4)].into_iter().filter(|_| !is_crowded) {
                sheet.column(heading, Content::Figure, |row| {
                    Some(self.quantile_in_words(row, row.quantiles[index].map(|queries| queries as u64)))
                });
            }
        } else {
            let are_whole =
                self.ranked.iter().flat_map(|row| row.quantiles).flatten().all(|score| score.fract() == 0.0);
            let write = |score: f64| figure(score, if are_whole { 0 } else { decimals });
            for (heading, index) in [("min", 0), ("median", 1), ("max", 4)] {
                sheet.column(heading, Content::Figure, |row| {
                    Some(row.quantiles[index].map_or("failed".to_owned(), write))
                });
            }
        }
        if self.run.plan.is_knockout() {
            return sheet.finish();
        }
        sheet.column("ratio", Content::Figure, |row| {
            Some(ratio_in_words(self.comparison(row)?.main().ratio?, confidence).0)
        });
        sheet.column("verdict", Content::Verdict, |row| match self.comparison(row) {
            Some(comparison) => Some(comparison.main().verdict.to_string()),
            None => (row.policy == self.run.baseline && !self.comparisons.is_empty()).then(|| "baseline".to_owned()),
        });
        sheet.finish()
    }
}

/// A ratio, and its interval, with digits that show the interval's width.
pub(super) fn ratio_in_words(ratio: Ratio, confidence: f64) -> (String, Option<String>) {
    let interval = ratio.interval(confidence);
    (to_fit(interval)(ratio.value), interval.map(|ends| span(ends, to_fit(interval))))
}

pub(super) fn differences(rows: &[&Comparison], confidence: f64, terms: Terms) -> Sheet {
    let is_of_all_pairs = has_several_baselines(rows.iter().copied());
    let decimals = decimals_for(rows.iter().map(|row| row.main().difference.estimate));
    let write = |queries: f64| signed(queries, decimals);
    let is_adjusted = rows.iter().any(|row| row.adjusted.is_some());
    let mut rows = rows.to_vec();
    if rows.iter().any(|row| row.group.is_some()) {
        rows.sort_by_key(|row| &row.policy);
    } else if !is_of_all_pairs {
        let loss = |row: &Comparison| terms.goal.loss(row.main().difference.value);
        rows.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
    }
    let has_unequal_games = rows.iter().any(|row| row.group.is_some() || row.games != rows[0].games);

    let mut sheet = Builder::new(&rows);
    sheet.column("policy", Content::Policy, |row| Some(row.policy.clone()));
    sheet.column("against", Content::Policy, |row| is_of_all_pairs.then(|| row.baseline.clone()));
    sheet.column("group", Content::Words, |row| row.group.clone());
    sheet.column("games", Content::Figure, |row| has_unequal_games.then(|| grouped(row.games)));
    let heading = if is_adjusted { "luck-adjusted difference" } else { "difference" };
    sheet.column(heading, Content::Figure, |row| Some(write(row.main().difference.value)));
    sheet.column(&interval_heading(confidence), Content::Interval, |row| {
        Some(span(row.main().difference.interval(confidence)?, write))
    });
    sheet.column("ratio", Content::Figure, |row| Some(ratio_in_words(row.main().ratio?, confidence).0));
    sheet.column(&interval_heading(confidence), Content::Interval, |row| {
        ratio_in_words(row.main().ratio?, confidence).1
    });
    // With two names in each row, there is no room for these.
    if !is_of_all_pairs {
        sheet.column(terms.pick("fewer", "lower"), Content::Figure, |row| Some(grouped(row.record?.fewer)));
        sheet.column("tied", Content::Figure, |row| Some(grouped(row.record?.tied)));
        sheet.column(terms.pick("more", "higher"), Content::Figure, |row| Some(grouped(row.record?.more)));
        sheet.column("p (Holm)", Content::Figure, |row| row.main().p_holm.map(p_value));
    }
    sheet.column("verdict", Content::Verdict, |row| Some(row.main().verdict.to_string()));
    sheet.column("test", Content::Words, |row| {
        let marks =
            [row.record.is_none().then_some("unpaired"), (is_adjusted && row.adjusted.is_none()).then_some("plain")];
        Some(Vec::from_iter(marks.into_iter().flatten()).join(", "))
    });
    sheet.finish()
}

/// The shares of one suite's games that were won within each budget of queries.
pub(super) fn shares(rows: &[&Within], confidence: f64) -> Sheet {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| a.queries.cmp(&b.queries).then(b.share.mean.value.total_cmp(&a.share.mean.value)));
    let decimals = decimals_for(rows.iter().map(|row| row.share.mean.scaled(100.0))).clamp(1, 2);
    let write = |share: f64| match figure(100.0 * share, decimals) {
        rounded if [0.0, 100.0].map(|end| figure(end, decimals)).contains(&rounded) => rough_percent(share),
        rounded => rounded + "%",
    };
    let mut sheet = Builder::new(&rows);
    sheet.column("policy", Content::Policy, |row| Some(row.policy.clone()));
    sheet.column("within", Content::Figure, |row| Some(grouped(row.queries)));
    sheet.column("won", Content::Figure, |row| Some(write(row.share.mean.value)));
    sheet.column(&interval_heading(confidence), Content::Interval, |row| {
        Some(span(row.share.interval(confidence)?, write))
    });
    sheet.column("points more", Content::Figure, |row| {
        Some(signed(100.0 * row.test.as_ref()?.1.difference.value, decimals))
    });
    sheet.column("p (Holm)", Content::Figure, |row| row.test.as_ref()?.1.p_holm.map(p_value));
    sheet.column("verdict", Content::Verdict, |row| Some(row.test.as_ref()?.1.verdict.to_string()));
    sheet.column("test", Content::Words, |row| (!row.test.as_ref()?.1.is_paired).then(|| "unpaired".to_owned()));
    sheet.finish()
}

impl Standings<'_> {
    /// Each policy's quantiles, its share of games won within the leader's median, and the means of its worst games.
    pub(super) fn tails(&self, most_rows: usize) -> Sheet {
        let rows = Vec::from_iter(
            self.ranked.iter().take(most_rows).map(|&summary| (summary, Vec::from_iter(self.quantiles(summary)))),
        );
        let ends = |quantile: &Quantile| match quantile.interval.map(|end| end.map(grouped)) {
            [Some(low), Some(high)] => Some(format!("{low} to {high}")),
            [low, high] => low.map(|low| format!("{low} or more")).or(high.map(|high| format!("{high} or fewer"))),
        };
        let mut sheet = Builder::new(&rows);
        sheet.column("policy", Content::Policy, |(summary, _)| Some(self.name_of(summary).to_owned()));
        for (index, heading) in ["median", "p90", "p99"].into_iter().enumerate() {
            sheet.column(heading, Content::Figure, |(summary, quantiles)| {
                Some(self.quantile_in_words(summary, quantiles[index].queries))
            });
            sheet.column(&interval_heading(self.confidence()), Content::Interval, |(_, quantiles)| {
                ends(&quantiles[index])
            });
        }
        if let Some(budget) = rows.first().and_then(|(_, quantiles)| quantiles[0].queries) {
            sheet.column(&format!("won within {}", grouped(budget)), Content::Figure, |(summary, _)| {
                let wins = self.maze_tally(summary).wins().iter().take_while(|&(queries, _)| queries <= budget);
                Some(rough_percent(wins.map(|(_, games)| games).sum::<u64>() as f64 / summary.games as f64))
            });
        }
        for (index, heading) in [(1, "mean of worst 10%"), (2, "mean of worst 1%")] {
            sheet.column(heading, Content::Figure, |(summary, quantiles)| {
                let bound = if summary.capped > 0 { "≥ " } else { "" };
                let penalty = if summary.failed > 0 { " penalised" } else { "" };
                Some(format!("{bound}{}{penalty}", figure(quantiles[index].tail_mean, 0)))
            });
        }
        sheet.finish()
    }
}

/// For each suite, its leader, and the others that may be the best there.
pub(super) fn best_where(suites: &[&Standings]) -> Sheet {
    let rows = Vec::from_iter(suites.iter().filter_map(|suite| Some((suite, suite.ranking?))));
    let mut sheet = Builder::new(&rows);
    sheet.column("suite", Content::Suite, |(suite, _)| Some(suite.name().to_owned()));
    sheet.column("leader", Content::Policy, |(_, ranking)| Some(ranking.leader().name.clone()));
    sheet.column("status", Content::Verdict, |(_, ranking)| Some(ranking.leader().status.to_string()));
    sheet.column(suites[0].terms().mean(), Content::Figure, |(suite, ranking)| {
        Some(figure(ranking.leader().mean, suite.decimals()))
    });
    sheet.column("not beaten either", Content::Words, |(_, ranking)| {
        Some(first_few(ranking.unbeaten().skip(1).map(|place| place.name.clone()).collect(), 4).join(", "))
    });
    sheet.finish()
}

impl Findings {
    /// The ranking over all suites, with each policy's verdict against the baseline over them.
    pub(super) fn overall_sheet(&self) -> Option<Sheet> {
        let ranking = &self.overall.as_ref()?.ranking;
        let leagues = if self.results.plan.is_knockout() { Vec::new() } else { self.comparisons.leagues() };
        let versus = |place: &Place| {
            let mut rivals = leagues.iter().filter(|league| league.has_all_suites).flat_map(|league| &league.ranked);
            rivals.find(|row| row.policy == place.name)
        };
        let baseline = self.results.name_of(self.results.baseline);

        let closest = ranking.lead.as_ref().and_then(|lead| lead.interval);
        let size = if ranking.unit == Unit::LogRatio { ranking.leader().mean } else { 1.0 };
        let write = to_fit(closest.map(|ends| Interval { low: size * ends.low, high: size * ends.high }));
        let mut sheet = Builder::new(&ranking.places);
        sheet.column("#", Content::Figure, |place| Some(place.rank.to_string()));
        sheet.column("policy", Content::Policy, |place| Some(place.name.clone()));
        sheet.column("status", Content::Verdict, |place| Some(place.status.to_string()));
        if ranking.places.iter().any(|place| place.games != ranking.leader().games) {
            sheet.column("games", Content::Figure, |place| Some(grouped(place.games)));
        }
        let heading = if ranking.unit == Unit::LogRatio { "geometric mean" } else { "mean" };
        sheet.column(heading, Content::Figure, |place| Some(write(place.mean)));
        sheet.column(&format!("ratio to {baseline}"), Content::Figure, |place| {
            versus(place).and_then(|row| row.ratio.map(to_fit(row.interval)))
        });
        sheet.column(&interval_heading(self.comparisons.confidence()), Content::Interval, |place| {
            versus(place)?.interval.map(|ends| span(ends, to_fit(Some(ends))))
        });
        sheet.column("verdict", Content::Verdict, |place| Some(versus(place)?.verdict.to_string()));
        sheet.column("because", Content::Words, |place| versus(place)?.reason.map(str::to_owned));
        Some(sheet.finish())
    }

    /// The leagues that the ranking over all suites does not show.
    pub(super) fn other_leagues(&self) -> Vec<League<'_>> {
        let is_shown = |league: &League| {
            let ranks =
                |name: &str| self.overall.iter().flat_map(|all| &all.ranking.places).any(|place| place.name == name);
            league.has_all_suites && league.ranked.iter().all(|row| ranks(row.policy))
        };
        self.comparisons.leagues().into_iter().filter(|league| !is_shown(league)).collect()
    }
}

impl League<'_> {
    /// `All suites`, or `Suites a and b`.
    pub(super) fn title(&self) -> String {
        capitalised(&self.scope())
    }

    pub(super) fn sheet(&self, confidence: f64) -> Sheet {
        let within = |interval: Interval| span(interval, to_fit(Some(interval)));
        let mut sheet = Builder::new(&self.ranked);
        sheet.column("policy", Content::Policy, |row| Some(row.policy.to_owned()));
        sheet.column("geometric mean ratio", Content::Figure, |row| row.ratio.map(to_fit(row.interval)));
        sheet.column(&interval_heading(confidence), Content::Interval, |row| row.interval.map(within));
        sheet.column("suites", Content::Figure, |row| Some(grouped(row.suites.len() as u64)));
        sheet.column("verdict", Content::Verdict, |row| Some(row.verdict.to_string()));
        sheet.column("because", Content::Words, |row| row.reason.map(str::to_owned));
        sheet.finish()
    }
}
