//! Where the single games of stored runs are read from.

use std::collections::HashMap;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::plan::SuiteId;
use crate::run::folder::{GameRow, RowReader};
use crate::run::{StoredRun, Task};

pub(crate) trait Rows<'a, T: Task> {
    /// A game that the run holds. `source` tells the run from the others that are read.
    fn game(&mut self, source: usize, run: &'a StoredRun<T>, suite: SuiteId, game: u64) -> Result<&GameRow<T>>;
}

/// Streams each run's `games.csv`.
pub(crate) struct FileRows<'a, T: Task> {
    /// A file has several readers if its games are asked for in another order than it has them, as by rounds.
    readers: HashMap<usize, Vec<RowReader<'a, T>>>,
    control: Control<'a>,
}

impl<'a, T: Task> FileRows<'a, T> {
    pub fn new(control: Control<'a>) -> Self {
        Self { readers: HashMap::new(), control }
    }
}

impl<'a, T: Task> Rows<'a, T> for FileRows<'a, T> {
    fn game(&mut self, source: usize, run: &'a StoredRun<T>, suite: SuiteId, game: u64) -> Result<&GameRow<T>> {
        let readers = self.readers.entry(source).or_default();
        let positions = readers.iter().map(|reader| reader.position_before(suite, game));
        let nearest = positions.enumerate().filter_map(|(place, position)| Some((position?, place))).max();
        let place = if let Some((_, place)) = nearest {
            place
        } else {
            readers.truncate(run.plan().suites.len());
            readers.insert(0, RowReader::open(run)?);
            0
        };
        readers[place].read_to(suite, game, self.control)
    }
}
