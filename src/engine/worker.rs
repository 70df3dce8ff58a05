//! One thread's work: having each policy play the games of a batch that it lacks.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::{Batch, Pace, Players, Results, Seat, Stretch};
use crate::base::error::{Error, Result};
use crate::base::outcome::Failure;
use crate::plan::{Plan, PolicyId, Slot};

/// Games are dealt this many at a time: enough for a player's vector lanes, few enough for the cache.
const DEALT_AT_ONCE: usize = 256;

/// Work for one thread: a batch's games for all its policies or, where one game is work enough, for some of them.
pub(super) struct Job<R> {
    /// The place of its stretch among those that are played, and the index of its first game.
    pub stretch: usize,
    pub first: u64,
    /// The round of the experiment that its games belong to.
    pub round: usize,
    /// How many policies the whole batch has.
    pub policies: usize,
    pub parts: Vec<Part<R>>,
    pub failures: Vec<(PolicyId, Failure)>,
}

/// One policy's part of a batch.
pub(super) struct Part<R> {
    pub slot: Slot,
    /// A game that is still to be played has `None`.
    pub results: Vec<Option<R>>,
    /// The time that the known results took, when they were played.
    pub known_time: Duration,
    pub effort: Effort,
}

/// Games that were played just now, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    pub games: u64,
    pub time: Duration,
    pub slowest: Duration,
}

impl Effort {
    pub fn add(&mut self, other: Self) {
        self.games += other.games;
        self.time += other.time;
        self.slowest = self.slowest.max(other.slowest);
    }
}

impl<R> Job<R> {
    pub fn games(&self) -> usize {
        self.parts[0].results.len()
    }

    fn numbers(&self, stretch: &Stretch) -> Vec<u64> {
        (self.first..self.first + self.games() as u64).map(|index| stretch.games.number(index)).collect()
    }

    /// Fills the gaps in its results. After an error, it still holds the games that were finished.
    pub fn play(
        &mut self,
        plan: &Plan,
        stretch: &Stretch,
        players: &dyn Players<Result = R>,
        seat: &mut dyn Seat<R>,
        stop: &AtomicBool,
    ) -> Result<()>
    where
        R: Send,
    {
        let numbers = self.numbers(stretch);
        let batch_size = |part: &Part<R>| players.pace(stretch.policies[part.slot]).batch_size();
        let take_turns = players.take_turns();
        let at_once = self.parts.iter().filter_map(batch_size).max();
        let at_once = at_once.unwrap_or(if take_turns { 1 } else { DEALT_AT_ONCE });
        for start in (0..numbers.len()).step_by(at_once) {
            let chunk = start..numbers.len().min(start.saturating_add(at_once));
            // The offsets of the games that the seat holds.
            let mut dealt = Vec::new();
            let opener = if take_turns { numbers[start] as usize % self.parts.len() } else { 0 };
            let (later, sooner) = self.parts.split_at_mut(opener);
            for part in sooner.iter_mut().chain(later) {
                let mut missing = Vec::with_capacity(chunk.len());
                missing.extend(chunk.clone().filter(|&offset| part.results[offset].is_none()));
                if missing.is_empty() {
                    continue;
                }
                // Only the missing games are dealt, so that they make one batch however they are scattered.
                if missing != dealt {
                    seat.deal(stretch.suite, &Vec::from_iter(missing.iter().map(|&offset| numbers[offset])));
                    dealt = missing;
                }
                let policy = stretch.policies[part.slot];
                let mut results = Results {
                    games: Vec::with_capacity(dealt.len()),
                    out_of_turn: Vec::new(),
                    failures: Vec::new(),
                    wait: Duration::ZERO,
                    slowest: Duration::ZERO,
                };
                let stopwatch = Stopwatch::start(players.pace(policy));
                let play = || seat.play(policy, 0..dealt.len(), stop, &mut results);
                let ending = panic::catch_unwind(AssertUnwindSafe(play))
                    .unwrap_or_else(|_| Err(Error::failed("it panicked; mend it, and run again")));
                let games = (results.games.len() + results.out_of_turn.len()) as u64;
                part.effort.add(Effort { games, time: stopwatch.read(results.wait), slowest: results.slowest });
                for (place, result) in results.games.into_iter().enumerate().chain(results.out_of_turn) {
                    part.results[dealt[place]] = Some(result);
                }
                self.failures.extend(results.failures.into_iter().map(|failure| (policy, failure)));
                ending.map_err(|error| plan.blame(stretch.suite, policy, error))?;
            }
        }
        Ok(())
    }

    /// Takes out the results of a job that has every policy's part, and has finished them all.
    pub fn take_batch(&mut self, stretch: &Stretch) -> Batch<R> {
        let games = self.numbers(stretch);
        let mut results = Vec::with_capacity(games.len() * self.parts.len());
        for offset in 0..games.len() {
            results
                .extend(self.parts.iter_mut().map(|part| part.results[offset].take().expect("the game is finished")));
        }
        Batch {
            suite: stretch.suite,
            games,
            slots: self.parts.iter().map(|part| part.slot).collect(),
            results,
            times: self.parts.iter().map(|part| part.known_time.saturating_add(part.effort.time)).collect(),
            slowest: self.parts.iter().map(|part| part.effort.slowest).collect(),
            played: self.parts.iter().map(|part| part.effort.games).collect(),
        }
    }
}

/// Times a policy by this thread's time on a core if it works here, since a busy machine does not inflate that.
struct Stopwatch {
    wall: Instant,
    cpu: Option<Duration>,
}

impl Stopwatch {
    fn start(pace: Pace) -> Self {
        Self { wall: Instant::now(), cpu: if pace == Pace::InThread { thread_time() } else { None } }
    }

    fn read(&self, wait: Duration) -> Duration {
        match self.cpu.zip(thread_time()) {
            Some((start, now)) => now.saturating_sub(start),
            None => self.wall.elapsed().saturating_sub(wait),
        }
    }
}

fn thread_time() -> Option<Duration> {
    cfg_select! {
        any(target_os = "linux", target_os = "macos") => {
            rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
        }
        _ => { None }
    }
}
