//! What `lab tune` prints and writes.

mod figures;
mod output;
mod page;
mod prose;

pub(crate) use prose::progress_in_words;

use super::tables::parameter;
use super::{Findings, Results};
use crate::base::table::{Field, Format, Table};
use crate::plan::Tunable;
use crate::policy::Value;
use crate::run::Task;
use crate::tune::{Credit, Generation, Judgement, Share, State, Trial};

const BEST: &str = "best.toml";

/// A finished search, and its verdict.
pub(crate) struct Tuning {
    tunable: Tunable,
    state: State,
    /// A larger budget would change nothing.
    is_settled: bool,
    trial: Judgement,
    credit: Credit,
    pub findings: Findings,
    /// The text of `best.toml`, the experiment that compares the tuned values with the starting ones.
    best: String,
    /// The tuned value of each range.
    tuned: Vec<Value>,
}

impl Tuning {
    pub fn new<T: Task>(
        tunable: Tunable,
        state: State,
        is_settled: bool,
        trial: Trial<T>,
        credit: Credit,
        best: String,
    ) -> Self {
        let tuned = tunable.values(&state.tuned());
        let findings = Findings::new(Results::of_tallies(trial.plan.clone(), trial.tallies.clone()));
        Self { tunable, state, is_settled, trial: trial.judgement(), credit, findings, best, tuned }
    }

    /// A range's share of the gain, if that was shared out.
    fn share(&self, index: usize) -> Option<Share> {
        if let Credit::Shares(shares) = &self.credit { Some(shares[index]) } else { None }
    }

    /// The table of starting and tuned values. The format for people adds the verdict.
    pub fn render(&self, format: Format) -> String {
        let field = |value: &Value| if format == Format::Json { parameter(value) } else { cell(value) };
        let mut table = Table::new(["parameter", "start", "tuned", "gain_share", "gain_share_se"]);
        for (index, range) in self.tunable.ranges.iter().enumerate() {
            let mut row = vec![cell(&Value::Text(range.key.clone())), field(&range.start), field(&self.tuned[index])];
            row.extend(match self.share(index) {
                Some(share) => [share.value, share.standard_error].map(|number| Field::Number(number, 2)),
                None => [Field::Empty, Field::Empty],
            });
            table.push(row);
        }
        match format {
            Format::Table => {
                let comparisons =
                    self.findings.comparisons.render_for_people(self.findings.results.terms(), false, None);
                let values = if self.share(0).is_some() { table } else { table.narrowed("parameter,start,tuned") };
                format!("{}\n{comparisons}\n{}\n", values.render(format), self.conclusion().join("\n"))
            }
            _ => table.render(format),
        }
    }

    /// Each generation's settings, and then the centre that followed from them.
    fn history(&self) -> Table {
        let columns = ["generation", "spent", "role", "games", "unwon", "mean"].map(str::to_owned);
        let keys = self.tunable.ranges.iter().map(|range| format!("param_{}", range.key));
        let mut table = Table::new(columns.into_iter().chain(keys));
        for (number, (spent, generation)) in (1u64..).zip(self.generations()) {
            let mut push = |role: &str, counts: [Option<u64>; 2], mean: f64, positions: &[f64]| {
                let mut row = vec![number.into(), spent.into(), role.into()];
                row.extend(counts.map(Field::from));
                // The search keeps logarithms, so without rounding a mean of 5000 would be 4999.999999999997.
                row.push(Field::Number(if self.tunable.plan.is_maze() { (mean * 1e6).round() / 1e6 } else { mean }, 2));
                row.extend(self.tunable.values(positions).iter().map(cell));
                table.push(row);
            };
            for setting in &generation.settings {
                let role = if setting.is_dropped { "dropped" } else { "tried" };
                push(
                    role,
                    [setting.games, setting.unwon].map(Some),
                    setting.mean.unwrap_or(setting.score.exp()),
                    &setting.positions,
                );
            }
            push("centre", [None; 2], generation.estimate, &generation.next.centre);
        }
        table
    }

    /// Each generation, with the number of games that the search had spent by its end.
    fn generations(&self) -> impl Iterator<Item = (u64, &Generation)> {
        self.state.generations.iter().scan(0u64, |spent, generation| {
            *spent = spent.saturating_add(generation.spent());
            Some((*spent, generation))
        })
    }
}

/// A value in full. Text that a spreadsheet would run as a formula gets an apostrophe in front.
fn cell(value: &Value) -> Field {
    match value {
        Value::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}").into(),
        _ => value.to_string().into(),
    }
}
