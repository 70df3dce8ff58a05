//! The table and the charts of a policy's versions.

use std::path::Path;

use super::chart::{self, Axis, Chart, Drawing, Figure, Ink, IntervalRow, Intervals, Plot, Scale};
use super::words::{decimals_for, figure, percent};
use super::{Findings, Terms};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outputs::{Outputs, Subject, marked};
use crate::base::table::{Field, Format, Table};
use crate::stats::{Comparison, Estimate, Summary};

const TABLE: &str = "versions.csv";
const CHARTS: &str = "versions";
/// How many of the latest versions the terminal and a chart show.
const MOST_SHOWN: usize = 20;

pub(crate) struct Version {
    pub name: String,
    /// The version's own run, and then the runs of its edited policies against their previous versions.
    pub runs: Vec<Findings>,
    /// Each edited policy against its previous version.
    pub verdicts: Vec<Comparison>,
}

/// The latest version's bots and every policy that was ever edited, on each of its suites.
pub(crate) struct History(Vec<Series>);

struct Series {
    suite: String,
    policy: String,
    ink: Ink,
    terms: Terms,
    entries: Vec<Entry>,
}

struct Entry {
    version: String,
    games: u64,
    summary: Summary,
    confidence: f64,
    verdict: Option<String>,
}

impl History {
    /// The oldest version comes first.
    pub fn new(versions: &[Version]) -> Self {
        let mut history = Vec::new();
        let Some(plan) = versions.last().map(|latest| &latest.runs[0].results.plan) else { return Self(history) };
        let was_edited =
            |name: &String| versions.iter().flat_map(|version| &version.verdicts).any(|row| row.policy == *name);
        for suite in &plan.suites {
            for (ink, policy) in plan.policies.iter().enumerate() {
                if policy.bot.is_none() && !was_edited(&policy.name) {
                    continue;
                }
                let entry = |version: &Version| {
                    let suites = version.runs.iter().flat_map(Findings::standings);
                    // A suite of that name with other boards is no part of this history.
                    let suites =
                        suites.filter(|old| old.name() == suite.name && old.results.suite.material == suite.material);
                    let entries = suites.filter_map(|standings| {
                        let summary =
                            standings.by_slot.iter().find(|summary| standings.name_of(summary) == policy.name)?;
                        let verdict =
                            version.verdicts.iter().find(|row| row.suite == suite.name && row.policy == policy.name);
                        Some(Entry {
                            version: version.name.clone(),
                            games: summary.games,
                            summary: summary.clone(),
                            confidence: plan.confidence,
                            verdict: verdict.map(|row| row.main().verdict.to_string()),
                        })
                    });
                    entries.max_by_key(|entry| entry.games)
                };
                let entries = Vec::from_iter(versions.iter().filter_map(entry));
                if !entries.is_empty() {
                    history.push(Series {
                        suite: suite.name.clone(),
                        policy: policy.name.clone(),
                        ink: Ink(ink),
                        terms: Terms::of(plan),
                        entries,
                    });
                }
            }
        }
        Self(history)
    }

    /// The table for the terminal. There is none until some policy has two versions.
    pub fn render(&self) -> Option<String> {
        let has_past = self.0.iter().any(|series| series.entries.len() > 1);
        has_past
            .then(|| format!("{}\n{}", console::style("Versions").bold(), self.table(MOST_SHOWN).render(Format::Table)))
    }

    pub fn write(&self, folder: &Path, charts: bool, control: Control) -> Result<()> {
        let table = self.table(usize::MAX).render(Format::Csv);
        let outputs = Outputs::open(folder, "versions", || marked(folder, &[(TABLE, "suite,policy,version,games,")]))?;
        let has_same_games = outputs.holds(TABLE, &table);
        outputs.write(TABLE, Subject::of(&[&table]), &table, control)?;
        let figures = Vec::from_iter(self.0.iter().map(Series::figure));
        let drawing = Drawing::missing_if(charts && !figures.is_empty());
        chart::update(&folder.join(CHARTS), &figures, drawing, has_same_games, control)
    }

    fn table(&self, most_versions: usize) -> Table {
        let has_luck = self.0.iter().flat_map(|series| &series.entries).any(|entry| entry.summary.adjusted.is_some());
        let mut columns = vec!["suite", "policy", "version", "games", "unwon", "mean", "ci_low", "ci_high", "verdict"];
        if has_luck {
            columns.extend(["adjusted_mean", "adjusted_ci_low", "adjusted_ci_high"]);
        }
        let mut table = Table::new(columns);
        for series in &self.0 {
            let (entries, decimals) = series.latest(most_versions);
            for Entry { version, games, summary, confidence, verdict } in entries {
                let figures = |mean: Option<Estimate>| {
                    let interval = mean.and_then(|mean| mean.interval(*confidence));
                    [mean.map(|mean| mean.value), interval.map(|ends| ends.low), interval.map(|ends| ends.high)]
                        .map(|number| Field::from(number.map(|number| Field::Number(number, decimals))))
                };
                let mut row =
                    Vec::from([&series.suite, &series.policy, version].map(|name| Field::from(name.as_str())));
                row.extend([*games, summary.capped + summary.failed].map(Field::from));
                row.extend(figures(Some(summary.mean)).into_iter().chain([verdict.as_deref().into()]));
                if has_luck {
                    row.extend(figures(summary.adjusted));
                }
                table.push(row);
            }
        }
        table
    }
}

impl Series {
    /// The latest entries, and how many decimals to show of their means.
    fn latest(&self, most: usize) -> (&[Entry], usize) {
        let entries = &self.entries[self.entries.len().saturating_sub(most)..];
        (entries, decimals_for(entries.iter().map(|entry| entry.summary.main())))
    }

    fn figure(&self) -> Figure {
        let (entries, decimals) = self.latest(MOST_SHOWN);
        let row = |Entry { version, summary, confidence, verdict, .. }: &Entry| {
            let has_unwon = summary.caveat().is_some();
            let words = [Some(figure(summary.main().value, decimals)), verdict.clone()];
            IntervalRow {
                name: format!("{version}{}", if has_unwon { " *" } else { "" }),
                ink: self.ink,
                value: Some(summary.main().value),
                interval: summary.main().interval(*confidence),
                note: Vec::from_iter(words.into_iter().flatten()).join(", "),
            }
        };
        let any = |holds: fn(&Summary) -> bool| entries.iter().any(|entry| holds(&entry.summary));
        let sentences = [
            any(|summary| summary.adjusted.is_some()).then(|| "Luck-adjusted where luck was measured".to_owned()),
            Some(format!("Bars are {} intervals", percent(entries[0].confidence))),
            Some("Each verdict is against the version before".to_owned()),
            any(|summary| summary.caveat().is_some()).then(|| format!("* {}", self.terms.unwon_remark())),
        ];
        let axis = Axis::new(self.terms.mean_label(), Scale::Auto);
        let chart = Chart {
            title: format!("Versions of {} on {}", self.policy, self.suite),
            subtitle: Vec::from_iter(sentences.into_iter().flatten()).join(". ") + ".",
            plot: Plot::Intervals(Intervals { axis, reference: None, rows: entries.iter().map(row).collect() }),
        };
        Figure { variant: self.policy.clone(), ..Figure::new("versions", &self.suite, chart) }
    }
}
