//! The share of games won within a budget of queries, and its test against the baseline's.

use std::any::Any;

use super::Tally;
use crate::stats::{Entrant, Estimate, Meeting, Share, ShareTest, Side};

impl<'a> Side<'a> {
    /// The tally of a policy that is known to play the maze.
    pub fn maze_tally(self) -> &'a Tally {
        (self.tally as &dyn Any).downcast_ref().expect("only the maze has queries")
    }

    pub fn share_within(self, queries: u64) -> Share {
        let share = self.maze_tally().share_within(self.slot, queries);
        Share { mean: self.qualify(share.mean), ..share }
    }
}

/// Tests the two shares won within `queries`. The test is paired only if the tally has kept this budget.
fn test_within(queries: u64, meeting: &Meeting) -> ShareTest {
    let [policy, baseline] = meeting.sides();
    if meeting.is_paired()
        && let Some(tally) = policy.maze_tally().within(queries)
    {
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
    /// It is `None` if the policy has no games.
    pub fn new(suite: &str, queries: u64, policy: Entrant, baseline: Option<Entrant>) -> Option<Self> {
        let test = |baseline: Entrant| {
            Some((baseline.name.to_owned(), test_within(queries, &Meeting::of([policy, baseline])?)))
        };
        Some(Self {
            suite: suite.to_owned(),
            policy: policy.name.to_owned(),
            queries,
            share: policy.side(&policy.own_games()?, 0).share_within(queries),
            test: baseline.and_then(test),
        })
    }

    /// Gives the rows of one table their verdicts.
    pub fn decide(rows: &mut [Self], alpha: f64) {
        ShareTest::decide(rows.iter_mut().filter_map(|row| Some(&mut row.test.as_mut()?.1)).collect(), alpha);
    }
}
