//! A few consecutive games of one suite, for one thread to play.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use super::checkpoint::empty_tally;
use super::failures::Incident;
use super::field::{self, Field, Seat};
use super::ledger::Digest;
use super::row_writer::RowWriter;
use super::{Manifest, Shard};
use crate::error::{Error, Result};
use crate::maze::{Deal, Dealer, Played};
use crate::policy::Limits;
use crate::tally::Tally;

/// Boards are dealt this many at a time: enough for a player's vector lanes, few enough for the cache.
const BATCH: usize = 256;
/// A player may own large tables, so a thread keeps no more than this many.
const MOST_SEATS: usize = 64;

/// What the tasks of one suite share.
pub(super) struct Pitch {
    pub suite: usize,
    pub name: String,
    pub players: Vec<usize>,
    /// `None` where games are not kept.
    pub writer: Option<RowWriter>,
    dealer: Dealer,
    share: Shard,
    repeats: u64,
    blank: Tally,
}

/// One player's part of some consecutive games.
#[derive(Default)]
pub(super) struct Column {
    /// The player's place among those of the suite.
    pub index: usize,
    /// `None` for a game that is still to be played.
    pub results: Vec<Option<Played>>,
    /// The time that the results took, whenever they were played.
    pub time: Duration,
    /// How many games were played just now, and the time that they took.
    pub effort: (u64, Duration),
}

pub(super) struct Task {
    /// The first game's place among the suite's games in this folder.
    pub first: u64,
    pub columns: Vec<Column>,
    pub incidents: Vec<Incident>,
}

/// What a thread keeps from one task to the next.
#[derive(Default)]
pub(super) struct Bench {
    /// By policy, each with the suite that it was made for.
    seats: HashMap<usize, (usize, Seat)>,
    /// The batch at hand comes first.
    deals: Vec<Deal>,
}

impl Pitch {
    pub fn new(manifest: &Manifest, suite: usize) -> Self {
        let plan = &manifest.experiment;
        Self {
            suite,
            name: plan.suites[suite].name.clone(),
            players: plan.players(suite),
            writer: plan.keep_games.then(|| RowWriter::new(plan, suite)),
            dealer: plan.dealer(suite),
            share: manifest.share(),
            repeats: plan.suites[suite].repeats,
            blank: empty_tally(plan, suite),
        }
    }

    /// The number of the game at this place in the folder.
    pub fn game(&self, place: u64) -> u64 {
        self.share.game(place, self.repeats)
    }

    /// Tallies and rows for games that every player has finished.
    pub fn digest(&self, first: u64, columns: &[Column]) -> Digest {
        let games = columns[0].results.len();
        let rows = Vec::with_capacity(self.writer.as_ref().map_or(0, |writer| games * writer.bytes_a_game()));
        let mut digest = Digest { tally: self.blank.clone(), rows };
        let mut results = Vec::with_capacity(columns.len());
        for offset in 0..games {
            results.clear();
            results.extend(columns.iter().map(|column| column.results[offset].expect("the game is finished")));
            let game = self.game(first + offset as u64);
            digest.tally.add(game, &results);
            if let Some(writer) = &self.writer {
                writer.write(game, &results, &mut digest.rows);
            }
        }
        columns.iter().for_each(|column| digest.tally.add_time(column.index, column.time));
        digest
    }
}

impl Bench {
    /// Fills the task's gaps. After an error, it still holds the games that were finished.
    pub fn play(&mut self, task: &mut Task, pitch: &Pitch, field: &Field, limits: Limits) -> Result<()> {
        let plan = field.agenda().plan();
        // A seat that measures luck is made for one suite's boards.
        self.seats.retain(|policy, (suite, _)| {
            *suite == pitch.suite || (!plan.luck && pitch.players.binary_search(policy).is_ok())
        });
        let games = task.columns[0].results.len();
        for batch in (0..games).step_by(BATCH).map(|start| start..games.min(start + BATCH)) {
            let first = task.first + batch.start as u64;
            let mut is_dealt = false;
            for column in task.columns.iter_mut().filter(|column| column.results[batch.clone()].contains(&None)) {
                if !std::mem::replace(&mut is_dealt, true) {
                    self.deal(pitch, first, batch.len());
                }
                let policy = pitch.players[column.index];
                let turn = Turn { pitch, policy, first, batch: batch.clone(), limits };
                let played = panic::catch_unwind(AssertUnwindSafe(|| self.take_turn(&turn, column, field)));
                let played = played.unwrap_or_else(|_| Err(Error::failed("it panicked; mend it, and run again")));
                task.incidents.extend(played.map_err(|error| field::blame(plan, pitch.suite, policy, error))?);
            }
        }
        Ok(())
    }

    fn deal(&mut self, pitch: &Pitch, first: u64, games: usize) {
        for (index, game) in (first..).take(games).map(|place| pitch.game(place)).enumerate() {
            match self.deals.get_mut(index) {
                Some(deal) => pitch.dealer.deal_over(deal, game),
                None => self.deals.push(pitch.dealer.deal(game)),
            }
        }
    }

    fn take_turn(&mut self, turn: &Turn, column: &mut Column, field: &Field) -> Result<Vec<Incident>> {
        let (suite, mut seat) = match self.seats.remove(&turn.policy) {
            Some(kept) => kept,
            None => (turn.pitch.suite, field.seat(turn.pitch.suite, turn.policy)?),
        };
        let gaps: Vec<usize> = turn.batch.clone().filter(|&offset| column.results[offset].is_none()).collect();
        let deal_index = |offset: usize| offset - turn.batch.start;
        let (mut results, start) = (Vec::with_capacity(gaps.len()), (Instant::now(), thread_time()));
        let ended = gaps.chunk_by(|a, b| a + 1 == *b).try_for_each(|run| {
            seat.player.play_all(&self.deals[deal_index(run[0])..][..run.len()], turn.limits, &mut results)
        });
        // A bot works in another process, so only the wall clock sees it.
        let is_bot = seat.failures.is_some();
        let time = start
            .1
            .zip(thread_time())
            .filter(|_| !is_bot)
            .map_or(start.0.elapsed(), |(from, to)| to.saturating_sub(from));
        // Before the results count: a bot that was being rebuilt may have played them.
        field.check_files(turn.policy)?;
        gaps.iter().zip(&results).for_each(|(&offset, &played)| column.results[offset] = Some(played));
        column.time += time;
        column.effort = (column.effort.0 + results.len() as u64, column.effort.1 + time);
        ended?;

        let failed = gaps.iter().zip(&results).filter(|(_, played)| played.outcome.is_failure());
        let games = failed.map(|(&offset, _)| turn.pitch.game(turn.first + deal_index(offset) as u64));
        let accounts = seat.failures.as_ref().map(|failures| failures.take()).unwrap_or_default();
        let incidents =
            accounts.into_iter().zip(games).map(|(failure, game)| Incident { policy: turn.policy, game, failure });
        if self.seats.len() < MOST_SEATS {
            self.seats.insert(turn.policy, (suite, seat));
        }
        Ok(incidents.collect())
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

/// One policy's go at the batch that has been dealt.
struct Turn<'a> {
    pitch: &'a Pitch,
    policy: usize,
    /// The place of the batch's first game in the folder.
    first: u64,
    /// The batch's games within the task.
    batch: Range<usize>,
    limits: Limits<'a>,
}
