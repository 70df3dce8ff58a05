//! The share of games won within a budget of queries, and its test against the baseline's.

use super::Tally;
use crate::stats::{Estimate, Share, ShareTest, Side};

impl Side<'_, Tally> {
    pub fn share_within(self, queries: u64) -> Share {
        let share = self.tally.share_within(self.slot, queries);
        Share { mean: self.qualify(share.mean), ..share }
    }
}

/// Tests the two shares won within `queries`. The test is paired only if the tally has kept this budget.
fn test_within(queries: u64, [policy, baseline]: [Side<Tally>; 2], is_paired: bool) -> ShareTest {
    if is_paired && let Some(tally) = policy.tally.within(queries) {
        return ShareTest::of_wins([Side { tally, ..policy }, Side { tally, ..baseline }], true);
    }
    let [ours, theirs] = [policy, baseline].map(|side| side.share_within(queries).mean);
    ShareTest::new([ours.value, theirs.value], Estimate::sum(&[ours, theirs.scaled(-1.0)]), false)
}

/// A row of `within.csv`.
#[derive(Clone, Debug)]
pub(crate) struct Within {
    pub suite: String,
    pub policy: String,
    pub queries: u64,
    pub share: Share,
    /// The baseline's name, and the test against it. The baseline's own row has none.
    pub test: Option<(String, ShareTest)>,
}

impl Within {
    /// `baseline` comes with whether it is paired with the policy.
    pub fn new(suite: &str, queries: u64, policy: Side<Tally>, baseline: Option<(Side<Tally>, bool)>) -> Self {
        let test = |(baseline, is_paired): (Side<Tally>, bool)| {
            (baseline.name.to_owned(), test_within(queries, [policy, baseline], is_paired))
        };
        Self {
            suite: suite.to_owned(),
            policy: policy.name.to_owned(),
            queries,
            share: policy.share_within(queries),
            test: baseline.map(test),
        }
    }

    /// Gives the rows of one table their verdicts.
    pub fn decide(rows: &mut [Self], alpha: f64) {
        ShareTest::decide(rows.iter_mut().filter_map(|row| Some(&mut row.test.as_mut()?.1)).collect(), alpha);
    }
}
