//! The few queries that did most to make a game as long as it was.

use crate::policy::Assessment;
use crate::report::words::figure;

/// The most regrets that are kept, and the most throws.
const MOST: usize = 3;
const LEAST_REGRET: f64 = 0.1;
/// A throw that changes nothing loses 1 query, so a turning point needs well more luck than that.
const LEAST_LUCK: f64 = 2.0;

/// A game's costliest choices, and its luckiest or unluckiest throws.
#[derive(Clone, Default)]
pub(crate) struct TurningPoints {
    /// Both lists have the largest amount first.
    regrets: Vec<TurningPoint>,
    throws: Vec<TurningPoint>,
}

#[derive(Clone, Copy)]
pub(super) struct TurningPoint {
    /// The query's number, counted from 1.
    pub query: u64,
    /// `regret`, `good luck` or `bad luck`.
    pub kind: &'static str,
    amount: f64,
}

impl TurningPoints {
    /// Keeps a query if its regret or its luck is among the largest so far.
    pub fn consider(&mut self, query: u64, assessment: &Assessment) {
        let keep = |kept: &mut Vec<TurningPoint>, kind, amount: f64, least: f64| {
            // A query that changes nothing is often followed by the very same one.
            let is_new = kept.iter().all(|point| point.amount != amount);
            if amount >= least && is_new && kept.get(MOST - 1).is_none_or(|last| amount > last.amount) {
                kept.insert(kept.partition_point(|point| point.amount >= amount), TurningPoint { query, kind, amount });
                kept.truncate(MOST);
            }
        };
        keep(&mut self.regrets, "regret", assessment.regret(), LEAST_REGRET);
        let kind = if assessment.luck < 0.0 { "bad luck" } else { "good luck" };
        keep(&mut self.throws, kind, assessment.luck.abs(), LEAST_LUCK);
    }

    pub(super) fn in_order(&self) -> Vec<TurningPoint> {
        let mut points = [&self.regrets[..], &self.throws].concat();
        points.sort_by_key(|point| point.query);
        points
    }
}

impl TurningPoint {
    /// Its amount and kind, as in "3.10 regret".
    pub fn words(&self) -> String {
        format!("{} {}", figure(self.amount, 2), self.kind)
    }
}
