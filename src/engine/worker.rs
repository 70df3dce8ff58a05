//! One thread's work: dealing a task's games, and having each policy play those that it lacks.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::policies::MOST_PLAYERS;
use super::{Batch, PreparedPolicies, SuiteContext};
use crate::base::error::{Error, Result};
use crate::base::outcome::Failure;
use crate::maze::{Deal, Played};
use crate::plan::{Plan, PolicyId, Slot};
use crate::policy::{Limits, Player};

/// Boards are dealt this many at a time: enough for a player's vector lanes, few enough for the cache.
const DEALT_AT_ONCE: usize = 256;

/// A batch for one thread to play: for all its policies or, where one game is work enough, for some of them.
pub(super) struct Task {
    pub suite: Arc<SuiteContext>,
    /// The first game's index in the shard.
    pub first: u64,
    pub parts: Vec<PolicyGames>,
    pub failures: Vec<(PolicyId, Failure)>,
}

/// One policy's part of a batch.
#[derive(Default)]
pub(super) struct PolicyGames {
    pub slot: Slot,
    /// `None` for a game that is still to be played.
    pub results: Vec<Option<Played>>,
    /// The time that the known results took, when they were played.
    pub known_time: Duration,
    pub effort: Effort,
}

/// Games that were played just now, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    pub games: u64,
    pub time: Duration,
}

impl Effort {
    pub fn add(&mut self, other: Self) {
        (self.games, self.time) = (self.games + other.games, self.time + other.time);
    }
}

impl Task {
    pub fn games(&self) -> usize {
        self.parts[0].results.len()
    }

    /// The tally and the rows, if the task has every policy's part. Its games are all finished.
    pub fn to_batch(&self) -> Option<Batch> {
        let mut batch = (self.parts.len() == self.suite.players.len()).then(|| self.suite.batch(self.games()))?;
        let mut results = Vec::with_capacity(self.parts.len());
        for offset in 0..self.games() {
            results.clear();
            results.extend(self.parts.iter().map(|part| part.results[offset].expect("the game is finished")));
            self.suite.add(&mut batch, self.first + offset as u64, &results);
        }
        for part in &self.parts {
            batch.tally.add_time(part.slot.0, part.known_time.saturating_add(part.effort.time));
        }
        Some(batch)
    }
}

pub(super) struct Worker<'a> {
    plan: &'a Plan,
    policies: &'a PreparedPolicies,
    limits: Limits<'a>,
    players: HashMap<PolicyId, Box<dyn Player>>,
    /// The games at hand come first.
    deals: Vec<Deal>,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, policies: &'a PreparedPolicies, limits: Limits<'a>) -> Self {
        Self { plan, policies, limits, players: HashMap::new(), deals: Vec::new() }
    }

    /// Fills the task's gaps. After an error, it still holds the games that were finished.
    pub fn play(&mut self, task: &mut Task) -> Result<()> {
        self.limits.check_stop()?;
        Limits { stop: &task.suite.is_stopped, ..self.limits }.check_stop()?;
        let (games, suite) = (task.games(), &task.suite);
        self.players.retain(|policy, _| suite.players.binary_search(policy).is_ok());
        let batch_sizes = task.parts.iter().filter_map(|part| self.policies.batch_size(suite.players[part.slot]));
        let at_once = batch_sizes.max().map_or(DEALT_AT_ONCE, |wanted| wanted.min(games));
        for chunk in (0..games).step_by(at_once).map(|start| start..games.min(start + at_once)) {
            let mut is_dealt = false;
            for part in task.parts.iter_mut().filter(|part| part.results[chunk.clone()].contains(&None)) {
                if !std::mem::replace(&mut is_dealt, true) {
                    self.deal(suite, task.first + chunk.start as u64, chunk.len());
                }
                let (policy, results) = (suite.players[part.slot], &mut part.results[chunk.clone()]);
                let play = AssertUnwindSafe(|| self.fill_gaps(policy, results, &mut part.effort, &mut task.failures));
                let ended = panic::catch_unwind(play);
                let ended = ended.unwrap_or_else(|_| Err(Error::failed("it panicked; mend it, and run again")));
                ended.map_err(|error| self.plan.blame(suite.id, policy, error))?;
            }
        }
        Ok(())
    }

    fn deal(&mut self, suite: &SuiteContext, first: u64, games: usize) {
        for (offset, game) in (first..).take(games).map(|index| suite.game(index)).enumerate() {
            match self.deals.get_mut(offset) {
                Some(deal) => suite.dealer.deal_over(deal, game),
                None => self.deals.push(suite.dealer.deal(game)),
            }
        }
    }

    /// Has one policy play those of the dealt games that have no result.
    fn fill_gaps(
        &mut self,
        policy: PolicyId,
        results: &mut [Option<Played>],
        effort: &mut Effort,
        failures: &mut Vec<(PolicyId, Failure)>,
    ) -> Result<()> {
        let factory = self.policies.factory(policy)?;
        let mut player = self.players.remove(&policy).unwrap_or_else(|| factory.player());
        let gaps: Vec<usize> = (0..results.len()).filter(|&offset| results[offset].is_none()).collect();
        let (mut played, wall_start, cpu_start) = (Vec::with_capacity(gaps.len()), Instant::now(), thread_time());
        let ended = gaps
            .chunk_by(|a, b| a + 1 == *b)
            .try_for_each(|run| player.play_all(&self.deals[run[0]..][..run.len()], self.limits, &mut played));
        let cpu_time = cpu_start.zip(thread_time()).map(|(from, to)| to.saturating_sub(from));
        let works_elsewhere = factory.is_external() || factory.batch_size().is_some();
        let wall_time = wall_start.elapsed().saturating_sub(player.take_wait());
        let time = cpu_time.filter(|_| !works_elsewhere).unwrap_or(wall_time);

        gaps.iter().zip(&played).for_each(|(&offset, &played)| results[offset] = Some(played));
        effort.add(Effort { games: played.len() as u64, time });
        failures.extend(player.take_failures().into_iter().map(|failure| (policy, failure)));
        if ended.is_ok() && self.players.len() < MOST_PLAYERS {
            self.players.insert(policy, player);
        }
        ended
    }
}

/// This thread's time on a core, which a busy machine or a suspended run does not inflate.
fn thread_time() -> Option<Duration> {
    cfg_select! {
        any(target_os = "linux", target_os = "macos") => {
            rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
        }
        _ => { None }
    }
}
