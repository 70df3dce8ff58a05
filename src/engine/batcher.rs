//! Cutting the games that are left into batches of about equal work, with known results filled in.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::worker::{Effort, PolicyGames, Task};
use super::{Engine, Known, Sink, SuiteContext};
use crate::base::error::Result;
use crate::plan::{PolicyId, Slot, SuiteId};

/// The seconds that a task should take: long against handing it over, short against an idle thread at the end.
const TASK_SECONDS: f64 = 0.04;

pub(super) struct Batcher<'a> {
    engine: &'a Engine<'a>,
    /// The suite being cut, and the index of its next game.
    suite: Arc<SuiteContext>,
    next: u64,
    /// By slot, on this suite so far.
    efforts: Vec<Effort>,
}

impl<'a> Batcher<'a> {
    pub fn starting_at(suite: SuiteId, engine: &'a Engine, sink: &dyn Sink) -> Self {
        let context = Arc::new(SuiteContext::new(engine.plan, engine.shard, suite, sink.row_format(suite)));
        Self {
            engine,
            next: sink.games(suite),
            efforts: vec![Effort::default(); context.players.len()],
            suite: context,
        }
    }

    /// Learns from a finished task what games cost.
    pub fn learn(&mut self, task: &Task) {
        if task.suite.id == self.suite.id {
            task.parts.iter().for_each(|part| self.efforts[part.slot].add(part.effort));
        }
    }

    /// The next batch as one task, or as several where it is worth sharing out by policy.
    pub fn next_batch(
        &mut self,
        known: Known,
        sink: &dyn Sink,
        stopped: &BTreeSet<SuiteId>,
    ) -> Result<Option<Vec<Task>>> {
        while self.next >= self.suite.games || stopped.contains(&self.suite.id) {
            let Some(suite) = self.engine.plan.suite_ids().nth(self.suite.id.0 + 1) else { return Ok(None) };
            *self = Self::starting_at(suite, self.engine, sink);
        }
        let (first, costs) = (self.next, self.seconds_a_game());
        let parts = self.gather(&costs, known)?;
        Ok(Some(self.share_out(first, parts, &costs)))
    }

    /// By slot. Where little is known, they err high.
    fn seconds_a_game(&self) -> Vec<f64> {
        let suite = &self.engine.plan.suites[self.suite.id];
        let has_many_boards = suite.boards.population().is_some_and(|boards| boards > 1);
        let cost = |(&policy, &Effort { games, time }): (&PolicyId, &Effort)| {
            let most_games = match self.engine.policies.factory(policy) {
                // Its games can be shorter than a hand-over. The batches grow only as it proves to be quick.
                _ if self.engine.plan.policies[policy].is_persistent() => (games / 4).clamp(1, 64),
                // Any game of a bot may run into its timeout.
                Ok(factory) if factory.is_external() => 1,
                // The boards of a folder that are still to come may be far harder.
                _ if has_many_boards && games < suite.round() => games.clamp(1, 16),
                _ => games.max(1),
            };
            (time.as_secs_f64() / games.max(1) as f64).max(TASK_SECONDS / most_games as f64)
        };
        self.suite.players.iter().zip(&self.efforts).map(cost).collect()
    }

    /// Takes games until their gaps make a task's worth of work, and a whole batch for any policy that wants one.
    fn gather(&mut self, costs: &[f64], known: Known) -> Result<Vec<PolicyGames>> {
        let plan = self.engine.plan;
        let look = plan.next_look(self.suite.id, self.next);
        let end = self.suite.games.min(self.next + self.suite.most_games_in_a_batch()).min(look);
        let mut parts =
            Vec::from_iter((0..costs.len()).map(|slot| PolicyGames { slot: Slot(slot), ..Default::default() }));
        let (mut results, mut seconds) = (vec![None; costs.len()], 0.0);
        let (first, mut least_end) = (self.next, self.next);
        let batch_sizes = Vec::from_iter(self.batch_sizes());
        while self.next < end && (seconds < TASK_SECONDS || self.next < least_end) {
            known(self.suite.id, self.next, &mut results)?;
            for (_, size) in batch_sizes.iter().filter(|&&(slot, _)| results[slot].is_none()) {
                least_end = least_end.max(first.saturating_add(*size as u64));
            }
            for ((part, result), cost) in parts.iter_mut().zip(&mut results).zip(costs) {
                part.results.push(result.map(|(played, _)| played));
                match result.take() {
                    Some((_, time)) => part.known_time = part.known_time.saturating_add(time),
                    None => seconds += cost,
                }
            }
            self.next += 1;
        }
        Ok(parts)
    }

    /// The slot of each policy that decides in batches, and their size.
    fn batch_sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        let size = |(slot, &policy): (usize, &PolicyId)| Some((slot, self.engine.policies.batch_size(policy)?));
        self.suite.players.iter().enumerate().filter_map(size)
    }

    fn share_out(&self, first: u64, parts: Vec<PolicyGames>, costs: &[f64]) -> Vec<Task> {
        let task = || Task { suite: Arc::clone(&self.suite), first, parts: Vec::new(), failures: Vec::new() };
        let (mut tasks, mut seconds) = (vec![task()], 0.0);
        // Only these can be much more than a task's worth.
        let may_be_long = parts[0].results.len() == 1 || self.batch_sizes().next().is_some();
        for part in parts {
            let gaps = || part.results.iter().filter(|result| result.is_none()).count();
            let cost = if may_be_long { gaps() as f64 * costs[part.slot] } else { 0.0 };
            if cost > 0.0 && seconds > 0.0 && seconds + cost > TASK_SECONDS {
                tasks.push(task());
                seconds = 0.0;
            }
            seconds += cost;
            tasks.last_mut().expect("there is a task").parts.push(part);
        }
        tasks
    }
}
