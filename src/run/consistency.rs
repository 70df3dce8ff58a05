//! Whether a policy plays a game the same way each time, in a new process and after other games.

use std::time::{Duration, SystemTime};

use super::{GameResult, Task};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::engine::{Engine, Games, Players, Stretch};
use crate::plan::{Plan, PolicyId, SuiteId};

/// How many games are a few. Each may cost the start of a process.
pub(super) const FEW: u64 = 4;
/// More than a bot's reading of the time of day may be behind the lab's.
const CLOCK_LAG: Duration = Duration::from_millis(30);

pub(super) type GameId = (SuiteId, u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Consistency {
    Repeats,
    /// A new process always plays it alike, but one that has played other games does not.
    CarriesState,
    Erratic,
}

/// Plays single games of the only policy of a plan.
pub(super) struct Replays<'a, T: Task> {
    pub plan: &'a Plan,
    pub players: &'a dyn Players<Result = T::Result>,
    pub control: Control<'a>,
}

impl<T: Task> Replays<'_, T> {
    /// Plays each game in a new process or, if `in_turn`, all of them in one. A timeout shows nothing, and gives `None`.
    pub fn play(&self, games: &[GameId], in_turn: bool) -> Result<Vec<Option<T::Result>>> {
        self.players.prepare(self.control)?;
        let control = self.control.with_threads(if in_turn { 1 } else { self.control.threads.min(games.len()) });
        let stretches =
            Vec::from_iter(games.iter().map(|&(suite, game)| Stretch::alone(suite, Games::Listed(vec![game]))));
        let mut results = Vec::new();
        let engine = Engine { renews_seats: !in_turn, ..Engine::new(self.plan, self.players, control) };
        engine.for_each_batch(&stretches, &mut |batch| {
            results.extend(
                batch.results.into_iter().map(|result| (result.outcome() != Outcome::Timeout).then_some(result)),
            );
            Ok(())
        })?;
        Ok(results)
    }

    pub fn consistency(&self, games: &[GameId]) -> Result<Consistency> {
        let first = self.play(games, false)?;
        let agrees = |results: Vec<Option<T::Result>>| {
            first.iter().cycle().zip(results).all(|(a, b)| a.as_ref().zip(b).is_none_or(|(a, b)| a.is_same_game(&b)))
        };
        // A policy that goes by the clock agrees with itself most of the time, so one more try would not do.
        if !agrees(self.play(&games.repeat(2), false)?) {
            return Ok(Consistency::Erratic);
        }
        if self.plan.has_bot() {
            wait_for_next_second();
        }
        if !agrees(self.play(games, false)?) {
            return Ok(Consistency::Erratic);
        }
        Ok(if agrees(self.play(&games.repeat(2), true)?) { Consistency::Repeats } else { Consistency::CarriesState })
    }
}

/// Whether a persistent bot plays its first games alike in each new process, but otherwise one after the other.
pub(crate) fn carries_state<T: Task>(task: &T, plan: &Plan, bot: PolicyId, control: Control) -> Result<bool> {
    if !plan.policies[bot].is_persistent() {
        return Ok(false);
    }
    let plan = Plan { luck: false, ..plan.with_only(&plan.policies[bot]) };
    let players = task.players(&plan, &[(SuiteId(0), PolicyId(0))])?;
    let games = Vec::from_iter((0..FEW).map(|game| (SuiteId(0), game)));
    Ok(Replays::<T> { plan: &plan, players: &*players, control }.consistency(&games)? == Consistency::CarriesState)
}

/// A bot that seeds itself with `time(0)` agrees with itself for a whole second.
pub(crate) fn wait_for_next_second() {
    let past = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(past.into()) + CLOCK_LAG);
}
