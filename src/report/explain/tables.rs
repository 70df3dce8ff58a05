//! The tables of an explanation.

use super::{Explanation, LISTED_MISTAKES, Loss, Means, SuiteExplanation};
use crate::base::table::{Field, Table};
use crate::base::text::grouped;
use crate::policy::situation::{Choice, Place};
use crate::report::words::figure;

pub(super) const SITUATIONS: [&str; 7] = ["suite", "policy", "situation", "decisions", "regret", "regret_se", "share"];
pub(super) const MISTAKES: [&str; 9] =
    ["suite", "policy", "game", "query", "chosen", "best", "cost", "situation", "against"];

fn number(number: impl Into<Option<f64>>) -> Field {
    number.into().map_or(Field::Empty, |number| Field::Number(number, 2))
}

impl Explanation {
    pub fn summary_table(&self) -> Table {
        let columns = ["suite", "policy", "against", "games", "mean", "reference", "regret", "regret_se", "luck"];
        let mut table = Table::new(columns);
        for suite in &self.suites {
            let Means { expected, luck, all: Loss { regret, .. }, .. } = suite.means;
            let mut row = self.names(suite);
            row.extend([suite.reference.name().into(), suite.games.into()]);
            row.extend([suite.mean, expected, regret.value].map(number));
            row.extend([number(regret.se()), number(luck)]);
            table.push(row);
        }
        table
    }

    pub(super) fn situations_table(&self) -> Table {
        let mut table = Table::new(SITUATIONS);
        for suite in &self.suites {
            for (situation, loss) in suite.means.ranked_situations() {
                let mut row = self.names(suite);
                row.extend([situation.to_string().into(), loss.decisions.into()]);
                row.extend([Some(loss.regret.value), loss.regret.se(), suite.means.share(loss)].map(number));
                table.push(row);
            }
        }
        table
    }

    pub(super) fn mistakes_table(&self) -> Table {
        let mut table = Table::new(MISTAKES);
        for suite in &self.suites {
            for mistake in suite.mistakes.iter().take(LISTED_MISTAKES) {
                let mut row = self.names(suite);
                row.extend([mistake.game, mistake.query].map(Field::from));
                row.extend([mistake.choice.name().into(), mistake.choice.other().name().into()]);
                row.push(Field::single(mistake.cost));
                row.extend([mistake.situation().to_string().into(), suite.reference.name().into()]);
                table.push(row);
            }
        }
        table
    }

    /// The fields that start each row: the suite and the policy.
    fn names(&self, suite: &SuiteExplanation) -> Vec<Field> {
        vec![suite.name.as_str().into(), self.policy.as_str().into()]
    }
}

impl SuiteExplanation {
    /// The table that people read: its headings, and a row of written figures for each kind of mistake.
    pub(super) fn by_mistake(&self) -> (Vec<&'static str>, Vec<(Choice, Vec<String>)>) {
        let headings = ["regret", "share", "times"].into_iter().chain(Place::ALL.map(Place::short_name));
        let write = |queries: f64| self.queries_in_words(queries);
        let row = |(choice, loss): (Choice, Loss)| {
            let share = format!("{}%", figure(100.0 * self.means.share(loss).unwrap_or(0.0), 0));
            let totals = [write(loss.regret.value), share, grouped(loss.decisions)];
            (choice, totals.into_iter().chain(self.means.by_place(choice).map(write)).collect())
        };
        (headings.collect(), self.means.ranked_choices().into_iter().map(row).collect())
    }
}
