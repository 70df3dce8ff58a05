//! What the lab needs to know of a kind of game, to play it into a run folder, compare policies on it and tune them.

use std::str::FromStr;
use std::time::Duration;

use csv::ByteRecord;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::{Batch, Players};
use crate::plan::{Plan, PolicyId, Slot, SuiteId};
use crate::stats::Scoresheet;

/// Turns a suite, a policy and a game's number into an outcome and a score. The maze is one.
pub(crate) trait Task: Clone + Send + Sync + 'static {
    type Result: GameResult;
    type Tally: Tallying<Self::Result>;
    type Rows: RowFormat<Self::Result>;

    /// The first line of `games.csv`, without any columns of data. It starts with `suite,policy,game`.
    const HEADER: &str;
    /// Whether it plays the plans of the maze, or else those of seeded programs.
    const IS_MAZE: bool;

    fn empty_tally(plan: &Plan, suite: SuiteId) -> Self::Tally;

    /// `columns` are the names of the data that have a column of their own.
    fn row_format(plan: &Plan, suite: SuiteId, columns: &[String]) -> Self::Rows;

    /// Reads the result in a row of `games.csv`, or says what is wrong with it.
    fn read_row(plan: &Plan, row: &Fields) -> std::result::Result<Self::Result, String>;

    /// Gets ready each policy for the suites that it is paired with. It refuses at once any that could not play.
    fn players<'a>(
        &self,
        plan: &'a Plan,
        pairings: &[(SuiteId, PolicyId)],
    ) -> Result<Box<dyn Players<Result = Self::Result> + 'a>>;

    /// The same task for a search, in which a policy that breaks down only shows that its setting is bad.
    fn for_search(&self) -> Self {
        self.clone()
    }
}

/// A finished game.
pub(crate) trait GameResult: Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned {
    fn outcome(&self) -> Outcome;

    /// Its score, which is `unwon_as` unless it was won.
    fn score_or(&self, unwon_as: f64) -> f64;

    /// Its length, which the experiment's cap limits. A task without a cap has games of no steps.
    fn steps(&self) -> u64 {
        0
    }

    /// What has to be added to its score to take the luck out.
    fn luck(&self) -> f64 {
        0.0
    }

    fn without_luck(self) -> Self {
        self
    }

    /// How it would have ended under a cap that may be lower than its own.
    fn under_cap(self, _cap: u64) -> Self {
        self
    }

    /// What the policy printed about the game besides its score, as names and values.
    fn data(&self) -> &[(String, String)] {
        &[]
    }

    /// Whether both went the same way, whether or not their luck was measured.
    fn is_same_game(&self, other: &Self) -> bool {
        self.clone().without_luck() == other.clone().without_luck()
    }
}

/// Sums of times saturate, so whatever is added to this leaves it unknown.
pub(crate) const UNKNOWN_TIME: Duration = Duration::MAX;

/// All that a run keeps of one suite's games besides their rows. It must not depend on how they were cut into batches.
pub(crate) trait Tallying<R>: Scoresheet + Clone + Serialize + DeserializeOwned {
    /// Takes in one game, with a result for each of the `slots`, which rise.
    fn add(&mut self, game: u64, slots: &[Slot], results: &[R]);

    /// The same tally with the games and the times of a batch added.
    fn with_batch(mut self, batch: &Batch<R>) -> Self {
        for (game, results) in batch.iter() {
            self.add(game, &batch.slots, results);
        }
        for (slot, &time) in batch.slots.iter().zip(&batch.times) {
            self.add_time(slot.0, time);
        }
        self
    }

    /// Takes in other games of the same suite and policies.
    fn merge(&mut self, other: &Self);

    /// The tally of these slots alone, in this order.
    fn select(&self, slots: &[usize]) -> Self;

    /// Whether a tally that was read from a file has the shape of this `empty` one.
    fn fits(&self, empty: &Self) -> bool;

    /// Whether the `empty` tally, given the same games, would have figures that this one lacks.
    fn lacks_figures_of(&self, _empty: &Self) -> bool {
        false
    }

    /// Whether it pairs this policy with every other.
    fn has_pairs_with(&self, _slot: usize) -> bool {
        true
    }

    /// Gives a recount of some games the times of their `original` tally. It fails with a slot whose games differ.
    fn confirm(&mut self, original: &Self) -> std::result::Result<(), usize>;

    /// Whether a policy here and one in the `other` tally had the same results, leaving luck aside.
    fn has_same_results(&self, slot: usize, other: &Self, other_slot: usize) -> bool;

    /// The few single games of a policy that it remembers.
    fn remembered(&self, slot: usize) -> Vec<Remembered>;

    fn add_time(&mut self, slot: usize, time: Duration);

    /// A policy's seconds for each step, counting the start of a game as one. It is `None` if the time is unknown.
    fn seconds_a_step(&self, slot: usize) -> Option<f64>;
}

/// What a tally remembers of a single game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Remembered {
    pub game: u64,
    pub outcome: Outcome,
    pub score: f64,
}

/// Writes the rows of one suite.
pub(crate) trait RowFormat<R>: Send + Sync + 'static {
    /// The usual length of one policy's row, in a suite of that many games.
    fn typical_row(&self, slot: Slot, games: u64, has_luck: bool) -> usize;

    /// Enough bytes for the rows of nearly any game.
    fn bytes_a_game(&self) -> usize;

    /// Appends a row for each of a game's results, which are those of these `slots`.
    fn write(&self, game: u64, slots: &[Slot], results: &[R], out: &mut Vec<u8>);
}

/// The fields of one row, which a complaint names by their columns in the `header`.
pub(crate) struct Fields<'a> {
    pub(super) record: &'a ByteRecord,
    pub(super) header: &'a str,
}

impl Fields<'_> {
    pub fn text(&self, column: usize) -> &[u8] {
        self.record.get(column).unwrap_or_default().trim_ascii()
    }

    /// The fields from this column on, each with its name if the header has one.
    pub fn from(&self, first: usize) -> impl Iterator<Item = (Option<&str>, &[u8])> {
        let names = self.header.split(',').map(Some).chain(std::iter::repeat(None));
        names.zip(self.record).skip(first).map(|(name, field)| (name, field.trim_ascii()))
    }

    pub fn number<N: FromStr>(&self, column: usize) -> std::result::Result<N, String> {
        let number = str::from_utf8(self.text(column)).ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| self.complaint(column))
    }

    pub fn outcome(&self, column: usize) -> std::result::Result<Outcome, String> {
        let outcome = Outcome::ALL.into_iter().find(|outcome| outcome.name().as_bytes() == self.text(column));
        outcome.ok_or_else(|| self.complaint(column))
    }

    pub fn complaint(&self, column: usize) -> String {
        let name = self.header.split(',').nth(column).unwrap_or_default();
        format!("`{name}` cannot be {}", quoted(&String::from_utf8_lossy(self.text(column))))
    }
}
