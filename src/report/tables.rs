//! The tables that programs read.

use std::collections::{BTreeSet, HashMap};

use crate::base::table::{Field, Table};
use crate::maze_task::Within;
use crate::policy::Value;
use crate::report::{Findings, SuiteResults};
use crate::stats::{Comparison, Comparisons, Interval, Summary};

const SUMMARY: &str = "suite,policy,kind,size,density,games,won,capped,failed,mean,sd,se,ci_low,ci_high,\
                       min,median,p90,p99,max,mean_won,adjusted_mean,adjusted_se,variance_saved";
const DISTRIBUTION: &str = "suite,policy,queries,games,cdf";
const COMPARISONS: &str = "suite,policy,baseline,games,difference,ci_low,ci_high,ratio,ratio_low,ratio_high,\
                           fewer,tied,more,p_value,p_holm,verdict,reason,games_to_decide,paired,geometric_mean_ratio";
const ADJUSTED: &str = "adjusted_difference,adjusted_ci_low,adjusted_ci_high,adjusted_p_holm,adjusted_verdict";
pub(super) const WITHIN: &str = "suite,policy,queries,share,ci_low,ci_high,baseline,difference,p_holm,verdict";
pub(super) const QUANTILES: &str = "suite,policy,level,queries,ci_low,ci_high,tail_mean";
pub(super) const OVERALL: &str = "policy,baseline,suites,ratio,ratio_low,ratio_high,p_holm,verdict,reason";
const TIMING: &str = "suite,policy,games,queries,seconds";

/// The column that the tables of a partial run gain, so that a file which travels alone still says so.
#[derive(Clone, Copy)]
struct PartialMark(bool);

impl PartialMark {
    fn columns(self, names: &str) -> impl Iterator<Item = String> {
        names.split(',').chain(self.0.then_some("partial")).map(str::to_owned)
    }

    fn row(self, mut fields: Vec<Field>) -> Vec<Field> {
        fields.extend(self.0.then_some(Field::Flag(true)));
        fields
    }
}

impl Findings {
    pub(super) fn summary_table(&self) -> Table {
        let (mark, policies) = (self.mark(), &self.results.plan.policies);
        let shown = self.results.suites.iter().flat_map(|suite| &suite.policies);
        let keys: BTreeSet<&String> = shown.flat_map(|&policy| policies[policy].parameters.keys()).collect();
        let mut table = Table::new(mark.columns(SUMMARY).chain(keys.iter().map(|key| format!("param_{key}"))));
        for standings in self.standings() {
            let suite = standings.results;
            for (slot, policy) in suite.policies.iter().map(|&policy| &policies[policy]).enumerate() {
                let mut row = self.names(suite, slot);
                let (size, kept) = (suite.size().map(|size| size as u64), suite.tally.policy(slot));
                row.extend([policy.kind.as_str().into(), size.into(), number(suite.density())]);
                row.extend([suite.tally.games(), kept.won(), kept.capped(), kept.failed()].map(Field::from));
                row.extend(standings.by_slot.get(slot).into_iter().flat_map(|it| figures(it, standings.confidence())));
                row.resize(SUMMARY.split(',').count(), Field::Empty);
                let mut row = mark.row(row);
                row.extend(keys.iter().map(|&key| policy.parameters.get(key).map_or(Field::Empty, parameter)));
                table.push(row);
            }
        }
        table
    }

    /// As CSV straight away: heavy tails can give this one millions of rows.
    pub(super) fn distribution_csv(&self) -> Vec<u8> {
        let mark = self.mark();
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(mark.columns(DISTRIBUTION))?;
            for (suite, slot) in self.slots() {
                let (names, wins) =
                    ([&suite.suite.name, self.results.name_of(suite.policies[slot])], suite.tally.policy(slot).wins());
                for ((queries, games), (_, so_far)) in wins.iter().zip(wins.cumulative()) {
                    let cdf = so_far as f64 / suite.tally.games() as f64;
                    let figures = [queries.to_string(), games.to_string(), cdf.to_string()];
                    let fields = names.into_iter().chain(figures.iter().map(String::as_str));
                    writer.write_record(fields.chain(mark.0.then_some("true")))?;
                }
            }
            Ok(writer.into_inner().map_err(|error| error.into_error())?)
        };
        write().expect("writing to memory succeeds")
    }

    pub(super) fn timing_table(&self) -> Table {
        let mark = self.mark();
        let mut table = Table::new(mark.columns(TIMING));
        for (suite, slot) in self.slots() {
            let (mut row, kept) = (self.names(suite, slot), suite.tally.policy(slot));
            let seconds = number(kept.time().map(|time| time.as_nanos() as f64 / 1e9));
            row.extend([suite.tally.games().into(), kept.queries().to_string().into(), seconds]);
            table.push(mark.row(row));
        }
        table
    }

    pub(super) fn quantiles_table(&self) -> Table {
        let mark = self.mark();
        let mut table = Table::new(mark.columns(QUANTILES));
        for suite in self.standings() {
            for (summary, quantile) in
                suite.by_slot.iter().flat_map(|it| suite.quantiles(it).map(move |quantile| (it, quantile)))
            {
                let mut row = self.names(suite.results, summary.slot);
                row.extend([number(Some(quantile.level)), quantile.queries.into()]);
                row.extend(quantile.interval.map(Field::from).into_iter().chain([number(Some(quantile.tail_mean))]));
                table.push(mark.row(row));
            }
        }
        table
    }

    /// There is none unless a policy has met the baseline on several suites.
    pub(super) fn overall_table(&self) -> Option<Table> {
        let (mark, leagues) = (self.mark(), self.comparisons.leagues());
        let mut table = Table::new(mark.columns(OVERALL));
        for all in leagues.iter().flat_map(|league| &league.ranked) {
            let baseline = self.results.name_of(self.results.baseline);
            let mut row = vec![all.policy.into(), baseline.into(), (all.suites.len() as u64).into(), number(all.ratio)];
            row.extend(ends(all.interval).into_iter().chain([
                number(all.p_holm),
                all.verdict.name().into(),
                all.reason.into(),
            ]));
            table.push(mark.row(row));
        }
        (!leagues.is_empty()).then_some(table)
    }

    fn mark(&self) -> PartialMark {
        PartialMark(self.results.is_partial())
    }

    fn slots(&self) -> impl Iterator<Item = (&SuiteResults, usize)> {
        self.results.suites.iter().flat_map(|suite| (0..suite.policies.len()).map(move |slot| (suite, slot)))
    }

    fn names(&self, suite: &SuiteResults, slot: usize) -> Vec<Field> {
        vec![suite.suite.name.as_str().into(), self.results.name_of(suite.policies[slot]).into()]
    }
}

