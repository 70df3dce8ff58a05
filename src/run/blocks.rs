//! Cutting the games that are left into blocks of about equal work, with stored results filled in.

use std::sync::Arc;
use std::time::Duration;

use super::Manifest;
use super::ledger::Ledger;
use super::source::Source;
use super::task::{Column, Pitch, Task};
use crate::error::Result;
use crate::maze::Played;

/// The seconds that a task should take: long against handing it over, short against an idle thread at the end.
const TASK_SECONDS: f64 = 0.04;
/// The most results in a block of several games, and the most bytes of rows.
pub(super) const BLOCK_RESULTS: usize = 4096;
const BLOCK_BYTES: usize = 1 << 19;

/// What to do about games that no source has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gaps {
    Play,
    /// Failed games count as gaps too.
    PlayAndRetry,
    /// The suite ends at the first one.
    Leave,
}

pub(super) struct Cutter<'a> {
    manifest: &'a Manifest,
    sources: &'a mut [Source],
    gaps: Gaps,
    /// The suite being cut, and the place of its next game.
    pitch: Arc<Pitch>,
    next: u64,
    /// For each of its players, the games played so far and the time that they took.
    efforts: Vec<(u64, Duration)>,
}

impl<'a> Cutter<'a> {
    pub fn new(manifest: &'a Manifest, sources: &'a mut [Source], gaps: Gaps, ledger: &Ledger) -> Self {
        let pitch = Arc::new(Pitch::new(manifest, 0));
        let efforts = vec![Default::default(); pitch.players.len()];
        Self { manifest, sources, gaps, pitch, next: ledger.games(0), efforts }
    }

    /// Learns from a finished task what games cost.
    pub fn learn(&mut self, suite: usize, task: &Task) {
        for column in task.columns.iter().filter(|_| suite == self.pitch.suite) {
            let (games, time) = &mut self.efforts[column.index];
            (*games, *time) = (*games + column.effort.0, *time + column.effort.1);
        }
    }

    /// The next block as one task, or as several where a single game is worth sharing out by policy.
    pub fn next_block(
        &mut self,
        ledger: &Ledger,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<(Arc<Pitch>, Vec<Task>)>> {
        loop {
            let (first, prices) = (self.next, self.prices());
            let columns = self.gather(&prices, ledger, should_stop)?;
            if self.next > first {
                return Ok(Some((Arc::clone(&self.pitch), share_out(first, columns, &prices))));
            }
            let suite = self.pitch.suite + 1;
            if suite == self.manifest.experiment.suites.len() {
                return Ok(None);
            }
            (self.pitch, self.next) = (Arc::new(Pitch::new(self.manifest, suite)), ledger.games(suite));
            self.efforts = vec![Default::default(); self.pitch.players.len()];
        }
    }

    /// The seconds to allow for a game of each player. Where little is known, they err high.
    fn prices(&self) -> Vec<f64> {
        let plan = &self.manifest.experiment;
        let suite = &plan.suites[self.pitch.suite];
        let has_many_boards = suite.boards.population().is_some_and(|boards| boards > 1);
        let price = |(&policy, &(games, time)): (&usize, &(u64, Duration))| {
            let most_games = match plan.policies[policy].bot {
                // Any game of a bot may run into its timeout.
                Some(_) => 1,
                // The boards of a folder that are still to come may be far harder.
                None if has_many_boards && games < suite.round() => games.clamp(1, 16),
                None => games.max(1),
            };
            (time.as_secs_f64() / games.max(1) as f64).max(TASK_SECONDS / most_games as f64)
        };
        self.pitch.players.iter().zip(&self.efforts).map(price).collect()
    }

    /// Takes games until their gaps make a task's worth of work.
    fn gather(&mut self, prices: &[f64], ledger: &Ledger, should_stop: &dyn Fn() -> bool) -> Result<Vec<Column>> {
        let by_bytes = self.pitch.writer.as_ref().map_or(usize::MAX, |writer| BLOCK_BYTES / writer.bytes_a_game());
        let most = (BLOCK_RESULTS / prices.len()).min(by_bytes).max(1) as u64;
        let end = self.manifest.games(self.pitch.suite).min(self.next + most);
        let mut columns: Vec<Column> = (0..prices.len()).map(|index| Column { index, ..Column::default() }).collect();
        let (mut known, mut seconds) = (vec![None; prices.len()], 0.0);
        while self.next < end && seconds < TASK_SECONDS {
            self.look_up(&mut known, ledger, should_stop)?;
            if self.gaps == Gaps::Leave && known.contains(&None) {
                break;
            }
            for ((column, known), price) in columns.iter_mut().zip(&mut known).zip(prices) {
                column.results.push(known.map(|(played, _)| played));
                match known.take() {
                    Some((_, time)) => column.time += time,
                    None => seconds += price,
                }
            }
            self.next += 1;
        }
        Ok(columns)
    }

    /// Finds what is stored of the next game. The first to have a result wins.
    fn look_up(
        &mut self,
        known: &mut [Option<(Played, Duration)>],
        ledger: &Ledger,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (suite, retry) = (self.pitch.suite, self.gaps == Gaps::PlayAndRetry);
        let mut take = |column: usize, played: Played, time: Duration| {
            if !(retry && played.outcome.is_failure()) {
                known[column].get_or_insert((played, time));
            }
        };
        for result in ledger.ahead(suite, self.next) {
            take(result.column, result.played, Duration::from_nanos(result.nanoseconds));
        }
        let game = (suite, self.pitch.game(self.next));
        self.sources.iter_mut().try_for_each(|source| source.look_up(game, should_stop, &mut take))
    }
}

fn share_out(first: u64, columns: Vec<Column>, prices: &[f64]) -> Vec<Task> {
    let task = || Task { first, columns: Vec::new(), incidents: Vec::new() };
    let (mut tasks, mut seconds) = (vec![task()], 0.0);
    for column in columns {
        let price = if column.results == [None] { prices[column.index] } else { 0.0 };
        if price > 0.0 && seconds > 0.0 && seconds + price > TASK_SECONDS {
            tasks.push(task());
            seconds = 0.0;
        }
        seconds += price;
        tasks.last_mut().expect("there is a task").columns.push(column);
    }
    tasks
}
