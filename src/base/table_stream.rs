//! A table that is too long to hold, written a block of rows at a time.

use std::io::{self, Write};

use crate::base::table::{Field, Format, Table};

const BLOCK_ROWS: usize = 2000;

/// Writes rows as they come. CSV and JSON come out as one table. In the formats for people, each block of rows is
/// aligned by itself and has its own header.
pub(crate) struct TableStream<W> {
    out: W,
    format: Format,
    empty: Table,
    block: Table,
    rows: usize,
}

impl<W: Write> TableStream<W> {
    pub fn new(out: W, format: Format, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let empty = Table::new(columns);
        Self { out, format, block: empty.clone(), empty, rows: 0 }
    }

    pub fn push(&mut self, row: Vec<Field>) -> io::Result<()> {
        if self.rows > 0 && self.rows.is_multiple_of(BLOCK_ROWS) {
            self.write_block(false)?;
        }
        self.block.push(row);
        self.rows += 1;
        Ok(())
    }

    /// Writes the last block. No row may be pushed afterwards.
    pub fn finish(&mut self) -> io::Result<()> {
        self.write_block(true)?;
        self.out.flush()
    }

    fn write_block(&mut self, is_last: bool) -> io::Result<()> {
        let text = std::mem::replace(&mut self.block, self.empty.clone()).render(self.format);
        let is_first = self.rows <= BLOCK_ROWS;
        let (separator, mut text) = match self.format {
            _ if is_first => ("", &text[..]),
            Format::Csv => ("", &text[self.empty.render(Format::Csv).len()..]),
            Format::Json => (",", text.trim_start_matches('[')),
            _ => ("\n", &text[..]),
        };
        if self.format == Format::Json && !is_last {
            text = text.trim_end_matches([']', '\n']);
        }
        write!(self.out, "{separator}{text}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_get_the_bytes_of_the_whole_table() {
        for format in [Format::Csv, Format::Json] {
            for rows in [0, 1, BLOCK_ROWS, BLOCK_ROWS + 1, 2 * BLOCK_ROWS + 1] {
                let mut whole = Table::new(["n", "text"]);
                let mut stream = TableStream::new(Vec::new(), format, ["n", "text"]);
                for row in (0..rows as u64).map(|n| vec![n.into(), "[a,\n]".into()]) {
                    whole.push(row.clone());
                    stream.push(row).unwrap();
                }
                stream.finish().unwrap();
                assert!(stream.out == whole.render(format).as_bytes(), "{rows} rows as {format:?}");
            }
        }
    }
}
