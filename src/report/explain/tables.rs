//! The tables of an explanation.

use super::{Explanation, LISTED_MISTAKES, Loss, SuiteExplanation};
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
        self.table(&columns, |suite| {
            let (means, regret) = (&suite.means, suite.means.all.regret);
            let figures = [suite.mean, means.expected, regret.value].map(number);
            let first = [suite.reference.name().into(), suite.games.into()];
            vec![[&first[..], &figures, &[number(regret.se()), number(means.luck)]].concat()]
        })
    }

    pub(super) fn situations_table(&self) -> Table {
        self.table(&SITUATIONS, |suite| {
            let rows =
                suite.means.ranked_situations().into_iter().map(|(situation, loss @ Loss { decisions, regret })| {
                    let share = number(suite.means.share(loss));
                    vec![
                        situation.to_string().into(),
                        decisions.into(),
                        number(regret.value),
                        number(regret.se()),
                        share,
                    ]
                });
            rows.collect()
        })
    }

    pub(super) fn mistakes_table(&self) -> Table {
        self.table(&MISTAKES, |suite| {
            let rows = suite.mistakes.iter().take(LISTED_MISTAKES).map(|it| {
                let [chosen, best] = [it.choice, it.choice.other()].map(|choice| choice.name().into());
                vec![
                    it.game.into(),
                    it.query.into(),
                    chosen,
                    best,
                    Field::single(it.cost),
                    it.situation().to_string().into(),
                    suite.reference.name().into(),
                ]
            });
            rows.collect()
        })
    }

    /// Puts the suite and the policy before each row.
    fn table(&self, columns: &[&str], rows: impl Fn(&SuiteExplanation) -> Vec<Vec<Field>>) -> Table {
        let mut table = Table::new(columns.iter().copied());
        for suite in &self.suites {
            let names = [suite.name.as_str(), &self.policy].map(Field::from);
            rows(suite).iter().for_each(|row| table.push([&names[..], row].concat()));
        }
        table
    }
}

impl SuiteExplanation {
    /// For people: the headings of the figures, and those figures for each kind of mistake.
    pub(super) fn by_mistake(&self) -> (Vec<&'static str>, Vec<(Choice, Vec<String>)>) {
        let headings = ["regret", "share", "times"].into_iter().chain(Place::ALL.map(Place::short_name));
        let write = |queries: f64| figure(queries, self.decimals().max(1));
        let row = |(choice, loss): (Choice, Loss)| {
            let share = format!("{}%", figure(100.0 * self.means.share(loss).unwrap_or(0.0), 0));
            let totals = [write(loss.regret.value), share, grouped(loss.decisions)];
            (choice, totals.into_iter().chain(self.means.by_place(choice).map(write)).collect())
        };
        (headings.collect(), self.means.ranked_choices().into_iter().map(row).collect())
    }
}
