//! The tables that programs read.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::figures::steps;
use crate::base::table::{Field, Table};
use crate::maze_task::Within;
use crate::policy::Value;
use crate::program_task::Columns;
use crate::report::{Findings, SuiteResults, Terms};
use crate::stats::{Comparison, Comparisons, Interval, Summary};

const SUMMARY: &str = "suite,policy,kind,size,density,games,won,capped,failed,mean,sd,se,ci_low,ci_high,\
                       min,median,p90,p99,max,mean_won,adjusted_mean,adjusted_se,variance_saved";
const DISTRIBUTION: &str = "suite,policy,queries,games,cdf";
const DISTRIBUTION_OF_SCORES: &str = "suite,policy,score,games,cdf";
/// Real scores may all differ, and `games.csv` has each of them already.
pub(super) const MOST_STEPS: usize = 10_000;
const COMPARISONS: &str = "suite,policy,baseline,games,difference,ci_low,ci_high,ratio,ratio_low,ratio_high,\
                           fewer,tied,more,p_value,p_holm,verdict,reason,games_to_decide,paired,geometric_mean_ratio";
const ADJUSTED: &str = "adjusted_difference,adjusted_ci_low,adjusted_ci_high,adjusted_p_holm,adjusted_verdict";
pub(super) const WITHIN: &str = "suite,policy,queries,share,ci_low,ci_high,baseline,difference,p_holm,verdict";
pub(super) const QUANTILES: &str = "suite,policy,level,queries,ci_low,ci_high,tail_mean";
pub(super) const OVERALL: &str = "policy,baseline,suites,ratio,ratio_low,ratio_high,p_holm,verdict,reason";
/// The last column of the summary and the comparisons, if their statistics are sequential.
const SEQUENTIAL: &str = "sequential";
const TIMING: &str = "suite,policy,games,queries,seconds";
const RANKING: &str = "suite,policy,rank,games,mean,status";

/// Whether a run is partial. Its tables then gain the column `partial`, so that each file says so by itself.
#[derive(Clone, Copy)]
struct PartialMark(bool);

impl PartialMark {
    fn columns(self, names: &str) -> impl Iterator<Item = String> {
        names.split(',').chain(self.0.then_some("partial")).map(str::to_owned)
    }

    fn row(self, mut fields: Vec<Field>) -> Vec<Field> {
        if self.0 {
            fields.push(Field::Flag(true));
        }
        fields
    }
}

impl Findings {
    pub(super) fn summary_table(&self) -> Table {
        let mark = self.mark();
        let policies = &self.results.plan.policies;
        let shown = self.results.suites.iter().flat_map(|suite| &suite.policies);
        let keys: BTreeSet<&String> = shown.flat_map(|&policy| policies[policy].parameters.keys()).collect();
        let is_sequential = self.results.plan.is_sequential();
        let columns = mark.columns(SUMMARY).chain(keys.iter().map(|key| format!("param_{key}")));
        let mut table = Table::new(columns.chain(is_sequential.then(|| SEQUENTIAL.to_owned())));
        for standings in self.standings() {
            let suite = standings.results;
            for (slot, policy) in suite.policies.iter().map(|&policy| &policies[policy]).enumerate() {
                let mut row = self.names(suite, slot);
                let size = suite.size().map(|size| size as u64);
                row.extend([policy.kind.as_str().into(), size.into(), number(suite.density())]);
                match standings.by_slot.get(slot) {
                    Some(summary) => row.extend(summary_fields(summary, standings.confidence(), standings.terms())),
                    None => row.extend([0; 4].map(Field::Count)),
                }
                row.resize(SUMMARY.split(',').count(), Field::Empty);
                let mut row = mark.row(row);
                row.extend(keys.iter().map(|&key| policy.parameters.get(key).map_or(Field::Empty, parameter)));
                row.extend(is_sequential.then_some(Field::Flag(true)));
                table.push(row);
            }
        }
        table
    }

