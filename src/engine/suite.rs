//! What all the batches of one suite share.

use std::sync::atomic::AtomicBool;

use super::{Batch, RowFormat};
use crate::maze::{Dealer, Played};
use crate::maze_task::Tally;
use crate::plan::{Plan, PolicyId, Shard, SuiteId};

/// The most results in a batch of several games, and the most bytes of rows.
pub(super) const BATCH_RESULTS: usize = 4096;
const BATCH_BYTES: usize = 1 << 19;

pub(crate) struct SuiteContext {
    pub id: SuiteId,
    /// By slot.
    pub players: Vec<PolicyId>,
    /// How many of its games are the shard's.
    pub games: u64,
    pub(super) dealer: Dealer,
    /// Set once the stopping rule has ended the suite, so that its waiting tasks are not played.
    pub(super) is_stopped: AtomicBool,
    shard: Shard,
    repeats: u64,
    rows: Option<Box<dyn RowFormat>>,
    empty: Tally,
}

impl SuiteContext {
    pub fn new(plan: &Plan, shard: Shard, id: SuiteId, rows: Option<Box<dyn RowFormat>>) -> Self {
        let repeats = plan.suites[id].repeats;
        let games = shard.count(plan.suites[id].goal(), repeats);
        let (players, dealer, empty) = (plan.players(id), plan.dealer(id), plan.empty_tally(id));
        Self { id, players, games, dealer, is_stopped: AtomicBool::new(false), shard, repeats, rows, empty }
    }

    /// The number of the shard's game at this index.
    pub(super) fn game(&self, index: u64) -> u64 {
        self.shard.game(index, self.repeats)
    }

    pub fn most_games_in_a_batch(&self) -> u64 {
        let by_bytes = self.rows.as_ref().map_or(usize::MAX, |rows| BATCH_BYTES / rows.bytes_a_game());
        (BATCH_RESULTS / self.players.len()).min(by_bytes).max(1) as u64
    }

    /// An empty batch, with room for that many games.
    pub fn batch(&self, games: usize) -> Batch {
        let rows = Vec::with_capacity(self.rows.as_ref().map_or(0, |rows| games * rows.bytes_a_game()));
        Batch { suite: self.id, tally: self.empty.clone(), rows }
    }

    /// `results` are by slot.
    #[inline]
    pub fn add(&self, batch: &mut Batch, index: u64, results: &[Played]) {
        let game = self.game(index);
        batch.tally.add(game, results);
        if let Some(rows) = &self.rows {
            rows.write(game, results, &mut batch.rows);
        }
    }
}
