//! The tables that people read, worded once for the terminal and the page.

use super::words::{decimals_for, figure, p_value, percent, rough_percent, signed, span, to_fit};
use crate::base::text::grouped;
use crate::maze_task::{Quantile, Within};
use crate::report::Standings;
use crate::stats::{Comparison, Criteria, Estimate, Interval, League, Ratio, Summary, Verdict};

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

    pub(super) fn ranking(&self) -> Sheet {
        let confidence = self.confidence();
        let decimals = self.decimals();
        let write = |queries: f64| figure(queries, decimals);
        let range = |estimate: Estimate| estimate.interval(confidence).map(|interval| span(interval, write));
        let rank = |row: &Summary| 1 + self.ranked.partition_point(|other| other.main().value < row.main().value);

        let mut sheet = Builder::new(&self.ranked);
        sheet.column("#", Content::Figure, |row| Some(rank(row).to_string()));
        sheet.column("policy", Content::Policy, |row| Some(self.name_of(row).to_owned()));
        sheet.column("luck-adjusted", Content::Figure, |row| row.adjusted.map(|adjusted| write(adjusted.value)));
        sheet.column(&interval_heading(confidence), Content::Interval, |row| range(row.adjusted?));
        sheet.column(if self.is_adjusted() { "plain mean" } else { "mean" }, Content::Figure, |row| {
            Some(write(row.mean.value))
        });
        sheet.column(&interval_heading(confidence), Content::Interval, |row| range(row.mean));
        if self.ranked.iter().any(|summary| summary.caveat().is_some()) {
            sheet.column("mean is", Content::Words, |row| row.caveat().map(str::to_owned));
            sheet.column("mean won", Content::Figure, |row| row.mean_won.map(write));
            sheet.column("won", Content::Figure, |row| Some(grouped(self.results.tally.policy(row.slot).won())));
            sheet.column("capped", Content::Figure, |row| (row.capped > 0).then(|| grouped(row.capped)));
            sheet.column("failed", Content::Figure, |row| (row.failed > 0).then(|| grouped(row.failed)));
        }
        sheet.column("variance saved", Content::Figure, |row| row.variance_saved().map(saving));
        for (heading, index) in [("median", 1), ("p99", 3), ("max", 4)] {
            sheet.column(heading, Content::Figure, |row| {
                Some(self.quantile_in_words(row, row.quantiles[index].map(|queries| queries as u64)))
            });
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

/// The share of variance saved, and the factor in games that it is worth, as in `75.0% (4.0×)`.
fn saving(share: f64) -> String {
    let saved = format!("{}%", figure(100.0 * share, 1));
    if (0.0..0.9995).contains(&share) { format!("{saved} ({}×)", figure(1.0 / (1.0 - share), 1)) } else { saved }
}

/// A ratio, and its interval, with digits that show the interval's width.
pub(super) fn ratio_in_words(ratio: Ratio, confidence: f64) -> (String, Option<String>) {
    let interval = ratio.interval(confidence);
    (to_fit(interval)(ratio.value), interval.map(|ends| span(ends, to_fit(interval))))
}

pub(super) fn differences(rows: &[&Comparison], confidence: f64) -> Sheet {
    let decimals = decimals_for(rows.iter().map(|row| row.main().difference.estimate));
    let write = |queries: f64| signed(queries, decimals);
    let is_adjusted = rows.iter().any(|row| row.adjusted.is_some());
    let mut rows = rows.to_vec();
    if rows.iter().any(|row| row.group.is_some()) {
        rows.sort_by_key(|row| &row.policy);
    } else {
        rows.sort_by(|a, b| a.main().difference.value.total_cmp(&b.main().difference.value));
    }

    let mut sheet = Builder::new(&rows);
    sheet.column("policy", Content::Policy, |row| Some(row.policy.clone()));
    sheet.column("group", Content::Words, |row| row.group.clone());
    sheet.column("games", Content::Figure, |row| row.group.as_ref().map(|_| grouped(row.games)));
    let heading = if is_adjusted { "luck-adjusted difference" } else { "difference" };
    sheet.column(heading, Content::Figure, |row| Some(write(row.main().difference.value)));
    sheet.column(&interval_heading(confidence), Content::Interval, |row| {
        Some(span(row.main().difference.interval(confidence)?, write))
    });
    sheet.column("ratio", Content::Figure, |row| Some(ratio_in_words(row.main().ratio?, confidence).0));
    sheet.column(&interval_heading(confidence), Content::Interval, |row| {
        ratio_in_words(row.main().ratio?, confidence).1
    });
    sheet.column("fewer", Content::Figure, |row| Some(grouped(row.record?.fewer)));
    sheet.column("tied", Content::Figure, |row| Some(grouped(row.record?.tied)));
    sheet.column("more", Content::Figure, |row| Some(grouped(row.record?.more)));
    sheet.column("p (Holm)", Content::Figure, |row| row.main().p_holm.map(p_value));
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
    /// Each policy's quantiles, and the means of its worst games.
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
        for (index, heading) in [(1, "mean of worst 10%"), (2, "mean of worst 1%")] {
            sheet.column(heading, Content::Figure, |(_, quantiles)| Some(figure(quantiles[index].tail_mean, 0)));
        }
        sheet.finish()
    }
}

/// For each suite, its best policy and the lead over the next.
pub(super) fn best_where(suites: &[&Standings]) -> Sheet {
    let rows = Vec::from_iter(suites.iter().map(|suite| (suite, suite.gap())));
    let mut sheet = Builder::new(&rows);
    sheet.column("suite", Content::Suite, |(suite, _)| Some(suite.name().to_owned()));
    for (rank, heading) in ["lowest mean", "next"].into_iter().enumerate() {
        sheet.column(heading, Content::Policy, |(suite, _)| Some(suite.name_of(suite.ranked[rank]).to_owned()));
        sheet.column(["mean", "its mean"][rank], Content::Figure, |(suite, _)| {
            Some(figure(suite.ranked[rank].main().value, suite.decimals()))
        });
    }
    sheet
        .column("lead", Content::Figure, |(suite, gap)| Some(figure(gap.as_ref()?.difference.value, suite.decimals())));
    sheet.column(&interval_heading(suites[0].confidence()), Content::Interval, |(suite, gap)| {
        Some(span(gap.as_ref()?.difference.interval(suite.confidence())?, |queries| figure(queries, suite.decimals())))
    });
    sheet.column("the lead", Content::Words, |(suite, gap)| match gap {
        Some(test) => match test.difference.interval(suite.confidence()) {
            Some(interval) => Some(if interval.low > 0.0 { "is clear" } else { "could be chance" }.to_owned()),
            None => Some(test.obstacle.as_ref().map_or("could be chance", |it| it.in_general).to_owned()),
        },
        None => {
            suite.ranked[..2].iter().any(|summary| summary.caveat().is_some()).then(|| "counts unwon games".to_owned())
        }
    });
    sheet.finish()
}

impl League<'_> {
    /// `All suites`, or `Suites a and b`.
    pub(super) fn title(&self) -> String {
        let mut title = self.scope();
        title[..1].make_ascii_uppercase();
        title
    }

    pub(super) fn sheet(&self, criteria: Criteria) -> Sheet {
        let within = |interval: Interval| span(interval, to_fit(Some(interval)));
        let mut sheet = Builder::new(&self.ranked);
        sheet.column("policy", Content::Policy, |row| Some(row.policy.to_owned()));
        sheet.column("geometric mean ratio", Content::Figure, |row| row.ratio.map(to_fit(row.interval)));
        sheet.column(&interval_heading(criteria.confidence), Content::Interval, |row| row.interval.map(within));
        sheet.column("suites", Content::Figure, |row| Some(grouped(row.suites.len() as u64)));
        for verdict in
            Verdict::ALL.into_iter().filter(|&verdict| verdict != Verdict::Equivalent || criteria.margin.is_some())
        {
            sheet.column(verdict.name(), Content::Figure, |row| Some(grouped(row.verdicts[verdict as usize])));
        }
        sheet.column("together", Content::Verdict, |row| Some(row.verdict.to_string()));
        sheet.column("because", Content::Words, |row| row.reason.map(str::to_owned));
        sheet.finish()
    }
}