    /// This table is written straight to CSV, since heavy tails can give it millions of rows.
    pub(super) fn distribution_csv(&self) -> Vec<u8> {
        let mark = self.mark();
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            let is_maze = self.results.plan.is_maze();
            writer.write_record(mark.columns(if is_maze { DISTRIBUTION } else { DISTRIBUTION_OF_SCORES }))?;
            for suite in self.standings() {
                for summary in suite.by_slot {
                    let names = [suite.name(), suite.name_of(summary)];
                    let mut so_far = 0;
                    let mut write_row = |score: String, games: u64| {
                        so_far += games;
                        let figures = [score, games.to_string(), (so_far as f64 / summary.games as f64).to_string()];
                        let fields = names.into_iter().chain(figures.iter().map(String::as_str));
                        writer.write_record(fields.chain(mark.0.then_some("true")))
                    };
                    if is_maze {
                        suite
                            .maze_tally(summary)
                            .wins()
                            .iter()
                            .try_for_each(|(queries, games)| write_row(queries.to_string(), games))?;
                    } else {
                        for (score, games) in steps(&Columns::sorted(suite.side(summary)), MOST_STEPS) {
                            write_row(score.to_string(), games)?;
                        }
                    }
                }
            }
            Ok(writer.into_inner().map_err(|error| error.into_error())?)
        };
        write().expect("writing to memory succeeds")
    }

    /// `slowest_seconds` stands after `partial`, which keeps its position.
    pub(super) fn timing_table(&self) -> Table {
        let mark = self.mark();
        let is_maze = self.results.plan.is_maze();
        let columns = mark.columns(TIMING).filter(|column| is_maze || column != "queries");
        let mut table = Table::new(columns.chain(["slowest_seconds".to_owned()]));
        let seconds = |time: Option<Duration>| number(time.map(|time| time.as_nanos() as f64 / 1e9));
        for standings in self.standings() {
            let suite = standings.results;
            for slot in 0..suite.policies.len() {
                let mut row = self.names(suite, slot);
                row.push(suite.tally.games_of(slot).into());
                if is_maze {
                    let queries =
                        standings.by_slot.get(slot).map_or(0, |summary| standings.maze_tally(summary).queries());
                    row.push(queries.to_string().into());
                }
                row.push(seconds(suite.tally.time(slot)));
                let mut row = mark.row(row);
                row.push(seconds(suite.slowest[slot]));
                table.push(row);
            }
        }
        table
    }

    /// Each suite's ranking, and then the one over all suites. There is none without two policies.
    pub(super) fn ranking_table(&self) -> Option<Table> {
        let mark = self.mark();
        let mut table = Table::new(mark.columns(RANKING));
        for (suite, ranking) in self.rankings() {
            for place in &ranking.places {
                let mut row = vec![suite.into(), place.name.as_str().into(), (place.rank as u64).into()];
                row.extend([place.games.into(), score(Some(place.mean)), place.status.name().into()]);
                table.push(mark.row(row));
            }
        }
        (self.results.plan.policies.len() > 1).then_some(table)
    }

    pub(super) fn quantiles_table(&self) -> Table {
        let mark = self.mark();
        let mut table = Table::new(mark.columns(QUANTILES));
        for suite in self.standings() {
            for summary in suite.by_slot {
                for quantile in suite.quantiles(summary) {
                    let mut row = self.names(suite.results, summary.slot);
                    row.extend([number(Some(quantile.level)), quantile.queries.into()]);
                    row.extend(quantile.interval.map(Field::from));
                    row.push(number(Some(quantile.tail_mean)));
                    table.push(mark.row(row));
                }
            }
        }
        table
    }

    /// There is none unless a policy has met the baseline on several suites.
    pub(super) fn overall_table(&self) -> Option<Table> {
        let mark = self.mark();
        let leagues = self.comparisons.leagues();
        let mut table = Table::new(mark.columns(OVERALL));
        for all in leagues.iter().flat_map(|league| &league.ranked) {
            let baseline = self.results.name_of(self.results.baseline);
            let mut row = vec![all.policy.into(), baseline.into(), (all.suites.len() as u64).into(), number(all.ratio)];
            row.extend(ends(all.interval));
            row.extend([number(all.p_holm), all.verdict.name().into(), all.reason.into()]);
            table.push(mark.row(row));
        }
        (!leagues.is_empty()).then_some(table)
    }

    fn mark(&self) -> PartialMark {
        PartialMark(self.results.is_partial())
    }

    fn names(&self, suite: &SuiteResults, slot: usize) -> Vec<Field> {
        vec![suite.suite.name.as_str().into(), self.results.name_of(suite.policies[slot]).into()]
    }
}

impl Comparisons {
    /// The adjusted columns and `group` stand after `partial`, so that its position does not depend on them.
    pub(super) fn table(&self, partial: bool) -> Table {
        let mark = PartialMark(partial);
        let confidence = self.confidence();
        let is_grouped = self.rows.iter().any(|row| row.group.is_some());
        let overall: HashMap<[&str; 2], _> =
            self.overall(|row| &row.plain).iter().map(|all| ([all.policy, all.baseline], all.ratio)).collect();
        let mut columns = Vec::from_iter(mark.columns(COMPARISONS));
        if self.criteria.has_luck {
            columns.extend(ADJUSTED.split(',').map(str::to_owned));
        }
        if is_grouped {
            columns.push("group".to_owned());
        }
        columns.extend(self.criteria.is_sequential.then(|| SEQUENTIAL.to_owned()));
        let mut table = Table::new(columns);
        let games_to_decide = self.games_to_decide(|row| &row.plain, self.criteria.is_sequential);
        for (comparison, games) in self.rows.iter().zip(games_to_decide) {
            let mut row = comparison_row(comparison, confidence);
            row.extend([games.into(), Field::Flag(comparison.record.is_some())]);
            row.push(if is_grouped {
                Field::Empty
            } else {
                number(overall[&[comparison.policy.as_str(), &comparison.baseline]])
            });
            let mut row = mark.row(row);
            if self.criteria.has_luck {
                let adjusted = comparison.adjusted.as_ref();
                row.push(number(adjusted.map(|test| test.difference.value)));
                row.extend(ends(adjusted.and_then(|test| test.difference.interval(confidence))));
                row.push(number(adjusted.and_then(|test| test.p_holm)));
                row.push(adjusted.map(|test| test.verdict.name()).into());
            }
            row.extend(comparison.group.as_deref().map(Field::from));
            row.extend(self.criteria.is_sequential.then_some(Field::Flag(true)));
            table.push(row);
        }
        table
    }
}

