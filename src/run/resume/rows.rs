//! Where the single games of stored runs are read from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::plan::SuiteId;
use crate::run::folder::RowReader;
use crate::run::{StoredRun, Task};

pub(crate) trait Rows<'a, T: Task> {
    /// The results, by slot, of a game that the run holds. `source` tells the run from the others that are read.
    fn game(&mut self, source: usize, run: &'a StoredRun<T>, suite: SuiteId, game: u64) -> Result<&[T::Result]>;
}

/// Streams each run's `games.csv`.
pub(crate) struct FileRows<'a, T: Task> {
    readers: HashMap<usize, RowReader<'a, T>>,
    control: Control<'a>,
}

impl<'a, T: Task> FileRows<'a, T> {
    pub fn new(control: Control<'a>) -> Self {
        Self { readers: HashMap::new(), control }
    }
}

impl<'a, T: Task> Rows<'a, T> for FileRows<'a, T> {
    fn game(&mut self, source: usize, run: &'a StoredRun<T>, suite: SuiteId, game: u64) -> Result<&[T::Result]> {
        let reader = match self.readers.entry(source) {
            Entry::Occupied(reader) => reader.into_mut(),
            Entry::Vacant(none) => none.insert(RowReader::open(run)?),
        };
        Ok(&reader.read_to(suite, game, self.control)?.played)
    }
}
