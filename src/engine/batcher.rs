//! Cutting a stretch of games into batches of about equal work, with the known results filled in.

use std::ops::Range;
use std::time::Duration;

use super::worker::{Effort, Job, Part};
use super::{Batch, Pace, Players, Stretch, Timed};
use crate::base::error::Result;
use crate::plan::{Plan, Slot, SuiteId};

/// The seconds that a job should take: long against handing it over, short against an idle thread at the end.
const JOB_SECONDS: f64 = 0.04;

/// Fills in, by slot, the results of a game that need no playing. It is given the suite and the game's index.
pub(super) type LookUp<'a, R> = &'a mut dyn FnMut(SuiteId, u64, &mut [Option<Timed<R>>]) -> Result<()>;

pub(super) struct Batcher {
    /// The place of its stretch among those that are played.
    stretch: usize,
    suite: SuiteId,
    /// The indices of the games that are in no batch yet.
    pub left: Range<u64>,
    /// The policies that have not left the suite.
    pub playing: Vec<Slot>,
    /// By slot, how each policy plays, and what its games have cost so far.
    paces: Vec<Pace>,
    efforts: Vec<Effort>,
    /// By slot, whether the policy does not repeat its games.
    is_erratic: Vec<bool>,
    take_turns: bool,
    /// How many games it takes to meet each given board, if there are several.
    first_round: u64,
}

impl Batcher {
    pub fn new<R: Send>(plan: &Plan, place: usize, stretch: &Stretch, players: &dyn Players<Result = R>) -> Self {
        let suite = &plan.suites[stretch.suite];
        Self {
            stretch: place,
            suite: stretch.suite,
            left: stretch.games.indices(),
            playing: (0..stretch.policies.len()).map(Slot).collect(),
            paces: stretch.policies.iter().map(|&policy| players.pace(policy)).collect(),
            is_erratic: stretch.policies.iter().map(|&policy| plan.policies[policy].is_erratic).collect(),
            take_turns: players.take_turns(),
            efforts: vec![Effort::default(); stretch.policies.len()],
            first_round: if suite.population() > Some(1) { suite.round() } else { 0 },
        }
    }

    pub fn is_done(&self) -> bool {
        self.left.is_empty() || self.playing.is_empty()
    }

    /// Learns from a finished job what games cost.
    pub fn learn<R>(&mut self, job: &Job<R>) {
        for part in &job.parts {
            self.efforts[part.slot].add(part.effort);
        }
    }

    /// The next batch, of at most `most_games`, as one job or as several where it is worth sharing out by policy.
    pub fn next_batch<R>(&mut self, look_up: LookUp<R>, round: usize, most_games: u64) -> Result<Vec<Job<R>>> {
        let first = self.left.start;
        let costs = Vec::from_iter(self.playing.iter().map(|&slot| self.seconds_a_game(slot)));
        let parts = self.gather(&costs, look_up, most_games)?;
        Ok(self.share_out(round, first, parts, &costs))
    }

    /// What a policy's next game may cost. Where little is known, it errs high.
    fn seconds_a_game(&self, slot: Slot) -> f64 {
        let Effort { games, time, .. } = self.efforts[slot];
        let most_games = match self.paces[slot] {
            // Its games can be shorter than a hand-over. The batches grow only as it proves to be quick.
            Pace::PersistentProcess => (games / 4).clamp(1, 64),
            // Any game of a process may run into its timeout.
            Pace::Process => 1,
            // The given boards that are still to come may be far harder.
            _ if games < self.first_round => games.clamp(1, 16),
            _ => games.max(1),
        };
        (time.as_secs_f64() / games.max(1) as f64).max(JOB_SECONDS / most_games as f64)
    }

    /// Takes games until those without a result make a job's worth of work, and a whole batch for a policy that wants one.
    fn gather<R>(&mut self, costs: &[f64], look_up: LookUp<R>, most_games: u64) -> Result<Vec<Part<R>>> {
        let first = self.left.start;
        let most_games = most_games.min((Batch::<R>::MOST_RESULTS / self.playing.len()) as u64).max(1);
        let end = self.left.end.min(first + most_games);
        let empty = |&slot| Part { slot, results: Vec::new(), known_time: Duration::ZERO, effort: Effort::default() };
        let mut parts = Vec::from_iter(self.playing.iter().map(empty));
        let mut known = Vec::from_iter(self.paces.iter().map(|_| None));
        let mut seconds = 0.0;
        let mut least_end = first;
        while self.left.start < end && (seconds < JOB_SECONDS || self.left.start < least_end) {
            look_up(self.suite, self.left.start, &mut known)?;
            // A policy that does not repeat itself may have met another load then, so it plays beside the others again.
            if self.is_erratic.contains(&true) && self.playing.iter().any(|&slot| known[slot].is_none()) {
                for &slot in self.playing.iter().filter(|&&slot| self.is_erratic[slot]) {
                    known[slot] = None;
                }
            }
            for (part, cost) in parts.iter_mut().zip(costs) {
                if let Some((result, time)) = known[part.slot].take() {
                    part.results.push(Some(result));
                    part.known_time = part.known_time.saturating_add(time);
                    continue;
                }
                part.results.push(None);
                seconds += cost;
                if let Some(size) = self.paces[part.slot].batch_size() {
                    least_end = least_end.max(first.saturating_add(size as u64));
                }
            }
            self.left.start += 1;
        }
        Ok(parts)
    }

    fn share_out<R>(&self, round: usize, first: u64, parts: Vec<Part<R>>, costs: &[f64]) -> Vec<Job<R>> {
        let policies = parts.len();
        let empty = || Job { stretch: self.stretch, first, round, policies, parts: Vec::new(), failures: Vec::new() };
        // Any other batch was cut to about one job's worth.
        let may_be_long = parts[0].results.len() == 1 || self.paces.iter().any(|pace| pace.batch_size().is_some());
        if !may_be_long {
            return vec![Job { parts, ..empty() }];
        }
        let mut jobs = vec![empty()];
        let mut seconds = 0.0;
        for (part, cost) in parts.into_iter().zip(costs) {
            let cost = part.results.iter().filter(|result| result.is_none()).count() as f64 * cost;
            if cost > 0.0 && seconds > 0.0 && seconds + cost > JOB_SECONDS {
                jobs.push(empty());
                seconds = 0.0;
            }
            seconds += cost;
            jobs.last_mut().expect("there is a job").parts.push(part);
        }
        if self.take_turns {
            let opener = first as usize % jobs.len();
            jobs.rotate_left(opener);
        }
        jobs
    }
}
