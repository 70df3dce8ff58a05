//! Writing and reading the seeded programs' rows of `games.csv`.

use std::io::Write;

use super::Scored;
use crate::base::outcome::Outcome;
use crate::base::table::without_formula;
use crate::plan::{Plan, PolicyId, Scoring, Seeder, Slot, SuiteId};
use crate::run::{Fields, RowFormat};

pub(super) const HEADER: &str = "suite,policy,game,seed,input,outcome,score,seconds\n";
const OUTCOME: usize = 5;
const SCORE: usize = 6;
const SECONDS: usize = 7;
/// About the bytes of a row's numbers.
const NUMBERS: usize = 40;

/// The result in a row, or what is wrong with it.
pub(super) fn read(scoring: Scoring, row: &Fields) -> Result<Scored, String> {
    let score = match row.outcome(OUTCOME)? {
        Outcome::Won => Ok(Some(row.number(SCORE)?)
            .filter(|&score| scoring.fault_of(score).is_none())
            .ok_or_else(|| row.complaint(SCORE))?),
        Outcome::Capped => return Err(row.complaint(OUTCOME)),
        failure => Err(failure),
    };
    let seconds: Option<f64> = (!row.text(SECONDS).is_empty()).then(|| row.number(SECONDS)).transpose()?;
    let datum = |(name, field): (Option<&str>, &[u8])| {
        let field = String::from_utf8_lossy(field);
        let (name, value) = name.map_or_else(|| field.split_once('='), |name| Some((name, &*field)))?;
        (!value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
    };
    Ok(Scored {
        microseconds: seconds.map(|seconds| (seconds * 1e6).round() as u64),
        data: row.from(SECONDS + 1).filter_map(datum).collect(),
        ..Scored::new(score)
    })
}

/// Writes the rows of one suite.
pub(crate) struct RowWriter {
    /// For each player, the names of the suite and of itself as two fields.
    openings: Vec<String>,
    seeder: Seeder,
    columns: Vec<String>,
}

impl RowWriter {
    pub(super) fn new(plan: &Plan, suite: SuiteId, columns: &[String]) -> Self {
        let opening =
            |policy: PolicyId| format!("{},{}", field(&plan.suites[suite].name), field(&plan.policies[policy].name));
        let openings = plan.players(suite).into_iter().map(opening).collect();
        Self { openings, seeder: plan.seeder(suite), columns: columns.to_vec() }
    }
}

impl RowFormat<Scored> for RowWriter {
    fn typical_row(&self, slot: Slot, _: u64, _: bool) -> usize {
        self.openings[slot].len() + self.seeder.input(0).map_or(0, str::len) + NUMBERS
    }

    fn bytes_a_game(&self) -> usize {
        (0..self.openings.len()).map(|slot| self.typical_row(Slot(slot), 0, false) + NUMBERS).sum()
    }

    fn write(&self, game: u64, slots: &[Slot], results: &[Scored], out: &mut Vec<u8>) {
        let seed = field(&self.seeder.seed_in_words(game));
        let input = field(self.seeder.input(game).unwrap_or_default());
        for (&slot, Scored { outcome, score, microseconds, data }) in slots.iter().zip(results) {
            let score = score.map(|score| score.to_string()).unwrap_or_default();
            let seconds =
                microseconds.map(|time| format!("{}.{:06}", time / 1_000_000, time % 1_000_000)).unwrap_or_default();
            let mut row = format!("{},{game},{seed},{input},{},{score},{seconds}", self.openings[slot], outcome.name());
            for column in &self.columns {
                let value = data.iter().find(|(name, _)| name == column).map(|(_, value)| field(value));
                row += &format!(",{}", value.unwrap_or_default());
            }
            for (name, value) in data.iter().filter(|(name, _)| !self.columns.contains(name)) {
                row += &format!(",{}", field(&format!("{name}={value}")));
            }
            writeln!(out, "{row}").expect("writing to memory succeeds");
        }
    }
}

/// A text without line breaks, as a field that a spreadsheet takes as text.
fn field(text: &str) -> String {
    let text = without_formula(text.to_owned());
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