/// The fields of a row of `comparisons.csv`, up to the column `reason`.
fn comparison_row(comparison: &Comparison, confidence: f64) -> Vec<Field> {
    let Comparison { suite, policy, baseline, record, plain, .. } = comparison;
    let mut row: Vec<Field> = [suite, policy, baseline].map(|name| name.as_str().into()).into();
    row.extend([comparison.games.into(), score(Some(plain.difference.value))]);
    row.extend(score_ends(plain.difference.interval(confidence)));
    row.push(number(plain.ratio.map(|ratio| ratio.value)));
    row.extend(ends(plain.ratio.and_then(|ratio| ratio.interval(confidence))));
    row.extend(record.map_or([None; 3], |record| [record.fewer, record.tied, record.more].map(Some)).map(Field::from));
    row.extend([plain.p_value, plain.p_holm].map(number));
    row.extend([plain.verdict.name().into(), plain.reason().into()]);
    row
}

pub(super) fn within_table(rows: &[Within], confidence: f64, partial: bool) -> Table {
    let mark = PartialMark(partial);
    let mut table = Table::new(mark.columns(WITHIN));
    for Within { suite, policy, queries, share, test } in rows {
        let mut row =
            vec![suite.as_str().into(), policy.as_str().into(), (*queries).into(), number(Some(share.mean.value))];
        row.extend(ends(share.interval(confidence)));
        let (baseline, test) = test.as_ref().map(|(baseline, test)| (baseline.as_str(), test)).unzip();
        row.push(baseline.into());
        row.extend([test.map(|test| test.difference.value), test.and_then(|test| test.p_holm)].map(number));
        row.push(test.map(|test| test.verdict.name()).into());
        table.push(mark.row(row));
    }
    table
}

/// The fields of a row of `summary.csv`, from the column `games` on.
fn summary_fields(summary: &Summary, confidence: f64, terms: Terms) -> Vec<Field> {
    let Summary { mean, adjusted, .. } = summary;
    let mut fields = vec![summary.games.into(), summary.won().into()];
    fields.extend([terms.is_maze.then_some(summary.capped).into(), summary.failed.into()]);
    fields.extend([Some(mean.value), summary.sd, mean.se()].map(score));
    fields.extend(score_ends(mean.interval(confidence)));
    let quantile =
        |value: Option<f64>| if terms.is_maze { value.map(|queries| queries as u64).into() } else { score(value) };
    fields.extend(summary.quantiles.map(quantile));
    let adjusted_mean = adjusted.map(|estimate| estimate.value);
    let adjusted_se = adjusted.and_then(|estimate| estimate.se());
    fields.push(score(summary.mean_won));
    fields.extend([adjusted_mean, adjusted_se, summary.variance_saved()].map(number));
    fields
}

fn number(value: Option<f64>) -> Field {
    value.map_or(Field::Empty, |value| Field::Number(value, 3))
}

/// A figure in the unit of the scores, which may be tiny. People are shown at least three of its digits.
fn score(value: Option<f64>) -> Field {
    let decimals =
        |value: f64| if value == 0.0 { 3 } else { (2.0 - value.abs().log10().floor()).clamp(3.0, 15.0) as usize };
    value.map_or(Field::Empty, |value| Field::Number(value, decimals(value)))
}

fn score_ends(interval: Option<Interval>) -> [Field; 2] {
    [interval.map(|ends| ends.low), interval.map(|ends| ends.high)].map(score)
}

fn ends(interval: Option<Interval>) -> [Field; 2] {
    interval.map_or([None; 2], |interval| [Some(interval.low), Some(interval.high)]).map(number)
}

pub(super) fn parameter(value: &Value) -> Field {
    match *value {
        Value::Integer(count @ 0..) => Field::Count(count as u64),
        Value::Integer(_) | Value::Number(_) => number(value.as_number()),
        Value::Flag(flag) => Field::Flag(flag),
        Value::Text(_) => value.to_string().into(),
    }
}
