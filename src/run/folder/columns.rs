//! Giving the data that programs print their columns in `games.csv`.
//!
//! The header is written before any name is known. So while the file is open, a row ends with `name=value` for each
//! name that has no column yet, and closing the file writes it anew.

use std::io::{self, BufWriter, Write};

use super::files::GAMES;
use super::{RowReader, RowsFile, StoredRun};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::run::{RowFormat, Task};

impl<T: Task> StoredRun<T> {
    /// Rows are read by their own header, so a crash between the new file and its checkpoint loses nothing.
    pub(super) fn add_new_columns(&mut self) -> Result<()> {
        let mut new_columns = std::mem::take(&mut self.checkpoint.new_columns);
        self.checkpoint.columns.append(&mut new_columns);
        let plan = self.plan();
        let formats =
            Vec::from_iter(plan.suite_ids().map(|suite| T::row_format(plan, suite, &self.checkpoint.columns)));
        let path = self.folder.join(GAMES);
        let mut rows = RowReader::open(self)?;
        let mut length = 0;
        let copy = |file: &mut std::fs::File| {
            let mut out = BufWriter::new(file);
            let mut bytes = self.checkpoint.header().into_bytes();
            while let Some(row) = rows.next_game().map_err(io::Error::other)? {
                formats[row.suite].write(row.game, &row.slots, &row.played, &mut bytes);
                out.write_all(&bytes)?;
                length += bytes.len() as u64;
                bytes.clear();
            }
            out.flush()
        };
        fs::replace_with(&path, copy).map_err(|cause| Error::io("write", &path, cause))?;
        self.checkpoint.games_bytes = length;
        self.rows = Some(RowsFile { length, is_closed: true });
        self.checkpoint.write(&self.folder)
    }
}
