//! Where the rule gets single games from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::base::error::Result;
use crate::maze::Played;
use crate::plan::SuiteId;
use crate::store::{RowReader, StoredRun};

pub(crate) trait Rows<'a> {
    /// The results, by slot, of a game that the run holds. `source` tells the run from the others that are asked of.
    fn game(&mut self, source: usize, run: &'a StoredRun, suite: SuiteId, game: u64) -> Result<&[Played]>;
}

/// Streams each run's `games.csv`.
pub(crate) struct FileRows<'a> {
    readers: HashMap<usize, RowReader<'a>>,
    go_on: &'a dyn Fn() -> Result<()>,
}

impl<'a> FileRows<'a> {
    /// `go_on` may stop a long search for a game.
    pub fn new(go_on: &'a dyn Fn() -> Result<()>) -> Self {
        Self { readers: HashMap::new(), go_on }
    }
}

impl<'a> Rows<'a> for FileRows<'a> {
    fn game(&mut self, source: usize, run: &'a StoredRun, suite: SuiteId, game: u64) -> Result<&[Played]> {
        let reader = match self.readers.entry(source) {
            Entry::Occupied(reader) => reader.into_mut(),
            Entry::Vacant(none) => none.insert(RowReader::open(run)?),
        };
        Ok(&reader.read_to(suite, game, self.go_on)?.played)
    }
}