impl Comparisons {
    /// Columns that came later stand after `partial`, which so keeps its position.
    pub(super) fn table(&self, partial: bool) -> Table {
        let (mark, confidence, has_luck) = (PartialMark(partial), self.confidence(), self.criteria.has_luck);
        let is_grouped = self.rows.iter().any(|row| row.group.is_some());
        let overall: HashMap<&str, _> =
            self.overall(|row| &row.plain).iter().map(|all| (all.policy, all.ratio)).collect();
        let later = ADJUSTED.split(',').filter(|_| has_luck).chain(is_grouped.then_some("group"));
        let mut table = Table::new(mark.columns(COMPARISONS).chain(later.map(str::to_owned)));
        for (comparison, games) in
            self.rows.iter().zip(self.games_to_decide(|row| &row.plain, self.criteria.is_sequential))
        {
            let mut row = comparison_row(comparison, confidence);
            row.extend([games.into(), Field::Flag(comparison.record.is_some())]);
            row.push(number(overall[comparison.policy.as_str()].filter(|_| !is_grouped)));
            let (mut row, adjusted) = (mark.row(row), comparison.adjusted.as_ref());
            if has_luck {
                row.push(number(adjusted.map(|test| test.difference.value)));
                row.extend(ends(adjusted.and_then(|test| test.difference.interval(confidence))));
                row.extend([
                    number(adjusted.and_then(|test| test.p_holm)),
                    adjusted.map(|test| test.verdict.name()).into(),
                ]);
            }
            row.extend(comparison.group.as_deref().map(Field::from));
            table.push(row);
        }
        table
    }
}

/// As far as `reason`.
fn comparison_row(comparison: &Comparison, confidence: f64) -> Vec<Field> {
    let Comparison { suite, policy, baseline, record, plain, .. } = comparison;
    let mut row: Vec<Field> = [suite, policy, baseline].map(|name| name.as_str().into()).into();
    row.extend([comparison.games.into(), number(Some(plain.difference.value))]);
    row.extend(ends(plain.difference.interval(confidence)));
    row.push(number(plain.ratio.map(|ratio| ratio.value)));
    row.extend(ends(plain.ratio.and_then(|ratio| ratio.interval(confidence))));
    row.extend([record.map(|it| it.fewer), record.map(|it| it.tied), record.map(|it| it.more)].map(Field::from));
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
        row.extend([
            baseline.into(),
            number(test.map(|test| test.difference.value)),
            number(test.and_then(|test| test.p_holm)),
        ]);
        row.push(test.map(|test| test.verdict.name()).into());
        table.push(mark.row(row));
    }
    table
}

/// From `mean` on.
fn figures(summary: &Summary, confidence: f64) -> Vec<Field> {
    let Summary { mean, adjusted, .. } = summary;
    let mut fields: Vec<Field> = [Some(mean.value), summary.sd, mean.se()].map(number).into();
    fields.extend(ends(mean.interval(confidence)));
    fields.extend(summary.quantiles.map(|queries| queries.map(|queries| queries as u64).into()));
    let [adjusted_mean, adjusted_se] = [adjusted.map(|it| it.value), adjusted.and_then(|it| it.se())];
    fields.extend([summary.mean_won, adjusted_mean, adjusted_se, summary.variance_saved()].map(number));
    fields
}

fn number(value: Option<f64>) -> Field {
    value.map_or(Field::Empty, |value| Field::Number(value, 3))
}

fn ends(interval: Option<Interval>) -> [Field; 2] {
    [interval.map(|it| it.low), interval.map(|it| it.high)].map(number)
}

pub(super) fn parameter(value: &Value) -> Field {
    match *value {
        Value::Integer(count @ 0..) => Field::Count(count as u64),
        Value::Integer(_) | Value::Number(_) => number(value.as_number()),
        Value::Flag(flag) => Field::Flag(flag),
        Value::Text(_) => value.to_string().into(),
    }
}
